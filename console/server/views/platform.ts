import { butlerType, type KubeClient, type LiveObject, type ResourceType } from '../../../kube/index.js';
import { FORBIDDEN, tryList } from '../../../kube/live/reads.js';
import { conditionOf, oneLine, type WithConditions } from '../../../kube/conditions.js';
import { SYSTEM_NAMESPACE } from '../../../crds/kind.js';
import { STATUS_CONTROLLER } from '../../../crds/status-controller.js';
import { messageOf } from '../../../lib/errors.js';
import { TOOL_VERSION } from '../../../gitops/tool.js';
import { DEPLOYMENT } from '../../../management/install/cluster.js';
import type { HealthCheck, PlatformHealth } from '../../api.js';
import { visibleDiagnostics } from '../censor.js';
import type { Caller, Context } from '../context.js';

/** What the kinds below report, between them. */
type Reporting = LiveObject<
  { replicas?: number; suspend?: boolean },
  WithConditions & {
    readyReplicas?: number;
    components?: { name: string; ready: boolean; message?: string }[];
    health?: { status?: string; message?: string };
    sync?: { status?: string };
  }
>;

interface Source {
  readonly title: string;
  readonly type: ResourceType;
  readonly namespace?: string;
  readonly judge: (object: Reporting) => HealthCheck | HealthCheck[];
}

const MOST_CHECKS = 60;
const WORST_FIRST: HealthCheck['status'][] = ['Failed', 'Unknown', 'Progressing', 'OK'];

function byReady({ metadata: { name }, spec, status }: Reporting): HealthCheck {
  if (spec?.suspend) return { name, status: 'Unknown', message: 'It is suspended' };
  const ready = conditionOf(status, 'Ready');
  const isWaiting = /Progressing|DependencyNotReady|Pending|Installing|Upgrading/.test(ready?.reason ?? '');
  const verdict = ready?.status === 'True' ? 'OK' : ready?.status === 'False' && !isWaiting ? 'Failed' : 'Progressing';
  return { name, status: verdict, message: oneLine(ready?.message ?? 'Nothing has reported on it yet') };
}

function byReplicas({ metadata: { name }, spec, status }: Reporting): HealthCheck {
  const [wanted, ready] = [spec?.replicas ?? 1, status?.readyReplicas ?? 0];
  const verdict = ready >= wanted ? 'OK' : ready > 0 ? 'Progressing' : 'Failed';
  return { name, status: verdict, message: `${ready} of ${wanted} ready` };
}

function byHealth({ metadata: { name }, status }: Reporting): HealthCheck {
  const [health = 'Unknown', sync = 'Unknown'] = [status?.health?.status, status?.sync?.status];
  const isDone = health === 'Healthy' && sync === 'Synced';
  return {
    name,
    status: isDone ? 'OK' : health === 'Degraded' ? 'Failed' : 'Progressing',
    message: `${sync}, ${health}`,
  };
}

const byComponent = ({ status }: Reporting): HealthCheck[] =>
  status?.components?.map(({ name, ready, message }) => ({ name, status: ready ? 'OK' : 'Progressing', message })) ??
  [];

const inFlux = (group: string, kind: string): Pick<Source, 'type' | 'namespace' | 'judge'> => ({
  type: { apiVersion: `${group}.toolkit.fluxcd.io/v1`, kind },
  namespace: 'flux-system',
  judge: byReady,
});

/** A kind that is not installed has no objects, and so no group. */
const SOURCES: readonly Source[] = [
  { title: 'Installation', type: butlerType('ButlerInstallation'), judge: byComponent },
  { title: 'Controllers', type: DEPLOYMENT, namespace: SYSTEM_NAMESPACE, judge: byReplicas },
  { title: 'Sources', ...inFlux('source', 'GitRepository') },
  { title: 'Sync', ...inFlux('kustomize', 'Kustomization') },
  {
    title: 'Applications',
    type: { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' },
    namespace: 'argocd',
    judge: byHealth,
  },
  { title: 'Management addons', type: butlerType('ManagementAddon'), judge: byReady },
];

async function checksOf(client: KubeClient, { type, namespace, judge }: Source): Promise<HealthCheck[]> {
  const found = await tryList<Reporting>(client, type, namespace);
  if (found === FORBIDDEN) return [{ name: type.kind, status: 'Unknown', message: 'The console may not read these' }];
  const checks = found.flatMap(judge).sort((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
  const [worst, ...rest] = checks.slice(MOST_CHECKS);
  return worst ? [...checks.slice(0, MOST_CHECKS), { name: `${rest.length + 1} more`, status: worst.status }] : checks;
}

const checkOf = (name: string, trouble: string | undefined): HealthCheck => ({
  name,
  status: trouble ? 'Failed' : 'OK',
  message: trouble,
});

/** What is not there reports nothing, so it would pass for healthy. */
function absences(groups: PlatformHealth['groups']): HealthCheck[] {
  const namesIn = (...titles: string[]): string[] =>
    groups.filter(({ title }) => titles.includes(title)).flatMap(({ checks }) => checks.map(({ name }) => name));
  const hasController = namesIn('Controllers').some((name) => [STATUS_CONTROLLER, 'Deployment'].includes(name));
  return [
    !hasController &&
      checkOf(STATUS_CONTROLLER, `${SYSTEM_NAMESPACE} has no such Deployment to report clusters' status`),
    namesIn('Sync', 'Applications').length === 0 &&
      checkOf('Sync engine', 'It has no sync objects, so no merge is applied'),
  ].filter((check) => check !== false);
}

export async function platformHealth({ viewer, session }: Caller, context: Context): Promise<PlatformHealth> {
  const { store, live, mode } = context;
  const { base, loaded } = store.state;
  const { intent, providers, clusters } = loaded.fleet;
  const { forge, engine, baseBranch: branch } = intent.settings;
  const { client } = live;
  const own = [
    checkOf('Repository', store.trouble.base),
    checkOf('Forge', store.trouble.proposals),
    checkOf('Proposing', await mode.requesterOf(session, loaded.fleet).then(() => undefined, messageOf)),
  ];
  const groups = await Promise.all(
    SOURCES.map(async (source) => ({ title: source.title, checks: client ? await checksOf(client, source) : [] })),
  );
  return {
    isConnected: !!client,
    version: TOOL_VERSION,
    repository: { forge, engine, branch, commit: base.commit, fetchedAt: store.fetchedAt },
    groups: [
      { title: 'Console', checks: own },
      { title: 'Missing', checks: client ? absences(groups) : [] },
      ...groups,
    ].filter(({ checks }) => checks.length > 0),
    providers: [...providers].map(([name, { spec }]) => ({
      name,
      type: spec.type,
      clusters: clusters.filter(({ cluster }) => cluster.provider.metadata.name === name).length,
    })),
    diagnostics: visibleDiagnostics(loaded.diagnostics, viewer).slice(0, 100),
  };
}
