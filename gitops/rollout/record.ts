// A rollout's whole state is one Rollout in Git. The first wave adds it, and the closing pull request removes it.
import { isDeepStrictEqual } from 'node:util';
import { formatSelector, matchesSelector } from '../../apps/addons/selector.js';
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import { POOLS } from '../../apps/profiles/fields.js';
import { ANY_POOL, leavesToSet } from '../../apps/rollouts/fields.js';
import { contentHash } from '../../constructs/hash.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import { API_VERSION, SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { qualifiedName, type Resource } from '../../crds/kinds.js';
import type { RolloutSpec } from '../../crds/rollout.js';
import { jsonCopy, unlessEmpty } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { suggest } from '../../lib/problem.js';
import { toLabel } from '../../lib/text.js';
import { withoutV } from '../../lib/units.js';
import type { LoadedFleet } from '../intent/load.js';
import { findCluster } from '../operations/find.js';
import { homeFile } from '../operations/home-file.js';
import type { OperationContext } from '../operations/operation.js';
import { isWithin } from '../../crds/imported.js';

export type Rollout = Resource<'Rollout'>;

/** What a command asks for. What it leaves out stays as the rollout has it. */
export interface RolloutRequest extends Omit<RolloutSpec, 'waves' | 'paused' | 'attempt'> {
  /** @default every namespace */
  readonly namespace?: string;
}

export const teamOf = ({ metadata: { namespace } }: Rollout): string | undefined =>
  namespace === SYSTEM_NAMESPACE ? undefined : namespace;

/** The same for the same goal and clusters, so that running a command again goes on with its rollout. */
export function placeOf({ goal, clusterSelector, namespace }: RolloutRequest): Rollout['metadata'] {
  const { kubernetesVersion, addon, image, profile, set } = goal;
  const words =
    (kubernetesVersion && `kubernetes ${kubernetesVersion}`) ??
    (addon && `${addon.name} ${withoutV(addon.version)}`) ??
    (image && `image ${image}`) ??
    (profile && `profile ${profile}`) ??
    (set ? `set ${leavesToSet(set)[0]?.[0].at(-1)}` : 'templates');
  const hash = contentHash([words, set, formatSelector(clusterSelector), namespace]).slice(0, 6);
  return { name: `${toLabel(words)}-${hash}`, namespace: namespace ?? SYSTEM_NAMESPACE };
}

export const recordIn = ({ resources }: Fleet, { name, namespace }: Rollout['metadata']): Rollout | undefined =>
  resources.get('Rollout', name, namespace);

export const selectedBy = (rollout: Rollout, { clusters }: Fleet): FleetCluster[] =>
  clusters.filter(
    ({ cluster, source }) =>
      !isTombstone(cluster) &&
      isWithin(cluster, teamOf(rollout)) &&
      matchesSelector(rollout.spec.clusterSelector ?? {}, source.metadata.labels),
  );

/** Versions only go up and a profile has one revision, but two of these would undo each other's waves for ever. */
function areRivals(a: RolloutSpec['goal'], b: RolloutSpec['goal']): boolean {
  const [ours = [], theirs = []] = [a, b].map(({ image, set = {} }) =>
    leavesToSet(image ? { [`${POOLS}.${ANY_POOL}.image`]: image, 'controlPlane.image': image } : set),
  );
  return ours.some(([path, value]) =>
    theirs.some(
      ([other, otherValue]) =>
        !isDeepStrictEqual(value, otherValue) &&
        path
          .slice(0, other.length)
          .every((step, index) => [step, other[index]].includes(ANY_POOL) || step === other[index]),
    ),
  );
}

export function requireNoRival(rollout: Rollout, fleet: Fleet): void {
  const selected = new Set(selectedBy(rollout, fleet));
  const isNew = !recordIn(fleet, rollout.metadata);
  const nameOfGoal = ({ spec: { goal } }: Rollout): string => placeOf({ goal }).name;
  for (const other of fleet.resources.all('Rollout')) {
    const { name } = other.metadata;
    if (other === recordIn(fleet, rollout.metadata) || !selectedBy(other, fleet).some((each) => selected.has(each)))
      continue;
    const help = `go on with \`butleradm rollout continue ${name}\`, or merge \`butleradm rollout abort ${name}\` first`;
    // It would know nothing of the other's canary, soak or pause.
    if (isNew && nameOfGoal(other) === nameOfGoal(rollout))
      throw new ButlerError(`rollout ${name} is taking the same change to some of these clusters`, help);
    if (areRivals(rollout.spec.goal, other.spec.goal))
      throw new ButlerError(`rollout ${name} gives the same clusters another value`, help);
  }
}

/** The rollout as the request would have it. Names and labels are checked here, since later they may rightly be gone. */
export function requested(loaded: LoadedFleet, request: RolloutRequest): Rollout {
  const { namespace, canaries, excluded, ...given } = request;
  const metadata = placeOf(request);
  const known = recordIn(loaded.fleet, metadata);
  const inFull = (names?: string[]): string[] | undefined =>
    names?.map((name) => qualifiedName(findCluster(loaded, { name, namespace }).cluster.metadata));
  // Only the platform's rollout can keep a platform admin's word.
  const replaceMachines = namespace ? undefined : given.replaceMachines;
  const allExcluded = [...(known?.spec.excluded ?? []), ...(inFull(excluded) ?? [])];
  const spec = jsonCopy({
    ...given,
    replaceMachines,
    canaries: inFull(canaries),
    excluded: unlessEmpty([...new Set(allExcluded)]),
  });
  const rollout: Rollout = { apiVersion: API_VERSION, kind: 'Rollout', metadata, spec: { ...known?.spec, ...spec } };
  if (known && isDeepStrictEqual(known.spec.order, rollout.spec.order)) return rollout;

  if (selectedBy(rollout, loaded.fleet).length === 0)
    throw new ButlerError('no cluster matches', "check the selector against the clusters' metadata.labels");
  const { label = '', values = [] } = given.order ?? {};
  const inUse = new Set(loaded.fleet.clusters.flatMap(({ source }) => source.metadata.labels?.[label] ?? []));
  const unknown = values.find((value) => !inUse.has(value));
  if (unknown !== undefined)
    throw new ButlerError(`no cluster has the label ${label}=${unknown}`, suggest(unknown, inUse, 'check --order'));
  return rollout;
}

export function save({ fleet, draft }: OperationContext, rollout: Rollout): void {
  const known = recordIn(fleet, rollout.metadata);
  if (known) draft.setSpec(known, rollout.spec);
  else draft.add(homeFile(fleet, rollout), rollout);
}

/** By its name or the start of that. With no name, the only one. */
export function pickRollout(all: readonly Rollout[], name: string | undefined): Rollout {
  const names = all.map(({ metadata }) => metadata.name);
  const alike = all.filter(({ metadata }) => metadata.name.startsWith(name ?? ''));
  if (alike[0] && alike.length === 1) return alike[0];
  if (alike.length > 1)
    throw new ButlerError(
      'several rollouts are under way',
      `name one: ${alike.map(({ metadata }) => metadata.name).join(', ')}`,
    );
  throw new ButlerError(
    `no rollout${name ? ` ${name}` : ''} is under way`,
    suggest(name ?? '', names, 'it may have ended'),
  );
}
