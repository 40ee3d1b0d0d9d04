import { Option } from 'clipanion';
import { metadata } from '../../crds/kind.js';
import { kinds, type SpecOf } from '../../crds/kinds.js';
import { machinePool, type MachinePool } from '../../crds/tenant-cluster.js';
import { clusterInFile, createCluster, type CreateClusterRequest } from '../../gitops/operations/create-cluster.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { UsageMistake } from '../../lib/errors.js';
import { parseRange } from '../../lib/units.js';
import { clusters, POOL_FIELDS, poolFlags, SHARED_FIELDS } from '../base/cluster-command.js';
import type { Given } from '../base/resource-commands.js';
import { readSourceFiles } from '../input/files.js';
import { fromFlags, pairsOf, poolOf, type Flag } from '../input/flags.js';
import { expiryAfter, namespaceOf, ttlOption } from '../input/options.js';
import { inputsOf, optionsOf, textFlag, type FieldFlags } from '../input/spec-flags.js';

const FIELDS = {
  'profile.name': textFlag(
    '--profile',
    "A profile to take the rest from: the team's own of that name, else the platform's",
  ),
  ...SHARED_FIELDS,
  'controlPlane.address': textFlag('--control-plane-address', "The API server's fixed address"),
  'networking.loadBalancerPool.start': textFlag('--lb-pool-start'),
  'networking.loadBalancerPool.end': textFlag('--lb-pool-end'),
  'networking.loadBalancerPool': textFlag(
    '--lb-pool',
    'Load-balancer addresses, as FIRST-LAST. Default: from a NetworkPool',
    (range) => range && parseRange(range),
  ),
} satisfies FieldFlags<SpecOf<'TenantCluster'>>;

const createFlags = () => ({
  ...poolFlags(),
  name: Option.String({ required: false }),
  file: Option.String('-f,--filename', { description: 'Start from the TenantCluster in this file' }),
  pools: Option.Array('--pool', {
    description: 'Another pool, as NAME,workers=2,cpu=8,memory=32Gi or NAME,min=0,max=5',
  }),
  ...optionsOf(FIELDS),
  labels: Option.Array('--label', { description: 'A label of the cluster, as key=value' }),
  ttl: ttlOption('Let `butleradm sweep` propose deleting it after this long, such as 8h or 7d'),
  schematic: Option.String('--schematic-id', { hidden: true }),
});

async function create(flags: Given<ReturnType<typeof createFlags>>): Promise<Operation> {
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
  // A profile has pools of its own, whose names are not known here.
  const hasProfile = !!(flags['profile.name'] ?? start.spec?.profile);
  const isImplied = !hasProfile && !extra.some((pool) => pool.name === 'default');
  const first = start.spec?.machinePools ?? (isImplied ? [{ name: 'default' }] : []);
  const machinePools = [...first, ...extra] as MachinePool[];
  const poolNames = extra.map((pool, index): Flag => [
    `--pool ${String(pool.name)}`,
    `machinePools.${first.length + index}`,
    undefined,
  ]);
  // As with `cluster scale`, the flags of a pool are for the one named default.
  const main = machinePools.findIndex((pool) => pool.name === 'default');
  const inputs: Flag[] = [
    ...poolNames,
    ...inputsOf(FIELDS, flags),
    ['--ttl', 'expiresAt', flags.ttl && expiryAfter(flags.ttl)],
    ...(hasProfile ? [] : inputsOf(POOL_FIELDS, flags, `machinePools.${Math.max(main, 0)}.`)),
  ];
  const spec = fromFlags(kinds.TenantCluster.spec, inputs, { ...start.spec, machinePools });
  const { namespace, labels } = fromFlags(metadata, [
    ['the name', 'name', name],
    ['--team', 'namespace', flags.namespace ?? start.namespace ?? namespaceOf(flags)],
    ['--label', 'labels', { ...start.labels, ...pairsOf('--label', flags.labels) }],
  ]);
  const workers = hasProfile ? fromFlags(machinePool.omit({ name: true }), inputsOf(POOL_FIELDS, flags)) : undefined;
  return createCluster({ ...start, name, namespace, labels, spec, workers });
}

export const commands = [
  clusters.change('create', {
    description: 'Propose a new cluster',
    details:
      'The version, sizes, image and addon versions are written into its file, so new defaults for those leave it alone.',
    examples: [
      ['Three workers', '$0 cluster create shop --team payments --workers 3 --lb-pool 192.0.2.16-192.0.2.23'],
      ['From a profile', '$0 cluster create shop --team payments --profile standard'],
      ['With a second pool', '$0 cluster create shop --team payments --pool batch,min=0,max=5,memory=32Gi'],
    ],
    flags: createFlags,
    operation: create,
  }),
];
