// The versions, providers and addons that a team may use. An empty list allows any, as in Go Butler.
import { isTombstone } from '../constructs/model/cluster.js';
import { qualifiedName, type Resource, type SpecOf } from '../crds/kinds.js';
import type { Problem } from '../lib/problem.js';
import { addonNameOf, GITOPS_ADDON } from './addons/cluster-requests.js';
import { slotOf } from './addons/platform-addons.js';
import type { FleetCluster } from './fleet.js';

type Lists = NonNullable<SpecOf<'Team'>['resourceLimits']>;

/** Something that a cluster uses, of a sort that a team can be kept from. */
export interface Use {
  /** Such as `addon grafana`. */
  readonly what: string;
  readonly subject: Resource;
  readonly path: Problem['path'];
  /** What the lists say instead, if they do not allow it. */
  readonly objection: (lists: Lists) => string | undefined;
}

const unlisted = (list: readonly string[] = [], matches: (entry: string) => boolean): string | undefined =>
  list.length === 0 || list.some(matches) ? undefined : `use one of: ${list.join(', ')}`;

const coversVersion = (entry: string, version: string): boolean =>
  `${version}.`.startsWith(`v${entry.replace(/^v|\.[x*]$/g, '')}.`);

/** A team's own chart can bear any name, so no list of allowed addons admits it. */
const addonObjection =
  (name: string, ownChart?: string): Use['objection'] =>
  ({ allowedAddons, deniedAddons = [] }) =>
    deniedAddons.some((entry) => entry === name || entry === ownChart)
      ? 'remove it'
      : unlisted(allowedAddons, (entry) => !ownChart && entry === name);

export function* usesOf({ source, cluster, addons }: FleetCluster): Generator<Use> {
  if (isTombstone(cluster)) return;
  const { version } = cluster.spec.controlPlane;
  const { metadata, spec } = cluster.provider;
  yield {
    what: `Kubernetes ${version}`,
    subject: source,
    path: ['spec', 'controlPlane', 'version'],
    objection: (lists) => unlisted(lists.allowedKubernetesVersions, (entry) => coversVersion(entry, version)),
  };
  if (cluster.spec.providerConfigRef)
    yield {
      what: `provider ${metadata.name}`,
      subject: source,
      path: ['spec', 'providerConfigRef', 'name'],
      objection: (lists) => unlisted(lists.allowedProviders, (entry) => entry === metadata.name || entry === spec.type),
    };
  if (cluster.spec.addons?.gitops) {
    const path = ['spec', 'addons', 'gitops'];
    yield { what: `addon ${GITOPS_ADDON}`, subject: source, path, objection: addonObjection(GITOPS_ADDON) };
  }
  for (const addon of addons) {
    const name = addonNameOf(addon);
    const { helm } = addon.spec;
    // It only tunes what every cluster has.
    if (!helm && slotOf(name)) continue;
    yield {
      what: helm ? `its own chart ${helm.chart}` : `addon ${name}`,
      subject: addon,
      path: helm ? ['spec', 'helm', 'chart'] : ['spec', 'addon'],
      objection: addonObjection(name, helm?.chart),
    };
  }
}

export function* forbiddenUses(each: FleetCluster): Generator<Use & { readonly problem: Problem }> {
  const { team, cluster } = each;
  if (!team?.spec.resourceLimits) return;
  for (const use of usesOf(each)) {
    const objection = use.objection(team.spec.resourceLimits);
    if (!objection) continue;
    const message = `team ${team.metadata.name} is not allowed ${use.what}, which cluster ${qualifiedName(cluster.metadata)} uses`;
    yield { ...use, problem: { path: use.path, message, help: `${objection}, or ask a platform admin to allow it` } };
  }
}
