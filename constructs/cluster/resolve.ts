import type { Exposure } from '../../crds/control-plane.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { Resource, SpecOf } from '../../crds/kinds.js';
import type { Image } from '../../crds/provider-config.js';
import type { InstanceType } from '../../crds/providers/provider.js';
import type { MachinePool, MachineShape } from '../../crds/tenant-cluster.js';
import { toMebibytes } from '../../lib/units.js';
import { infrastructureOf } from '../providers/index.js';
import { NO_PROVIDER } from '../providers/none.js';
import {
  hasImportedMachines,
  type Cluster,
  type ControlPlaneSpec,
  type Pool,
  type ProviderConfig,
} from '../model/cluster.js';
import { PLATFORM_SLOTS } from '../../crds/addon-names.js';

export const DEFAULT_KUBERNETES_VERSION = 'v1.34.3';

/** Where a cluster's defaults come from, besides its provider. */
export interface ClusterDefaults {
  readonly platform?: SpecOf<'ButlerConfig'>;
  readonly team?: SpecOf<'Team'>;
  readonly imageMirror?: string;
}

/** An imported cluster has its own, and gets only those that it names. */
const NO_ADDONS = Object.fromEntries(Object.keys(PLATFORM_SLOTS).map((slot) => [slot, { enabled: false }]));

type Bootstrap = Cluster['spec']['bootstrap'];
type Shape = Pick<Pool, keyof MachineShape>;

/** Those made for this version, then those that suit any. The first is the default. */
export function imagesFor(provider: ProviderConfig, version: string, bootstrap: Bootstrap): Image[] {
  const { stockImage } = infrastructureOf(provider);
  const images = (provider.spec.images ?? []).filter(
    (image) => !image.withdrawn && !!image.talosVersion === (bootstrap === 'talos'),
  );
  return [
    ...images.filter((image) => image.kubernetesVersion === version),
    ...images.filter((image) => !image.kubernetesVersion),
    ...(stockImage ? [{ name: stockImage }] : []),
  ];
}

/** The size of an instance type, as Butler or else the platform knows it. */
export function instanceTypeNamed(provider: ProviderConfig, name: string | undefined): InstanceType | undefined {
  const isNamed = (each: InstanceType): boolean => each.name === name;
  return infrastructureOf(provider).instanceTypes?.find(isNamed) ?? provider.spec.instanceTypes?.find(isNamed);
}

function resolveShape(wanted: Partial<Shape>, fallback: Shape, provider: ProviderConfig): Shape {
  const { cpu = fallback.cpu, memory = fallback.memory, disk = fallback.disk, image = fallback.image } = wanted;
  const { instanceTypes = [] } = infrastructureOf(provider);
  const type = wanted.instanceType
    ? instanceTypeNamed(provider, wanted.instanceType)
    : instanceTypes.find((each) => each.cpu >= cpu && toMebibytes(each.memory) >= toMebibytes(memory));
  // Quotas and plans count what the machine really has.
  if (type) return { instanceType: type.name, cpu: type.cpu, memory: type.memory, disk, image };
  return { instanceType: wanted.instanceType, cpu, memory, disk, image };
}

/** The platform's settings complete a cluster's, unless they are for another mode. */
function resolveExposure(own?: Exposure, platform?: Exposure): Exposure | undefined {
  if (!own || !platform) return own ?? platform;
  return (own.mode ?? platform.mode) === platform.mode ? { ...platform, ...own } : own;
}

/** Fills in every default. It never fails: what it cannot resolve is left for the rules to report. */
export function resolveCluster(
  { metadata, spec }: Pick<Resource<'TenantCluster'>, 'metadata' | 'spec'>,
  provider: ProviderConfig,
  { platform = {}, team = {}, imageMirror }: ClusterDefaults = {},
): Cluster {
  const teamDefaults = team.clusterDefaults ?? {};
  const version =
    spec.controlPlane?.version ??
    teamDefaults.kubernetesVersion ??
    platform.clusterDefaults?.kubernetesVersion ??
    DEFAULT_KUBERNETES_VERSION;
  const bootstrap = spec.bootstrap ?? 'kubeadm';
  const image = imagesFor(provider, version, bootstrap)[0]?.name ?? '';

  const worker: Shape = {
    cpu: teamDefaults.workerCPU ?? 4,
    memory: `${teamDefaults.workerMemoryGi ?? 8}Gi`,
    disk: `${teamDefaults.workerDiskGi ?? 50}Gi`,
    image,
  };
  const resolvePool = (pool: MachinePool): MachinePool => ({
    ...pool,
    ...(!hasImportedMachines(spec, pool.name) && resolveShape(pool, worker, provider)),
    replicas: pool.replicas ?? (pool.autoscaling ? undefined : (teamDefaults.workerCount ?? 1)),
  });

  const type = spec.controlPlane?.type ?? platform.clusterDefaults?.controlPlane?.type ?? 'hosted';
  const controlPlane: ControlPlaneSpec = spec.imported
    ? { replicas: 1, ...spec.controlPlane, type, version }
    : type === 'hosted'
      ? {
          replicas: 2,
          resources: platform.defaultControlPlaneResources,
          ...spec.controlPlane,
          exposure: resolveExposure(spec.controlPlane?.exposure, platform.controlPlaneExposure),
          type,
          version,
        }
      : {
          replicas: 3,
          ...spec.controlPlane,
          ...resolveShape(spec.controlPlane ?? {}, { cpu: 2, memory: '4Gi', disk: '50Gi', image }, provider),
          type,
          version,
        };

  return {
    metadata: { ...metadata, namespace: metadata.namespace ?? SYSTEM_NAMESPACE },
    provider,
    imageMirror,
    spec: {
      ...spec,
      profile: spec.profile && { name: spec.profile.name, revision: spec.profile.revision },
      providerConfigRef: provider === NO_PROVIDER ? undefined : { name: provider.metadata.name },
      bootstrap,
      controlPlane,
      machinePools: (spec.machinePools ?? (spec.imported ? [] : [{ name: 'default' }])).map(resolvePool),
      networking: { podCIDR: '10.244.0.0/16', serviceCIDR: '10.96.0.0/12', ...spec.networking },
      ...(spec.imported && { addons: { ...NO_ADDONS, ...spec.addons } }),
      timeServers: spec.timeServers ?? provider.spec.network?.timeServers ?? platform.defaultTimeServers,
      sshAuthorizedKey: spec.sshAuthorizedKey ?? (bootstrap === 'kubeadm' ? platform.sshAuthorizedKey : undefined),
    },
  };
}
