// Changes to a ButlerInstallation that the management cluster could not follow.
import lt from 'semver/functions/lt.js';
import type { Installation } from '../../apps/fleet.js';
import { runsEtcd } from '../../apps/installation/steward-etcd.js';
import type { Release } from '../../constructs/addons/release.js';
import { getAt } from '../../lib/data.js';
import { OPERATOR_API } from '../../crds/installation/components.js';
import type { Problem } from '../../lib/problem.js';
import type { Rule } from './rule.js';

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

export const installationRule: Rule = function* (change) {
  const [before, after] = [change.before.fleet.installation, change.after.fleet.installation];
  if (!before || !after) return;
  const problems = [...providerDowngrades(before, after), ...etcdResize(before, after)];
  for (const problem of problems) yield change.after.diagnose(after.source, problem);
};
