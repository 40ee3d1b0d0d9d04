// Changes to a ButlerInstallation that the management cluster could not follow.
import lt from 'semver/functions/lt.js';
import type { Installation } from '../../apps/installation/model.js';
import { runsEtcd } from '../../apps/installation/steward.js';
import type { Release } from '../../constructs/addons/release.js';
import { getAt } from '../../crds/data.js';
import { OPERATOR_API } from '../../crds/installation/components.js';
import type { Problem } from '../../crds/problem.js';
import type { Diagnostic } from '../diagnostic.js';
import type { ChangeUnderReview, Rule } from './rule.js';

function* providerDowngrades(before: Installation, after: Installation): Generator<Problem> {
  for (const { name, version, object } of after.components) {
    const old = before.components.find((each) => each.name === name)?.version;
    if (object.apiVersion !== OPERATOR_API || !old || !version || !lt(version, old)) continue;
    const field = ['clusterApi', 'providers', name, 'version'];
    yield {
      path: ['spec', ...(getAt(after.spec, field) ? field : ['version'])],
      message: `Cluster API's operator cannot take ${name} back from ${old} to ${version}`,
      help: `set ${field.join('.')} to ${old}`,
    };
  }
}

const stewardOf = ({ releases }: Installation): Release | undefined => releases.find(({ name }) => name === 'steward');

function* etcdResize(before: Installation, after: Installation): Generator<Problem> {
  const releases = [stewardOf(before), stewardOf(after)];
  const [old, now] = releases.map((each) => getAt(each?.values, ['steward-etcd', 'persistentVolumeClaim', 'size']));
  if (!releases.every(runsEtcd) || old === now) return;
  yield {
    path: ['spec', 'steward', 'etcd', 'size'],
    message: "Kubernetes refuses a new volume size for etcd's StatefulSet, so Steward could no longer be upgraded",
    help: 'put it back, and enlarge the PersistentVolumeClaims in steward-system themselves',
  };
}

/** Its old layer may prune the release, and so uninstall it, before its new layer has taken it over. */
function* addonMoves({ before, after }: ChangeUnderReview): Generator<Diagnostic> {
  const { installation } = after.fleet;
  if (!installation) return;
  for (const { name, suspended } of before.fleet.managementReleases) {
    if (suspended || !installation.releases.some((each) => each.name === name)) continue;
    yield after.diagnose(installation.source, {
      path: ['metadata', 'name'],
      message: `moving ${name} from its ManagementAddon to the ButlerInstallation could uninstall it`,
      help: 'first merge `paused: true` on the ManagementAddon, and let it be applied',
    });
  }
  const removable = before.fleet.installation?.layers.flatMap(({ isKept, releases = [] }) => (isKept ? [] : releases));
  for (const addon of after.fleet.resources.all('ManagementAddon')) {
    if (!removable?.some(({ name }) => name === addon.spec.addon)) continue;
    yield after.diagnose(addon, {
      path: ['spec', 'addon'],
      message: `moving ${addon.spec.addon} out of the ButlerInstallation could uninstall it`,
      help: 'switch the part off in one pull request, which does uninstall it, and add this in the next',
    });
  }
}

export const installationRule: Rule = function* (change) {
  const [before, after] = [change.before.fleet.installation, change.after.fleet.installation];
  yield* addonMoves(change);
  if (!before || !after) return;
  const problems = [...providerDowngrades(before, after), ...etcdResize(before, after)];
  for (const problem of problems) yield change.after.diagnose(after.source, problem);
};
