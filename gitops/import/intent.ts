// From a cluster's objects to the shortest intent that renders them again.
import { resolveCluster } from '../../constructs/cluster/resolve.js';
import * as fields from '../../constructs/imported/bindings.js';
import {
  inSpec,
  unbound,
  without,
  type Binding,
  type Fields,
  type PoolPaths,
} from '../../constructs/imported/bindings.js';
import { TOPOLOGY_POOLS } from '../../constructs/imported/imported-resources.js';
import { isV1beta1, ownerFieldsOf } from '../../constructs/machines/machine-owners.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { CONTROL_PLANE_POOL } from '../../constructs/model/cluster.js';
import { partName } from '../../constructs/model/names.js';
import { NO_PROVIDER } from '../../constructs/providers/none.js';
import { AUTOSCALER_MAX, AUTOSCALER_MIN, CLUSTER_API } from '../../constructs/upstream/cluster-api.js';
import * as f from '../../crds/fields.js';
import type { Imported, ImportedObject } from '../../crds/imported.js';
import type { KeptTemplates, VerbatimTemplate } from '../../crds/kept-templates.js';
import { API_VERSION } from '../../crds/kind.js';
import type { Resource } from '../../crds/kinds.js';
import type { MachinePool, TenantClusterSpec } from '../../crds/tenant-cluster.js';
import { getAt, jsonCopy, unlessEmpty, withValue, type Mapping } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { toLabel } from '../../lib/text.js';
import { authored, plain } from './authored.js';
import { textAt, type Found, type FoundPool } from './gather.js';
import { sizeOf, type Size } from './sizes.js';

const numberAt = (object: unknown, path: Binding[0]): number | undefined => {
  const value = getAt(object, path);
  return typeof value === 'number' ? value : undefined;
};

/** What Cluster API's webhooks fill in again. */
const usualStrategy = (strategy: Binding[0]): Binding[] => [
  [[...strategy, 'rollingUpdate', 'maxSurge'], 1],
  [[...strategy, 'rollingUpdate', 'maxUnavailable'], 0],
  [[...strategy, 'rollingUpdate'], {}],
  [[...strategy, 'type'], 'RollingUpdate'],
];

/** The fields of a pool that say what the object says. A value that a field cannot hold stays in the object. */
function poolFields(name: string, object: unknown, paths: PoolPaths, size: Size): MachinePool {
  const [min, max] = [AUTOSCALER_MIN, AUTOSCALER_MAX].map((key) => Number(textAt(object, [...paths.annotations, key])));
  const autoscaling = Number.isInteger(min) && Number.isInteger(max) && max ? { min: Number(min), max } : undefined;
  const pace = (key: string): number | string | undefined =>
    f.countOrPercent.safeParse(getAt(object, [...paths.strategy, 'rollingUpdate', key])).data;
  const drain = getAt(object, paths.drain);
  const drainTimeout = f.duration.safeParse(typeof drain === 'number' ? `${drain}s` : drain).data;
  return {
    name,
    replicas: autoscaling ? undefined : numberAt(object, paths.replicas),
    autoscaling,
    ...size,
    failureDomain: textAt(object, paths.failureDomain) || undefined,
    rollout: unlessEmpty({ maxSurge: pace('maxSurge'), maxUnavailable: pace('maxUnavailable'), drainTimeout }),
  };
}

function restOf({ apiVersion, kind, metadata, spec }: LooseManifest, usualName?: string): ImportedObject {
  const isCore = /^(Cluster|Machine(Deployment|HealthCheck))$/.test(kind);
  return {
    apiVersion: apiVersion === CLUSTER_API ? undefined : apiVersion,
    kind: isCore ? undefined : kind,
    name: metadata.name === usualName ? undefined : metadata.name,
    labels: metadata.labels,
    annotations: metadata.annotations,
    spec: unlessEmpty(spec as Mapping | undefined),
  };
}

class Reader {
  private readonly name: string;
  private readonly isClassy: boolean;

  constructor(
    private readonly found: Found,
    private readonly stated: Size,
  ) {
    this.name = found.cluster.metadata.name;
    this.isClassy = !!getAt(found.cluster, inSpec('topology'));
  }

  private own(template: LooseManifest | undefined): LooseManifest | undefined {
    return template && !this.found.shared.includes(template) ? template : undefined;
  }

