// What the output has besides what its app declares: the changes of rollouts, pinned defaults, addresses and kept templates.
import { isDeepStrictEqual } from 'node:util';
import { fieldName, fieldPath, has, leavesOf, POOLS, toSpec } from '../../apps/profiles/fields.js';
import { baseOf } from '../../apps/profiles/layers.js';
import type { Manifest } from '../../constructs/manifest.js';
import { fromGoButler } from '../../crds/go-butler/index.js';
import { identityOf, qualifiedName, type Resource } from '../../crds/kinds.js';
import { readResource } from '../../crds/read-resource.js';
import { getAt, unlessEmpty, withValue, type Mapping } from '../../lib/data.js';
import type { Problem } from '../../lib/problem.js';
import { withAssignments } from '../addresses/allocator.js';
import { movedFrom, specTreeOf, TEMPLATES, withMovedFrom } from '../intent/app-output.js';
import { isGenerated, type LoadedFleet, type LoadedObject } from '../intent/load.js';
import { withNamespace } from '../intent/placement.js';
import type { FileChanges } from '../layout.js';
import { assignAddresses } from '../operations/assign-addresses.js';
import { IntentDraft } from '../operations/draft.js';
import { contextOf } from '../operations/operation.js';
import { withPins } from './pins.js';

/** Gives what is written for an object that an app declares. */
export type Carry = <M extends Manifest>(object: M) => M;

/** These cannot change in a cluster that runs, so the last output was of one that was only being tried. */
const FOUNDATIONS = [['providerConfigRef', 'name'], ['bootstrap'], ['controlPlane', 'type']];

export const isCarried = ({ kind }: Manifest): boolean => kind === 'TenantCluster' || kind === 'TenantAddon';

const placed = <M extends Manifest>(object: M, { fleet }: LoadedFleet): M =>
  withNamespace(object, undefined, fleet.defaultNamespace);

function outputIn(loaded: LoadedFleet, object: Manifest): LoadedObject | undefined {
  const found = loaded.objects.get(identityOf(placed(object, loaded)));
  return found && isGenerated(loaded, found.object) ? found : undefined;
}

/** A faulty object is left for validation, and one in Go Butler's shape is left as it is. */
function isPlain(object: Manifest): boolean {
  const { kind } = object as Resource;
  const written = { ...object };
  return (
    readResource(kind, written).problems.length === 0 && isDeepStrictEqual(fromGoButler(kind, written).data, written)
  );
}

/** The fields that commands have changed, where the app has not changed its mind since. */
function stillMoved(declared: Mapping, was: LoadedObject | undefined): Mapping {
  const before = specTreeOf(was?.document.written);
  if (getAt(declared, ['profile', 'name']) !== getAt(before, ['profile', 'name'])) return {};
  const pools = {
    ...(was?.layers && (baseOf(was.layers)[POOLS] as Mapping)),
    ...(declared[POOLS] ?? (was?.layers ? {} : { default: {} })),
  };
  return Object.fromEntries(
    Object.entries(movedFrom(was?.document.written)).filter(([name, from]) => {
      const path = fieldPath(name);
      const isGone = path[0] === POOLS && path.length > 1 && !has(pools, path.slice(1, 2));
      return !isGone && (!has(declared, path) || isDeepStrictEqual(getAt(declared, path), from));
    }),
  );
}

export interface Carried {
  readonly carry: Carry;
  /** Outside fleet/generated/. */
  readonly files: FileChanges;
  /** By identity. */
  readonly warnings: ReadonlyMap<string, Problem>;
}

/** `earlier` has the last output, and `loaded` the objects just as the apps declare them. */
export async function carried(
  objects: readonly Manifest[],
  earlier: LoadedFleet,
  loaded: LoadedFleet,
  pinsRunning: boolean,
): Promise<Carried> {
  const { fleet } = loaded;
  const draft = new IntentDraft(loaded);
  const warnings = new Map<string, Problem>();
  const written = new Map<Manifest, Manifest>();
  for (const object of objects.filter((each) => isCarried(each) && isPlain(each))) {
    const declared = specTreeOf(object);
    const found = outputIn(earlier, object);
    const whole = specTreeOf(found?.object);
    const differs = (path: string[]): boolean =>
      has(declared, path) && has(whole, path) && getAt(declared, path) !== getAt(whole, path);
    const was = FOUNDATIONS.some(differs) ? undefined : found;
    const before = specTreeOf(was?.document.written);
    const moved = stillMoved(declared, was);
    const own = Object.keys(moved)
      .map(fieldPath)
      .reduce((tree, path) => withValue(tree, path, getAt(before, path)), declared);

    const cluster = placed(object, loaded) as Resource<'TenantCluster'>;
    const tree =
      object.kind === 'TenantCluster'
        ? withPins({ fleet, draft, cluster, declared, own, was: was && { own: before, whole }, pinsRunning })
        : own;
    // With a profile, only this carries an image that has followed the version.
    const followed = leavesOf(was?.layers ? tree : {}).filter(
      ([path]) => path.at(-1) === 'image' && !has(own, path) && !has(before, path),
    );
    const notes = { ...Object.fromEntries(followed.map(([path]) => [fieldName(path), null])), ...moved };
    written.set(object, withMovedFrom(withValue(object, ['spec'], toSpec(tree)), notes));

    const overruled = Object.keys(moved).filter((name) => has(declared, fieldPath(name)));
    if (overruled.length > 0)
      warnings.set(identityOf(cluster), {
        severity: 'warning',
        path: ['metadata', 'name'],
        message: `a command has changed ${overruled.join(', ')}, and the app still has the earlier value`,
        help: 'write the value of its output in the app, or leave the field out',
      });
  }

  const clusters = [...written].filter(([{ kind }]) => kind === 'TenantCluster');
  const running = [
    ...fleet.clusters.filter(({ source }) => !isGenerated(loaded, source)),
    ...earlier.fleet.clusters.filter(({ source }) => isGenerated(earlier, source)),
  ];
  const arriving = clusters.flatMap(
    ([, each]) => readResource('TenantCluster', { ...placed(each, loaded) }).value ?? [],
  );
  const addresses = await assignAddresses(contextOf({ ...loaded, fleet: { ...fleet, clusters: running } }), arriving);
  for (const [object, each] of clusters)
    written.set(object, withAssignments(each, addresses.get(qualifiedName(placed(each, loaded).metadata))));
  return { carry: (object) => (written.get(object) ?? object) as typeof object, files: draft.changes(), warnings };
}

/** Gives a cluster the templates that it has kept in `loaded`. */
export function keepingTemplates(loaded: LoadedFleet, withLapsed: boolean): Carry {
  const lapsedIn = new Map(loaded.fleet.clusters.map(({ source, lapsed }) => [identityOf(source), lapsed]));
  return (object) => {
    const was = object.kind === 'TenantCluster' ? outputIn(loaded, object) : undefined;
    if (!was) return object;
    const entries = Object.entries(getAt(was.document.written, TEMPLATES) ?? {});
    const kept = entries.filter(([pool]) => withLapsed || !lapsedIn.get(identityOf(was.object))?.includes(pool));
    return withValue(object, TEMPLATES, unlessEmpty(Object.fromEntries(kept)));
  };
}
