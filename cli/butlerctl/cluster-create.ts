import { Command, Option } from 'clipanion';
import type { MachinePool } from '../../crds/tenant-cluster.js';
import { parseRange } from '../../lib/units.js';
import type { CreateClusterRequest } from '../../gitops/operations/create-cluster.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { UsageMistake } from '../command.js';
import type { Flag } from '../flags.js';
import { countOption, expiryAfter, namespaceOf, ttlOption } from '../options.js';
import { PoolShapeCommand } from './pool-options.js';

export class ClusterCreate extends PoolShapeCommand {
  static override paths = [['cluster', 'create']];
  static override usage = Command.Usage({
    category: 'Clusters',
    description: 'Propose a new cluster',
    details:
      'The version, sizes, image and addon versions are written into its file, so new defaults for those leave it alone.',
    examples: [
      ['Three workers', '$0 cluster create shop --team payments --workers 3 --lb-pool 192.0.2.16-192.0.2.23'],
      ['With a second pool', '$0 cluster create shop --team payments --pool batch,min=0,max=5,memory=32Gi'],
    ],
  });
  name = Option.String({ required: false });
  file = Option.String('-f,--filename', { description: 'Start from the TenantCluster in this file' });
  provider = Option.String('-p,--provider', {
    description: "A ProviderConfig. Default: the team's, the platform's, or the only one",
  });
  version = Option.String('--k8s-version,--kubernetes-version,--version', { description: 'The Kubernetes version' });
  pools = Option.Array('--pool', {
    description: 'Another pool, as NAME,workers=2,cpu=8,memory=32Gi or NAME,min=0,max=5',
  });
  controlPlane = Option.String('--control-plane', { description: 'hosted or standalone' });
  controlPlaneReplicas = countOption('--control-plane-replicas', 'Copies of the control plane');
  address = Option.String('--control-plane-address', { description: "The API server's fixed address" });
  bootstrap = Option.String('--bootstrap', { description: 'kubeadm or talos' });
  podCidr = Option.String('--pod-cidr', { description: 'Addresses of pods' });
  serviceCidr = Option.String('--service-cidr', { description: 'Addresses of Services' });
  lbPool = Option.String('--lb-pool', {
    description: 'Load-balancer addresses, as FIRST-LAST. Default: from a NetworkPool',
  });
  lbPoolStart = Option.String('--lb-pool-start', { hidden: true });
  lbPoolEnd = Option.String('--lb-pool-end', { hidden: true });
  lbPoolSize = countOption('--lb-pool-size', 'How many addresses to take from a NetworkPool');
  labels = Option.Array('--label', { description: 'A label of the cluster, as key=value' });
  ttl = ttlOption('Let `butleradm sweep` propose deleting it after this long, such as 8h or 7d');
  schematic = Option.String('--schematic-id', { hidden: true });

  private specFlags(pool: string): Flag[] {
    return [
      ['--provider', 'providerConfigRef.name', this.provider],
      ['--k8s-version', 'controlPlane.version', this.version],
      ['--control-plane', 'controlPlane.type', this.controlPlane],
      ['--control-plane-replicas', 'controlPlane.replicas', this.controlPlaneReplicas],
      ['--control-plane-address', 'controlPlane.address', this.address],
      ['--bootstrap', 'bootstrap', this.bootstrap],
      ['--pod-cidr', 'networking.podCIDR', this.podCidr],
      ['--service-cidr', 'networking.serviceCIDR', this.serviceCidr],
      ['--lb-pool-start', 'networking.loadBalancerPool.start', this.lbPoolStart],
      ['--lb-pool-end', 'networking.loadBalancerPool.end', this.lbPoolEnd],
      ['--lb-pool', 'networking.loadBalancerPool', this.lbPool && parseRange(this.lbPool)],
      ['--lb-pool-size', 'networking.lbPoolSize', this.lbPoolSize],
      ['--ttl', 'expiresAt', this.ttl && expiryAfter(this.ttl)],
      ...this.shapeFlags(pool),
      ...this.boundFlags(pool),
    ];
  }

  protected async operation(): Promise<Operation> {
    const [{ clusterInFile, createCluster }, { metadata }, flags, { readSourceFiles }] = await Promise.all([
      import('../../gitops/operations/create-cluster.js'),
      import('../../crds/kind.js'),
      import('../flags.js'),
      import('../input.js'),
    ]);
    if (this.schematic)
      throw new UsageMistake(
        '--schematic-id needs an image factory, which Butler has not: upload the image, and pass --image',
      );
    const start: Partial<CreateClusterRequest> = this.file
      ? clusterInFile(await readSourceFiles([this.file], this.context))
      : {};
    const name = this.name ?? start.name;
    if (!name) throw new UsageMistake("the cluster's name is missing");

    const extra = (this.pools ?? []).map(flags.poolOf);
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
    const spec = flags.clusterSpecFromFlags([...poolNames, ...this.specFlags(`machinePools.${main}.`)], {
      ...start.spec,
      machinePools,
    });
    const { namespace, labels } = flags.fromFlags(metadata, [
      ['the name', 'name', name],
      ['--team', 'namespace', this.namespace ?? start.namespace ?? namespaceOf(this)],
      ['--label', 'labels', { ...start.labels, ...flags.pairsOf('--label', this.labels) }],
    ]);
    return createCluster({ ...start, name, namespace, labels, spec });
  }
}