  private kept({ machine, bootstrap }: FoundPool): KeptTemplates {
    const verbatim = (template?: LooseManifest): VerbatimTemplate | undefined =>
      template && ({ ...restOf(plain(template)), spec: plain(template).spec } as VerbatimTemplate);
    return { machine: verbatim(this.own(machine)), bootstrap: verbatim(this.own(bootstrap)) };
  }

  private controlPlane(): TenantClusterSpec['controlPlane'] {
    const { cluster, controlPlane, controlPlaneKind = '' } = this.found;
    const isHosted = controlPlaneKind === 'StewardControlPlane';
    const at = (dotted: string): unknown => getAt(controlPlane?.owner, inSpec(dotted));
    const written = textAt(cluster, inSpec('topology.version')) ?? at('version');
    const version = f.version.safeParse(written).data;
    if (!version)
      throw new ButlerError(
        `its version, ${JSON.stringify(written)}, is not a plain one such as v1.34.3`,
        'set one first',
      );
    const replicas = this.isClassy
      ? numberAt(cluster, inSpec('topology.controlPlane.replicas'))
      : (at('replicas') ?? (isHosted ? 2 : 1));
    if (typeof replicas !== 'number')
      throw new ButlerError('its topology gives the control plane no replicas', 'set them first');
    const dataStore = at('dataStoreName');
    return {
      ...{ type: isHosted ? 'hosted' : 'standalone', version, replicas },
      ...(!isHosted && sizeOf(controlPlane?.machine, this.stated)),
      certSANs: unlessEmpty(
        f.list(f.host).safeParse(getAt(controlPlane?.owner, fields.CERT_SANS[controlPlaneKind] ?? [''])).data,
      ),
      dataStoreRef: typeof dataStore === 'string' && dataStore ? { name: dataStore } : undefined,
    };
  }

  private poolNames(): string[] {
    const whole = this.found.pools.map(({ owner }) => owner.metadata.name);
    const short = whole.map((name) =>
      toLabel(name.startsWith(`${this.name}-`) ? name.slice(this.name.length + 1) : name),
    );
    const isTaken = (name: string, index: number): boolean =>
      name === CONTROL_PLANE_POOL || short.indexOf(name) < index;
    return short.map((name, index) => (isTaken(name, index) ? `${name}-${index}` : name));
  }

  /** Each pool's fields, and what is left of it once the cluster's are known. */
  private pools(): { pool: MachinePool; kept?: KeptTemplates; rest: (cluster: Fields) => ImportedObject }[] {
    const { cluster, pools } = this.found;
    const entries = (getAt(plain(cluster), TOPOLOGY_POOLS) ?? []) as Mapping[];
    const ofTopology = entries.map(({ name, ...entry }) => {
      const paths = fields.poolPaths(cluster);
      const pool = poolFields(String(name), entry, paths, sizeOf(undefined, this.stated));
      if ((entry.replicas === undefined) === !!pool.autoscaling)
        return { pool, rest: () => ({ spec: unbound(entry, fields.poolBindings(pool, paths)) }) };
      throw new ButlerError(
        `pool ${pool.name} of its topology needs either replicas or the autoscaler's bounds`,
        'give it one of them first',
      );
    });
    const names = this.poolNames();
    const ofDeployments = pools.map((each, index) => {
      const paths = fields.poolPaths(each.owner);
      let object = unbound(plain(each.owner), usualStrategy(paths.strategy));
      // The webhook fills in one that selects nothing.
      if (!unlessEmpty(unbound(getAt(object, inSpec('selector')) as Mapping | undefined, [[['matchLabels'], {}]])))
        object = without(object, inSpec('selector'));
      const written = poolFields(names[index] ?? '', object, paths, sizeOf(each.machine, this.stated));
      const pool = written.autoscaling ? written : { ...written, replicas: written.replicas ?? 1 };
      const templates = { machine: this.own(each.machine), bootstrap: this.own(each.bootstrap) };
      const rest = (whole: Fields): ImportedObject => {
        const bindings = [...fields.deploymentBindings(whole, object, templates), ...fields.poolBindings(pool, paths)];
        return restOf(unbound(without(object, paths.replicas), bindings), partName(whole, pool.name));
      };
      return { pool, rest, kept: this.kept(each) };
    });
    return [...ofTopology, ...ofDeployments];
  }

