import { Option } from 'clipanion';
import { version } from '../../crds/fields.js';
import { updateTemplates } from '../../gitops/operations/kept-templates.js';
import { addPool, removePool, scaleCluster } from '../../gitops/operations/pools.js';
import { upgradeCluster } from '../../gitops/operations/upgrade.js';
import { UsageMistake } from '../../lib/errors.js';
import { boundFlags, poolFlags, shapeFlags } from '../base/pool-command.js';
import { ResourceCommands } from '../base/resource-commands.js';
import { fromFlag, pairsOf, poolFromFlags, taintsOf } from '../input/flags.js';
import { namespaceOption, selectorOf } from '../input/options.js';

const clusters = new ResourceCommands('cluster', 'Clusters');

export const commands = [
  clusters.change('scale', {
    description: "Propose a new number or size of a pool's machines",
    examples: [
      ['Grow to five workers', '$0 cluster scale shop --workers 5'],
      ['Bigger machines, which replaces them', '$0 cluster scale shop --memory 16Gi'],
      ['Autoscale one pool', '$0 cluster scale shop --pool batch --min 0 --max 10'],
    ],
    flags: () => ({
      ...poolFlags(),
      name: Option.String(),
      pool: Option.String('--pool', { description: 'Default: the only pool, or the one named default' }),
    }),
    operation(flags) {
      const { pool, workers, min, max } = flags;
      if ([...shapeFlags(flags), ...boundFlags(flags)].every(([, , value]) => value === undefined)) {
        throw new UsageMistake(
          'say what to change: --workers, --min, --max, --cpu, --memory, --disk, --instance-type or --image',
        );
      }
      if (workers !== undefined && (min ?? max) !== undefined)
        throw new UsageMistake('a pool has either --workers, or --min and --max');
      const shape = poolFromFlags([['--pool', 'name', pool ?? 'default'], ...shapeFlags(flags)]);
      return scaleCluster({ ...shape, ...selectorOf(flags), pool, min, max });
    },
  }),
  clusters.change('pool add', {
    description: 'Propose another pool of workers',
    examples: [
      ['For batch jobs only', '$0 cluster pool add shop batch --min 0 --max 5 --taint dedicated=batch:NoSchedule'],
    ],
    flags: () => ({
      ...poolFlags(),
      name: Option.String({ name: 'cluster' }),
      pool: Option.String(),
      labels: Option.Array('--label', { description: 'A label of its Nodes, as key=value' }),
      taints: Option.Array('--taint', { description: 'A taint of its Nodes, as key=value:Effect' }),
      failureDomain: Option.String('--failure-domain', { description: "The provider's zone for its machines" }),
    }),
    operation(flags) {
      const pool = poolFromFlags([
        ["the pool's name", 'name', flags.pool],
        ...shapeFlags(flags),
        ...boundFlags(flags),
        ['--label', 'labels', pairsOf('--label', flags.labels)],
        ['--taint', 'taints', taintsOf(flags.taints)],
        ['--failure-domain', 'failureDomain', flags.failureDomain],
      ]);
      return addPool(selectorOf(flags), pool);
    },
  }),
  clusters.change('pool remove', {
    description: 'Propose removing a pool and its machines',
    examples: [['Remove the pool batch', '$0 cluster pool remove shop batch']],
    flags: () => ({
      name: Option.String({ name: 'cluster' }),
      pool: Option.String(),
      namespace: namespaceOption(),
    }),
    operation: (flags) => removePool(selectorOf(flags), flags.pool),
  }),
  clusters.change('upgrade', {
    description: 'Propose a newer Kubernetes version for the control plane and every pool',
    details: 'It moves at most one minor version, never down, and needs an image for the new version.',
    examples: [['To the next minor', '$0 cluster upgrade shop --version v1.35.0']],
    flags: () => ({
      name: Option.String(),
      namespace: namespaceOption(),
      version: Option.String('--version,--k8s-version,--kubernetes-version', {
        required: true,
        description: 'The new version',
      }),
      image: Option.String('--image', {
        description: "The image for all its machines. Default: the provider's for that version",
      }),
    }),
    operation: (flags) => upgradeCluster(selectorOf(flags), fromFlag(version, '--version', flags.version), flags.image),
  }),
  clusters.change('update-templates', {
    description: "Propose Butler's own templates for the pools that keep older ones",
    details: 'That replaces their machines. `cluster get` says which pools are behind, and what they lack.',
    examples: [
      ['Every pool, and the control plane', '$0 cluster update-templates shop'],
      ['One pool', '$0 cluster update-templates shop --pool default'],
    ],
    flags: () => ({
      name: Option.String(),
      namespace: namespaceOption(),
      pool: Option.String('--pool', { description: 'Only this pool, or control-plane. Default: all that are behind' }),
    }),
    operation: (flags) => updateTemplates(selectorOf(flags), flags.pool),
  }),
];
