import { posix } from 'node:path';
import { unlessEmpty } from '../../lib/data.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { OPERATOR_API, PROVIDER_KINDS } from '../../crds/installation/components.js';
import { allowAccounts, SYNC_ACCOUNT } from '../rights/rbac.js';
import { FLEET_SOURCE, FLUX_NAMESPACE, KUSTOMIZE_API, SOURCE_API, type Kustomization } from '../upstream/flux.js';
import { ageKeySecret, type Engine, type SecretsSync, type SyncUnit } from './engine.js';
import type { Manifest, StringMap } from '../manifest.js';
import { toYaml } from '../../lib/yaml.js';
import {
  clusterArtifact,
  clustersGenerator,
  fleetGenerators,
  namespaceArtifact,
  OBJECTS_CHART_ARTIFACT,
  PLATFORM_ARTIFACT,
} from './flux-artifacts.js';
import { SHARD_LABEL } from './shards.js';

const layerName = (layer: string): string => `platform-${layer}`;

/** What sets one unit's Kustomization apart. */
type Role = { readonly name: string; readonly namespace?: string; readonly labels?: StringMap } & Pick<
  Kustomization['spec'],
  'sourceRef'
> &
  Partial<Kustomization['spec']>;

/** Flux reads a key, and finds an account, only in the Kustomization's own namespace. */
function secretsRole({ role, namespace, owner, isTransient }: SecretsSync): Role {
  const name = `${role}-${namespace}`;
  const team = owner === 'team' ? namespace : undefined;
  const decryption = { provider: 'sops', secretRef: { name: ageKeySecret(team).name } } as const;
  // The platform's may be for a namespace that the fleet does not create, and so has no artifact.
  const sourceRef = team || role === 'copies' ? namespaceArtifact(namespace) : FLEET_SOURCE;
  return {
    name,
    sourceRef,
    decryption,
    serviceAccountName: team && name,
    ...(isTransient && { deletionPolicy: 'Delete' }),
  };
}

/** Flux takes a new object without a status for healthy, and knows no provider's version. */
const PROVIDER_IS_READY = [
  'has(status.installedVersion) && status.installedVersion == spec.version',
  "status.conditions.exists(each, each.type == 'Ready' && each.status == 'True')",
].join(' && ');

/** Layers that depend on such a one wait until it is healthy at the same commit. */
const UNTIL_HEALTHY: Partial<Kustomization['spec']> = {
  wait: true,
  // A wait holds one of Flux's few workers, and keeps a fix out. It starts again after `retryInterval`.
  timeout: '2m',
  healthCheckExprs: [
    ...PROVIDER_KINDS.map((kind) => ({ apiVersion: OPERATOR_API, kind, current: PROVIDER_IS_READY })),
    // An outage of a chart's repository matters only if its release says so.
    { apiVersion: SOURCE_API, kind: 'HelmRepository', current: 'true' },
  ],
};

/** The unit labels its releases as it applies them, so a change of shard leaves the cluster's own files alone. */
function inShard(shard: string): Pick<Role, 'labels' | 'patches'> {
  const labels = { [SHARD_LABEL]: shard };
  const patch = toYaml({ apiVersion: 'v1', kind: 'Any', metadata: { name: 'any', labels } });
  return { labels, patches: [{ target: { kind: 'HelmRelease' }, patch }] };
}

function roleOf(unit: SyncUnit): Role {
  switch (unit.role) {
    case 'layer':
      return {
        name: layerName(unit.name),
        sourceRef: PLATFORM_ARTIFACT,
        dependsOn: unlessEmpty(unit.after.map((layer) => ({ name: layerName(layer) }))),
        // Flux waits for CRDs by itself, which is all that the first layer has to offer.
        ...(unit.link && unit.link.depth > 0 && UNTIL_HEALTHY),
      };
    case 'namespace':
      return { name: `namespace-${unit.name}`, sourceRef: namespaceArtifact(unit.name) };
    case 'cluster':
      return {
        name: unit.name,
        namespace: unit.namespace,
        sourceRef: clusterArtifact(unit.namespace, unit.name),
        serviceAccountName: SYNC_ACCOUNT,
        ...(unit.shard && inShard(unit.shard)),
      };
    case 'secrets':
    case 'copies':
      return secretsRole(unit);
  }
}

function secretsAccount(name: string, namespace: string): Manifest[] {
  const account = { name, namespace: FLUX_NAMESPACE };
  const metadata = { name: 'butler-secrets-sync', namespace };
  const rule = { apiGroups: [''], resources: ['secrets'], verbs: ['get', 'create', 'update', 'patch', 'delete'] };
  return [{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: account }, ...allowAccounts(metadata, [rule], account)];
}

/** What goes in the same file as a unit's Kustomization. */
function companionsOf(unit: SyncUnit, account: string | undefined, settings: FleetSettings): Manifest[] {
  if (unit.role === 'secrets' && account) return secretsAccount(account, unit.namespace);
  if (unit.role === 'namespace') return [clustersGenerator(unit.name, settings)];
  // Every fleet has this layer, and a restore applies its file without the root.
  return unit.role === 'layer' && unit.name === 'base' ? fleetGenerators(settings) : [];
}

export const flux: Engine = {
  prunesOwnedObjects: true,
  decryptsSops: true,
  hasShards: true,
  objectsChart: OBJECTS_CHART_ARTIFACT,
  syncObjects(unit, settings) {
    const { name, namespace = FLUX_NAMESPACE, labels, ...own } = roleOf(unit);
    const sync: Kustomization = {
      apiVersion: KUSTOMIZE_API,
      kind: 'Kustomization',
      metadata: { name, namespace, labels },
      spec: {
        path: `./${posix.join(settings.path ?? '', unit.folder)}`,
        interval: '10m',
        retryInterval: '30s',
        prune: true,
        deletionPolicy: 'isTombstone' in unit && unit.isTombstone ? 'Delete' : 'Orphan',
        ...own,
      },
    };
    return [...companionsOf(unit, own.serviceAccountName, settings), sync];
  },
  settingsProblems({ path = '' }) {
    if (!/[*?[\]{}]/.test(path)) return [];
    const message = `Flux would read the path ${path} as a pattern`;
    return [{ path: ['path'], message, help: 'move the fleet to a folder without any of * ? [ ] { }' }];
  },
};
