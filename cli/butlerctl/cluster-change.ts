import { Option } from 'clipanion';
import { version } from '../../crds/fields.js';
import type { MachinePool } from '../../crds/tenant-cluster.js';
import { updateTemplates } from '../../gitops/operations/kept-templates.js';
import { addPool, removePool, scaleCluster, scaleClustersWhere } from '../../gitops/operations/pools.js';
import { upgradeCluster } from '../../gitops/operations/upgrade.js';
import { UsageMistake } from '../../lib/errors.js';
import { clusters, clusterFlags, POOL_FIELDS, poolFlags } from '../base/cluster-command.js';
import { fromFlag, labelSelectorOf, pairsOf, poolFromFlags, taintsOf } from '../input/flags.js';
import { namespaceOf, selectorOf, selectorOption } from '../input/options.js';
import { inputsOf, listFlag, optionsOf, textFlag, type FieldFlags } from '../input/spec-flags.js';

const NEW_POOL_FIELDS = {
  ...POOL_FIELDS,
  labels: listFlag('--label', 'A label of its Nodes, as key=value', (written, flag) => pairsOf(flag, written)),
  taints: listFlag('--taint', 'A taint of its Nodes, as key=value:Effect', taintsOf),
  failureDomain: textFlag('--failure-domain', "The provider's zone for its machines"),
} satisfies FieldFlags<MachinePool>;

const poolArguments = () => ({ ...clusterFlags(), name: Option.String({ name: 'cluster' }), pool: Option.String() });

export const commands = [
  clusters.change('scale', {
    description: "Propose a new number or size of a pool's machines",
    examples: [
      ['Grow to five workers', '$0 cluster scale shop --workers 5'],
      ['Bigger machines, which replaces them', '$0 cluster scale shop --memory 16Gi'],
      ['Autoscale one pool', '$0 cluster scale shop --pool batch --min 0 --max 10'],
      ['Several clusters at once', '$0 cluster scale -l env=dev --workers 1'],
    ],
    flags: () => ({
      ...poolFlags(),
      name: Option.String({ required: false }),
      selector: selectorOption(),
      pool: Option.String('--pool', { description: 'Default: the only pool, or the one named default' }),
    }),
    operation(flags) {
      const { pool, replicas, 'autoscaling.min': min, 'autoscaling.max': max } = flags;
      const inputs = inputsOf(POOL_FIELDS, flags);
      const names = inputs.map(([name]) => name);
      if (inputs.every(([, , value]) => value === undefined))
        throw new UsageMistake(`say what to change: ${names.slice(0, -1).join(', ')} or ${names.at(-1)}`);
      if (replicas !== undefined && (min ?? max) !== undefined)
        throw new UsageMistake('a pool has either --workers, or --min and --max');
      // One bound alone may be given, for a pool that has the other.
      const unbounded = inputs.filter(([, path]) => !path.startsWith('autoscaling.'));
      const shape = poolFromFlags([['--pool', 'name', pool ?? 'default'], ...unbounded]);
      const request = { ...shape, namespace: namespaceOf(flags), pool, min, max };
      const labels = labelSelectorOf(flags.selector);
      if (labels && !flags.name) return scaleClustersWhere(labels, request);
      if (flags.name && !labels) return scaleCluster({ ...request, name: flags.name });
      throw new UsageMistake('give either the name of a cluster or --selector');
    },
  }),
  clusters.change('pool add', {
    description: 'Propose another pool of workers',
    examples: [
      ['For batch jobs only', '$0 cluster pool add shop batch --min 0 --max 5 --taint dedicated=batch:NoSchedule'],
    ],
    flags: () => ({ ...poolArguments(), ...optionsOf(NEW_POOL_FIELDS) }),
    operation(flags) {
      const pool = poolFromFlags([["the pool's name", 'name', flags.pool], ...inputsOf(NEW_POOL_FIELDS, flags)]);
      return addPool(selectorOf(flags), pool);
    },
  }),
  clusters.change('pool remove', {
    description: 'Propose removing a pool and its machines',
    examples: [['Remove the pool batch', '$0 cluster pool remove shop batch']],
    flags: poolArguments,
    operation: (flags) => removePool(selectorOf(flags), flags.pool),
  }),
  clusters.change('upgrade', {
    description: 'Propose a newer Kubernetes version for the control plane and every pool',
    details: 'It moves at most one minor version, never down, and needs an image for the new version.',
    examples: [['To the next minor', '$0 cluster upgrade shop --version v1.35.0']],
    flags: () => ({
      ...clusterFlags(),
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
      ...clusterFlags(),
      pool: Option.String('--pool', { description: 'Only this pool, or control-plane. Default: all that are behind' }),
    }),
    operation: (flags) => updateTemplates(selectorOf(flags), flags.pool),
  }),
];
