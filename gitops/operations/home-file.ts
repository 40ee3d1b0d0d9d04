import type { Fleet } from '../../apps/fleet.js';
import type { Manifest } from '../../constructs/manifest.js';
import { getAt } from '../../lib/data.js';
import { ownerNameOf } from '../../crds/imported.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { isKind, isUnappliedKind, kinds } from '../../crds/kinds.js';
import { PLATFORM_FOLDER, teamFolder } from '../layout.js';

/** For a team's cluster in a namespace of another name. */
export const importedFile = (team: string, { namespace, name }: Manifest['metadata']): string =>
  `${teamFolder(team)}/${namespace}_${name}.yaml`;

export function clusterFile(
  fleet: Fleet,
  namespace: string,
  name: string,
  isTeam = !!fleet.resources.get('Team', namespace),
): string {
  const owner = ownerNameOf(
    fleet.resources.get('TenantCluster', name, namespace) ?? { metadata: { namespace }, spec: {} },
  );
  if (owner !== namespace) return importedFile(owner, { namespace, name });
  if (isTeam) return `${teamFolder(namespace)}/${name}.yaml`;
  return `fleet/clusters/${namespace === fleet.defaultNamespace ? '' : `${namespace}_`}${name}.yaml`;
}

/** The file for a new object. Each gets its own, so that proposals do not conflict; a cluster's parts join it. */
export function homeFile(fleet: Fleet, object: Manifest, isTeam?: boolean): string {
  const { kind, metadata } = object;
  const { name, namespace = fleet.defaultNamespace } = metadata;
  if (!isKind(kind)) {
    const folder = (isTeam ?? fleet.resources.get('Team', namespace)) ? teamFolder(namespace) : PLATFORM_FOLDER;
    return `${folder}/${kind.toLowerCase()}s/${encodeURIComponent(name)}.yaml`;
  }
  if (isUnappliedKind(kind)) {
    const isTeams = isTeam ?? fleet.resources.get('Team', namespace);
    const folder = `${isTeams ? teamFolder(namespace) : PLATFORM_FOLDER}/${kinds[kind === 'Rollout' ? kind : 'ClusterProfile'].plural}`;
    const prefix = isTeams || namespace === SYSTEM_NAMESPACE ? '' : `${namespace}_`;
    return `${folder}/${kind === 'ClusterProfileRevision' ? 'revisions/' : ''}${prefix}${name}.yaml`;
  }
  if (kinds[kind].scope !== 'Team') return `${PLATFORM_FOLDER}/${kinds[kind].plural}/${name}.yaml`;
  const cluster = getAt(object, ['spec', 'clusterRef', 'name']);
  return clusterFile(fleet, namespace, typeof cluster === 'string' ? cluster : name, isTeam);
}
