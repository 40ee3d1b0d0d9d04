// Fields that this release asks for and an earlier one assumed. Each is written down as it was assumed.
import { checkRepositories, ownCharts, PUBLIC_REGISTRIES } from '../../apps/addons/repositories.js';
import { checkLoadBalancers } from '../../apps/installation/load-balancers.js';
import { ETCD_QUOTA, MOST_QUOTA_BYTES, runsEtcd } from '../../apps/installation/steward-etcd.js';
import { isTombstone, machineGroups, type ProviderConfig } from '../../constructs/model/cluster.js';
import { getAt } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { isGenerated } from '../intent/load.js';
import type { OperationContext } from '../operations/operation.js';
import { addResource } from '../operations/spec-edits.js';
import { yamlIn } from '../plan/rendered-diff.js';
import type { PresentRendering } from './present-rendering.js';

function nameTemplateNode(context: OperationContext, provider: ProviderConfig): string[] {
  const { fleet, draft } = context;
  const { templateNode, nodes: [first, ...others] = [] } = provider.spec.proxmox ?? {};
  if (templateNode || others.length === 0) return [];
  const isUsed = fleet.clusters
    .filter(({ cluster }) => cluster.provider.metadata.name === provider.metadata.name && !isTombstone(cluster))
    .some(({ cluster }) => machineGroups(cluster).some(({ group }) => /^\d+$/.test(group.image)));
  if (!isUsed) return [];
  const subject = `ProviderConfig ${provider.metadata.name}`;
  if (isGenerated(context, provider))
    return [`An app declares ${subject}. Give it proxmox.templateNode there: its machines are cloned from ${first}.`];
  draft.set(provider, ['spec', 'proxmox', 'templateNode'], first);
  return [`${subject} now names ${first} as its templateNode, which its machines are cloned from.`];
}

/** An earlier release took it on trust that the management cluster's LoadBalancer Services get addresses. */
function stateLoadBalancers(context: OperationContext): string[] {
  const { fleet, draft } = context;
  const { installation } = fleet;
  let isInDoubt = false;
  checkLoadBalancers(fleet, () => (isInDoubt = true));
  if (!installation || !isInDoubt || isGenerated(context, installation.source)) return [];
  const { source, parts } = installation;
  if (parts.metallb) {
    draft.set(source, ['spec', 'metallb', 'values'], {});
    return [
      "MetalLB stays as it is, by `metallb.values: {}`. A cloud's network carries none of its addresses unless it speaks BGP.",
    ];
  }
  draft.set(source, ['spec', 'metallb'], { external: true });
  // With that, the default would become LoadBalancer, and the ingress would move.
  if (parts.ingress && !parts.ingress.serviceType) draft.set(source, ['spec', 'ingress', 'serviceType'], 'NodePort');
  return [
    'The fleet uses LoadBalancer Services that Butler gives no address, so it now says `metallb.external: true`. If no other controller gives them one, they cannot be reached.',
  ];
}

/** An earlier release left it to the chart. A database that has grown past a lower quota would refuse every write. */
async function keepEtcdQuota(context: OperationContext, present: PresentRendering): Promise<string[]> {
  const { installation } = context.fleet;
  const steward = installation?.releases.find(({ name }) => name === 'steward');
  if (!installation || !runsEtcd(steward)) return [];
  const field = ['spec', 'steward', 'values', ...ETCD_QUOTA];
  const quota = String(MOST_QUOTA_BYTES);
  if (getAt(installation.source, field) !== undefined || getAt(steward.values, ETCD_QUOTA) === quota) return [];
  const rendered = await present.ofLayer('steward');
  if (rendered.some((each) => getAt(yamlIn(each, 'values.yaml'), ETCD_QUOTA))) return [];
  const name = field.slice(1).join('.');
  if (isGenerated(context, installation.source)) {
    throw new ButlerError(
      "the upgrade would lower the quota of Steward's etcd, and a larger database would refuse every write",
      `in the app that declares the ButlerInstallation, set ${name} to '${quota}', and merge that first`,
    );
  }
  context.draft.set(installation.source, field, quota);
  return [
    `Steward's etcd keeps its quota of 8Gi, by ${name}. Its volume can fill before that, so remove the value if the database is well below 40% of the volume.`,
  ];
}

/** An earlier release fetched a team's chart from anywhere. */
function listChartRepositories(context: OperationContext): string[] {
  const { fleet, draft } = context;
  let isRefused = false;
  checkRepositories(fleet, () => (isRefused = true));
  if (!isRefused || fleet.config.chartRepositories) return [];
  const used = [...new Set(ownCharts(fleet).map(({ url }) => url))].sort();
  const chartRepositories = [...new Set([...PUBLIC_REGISTRIES, ...used])];
  const config = fleet.resources.get('ButlerConfig', 'butler');
  if (config && isGenerated(context, config)) {
    throw new ButlerError(
      "teams take charts from internal addresses, which the upgrade cannot allow in an app's ButlerConfig",
      'add an AddonDefinition with each repository that `butlerctl validate` warns of, and merge that first',
    );
  }
  if (config) draft.set(config, ['spec', 'chartRepositories'], chartRepositories);
  else addResource(context, 'ButlerConfig', 'butler', { chartRepositories });
  return [
    `Some teams take charts from internal addresses, so chartRepositories in the ButlerConfig now allows those in use: ${used.join(', ')}. Remove any that you do not trust.`,
  ];
}

/** Release 0.1.0 took `0X1F` and the like for text. An edit writes each value of a document as it was read. */
function keepReadings({ objects, draft }: OperationContext): string[] {
  const concerned = [...objects.values()].filter(({ document }) => document.file.keptReading);
  for (const { object } of concerned) draft.set(object, ['kind'], object.kind);
  return [...new Set(concerned.map(({ document }) => document.file.path))].map(
    (path) =>
      `In ${path}, values that Helm and kubectl would read otherwise are now spelt so that they keep their meaning.`,
  );
}

/** Gives notes for the reviewer. */
export const migrate = async (context: OperationContext, present: PresentRendering): Promise<string[]> => [
  ...keepReadings(context),
  ...(await keepEtcdQuota(context, present)),
  ...stateLoadBalancers(context),
  ...listChartRepositories(context),
  ...[...context.fleet.providers.values()].flatMap((provider) => nameTemplateNode(context, provider)),
];
