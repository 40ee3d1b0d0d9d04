// What an imported cluster must satisfy. Many of a cluster's fields cannot reach objects that Butler did not make.
import { isDeepStrictEqual } from 'node:util';
import { hasTopology, type Imported } from '../../crds/imported.js';
import type { VerbatimTemplate } from '../../crds/kept-templates.js';
import type { TenantClusterSpec } from '../../crds/tenant-cluster.js';
import { getAt } from '../../lib/data.js';
import { formatPath, type Path, type Problem } from '../../lib/problem.js';
import { minorOf, withoutV } from '../../lib/units.js';
import { keptBy } from '../machines/templates.js';
import { allPools, CONTROL_PLANE_POOL, hasImportedMachines, machineGroups, type Cluster } from '../model/cluster.js';
import { infrastructureOf } from '../providers/index.js';
import { CERT_SANS, inSpec } from './bindings.js';
import { importedPool, POOL_VERSION } from './parts.js';

/** How far a kubelet may be behind its API server. */
const MOST_MINORS_BEHIND = 3;

const IMPORTED: Path = ['spec', 'imported'];

function* idleFields(cluster: Cluster, { controlPlane }: Imported, written: TenantClusterSpec): Generator<Problem> {
  const { kind = '', name = cluster.metadata.name } = controlPlane ?? {};
  const isSteward = kind === 'StewardControlPlane';
  // Steward names its Secrets after the control plane, and Butler's controller looks for them by the cluster's name.
  const isRenewable = kind === 'KubeadmControlPlane' || (isSteward && name === cluster.metadata.name);
  const idle = [
    ...['profile', 'controlPlane.address', 'controlPlane.exposure', 'controlPlane.resources'],
    ...['networking.nodeAddresses', 'networking.extraNodeAddresses'],
    ...(CERT_SANS[kind] ? [] : ['controlPlane.certSANs']),
    ...(isSteward ? [] : ['controlPlane.dataStoreRef']),
    ...(isRenewable ? [] : ['controlPlane.certificatesIssuedAfter']),
    ...(machineGroups(cluster).length > 0 ? [] : ['talos', 'timeServers', 'sshAuthorizedKey']),
  ].map(inSpec);
  const ofPools = allPools(cluster)
    .filter(({ pool }) => hasImportedMachines(cluster.spec, pool.name))
    .flatMap(({ path }) => ['image', 'instanceType', 'labels', 'taints'].map((field) => [...path, field]));
  for (const path of [...idle, ...ofPools].filter((each) => getAt({ spec: written }, each) !== undefined)) {
    const help = 'remove it, and change the imported object with a patch in spec.patches';
    yield { path, message: `${formatPath(path)} cannot reach the objects that were imported`, help };
  }
}

function* missingParts(cluster: Cluster, imported: Imported, written: TenantClusterSpec): Generator<Problem> {
  const isClassy = hasTopology(cluster.spec);
  const needed = [
    ...['version', 'type', 'replicas'].map((field) => inSpec(`controlPlane.${field}`)),
    ...(isClassy ? [] : [[...IMPORTED, 'controlPlane']]),
    ...(imported.controlPlane && imported.controlPlane.kind !== 'StewardControlPlane'
      ? [['spec', 'templates', CONTROL_PLANE_POOL]]
      : []),
  ];
  for (const path of needed.filter((each) => getAt({ spec: written }, each) === undefined))
    yield { path, message: `an imported cluster needs ${formatPath(path)}`, help: 'put back what the import wrote' };
  for (const [index, { name }] of cluster.spec.machinePools.entries()) {
    if (!hasImportedMachines(cluster.spec, name)) continue;
    // A template that other clusters use too is only referred to.
    const source = inSpec(isClassy ? 'class' : 'template.spec.infrastructureRef.name');
    if (getAt(importedPool(imported, name), source) ?? (!isClassy && keptBy(cluster, name)?.machine)) continue;
    yield {
      path: ['spec', 'machinePools', index, 'name'],
      message: `Butler cannot make the machines of pool ${name}`,
      help: isClassy
        ? `a platform admin names its class in spec.imported.pools.${name}.spec.class`
        : `a platform admin gives it templates in spec.templates.${name}, or sets spec.providerConfigRef so that it gets Butler's own`,
    };
  }
}

function* providerFit({ spec, provider }: Cluster, { infrastructure }: Imported): Generator<Problem> {
  const kind = `${infrastructureOf(provider).kindPrefix}Cluster`;
  if (!spec.providerConfigRef || kind === infrastructure?.kind) return;
  yield {
    path: ['spec', 'providerConfigRef'],
    message: `ProviderConfig ${provider.metadata.name} makes machines for a ${kind}, and this cluster has ${infrastructure ? `a ${infrastructure.kind}` : 'a ClusterClass'}`,
    help: 'remove it: an imported cluster needs none',
  };
}

function* versionProblems({ spec }: Cluster, imported: Imported): Generator<Problem> {
  const { version } = spec.controlPlane;
  const upgrade = 'remove it, or use `butlerctl cluster upgrade`, which does';
  const own = imported.controlPlane?.spec?.version;
  if (typeof own === 'string' && withoutV(own) !== withoutV(version)) {
    const message = `this holds the control plane at ${own}, so it would not go to ${version}`;
    yield { path: [...IMPORTED, 'controlPlane', 'spec', 'version'], message, help: upgrade };
  }
  for (const { name } of spec.machinePools) {
    const held = getAt(importedPool(imported, name), POOL_VERSION);
    if (typeof held !== 'string' || minorOf(version) - minorOf(held) <= MOST_MINORS_BEHIND) continue;
    const message = `pool ${name} is held at ${held}, which is too far behind ${version}`;
    yield { path: [...IMPORTED, 'pools', name, ...POOL_VERSION], message, help: upgrade };
  }
}

/** Pools may share a template, which is then rendered once. */
function* clashingTemplates({ spec }: Cluster): Generator<Problem> {
  const seen = new Map<string, VerbatimTemplate>();
  for (const [pool, kept] of Object.entries(spec.templates ?? {})) {
    for (const part of ['machine', 'bootstrap'] as const) {
      const template = kept[part];
      if (!template) continue;
      const title = `${template.kind} ${template.name}`;
      if (!seen.has(title)) seen.set(title, template);
      if (isDeepStrictEqual(seen.get(title), template)) continue;
      const help = 'give this one another name, which replaces its machines';
      yield { path: ['spec', 'templates', pool, part, 'name'], message: `another pool has a different ${title}`, help };
    }
  }
}

export const importedProblems = (cluster: Cluster, imported: Imported, written: TenantClusterSpec): Problem[] => [
  ...missingParts(cluster, imported, written),
  ...idleFields(cluster, imported, written),
  ...providerFit(cluster, imported),
  ...versionProblems(cluster, imported),
  ...clashingTemplates(cluster),
];
