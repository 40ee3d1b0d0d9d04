// The versions are read from the manifests, so it makes no difference what moves one: a pin, a label, or a new catalog.
import { moveProblem, type Move } from '../../apps/addons/upgrades.js';
import { versionRequestIn } from '../../apps/addons/versions.js';
import type { Release } from '../../constructs/addons/release.js';
import type { Manifest } from '../../constructs/manifest.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import { identityOf, qualifiedName } from '../../crds/kinds.js';
import { getAt, groupBy } from '../../lib/data.js';
import type { Path } from '../../lib/problem.js';
import { someOf } from '../../lib/text.js';
import { addonEffects } from '../plan/addons.js';
import type { AddonChange } from '../plan/plan.js';
import { clusterPairs, type ChangeUnderReview, type Rule } from './rule.js';

interface PlacedMove extends Move {
  readonly where: string;
  /** What sets the version. It is looked for only if the move is refused. */
  readonly source: () => readonly [Manifest, Path];
}

function moveOf({ name, action, before }: AddonChange, releases: readonly Release[]): Move | undefined {
  const release = releases.find((each) => each.name === name);
  if (action !== 'upgrade' || !before || !release || release.chart === 'objects') return undefined;
  return { addon: name, chart: release.chart, from: before, isPaused: release.suspended };
}

function* inTenants(change: ChangeUnderReview): Generator<PlacedMove> {
  for (const planned of change.plan.changes) {
    const where = qualifiedName(planned);
    const cluster = planned.kind === 'TenantCluster' ? clusterPairs(change).get(where)?.after : undefined;
    if (!cluster || isTombstone(cluster.cluster)) continue;
    for (const move of planned.addons.flatMap((each) => moveOf(each, cluster.releases) ?? [])) {
      const source = (): [Manifest, Path] => {
        const { by, at } = versionRequestIn(change.after.fleet, cluster, move.addon) ?? { by: cluster.source, at: [] };
        return [by, [...at, 'version']];
      };
      yield { ...move, where, source };
    }
  }
}

function* inManagement({ diff, after: { fleet } }: ChangeUnderReview): Generator<PlacedMove> {
  const { installation, managementReleases, resources } = fleet;
  const releases = [...managementReleases, ...(installation?.releases ?? [])];
  for (const { change } of addonEffects(diff.platform)) {
    const move = change && moveOf(change, releases);
    const by = resources.all('ManagementAddon').find(({ spec }) => spec.addon === change?.name) ?? installation?.source;
    if (!move || !by) continue;
    const ofPart = ['spec', move.addon.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase()), 'version'];
    const path = getAt(by, ofPart) ? ofPart : ['spec', 'version'];
    yield { ...move, where: 'the management cluster', source: () => [by, path] };
  }
}

export const addonVersionRule: Rule = function* (change) {
  const refused = [...inTenants(change), ...inManagement(change)].flatMap((move) => {
    const problem = moveProblem(change.after.fleet, move);
    return problem ? { problem, where: move.where, source: move.source() } : [];
  });
  // One PlatformAddon may move a thousand clusters alike.
  for (const same of groupBy(refused, ({ problem, source }) => identityOf(source[0]) + problem.message).values()) {
    const places = someOf(same.map(({ where }) => where).sort(), 5);
    for (const { problem, source } of same.slice(0, 1))
      yield change.after.diagnose(source[0], {
        ...problem,
        path: source[1],
        message: `${problem.message} in ${places}`,
      });
  }
};
