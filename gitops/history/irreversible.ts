// What a revert must leave as it is, because it cannot be undone or because undoing it would destroy a cluster.
import { isDeepStrictEqual } from 'node:util';
import lt from 'semver/functions/lt.js';
import type { FleetCluster } from '../../apps/fleet.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import { ISSUED_AFTER } from '../../crds/certificate-renewal.js';
import type { Manifest } from '../../constructs/manifest.js';
import { clusterOf, identityOf, qualifiedName, type Resource } from '../../crds/kinds.js';
import { getAt, groupBy } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import type { Path } from '../../lib/problem.js';
import { isGenerated, loadEdited, type LoadedFleet } from '../intent/load.js';
import type { FileChanges } from '../layout.js';
import { IntentDraft } from '../operations/draft.js';
import { pairUp } from '../plan/rendered-diff.js';

const VERSION = ['spec', 'controlPlane', 'version'];

const DONE_ONCE: readonly [Path, string][] = [
  [['spec', 'restarts'], 'restart'],
  [['spec', 'replacements'], 'replacement of a machine'],
  [ISSUED_AFTER, 'renewal of certificates'],
];

const clustersOf = ({ fleet }: LoadedFleet): Map<string, Resource<'TenantCluster'>> =>
  new Map(fleet.resources.all('TenantCluster').map((each) => [qualifiedName(each.metadata), each]));

/** The clusters that must stay just as they are, each with the reason. */
function heldClusters(now: LoadedFleet, reverted: LoadedFleet): Map<string, string> {
  const [is, was] = [clustersOf(now), clustersOf(reverted)];
  const held = new Map<string, string>();
  for (const name of new Set([...is.keys(), ...was.keys()])) {
    const [current, earlier] = [is.get(name), was.get(name)];
    if (!current || (isTombstone(current) && !isDeepStrictEqual(current, earlier)))
      held.set(
        name,
        `Cluster ${name} is deleted, and cannot come back: create another, and restore its data from your own backup.`,
      );
    else if (!earlier)
      held.set(
        name,
        `Cluster ${name} stays, since a revert never removes one: \`butlerctl cluster delete ${name}\` does.`,
      );
  }
  return held;
}

/** The changes, less those to these objects. A file with no other change stays byte for byte. */
function without(
  now: LoadedFleet,
  reverted: LoadedFleet,
  changes: FileChanges,
  isHeld: (object: Manifest) => boolean,
): FileChanges {
  const sides = [...new Set([...now.objects.keys(), ...reverted.objects.keys()])]
    .map((identity) => ({ is: now.objects.get(identity), was: reverted.objects.get(identity) }))
    .filter(
      ({ is, was }) =>
        !isDeepStrictEqual(is?.document.written, was?.document.written) ||
        is?.document.file.path !== was?.document.file.path,
    );
  const byFile = groupBy(
    sides.flatMap(({ is, was }) => [is ?? [], was ?? []].flat()),
    ({ document }) => document.file.path,
  );
  const isUntouched = (path: string): boolean => !!byFile.get(path)?.every(({ object }) => isHeld(object));
  const rest = new Map([...changes].filter(([path]) => !isUntouched(path)));
  const draft = new IntentDraft(reverted);
  for (const { is, was } of sides) {
    const [some] = [is ?? [], was ?? []].flat();
    if (!some || !isHeld(some.object)) continue;
    if (isGenerated(is ? now : reverted, some.object))
      throw new ButlerError(
        `it would add or remove ${some.object.metadata.name}, which a TypeScript app defines`,
        'edit the app, and run `butlerctl synth`',
      );
    const [from, to] = [was, is].map(
      (each) => each && !isUntouched(each.document.file.path) && each.document.file.path,
    );
    if (was && from) draft.replace(was.object, from === to ? is?.document.written : undefined);
    if (is && to && from !== to) draft.add(to, is.document.written as object);
  }
  return new Map([...rest, ...draft.changes()]);
}

/** Its images go with its version. */
function keepVersion(draft: IntentDraft, now: FleetCluster, reverted: FleetCluster): void {
  const keep = (path: Path, value = getAt(now.source, path)): void => {
    if (!isDeepStrictEqual(getAt(reverted.source, path), value)) draft.set(reverted.source, path, value);
  };
  keep(VERSION, now.cluster.spec.controlPlane.version);
  keep(['spec', 'controlPlane', 'image']);
  keep(['spec', 'talos']);
  if (now.cluster.spec.imported) keep(['spec', 'patches']);
  for (const [index, { name }] of reverted.source.spec.machinePools?.entries() ?? []) {
    const path = ['spec', 'machinePools', index, 'image'];
    const image = now.source.spec.machinePools?.find((pool) => pool.name === name)?.image;
    if (getAt(reverted.source, path) !== image) draft.set(reverted.source, path, image);
  }
}

export function keepIrreversible(
  now: LoadedFleet,
  whole: LoadedFleet,
  inverse: FileChanges,
): { changes: FileChanges; kept: string[] } {
  const held = heldClusters(now, whole);
  // A cluster may have taken a revision since. Commands drop those that none has.
  const changes = without(now, whole, inverse, (object) =>
    object.kind === 'ClusterProfileRevision' ? now.objects.has(identityOf(object)) : held.has(clusterOf(object) ?? ''),
  );
  const reverted = loadEdited(now, changes);
  const draft = new IntentDraft(reverted).reachIntoApps();
  const kept = [...held.values()];
  for (const [name, { before, after }] of pairUp(now.fleet.clusters, reverted.fleet.clusters, ({ cluster }) =>
    qualifiedName(cluster.metadata),
  )) {
    if (!before || !after) continue;
    const [is = '', was = ''] = [before, after].map(({ cluster }) => cluster.spec.controlPlane.version);
    if (lt(was, is)) {
      keepVersion(draft, before, after);
      kept.push(`Cluster ${name} stays at ${is}, with its images, since Kubernetes cannot go back to ${was}.`);
    }
    const { expiresAt } = after.source.spec;
    if (expiresAt !== before.source.spec.expiresAt && Date.parse(expiresAt ?? '') <= Date.now()) {
      draft.set(after.source, ['spec', 'expiresAt'], before.source.spec.expiresAt);
      kept.push(
        `Cluster ${name} does not get back its expiry of ${expiresAt}, which has passed, or \`sweep\` would delete it.`,
      );
    }
    for (const [path, what] of DONE_ONCE) {
      if (isDeepStrictEqual(getAt(before.source, path), getAt(after.source, path))) continue;
      draft.set(after.source, path, getAt(before.source, path));
      kept.push(`The ${what} in cluster ${name} cannot be undone.`);
    }
  }
  const result = new Map([...changes, ...draft.changes()]);
  // A file that ends up meaning the same stays byte for byte.
  const final = loadEdited(now, result);
  const documentsIn = ({ objects }: LoadedFleet, path: string): unknown[] =>
    [...objects.values()].filter(({ document }) => document.file.path === path).map(({ document }) => document.written);
  for (const path of draft.changes().keys())
    if (isDeepStrictEqual(documentsIn(now, path), documentsIn(final, path))) result.delete(path);
  return { changes: result, kept };
}
