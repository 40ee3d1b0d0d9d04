import { isDeepStrictEqual } from 'node:util';
import { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { getAt } from '../../lib/data.js';
import { identityOf, type Resource } from '../../crds/kinds.js';
import type { Problem } from '../../lib/problem.js';
import { textProblems } from '../../crds/text-rules.js';
import { ClusterResources } from '../cluster/cluster-resources.js';
import type { ProviderConfig } from '../model/cluster.js';
import { resolveCluster } from '../cluster/resolve.js';
import { clusterProblems } from '../cluster/rules.js';
import { KubeObject } from '../kube-object.js';
import { annotated, NEVER_PRUNE, type Manifest } from '../manifest.js';
import { providerProblems } from '../cluster/provider-rules.js';
import { infrastructureOf } from '../providers/index.js';
import { requireNoErrors, resourceFrom, type ResourceProps } from './props.js';

export interface ClusterApiResourcesProps extends ResourceProps<'TenantCluster'> {
  /** Where its machines run. Without a name, it is named after its type. */
  readonly provider: ResourceProps<'ProviderConfig'>;
}

const FLEET_ONLY = {
  TenantCluster: [
    ...['metadata.labels', 'metadata.annotations', 'spec.state', 'spec.deletionProtection', 'spec.expiresAt'],
    ...[
      'spec.profile',
      'spec.teamRef',
      'spec.templates',
      'spec.imported',
      'spec.networking.loadBalancerPool',
      'spec.networking.lbPoolSize',
    ],
    // Not cni.enabled, which decides whether Talos runs kube-proxy.
    ...['cni.version', 'cni.values', 'loadBalancer', 'certManager', 'storage', 'ingress', 'gitops'].map(
      (field) => `spec.addons.${field}`,
    ),
  ],
  ProviderConfig: ['spec.limits', 'spec.network.poolRefs', 'spec.network.loadBalancer'],
};

const fleetOnlyProblems = (resource: Resource<keyof typeof FLEET_ONLY>): Problem[] =>
  FLEET_ONLY[resource.kind]
    .filter((field) => getAt(resource, field.split('.')) !== undefined)
    .map((field) => ({
      path: field.split('.'),
      message: `${field} has an effect only in a fleet`,
      help: `remove it, or declare a ${resource.kind} in a fleet`,
    }));

/** By App: the objects that its clusters share, such as a cloud identity. */
const shared = new WeakMap<Construct, Map<string, Manifest>>();

/** A cluster as Cluster API objects, for use without a fleet. It installs no addons. */
export class ClusterApiResources extends Construct {
  constructor(scope: Construct, id: string, { provider: providerProps, ...props }: ClusterApiResourcesProps) {
    super(scope, id);
    const source = resourceFrom('TenantCluster', props, { name: id, namespace: Chart.of(this).namespace ?? 'default' });
    const name = source.spec.providerConfigRef?.name ?? providerProps?.spec?.type ?? 'provider';
    const provider = resourceFrom('ProviderConfig', providerProps, { name });
    requireNoErrors(provider, [
      ...fleetOnlyProblems(provider),
      ...textProblems(provider),
      ...providerProblems(provider),
    ]);
    const cluster = resolveCluster(source, provider);
    requireNoErrors(source, [
      ...fleetOnlyProblems(source),
      ...textProblems(source),
      ...clusterProblems(cluster, source.spec),
    ]);

    const resources = new ClusterResources(this, 'Cluster', cluster);
    this.node.defaultChild = resources;
    for (const problem of resources.patches.problems())
      requireNoErrors(problem.owner === 'cluster' ? source : provider, [problem]);
    this.addSharedObjects(provider);
  }

  private addSharedObjects(provider: ProviderConfig): void {
    const added = shared.get(this.node.root) ?? new Map<string, Manifest>();
    shared.set(this.node.root, added);
    for (const object of infrastructureOf(provider).sharedObjects?.() ?? []) {
      const identity = identityOf(object);
      if (!added.has(identity)) {
        added.set(identity, object);
        new KubeObject(this, identity, annotated(object, NEVER_PRUNE));
      } else if (!isDeepStrictEqual(added.get(identity), object)) {
        const message = `another provider of that name already made a different ${identity}`;
        requireNoErrors(provider, [{ path: ['metadata', 'name'], message, help: 'give each provider its own name' }]);
      }
    }
  }
}