  private restOfCluster(whole: Fields): ImportedObject | undefined {
    const { cluster, controlPlane, infrastructure } = this.found;
    const references = ['controlPlaneRef', 'infrastructureRef'];
    let object = authored(cluster, ['controlPlaneEndpoint', ...(this.isClassy ? references : [])]);
    const networks = fields.networkBindings(whole);
    const own = this.isClassy
      ? fields.topologyBindings(whole)
      : fields.clusterBindings(cluster, controlPlane?.owner, infrastructure);
    object = without(unbound(object, [...networks, ...own]), TOPOLOGY_POOLS);
    for (const [path] of networks) if (!getAt(cluster, path)) object = withValue(object, path, null);
    return unlessEmpty({ ...restOf(object, this.name), labels: undefined });
  }

  private restOfControlPlane(whole: Fields, found: FoundPool): [ImportedObject, KeptTemplates | undefined] {
    const { owner } = found;
    const config = ownerFieldsOf(owner)?.config;
    const strategy = inSpec(isV1beta1(owner) ? 'rolloutStrategy' : 'rollout.strategy');
    const isUsual =
      owner.kind === 'KubeadmControlPlane' && getAt(owner, [...strategy, 'rollingUpdate', 'maxSurge']) === 1;
    const object = unbound(config ? plain(owner) : authored(owner, ['controlPlaneEndpoint']), [
      ...fields.controlPlaneBindings(whole, owner, this.own(found.machine)),
      ...(isUsual ? usualStrategy(strategy) : []),
    ]);
    if (!config) return [restOf(object, this.name), undefined];
    return [
      restOf(without(object, config), this.name),
      { ...this.kept(found), config: getAt(object, config) as Mapping | undefined },
    ];
  }

  read(chosen: TenantClusterSpec): Resource<'TenantCluster'> {
    const { cluster, controlPlaneKind, controlPlane, infrastructure, healthChecks } = this.found;
    const { namespace, labels } = plain(cluster).metadata;
    const metadata = { name: this.name, namespace, labels };
    const network = (part: string): string | undefined =>
      [getAt(cluster, inSpec(`clusterNetwork.${part}.cidrBlocks`))]
        .flat()
        .map((each) => f.cidr.safeParse(each).data)
        .find(Boolean);
    const pools = this.pools();
    const isTalos =
      controlPlaneKind === 'TalosControlPlane' ||
      this.found.pools.some(({ bootstrap }) => bootstrap?.kind === 'TalosConfigTemplate');
    const spec: TenantClusterSpec = jsonCopy({
      ...chosen,
      bootstrap: isTalos ? 'talos' : undefined,
      controlPlane: this.controlPlane(),
      machinePools: pools.map(({ pool }) => pool),
      networking: unlessEmpty({ podCIDR: network('pods'), serviceCIDR: network('services') }),
    });
    const whole = resolveCluster(
      { metadata, spec: { ...spec, providerConfigRef: undefined, imported: {} } },
      NO_PROVIDER,
    );
    const [restOfControlPlane, ofControlPlane] = controlPlane ? this.restOfControlPlane(whole, controlPlane) : [];
    const imported = {
      ...chosen.imported,
      ownAutoscaler: pools.some(({ pool }) => pool.autoscaling) || undefined,
      cluster: this.restOfCluster(whole),
      infrastructure: infrastructure && restOf(authored(infrastructure), this.name),
      controlPlane: restOfControlPlane,
      pools: unlessEmpty(Object.fromEntries(pools.map(({ pool, rest }) => [pool.name, rest(whole)]))),
      healthChecks: unlessEmpty(
        healthChecks.map((each) => restOf(unbound(plain(each), [[inSpec('clusterName'), this.name]]))),
      ),
    } as Imported;
    const kept = [
      [CONTROL_PLANE_POOL, ofControlPlane] as const,
      ...pools.map(({ pool, kept }) => [pool.name, kept] as const),
    ];
    const templates = unlessEmpty(Object.fromEntries(kept.flatMap(([pool, entry]) => (entry ? [[pool, entry]] : []))));
    return jsonCopy({
      apiVersion: API_VERSION,
      kind: 'TenantCluster',
      metadata,
      spec: { ...spec, imported, templates },
    });
  }
}

/** `stated` is the size of the machines whose templates tell none. */
export const intentOf = (found: Found, chosen: TenantClusterSpec, stated: Size): Resource<'TenantCluster'> =>
  new Reader(found, stated).read(chosen);
