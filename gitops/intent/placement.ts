// What the folder of a file means for the objects in it.
import type { Manifest } from '../../constructs/manifest.js';
import { withValue } from '../../lib/data.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { clusterOf, isKind, isUnappliedKind, kinds, qualifiedName, type Resource } from '../../crds/kinds.js';
import type { Problem } from '../../lib/problem.js';
import { PLATFORM_FOLDER, teamFolder, teamOfFile } from '../layout.js';

const NAMESPACE = ['metadata', 'namespace'];

const scopeOf = ({ kind }: Manifest): 'Team' | 'Platform' | 'Global' | 'Any' =>
  isKind(kind) ? kinds[kind].scope : 'Any';

/** The object with the namespace that it will have. `team` is that of its folder. */
export function withNamespace<M extends Manifest>(object: M, team: string | undefined, defaultNamespace: string): M {
  const scope = scopeOf(object);
  if (scope === 'Global') return withValue(object, NAMESPACE, undefined);
  if (object.metadata.namespace) return object;
  const { teamRef } = (object as { spec?: { teamRef?: { name: string } } }).spec ?? {};
  const mayBePlatforms = scope === 'Any' || isUnappliedKind(object.kind);
  const implied = mayBePlatforms ? team : scope === 'Team' ? (team ?? teamRef?.name ?? defaultNamespace) : undefined;
  return withValue(object, NAMESPACE, implied ?? SYSTEM_NAMESPACE);
}

/** `TEAM NAMESPACE/NAME` for a cluster that a team has imported, and which may therefore be in another namespace. */
export function importedPlaceOf({ kind, metadata, spec }: Resource): string | undefined {
  const team = kind === 'TenantCluster' && spec.imported && spec.teamRef?.name;
  return team ? `${team} ${qualifiedName(metadata)}` : undefined;
}

export function placementProblem(object: Manifest, file: string, imports: ReadonlySet<unknown>): Problem | undefined {
  const team = teamOfFile(file);
  const scope = scopeOf(object);
  const { namespace } = object.metadata;
  if (team && (scope === 'Platform' || scope === 'Global')) {
    return {
      path: ['kind'],
      message: `a team's folder cannot declare a ${object.kind}`,
      help: `move it to ${PLATFORM_FOLDER}/`,
    };
  }
  if (team && namespace !== team && !imports.has(`${team} ${clusterOf(object)}`)) {
    const help = `write ${team}, or move the file to ${teamFolder(namespace ?? '')}/`;
    return {
      path: NAMESPACE,
      message: `the folder of team ${team} cannot declare anything in namespace ${namespace}`,
      help,
    };
  }
  if (scope === 'Platform' && namespace !== SYSTEM_NAMESPACE && namespace !== 'default') {
    return {
      path: NAMESPACE,
      message: `a ${object.kind} cannot be in namespace ${namespace}`,
      help: 'remove the line',
    };
  }
  return undefined;
}
