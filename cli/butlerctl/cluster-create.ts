import { Option } from 'clipanion';
import { metadata } from '../../crds/kind.js';
import type { MachinePool } from '../../crds/tenant-cluster.js';
import { clusterInFile, createCluster, type CreateClusterRequest } from '../../gitops/operations/create-cluster.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { UsageMistake } from '../../lib/errors.js';
import { parseRange } from '../../lib/units.js';
import { boundFlags, poolFlags, shapeFlags } from '../base/pool-command.js';
import { ResourceCommands, type Given } from '../base/resource-commands.js';
import { readSourceFiles } from '../input/files.js';
import { clusterSpecFromFlags, fromFlags, pairsOf, poolOf, type Flag } from '../input/flags.js';
import { countOption, expiryAfter, namespaceOf, ttlOption } from '../input/options.js';

const createFlags = () => ({
  ...poolFlags(),
  name: Option.String({ required: false }),
  file: Option.String('-f,--filename', { description: 'Start from the TenantCluster in this file' }),
  provider: Option.String('-p,--provider', {
    description: "A ProviderConfig. Default: the team's, the platform's, or the only one",
  }),
  version: Option.String('--k8s-version,--kubernetes-version,--version', { description: 'The Kubernetes version' }),
  pools: Option.Array('--pool', {
    description: 'Another pool, as NAME,workers=2,cpu=8,memory=32Gi or NAME,min=0,max=5',
  }),
  controlPlane: Option.String('--control-plane', { description: 'hosted or standalone' }),
  controlPlaneReplicas: countOption('--control-plane-replicas', 'Copies of the control plane'),
  address: Option.String('--control-plane-address', { description: "The API server's fixed address" }),
  bootstrap: Option.String('--bootstrap', { description: 'kubeadm or talos' }),
  podCidr: Option.String('--pod-cidr', { description: 'Addresses of pods' }),
  serviceCidr: Option.String('--service-cidr', { description: 'Addresses of Services' }),
  lbPool: Option.String('--lb-pool', {
    description: 'Load-balancer addresses, as FIRST-LAST. Default: from a NetworkPool',
  }),
  lbPoolStart: Option.String('--lb-pool-start', { hidden: true }),
  lbPoolEnd: Option.String('--lb-pool-end', { hidden: true }),
  lbPoolSize: countOption('--lb-pool-size', 'How many addresses to take from a NetworkPool'),
  labels: Option.Array('--label', { description: 'A label of the cluster, as key=value' }),
  ttl: ttlOption('Let `butleradm sweep` propose deleting it after this long, such as 8h or 7d'),
  schematic: Option.String('--schematic-id', { hidden: true }),
});

type CreateFlags = Given<ReturnType<typeof createFlags>>;

const specFlags = (flags: CreateFlags, pool: string): Flag[] => [
  ['--provider', 'providerConfigRef.name', flags.provider],
  ['--k8s-version', 'controlPlane.version', flags.version],
  ['--control-plane', 'controlPlane.type', flags.controlPlane],
  ['--control-plane-replicas', 'controlPlane.replicas', flags.controlPlaneReplicas],
  ['--control-plane-address', 'controlPlane.address', flags.address],
  ['--bootstrap', 'bootstrap', flags.bootstrap],
  ['--pod-cidr', 'networking.podCIDR', flags.podCidr],
  ['--service-cidr', 'networking.serviceCIDR', flags.serviceCidr],
  ['--lb-pool-start', 'networking.loadBalancerPool.start', flags.lbPoolStart],
  ['--lb-pool-end', 'networking.loadBalancerPool.end', flags.lbPoolEnd],
  ['--lb-pool', 'networking.loadBalancerPool', flags.lbPool && parseRange(flags.lbPool)],
  ['--lb-pool-size', 'networking.lbPoolSize', flags.lbPoolSize],
  ['--ttl', 'expiresAt', flags.ttl && expiryAfter(flags.ttl)],
  ...shapeFlags(flags, pool),
  ...boundFlags(flags, pool),
];

async function create(flags: CreateFlags): Promise<Operation> {
  if (flags.schematic)
    throw new UsageMistake(
      '--schematic-id needs an image factory, which Butler has not: upload the image, and pass --image',
    );
  const start: Partial<CreateClusterRequest> = flags.file
    ? clusterInFile(await readSourceFiles([flags.file], flags.context))
    : {};
  const name = flags.name ?? start.name;
  if (!name) throw new UsageMistake("the cluster's name is missing");

  const extra = (flags.pools ?? []).map(poolOf);
  const first =
    start.spec?.machinePools ?? (extra.some((pool) => pool.name === 'default') ? [] : [{ name: 'default' }]);
  const machinePools = [...first, ...extra] as MachinePool[];
  const poolNames = extra.map((pool, index): Flag => [
    `--pool ${String(pool.name)}`,
    `machinePools.${first.length + index}`,
    undefined,
  ]);
  // As with `cluster scale`, the flags of a pool are for the one named default.
  const main = Math.max(
    0,
    machinePools.findIndex((pool) => pool.name === 'default'),
  );
  const spec = clusterSpecFromFlags([...poolNames, ...specFlags(flags, `machinePools.${main}.`)], {
    ...start.spec,
    machinePools,
  });
  const { namespace, labels } = fromFlags(metadata, [
    ['the name', 'name', name],
    ['--team', 'namespace', flags.namespace ?? start.namespace ?? namespaceOf(flags)],
    ['--label', 'labels', { ...start.labels, ...pairsOf('--label', flags.labels) }],
  ]);
  return createCluster({ ...start, name, namespace, labels, spec });
}

export const commands = [
  new ResourceCommands('cluster', 'Clusters').change('create', {
    description: 'Propose a new cluster',
    details:
      'The version, sizes, image and addon versions are written into its file, so new defaults for those leave it alone.',
    examples: [
      ['Three workers', '$0 cluster create shop --team payments --workers 3 --lb-pool 192.0.2.16-192.0.2.23'],
      ['With a second pool', '$0 cluster create shop --team payments --pool batch,min=0,max=5,memory=32Gi'],
    ],
    flags: createFlags,
    operation: create,
  }),
];
