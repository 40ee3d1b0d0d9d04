// Rules for a pause, a restart, and the replacement of one machine.
import { allPools, CONTROL_PLANE_POOL, isTombstone, restartOf } from '../../constructs/model/cluster.js';
import { suggest } from '../../lib/problem.js';
import { minorOf } from '../../lib/units.js';
import { isLater } from '../plan/fields.js';
import { newReplacements } from '../plan/replacements.js';
import { clusterPairs, type Rule } from './rule.js';
import { FEWEST_TO_LOSE_ONE } from '../../crds/control-plane.js';

/** What a pause would not put off, but leave half done or run together. */
export const pauseRule: Rule = function* (change) {
  for (const [name, { before, after }] of clusterPairs(change)) {
    if (!before && after?.cluster.spec.paused) {
      const message = `cluster ${name} is new, so it cannot be paused yet`;
      yield change.after.diagnose(after.source, { path: ['spec', 'paused'], message, help: 'remove `paused`' });
    }
    if (!before || isTombstone(before.cluster)) continue;
    const help = `merge \`butlerctl cluster resume ${name}\` first`;
    const isLeaving = !after || isTombstone(after.cluster);
    if (isLeaving && (before.cluster.spec.paused || after?.cluster.spec.paused)) {
      const problem = {
        path: ['spec', 'paused'],
        message: `cluster ${name} is paused, so it cannot be deleted or released`,
        help,
      };
      yield after ? change.after.diagnose(after.source, problem) : change.before.diagnose(before.source, problem);
    }
    if (isLeaving || !(before.cluster.spec.paused || after.cluster.spec.paused)) continue;
    const [from = 0, to = 0] = [before, after].map(({ cluster }) => minorOf(cluster.spec.controlPlane.version));
    if (to > from) {
      const message = `cluster ${name} is paused, so its machines could not follow it one minor version at a time`;
      yield change.after.diagnose(after.source, { path: ['spec', 'controlPlane', 'version'], message, help });
    }
    // The engine deletes its MachineDeployment at once, which no later change takes back, whatever the resume's plan said.
    const pools = after.cluster.spec.paused ? before.cluster.spec.machinePools : [];
    for (const pool of pools.filter((old) => !after.cluster.spec.machinePools.some((each) => each.name === old.name))) {
      const message = `cluster ${name} is paused, so its pool ${pool.name} cannot be removed`;
      yield change.after.diagnose(after.source, {
        path: ['spec', 'machinePools'],
        message,
        help: `scale it to 0, or ${help}`,
      });
    }
    const lost = before.releases.filter(
      (old) => old.suspended && !after.releases.some((each) => each.name === old.name),
    );
    if (lost.length > 0) {
      const message = `cluster ${name} is paused, so ${lost.map((each) => each.name).join(', ')} would never be uninstalled`;
      yield change.after.diagnose(after.source, { path: ['spec', 'paused'], message, help });
    }
  }
};

/** Half way through, Cluster API would go back to the older MachineSet, and replace the new machines again. */
export const restartRule: Rule = function* (change) {
  for (const [name, { before, after }] of clusterPairs(change)) {
    if (!before || !after || isTombstone(after.cluster)) continue;
    for (const { name: pool } of after.cluster.spec.machinePools) {
      const [was, is] = [restartOf(before.cluster, pool), restartOf(after.cluster, pool)];
      if (!isLater(was, is) || !before.cluster.spec.machinePools.some((each) => each.name === pool)) continue;
      yield change.after.diagnose(after.source, {
        path: ['spec', 'restarts', pool],
        message: `taking back the restart of pool ${pool} in cluster ${name} could replace machines a second time`,
        help: `keep it at "${was}": it has no further effect`,
      });
    }
  }
};

export const replacementRule: Rule = function* (change) {
  for (const [name, { before, after }] of clusterPairs(change)) {
    if (!before || !after) continue;
    const pools = allPools(after.cluster).map(({ pool }) => pool.name);
    for (const { machine, pool } of newReplacements({ before: before.cluster, after: after.cluster })) {
      const path = ['spec', 'replacements', machine];
      if (!pools.includes(pool)) {
        const message = `cluster ${name} has no pool ${pool}`;
        yield change.after.diagnose(after.source, { path, message, help: suggest(pool, pools) });
      } else if (pool === CONTROL_PLANE_POOL && after.cluster.spec.controlPlane.replicas < FEWEST_TO_LOSE_ONE) {
        yield change.after.diagnose(after.source, {
          path,
          message: `the control plane of cluster ${name} has fewer than ${FEWEST_TO_LOSE_ONE} machines, so etcd cannot lose one`,
          help: `\`butlerctl cluster restart ${name} --pool ${pool}\` makes each new machine first`,
        });
      }
    }
  }
};
