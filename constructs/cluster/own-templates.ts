// What Butler would render for a cluster if it kept no templates.
import { App, Chart } from 'cdk8s';
import { getAt } from '../../lib/data.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { TenantClusterSpec } from '../../crds/tenant-cluster.js';
import { isError } from '../../lib/problem.js';
import { contentHash } from '../hash.js';
import { manifestsIn } from '../kube-object.js';
import type { Manifest } from '../manifest.js';
import { ClusterResources } from './cluster-resources.js';
import { objectsOfPool, specOf, type PoolObjects } from '../machines/machine-owners.js';
import type { Cluster } from '../model/cluster.js';
import type { PatchProblem } from '../patches/patches.js';

/** Too long for anyone to find another size of machine with the same digest, and so get past a quota. */
const DIGEST_LENGTH = 32;

/** They stand in for none of Butler's own. */
export const importedTemplates = ({ imported, templates = {} }: TenantClusterSpec): TenantClusterSpec['templates'] =>
  imported && Object.fromEntries(Object.entries(templates).filter(([, { insteadOf }]) => !insteadOf));

export class OwnTemplates {
  readonly patchProblems: readonly PatchProblem[];
  private readonly objects: readonly Manifest[];

  constructor(private readonly cluster: Cluster) {
    const bare = { ...cluster, spec: { ...cluster.spec, templates: importedTemplates(cluster.spec) } };
    const resources = new ClusterResources(new Chart(new App(), 'scratch'), 'Cluster', bare);
    this.objects = manifestsIn(resources);
    this.patchProblems = resources.patches.problems();
  }

  of(pool: string): PoolObjects | undefined {
    return objectsOfPool(this.objects, pool);
  }

  /**
   * It changes exactly when the pool's machines would be replaced, wherever in the intent the cause is written.
   * Another release gives another digest, which its `upgrade` records along with the templates that it finds.
   */
  digest(pool: string, withInfrastructure: boolean): string {
    const { fields, owner, machine, bootstrap, infrastructure } = this.of(pool) ?? {};
    // A patch that does not fit changes no template, and a new one must not go unnoticed for that.
    const misfits = this.patchProblems
      .filter(isError)
      .map(({ owner, path }) => getAt(owner === 'cluster' ? this.cluster : this.cluster.provider, path.slice(0, 3)));
    // A renewal by `rollout.after` ends no kept template, or its revert would bring that back and replace machines again.
    const { certificatesIssuedAfter } = this.cluster.spec.controlPlane;
    const replacing = fields?.replacing
      .map((path) => getAt(owner, path))
      .map((value) => (value === certificatesIssuedAfter ? undefined : value));
    const specs = [machine, bootstrap, withInfrastructure ? infrastructure : undefined].map(specOf);
    // With the cluster's name, so that a copy of its file gets Butler's own templates.
    return contentHash([qualifiedName(this.cluster.metadata), replacing, specs, misfits], DIGEST_LENGTH);
  }
}
