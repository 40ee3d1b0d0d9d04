// The ways in which a team's resources could reach beyond the team, other than by their namespace or provider.
import { kubeconfigSecretName } from '../../constructs/model/names.js';
import { routeOf } from '../../constructs/model/exposure.js';
import { isSamePlace, type ObjectMeta } from '../../constructs/manifest.js';
import { credentialsOf } from '../../constructs/providers/index.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { kinds } from '../../crds/kinds.js';
import type { Path } from '../../lib/problem.js';
import type { Fleet, FleetCluster } from '../fleet.js';
import type { Report } from '../intent.js';
import { TEAM_LABEL } from '../tenancy.js';
import { ownerNameOf } from '../../crds/imported.js';

/** An engine's own keys are dropped as intent is read. But Flux also obeys Kustomize's, and Argo CD Helm's hooks. */
const STEERS_AN_ENGINE = /^([^/]*\.)?config\.(kubernetes|k8s)\.io\/|^helm\.sh\/hook/;

function checkMetadata({ intent }: Fleet, report: Report): void {
  for (const resource of intent.resources) {
    if (kinds[resource.kind].scope !== 'Team') continue;
    const { namespace, labels } = resource.metadata;
    for (const field of ['labels', 'annotations'] as const) {
      for (const key of Object.keys(resource.metadata[field] ?? {}).filter((each) => STEERS_AN_ENGINE.test(each))) {
        const message = `${key} would change how the sync engine treats this ${resource.kind}`;
        report(resource, { path: ['metadata', field, key], message, help: 'remove it' });
      }
    }
    if ((labels?.[TEAM_LABEL] ?? namespace) === namespace) continue;
    report(resource, {
      path: ['metadata', 'labels', TEAM_LABEL],
      message: `a ${resource.kind} in namespace ${namespace} cannot be labelled as team ${labels?.[TEAM_LABEL]}'s`,
      help: 'remove the label',
    });
  }
}

/** The team of each DataStore that the fleet declares for one team alone. */
export const dataStoreOwners = ({ intent }: Fleet): Map<string, string | undefined> =>
  new Map(
    intent.objects
      .filter(({ kind }) => kind === 'DataStore')
      .map(({ metadata }) => [metadata.name, metadata.labels?.[TEAM_LABEL]]),
  );

function checkExposure({ source, cluster, team }: FleetCluster, { config }: Fleet, report: Report): void {
  const own = source.spec.controlPlane?.exposure;
  if (!own || !team) return;
  const { namespace } = cluster.metadata;
  const shared = config.controlPlaneExposure;
  const at = (...fields: string[]): Path => ['spec', 'controlPlane', 'exposure', ...fields];

  const gatewayNamespace = own.gatewayRef?.namespace ?? SYSTEM_NAMESPACE;
  const allowed = [...new Set([namespace, SYSTEM_NAMESPACE, shared?.gatewayRef?.namespace ?? SYSTEM_NAMESPACE])];
  if (!allowed.includes(gatewayNamespace)) {
    report(source, {
      path: at('gatewayRef', 'namespace'),
      message: `a cluster of team ${namespace} cannot use a Gateway in namespace ${gatewayNamespace}`,
      help: `use one in ${allowed.join(' or ')}, or have it named in the ButlerConfig's controlPlaneExposure`,
    });
  }

  // Under the platform's wildcard, <cluster>.<namespace> belongs to that namespace, even before the cluster exists.
  const domain = shared?.hostname?.startsWith('*.') ? shared.hostname.slice(1) : undefined;
  const host = routeOf(cluster)?.host;
  if (!domain || !host?.endsWith(domain)) return;
  const [owner, name] = host.slice(0, -domain.length).split('.').reverse();
  if (!name || owner === namespace) return;
  report(source, {
    path: at('hostname'),
    message: `${host} is kept for a cluster in namespace ${owner}`,
    help: `remove it, or use a name that ends in .${namespace}${domain}`,
  });
}

/** Flux installs the team's charts through the Secret of this name, whatever it holds. */
function checkKubeconfigName(
  { source, cluster }: FleetCluster,
  credentials: readonly ObjectMeta[],
  report: Report,
): void {
  const secret = { name: kubeconfigSecretName(cluster), namespace: cluster.metadata.namespace };
  if (!credentials.some((each) => isSamePlace(each, secret))) return;
  report(source, {
    path: ['metadata', 'name'],
    message: `the cluster's kubeconfig would be the Secret ${secret.name}, which holds a provider's credentials`,
    help: 'choose another name',
  });
}

export function checkBoundaries(fleet: Fleet, report: Report): void {
  checkMetadata(fleet, report);
  const owners = dataStoreOwners(fleet);
  const credentials = [...fleet.providers.values()].map((provider) => credentialsOf(provider).secret);
  for (const each of fleet.clusters) {
    checkKubeconfigName(each, credentials, report);
    checkExposure(each, fleet, report);
    const { type, dataStoreRef: { name } = { name: 'default' } } = each.cluster.spec.controlPlane;
    const owner = owners.get(name);
    if (type !== 'hosted' || !owner || owner === ownerNameOf(each.cluster)) continue;
    report(each.source, {
      path: ['spec', 'controlPlane', 'dataStoreRef', 'name'],
      message: `DataStore ${name} is for team ${owner} only`,
      help: 'choose another datastore',
    });
  }
}
