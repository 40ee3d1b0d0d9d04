import { machineGroups, type Cluster } from '../../constructs/model/cluster.js';
import { generatedSecretNames, looksGenerated, partName } from '../../constructs/model/names.js';
import { ageKeySecret } from '../../constructs/engines/engine.js';
import { isSamePlace, type ObjectMeta } from '../../constructs/manifest.js';
import { credentialsOf } from '../../constructs/providers/index.js';
import { groupBy } from '../../lib/data.js';
import type { Fleet } from '../fleet.js';
import { secretAt } from './credentials.js';
import { isPlatformCopy } from './platform-values.js';
import { importedNames } from '../../constructs/imported/parts.js';
import { textsIn } from '../../lib/data.js';

/** The names of the Secrets that an imported cluster's objects may refer to. */
const secretsNamedBy = ({ spec }: Cluster): string[] =>
  [...textsIn([spec.imported, spec.templates])].flatMap(([path, text]) =>
    /secret|identity|credential|variables/i.test(path.join()) ? text : [],
  );

/** What Kubernetes adds to make a name unique. */
const RANDOM = '[bcdfghjklmnpqrstvwxz2456789]{5}';

/** A machine's boot data holds the cluster's keys, in a Secret that is named after the machine or its template. */
function isBootData(cluster: Cluster, name: string): boolean {
  const groups = machineGroups(cluster).map(({ group }) => partName(cluster, group.name));
  const owners = cluster.spec.controlPlane.type === 'standalone' ? [cluster.metadata.name, ...groups] : groups;
  return name.endsWith('-bootstrap-data') || new RegExp(`^(${owners.join('|')})(-${RANDOM}){1,2}$`).test(name);
}

/** Its credentials and boot data may have any name, and in a team's own namespace no other rule keeps them from it. */
function isOfImport(cluster: Cluster, name: string): boolean {
  const stems = [cluster.metadata, ...importedNames(cluster)].map((each) => `${each.name}-`);
  const isMade = looksGenerated(name) || new RegExp(`-${RANDOM}(-userdata)?$|-ssh-keys$|-azure-json$`).test(name);
  return secretsNamedBy(cluster).includes(name) || (isMade && stems.some((stem) => name.startsWith(stem)));
}

/** Tells what a Secret already is, if something other than its own file gives it its contents. */
export function generatedSecrets(fleet: Fleet): (place: ObjectMeta) => string | undefined {
  const byNamespace = groupBy(fleet.clusters, ({ cluster }) => cluster.metadata.namespace);
  return (place) => {
    const { name, namespace = '' } = place;
    if (isSamePlace(place, ageKeySecret())) return "the platform's age key";
    if (isPlatformCopy(name)) return "named like the copies of a PlatformAddon's Secrets";
    const neighbours = byNamespace.get(namespace);
    for (const { cluster } of neighbours ?? []) {
      if (cluster.spec.imported && fleet.resources.get('Team', namespace) && isOfImport(cluster, name))
        return `in use by the imported cluster ${cluster.metadata.name}`;
      if (!name.startsWith(`${cluster.metadata.name}-`)) continue;
      if (
        credentialsOf(cluster.provider)
          .copiesFor?.(cluster)
          .some((copy) => isSamePlace(copy, place))
      )
        return `a copy of the credentials of provider ${cluster.provider.metadata.name}`;
      if (generatedSecretNames(cluster).includes(name) || isBootData(cluster, name))
        return `generated for cluster ${cluster.metadata.name}`;
    }
    const mayHoldClusters =
      neighbours ?? fleet.resources.get('Team', namespace) ?? namespace === fleet.defaultNamespace;
    for (const [providerName, provider] of fleet.providers) {
      const { secret, sharedCopies, reservedNames } = credentialsOf(provider);
      if (sharedCopies?.some((copy) => isSamePlace(copy, place)) && secretAt(fleet, secret))
        return `a copy of the credentials of provider ${providerName}`;
      if (mayHoldClusters && reservedNames?.test(name) && !isSamePlace(secret, place))
        return `named like those that provider ${providerName} has for each cluster`;
    }
    return undefined;
  };
}
