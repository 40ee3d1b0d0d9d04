// The checks before an upgrade that need the management cluster.
import type { Fleet } from '../../apps/fleet.js';
import { butlerType, type KubeClient, type LiveObject } from '../../kube/index.js';
import { lastBackup } from '../../kube/live/recovery-records.js';
import { conditionOf, type WithConditions } from '../../kube/conditions.js';
import { INSTALLATION_NAME } from '../../crds/butler-installation.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { ReleaseManifest } from '../../crds/release-manifest.js';
import { checked, isWithin, skippedCheck, type Check } from '../../gitops/upgrade/checklist.js';
import { DEPLOYMENT, find } from '../install/cluster.js';
import { shortfallOf } from '../install/engine-manifests.js';
import { INSTALLERS } from '../install/installers.js';
import { clusterPhases } from './cluster-phases.js';

const HOUR = 3_600_000;
const BACKUP_HOURS = 24;

type Run = (client: KubeClient, fleet: Fleet, release: ReleaseManifest) => Promise<Check>;

const managementVersion: Run = async (client, _, { version, kubernetes }) => {
  const { gitVersion } = await client.request<{ gitVersion: string }>({ path: '/version' });
  const { min, max } = kubernetes.management;
  const runs = `the management cluster runs ${gitVersion}`;
  const help = `${version} supports Kubernetes ${min} to ${max} there: upgrade the cluster first, or choose another release`;
  return checked('management-version', isWithin(gitVersion, kubernetes.management) ? [] : [runs], runs, help);
};

/** The release that runs now is the one that a rollback would return to. */
async function platform(client: KubeClient, { installation, resources }: Fleet): Promise<Check> {
  const wanted = [
    ...(installation?.parts.controller
      ? [{ kind: 'ButlerInstallation', metadata: { name: INSTALLATION_NAME } } as const]
      : []),
    ...resources.all('ClusterBootstrap'),
  ];
  if (wanted.length === 0) return skippedCheck('platform', 'nothing in the fleet reports on it');
  const faults = await Promise.all(
    wanted.map(async ({ kind, metadata }) => {
      const live = await find<LiveObject<unknown, WithConditions>>(client, butlerType(kind), metadata);
      const ready = conditionOf(live?.status, 'Ready');
      return ready?.status === 'True'
        ? []
        : [`${kind} ${qualifiedName(metadata)}: ${ready?.message ?? 'no status yet'}`];
    }),
  );
  return checked('platform', faults.flat(), 'it is ready', 'wait for it, or see `butleradm status`');
}

async function provisioning(client: KubeClient, fleet: Fleet): Promise<Check> {
  const busy = (await clusterPhases(client, fleet)).filter(({ phase }) => phase !== 'Running' && phase !== 'Failed');
  const faults = busy.map(({ name, phase }) => `${name} is ${phase}`);
  return checked(
    'provisioning',
    faults,
    'no cluster is being made, changed or deleted',
    'wait until that has finished',
  );
}

async function backup(client: KubeClient): Promise<Check> {
  const { lastCompleteAt, missing = [] } = (await lastBackup(client)) ?? {};
  const isRecent = Date.now() - Date.parse(lastCompleteAt ?? '') < BACKUP_HOURS * HOUR;
  const found = lastCompleteAt ? `the last complete one is from ${lastCompleteAt}` : 'there is no complete one';
  const lacks = missing.length > 0 ? `; the newest lacks ${missing.join(', ')}` : '';
  const help = `run \`butleradm backup\`: it must be under ${BACKUP_HOURS} hours old`;
  return checked('backup', isRecent ? [] : [found + lacks], found, help);
}

/** Merged before the engine can read it, an upgrade would prune nothing, but would hold up every later change. */
async function engine(client: KubeClient, { intent }: Fleet): Promise<Check> {
  const installer = INSTALLERS[intent.settings.engine];
  const { title, controller, namespace } = installer;
  const lists = await Promise.all([controller, DEPLOYMENT].map((type) => client.list(type, { namespace })));
  const shortfall = shortfallOf(
    installer,
    lists.flatMap(({ items }) => items),
  );
  const help = 'run `butleradm install` with this tool first';
  return checked('engine', shortfall ? [`${title} ${shortfall}`] : [], `${title} has what this release needs`, help);
}

const CHECKS: Record<string, Run> = { 'management-version': managementVersion, engine, platform, provisioning, backup };

/** Each can be skipped by its name. */
export const LIVE_CHECKS = Object.keys(CHECKS);

export async function checkReadiness(
  reach: () => Promise<KubeClient>,
  fleet: Fleet,
  release: ReleaseManifest,
  skipped: readonly string[],
): Promise<Check[]> {
  const checks: Check[] = [];
  let client: KubeClient | undefined;
  for (const [name, run] of Object.entries(CHECKS)) {
    if (skipped.includes(name)) checks.push(skippedCheck(name, 'by --skip-check'));
    else checks.push(await run((client ??= await reach()), fleet, release));
  }
  return checks;
}
