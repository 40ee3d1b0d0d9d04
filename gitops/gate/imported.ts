// Butler knows nothing of what imported templates mean, but it can see a version in them.
import { objectsOfPool, specOf } from '../../constructs/machines/machine-owners.js';
import type { Manifest } from '../../constructs/manifest.js';
import { allPools, hasImportedMachines, isTombstone } from '../../constructs/model/cluster.js';
import { getAt, textsIn, withValue } from '../../lib/data.js';
import { formatPath } from '../../lib/problem.js';
import { minorOf, withoutV } from '../../lib/units.js';
import { clusterPairs, type Rule } from './rule.js';

const versionIn = (owner: Manifest | undefined): unknown =>
  getAt(owner, ['spec', 'version']) ??
  getAt(owner, ['spec', 'template', 'spec', 'version']) ??
  getAt(owner, ['spec', 'topology', 'version']);

/** An image's name may have hyphens for the dots, and a repository of packages names only the minor version. */
function mentionIn(text: string, from: string, to: string): string | undefined {
  const parts = withoutV(from).split(/\W/, 3);
  const minor = minorOf(from) === minorOf(to) ? '' : `|(?<=v)${parts.slice(0, 2).join('[.-]')}`;
  return new RegExp(`((?<!\\d[.]?)${parts.join('[.-]')}${minor})(?!\\d)`).exec(text)?.[0];
}

/** Machines that are replaced for an upgrade would come back with the old kubelet, or never join. */
export const importedVersionRule: Rule = function* (change) {
  for (const [name, { before, after }] of clusterPairs(change)) {
    if (!before || !after?.cluster.spec.imported || isTombstone(after.cluster)) continue;
    const objects = change.diff.clusters.get(name)?.();
    if (!objects) continue;
    const sides = [objects.before, objects.after];
    const ofPools = allPools(after.cluster)
      .filter(({ pool }) => hasImportedMachines(after.cluster.spec, pool.name))
      .map(({ pool }) => {
        const [old, now] = sides.map((each) => objectsOfPool(each, pool.name));
        const holders = [now?.machine, now?.bootstrap, now?.config && now.owner];
        return { owners: [old?.owner, now?.owner], holders, target: `, pool: ${pool.name}` };
      });
    const clusters = sides.map((each) => each.find(({ kind }) => kind === 'Cluster'));
    for (const { owners, holders, target } of [...ofPools, { owners: clusters, holders: [clusters[1]], target: '' }]) {
      const [from, to] = owners.map(versionIn);
      if (typeof from !== 'string' || typeof to !== 'string' || withoutV(from) === withoutV(to)) continue;
      for (const holder of holders.flatMap((each) => each ?? [])) {
        // Its references hold only the names of templates.
        const spec = ['machineTemplate', 'infrastructureTemplate'].reduce(
          (rest, key) => withValue(rest, [key], undefined),
          specOf(holder),
        );
        for (const [path, text] of textsIn(spec, ['spec'])) {
          const named = mentionIn(text, from, to);
          if (!named) continue;
          const pointer = path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
          yield change.after.diagnose(after.source, {
            path: ['spec', 'controlPlane', 'version'],
            message: `${holder.kind} ${holder.metadata.name} still names ${named} in ${formatPath(path)}, so its new machines would not run ${to}`,
            help: `with \`butlerctl cluster edit ${name}\`, a platform admin sets the version and adds to spec.patches: { target: { kind: ${holder.kind}${target} }, operations: [{ op: replace, path: ${pointer}, value: NEW }] }`,
          });
        }
      }
    }
  }
};
