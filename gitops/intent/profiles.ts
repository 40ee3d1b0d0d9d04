// Gives each cluster what its profile holds, and traces a fault of the result back to the line that causes it.
import type { Resources } from '../../apps/intent.js';
import { fieldName, fieldPath, has, specPath, treePath } from '../../apps/profiles/fields.js';
import { baseOf, effectiveSpec, isRequired, originsIn, type Layers } from '../../apps/profiles/layers.js';
import { pinnedBy, placeOfProfile, profileName, revisionOf } from '../../apps/profiles/revisions.js';
import type { Pinned } from '../../apps/profiles/revisions.js';
import type { Manifest } from '../../constructs/manifest.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { qualifiedName, type Resource } from '../../crds/kinds.js';
import type { TenantClusterSpec } from '../../crds/tenant-cluster.js';
import { getAt, isMapping, memoized } from '../../lib/data.js';
import { isError, suggest, type Problem } from '../../lib/problem.js';

type TenantCluster = Resource<'TenantCluster'>;

const at = (field: string, message: string, help: string): Problem => ({
  path: ['spec', 'profile', field],
  message,
  help,
});

/** Why the cluster's `spec.profile` leads nowhere. */
function pinProblem({ metadata, spec }: TenantCluster, found: Pinned, resources: Resources): Problem | undefined {
  const { name = '', revision, defaults } = spec.profile ?? {};
  const place = placeOfProfile(name);
  const isUsable = ({ namespace }: Manifest['metadata']): boolean =>
    namespace === SYSTEM_NAMESPACE || namespace === metadata.namespace;
  if (!isUsable(place))
    return at('name', `profile ${name} is for team ${place.namespace} only`, "use the platform's, or your team's own");
  if (!found.profile || name !== profileName(found.profile.metadata)) {
    const usable = resources.all('ClusterProfile').filter((each) => isUsable(each.metadata));
    const names = usable.map((each) => profileName(each.metadata));
    const alike = names.find((each) => placeOfProfile(each).name === place.name);
    const help = alike ? `did you mean ${alike}?` : suggest(name, names, 'add it with `butlerctl profile create`');
    return at('name', `there is no profile ${name}`, help);
  }
  const latest = `write \`revision: ${revisionOf(found.profile.spec)}\` for the profile as it is now`;
  if (!revision) return at('name', `the cluster does not say which revision of profile ${name} it has`, latest);
  const restore = 'put its file back, as `butlerctl pr refresh` does where a proposal removes it';
  if (!found.revision) return at('revision', `profile ${name} has no revision ${revision}`, `${restore}; or ${latest}`);
  if (defaults && !found.defaults)
    return at('defaults', `namespace ${metadata.namespace} has no pinned defaults ${defaults}`, restore);
  return undefined;
}

function omissionProblems(layers: Layers): Problem[] {
  const { name, without } = layers.own.profile ?? {};
  if (!without) return [];
  const base = baseOf(layers);
  return without.flatMap((field, index): Problem[] => {
    const [steps, path] = [fieldPath(field), ['spec', 'profile', 'without', index]];
    if (isRequired(steps))
      return [
        { path, message: `${field} cannot be left out alone`, help: `leave out ${fieldName(steps.slice(0, -1))}` },
      ];
    const missing = steps.findIndex((_, depth) => !has(base, steps.slice(0, depth + 1)));
    const isInList = steps.some((_, depth) => Array.isArray(getAt(base, steps.slice(0, depth))));
    if (isInList || steps.length === 0)
      return [{ path, message: `${field} is not a field`, help: 'to change a list, write all of it in the cluster' }];
    if (missing < 0) return [];
    const parent = getAt(base, steps.slice(0, missing));
    const help = suggest(steps[missing] ?? '', isMapping(parent) ? Object.keys(parent) : []);
    return [{ path, message: `profile ${name} gives no ${field} to leave out`, help }];
  });
}

export interface Layered {
  /** With its effective spec. */
  readonly object: TenantCluster;
  /** Absent if its profile cannot be found. */
  readonly layers?: Layers;
  readonly problems: readonly Problem[];
}

// The same object each time, which is how an unchanged resource is recognized.
const overlaid = memoized((own: TenantCluster, profile: TenantClusterSpec, defaults?: TenantClusterSpec): Layered => {
  const layers = { own: own.spec, profile, defaults };
  return { object: { ...own, spec: effectiveSpec(layers) }, layers, problems: omissionProblems(layers) };
});

/** For a cluster that names a profile. */
export function layered(own: TenantCluster, resources: Resources): Layered {
  const found = pinnedBy(own, resources);
  const problem = pinProblem(own, found, resources);
  if (!problem && found.revision) return overlaid(own, found.revision.spec, found.defaults?.spec);
  return { object: own, problems: problem ? [problem] : [] };
}

/** A problem of the effective cluster, as one of the resource in which the value is written. */
export function traced(
  cluster: TenantCluster,
  layers: Layers,
  problem: Problem,
  resources: Resources,
): [subject: Manifest, problem: Problem] {
  if (problem.path[0] !== 'spec') return [cluster, problem];
  const path = treePath(cluster.spec, problem.path.slice(1));
  const origin = originsIn(layers)(path);
  const inCluster = { ...problem, path: ['spec', ...specPath(layers.own, path)] };
  const { profile, revision } = pinnedBy(cluster, resources);
  if (origin === 'cluster' || origin === 'default' || !profile || !revision) return [cluster, inCluster];

  const source = origin === 'profile' ? `profile ${profileName(profile.metadata)}` : 'its pinned defaults';
  const help = `${problem.help} (the cluster has ${fieldName(path)} from ${source}, and can override it)`;
  // A change is shown only the warnings about the files that it edits.
  if (origin !== 'profile' || !isError(problem))
    return [cluster, { ...problem, path: ['spec', 'profile', 'name'], help }];
  const name = qualifiedName(cluster.metadata);
  const message = problem.message.includes(name) ? problem.message : `cluster ${name}: ${problem.message}`;
  const written = revisionOf(profile.spec) === cluster.spec.profile?.revision ? profile : revision;
  return [written, { ...problem, path: ['spec', ...specPath(written.spec, path)], message, help }];
}
