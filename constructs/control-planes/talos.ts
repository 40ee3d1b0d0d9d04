// A standalone control plane on Talos machines.
import { talosConfig, type TalosConfigSpec } from '../bootstrap/talos-config.js';
import { metadataOf } from '../model/names.js';
import { MachineTemplate, withKeptConfig } from '../machines/templates.js';
import { KubeObject } from '../kube-object.js';
import { annotated, NEVER_PRUNE, type WithSpec } from '../manifest.js';
import type { ControlPlane } from './control-plane.js';
import { machinesOf, ONE_AT_A_TIME, standaloneProblems } from './standalone.js';

interface TalosControlPlaneSpec {
  readonly version: string;
  readonly replicas: number;
  readonly infrastructureTemplate: { apiVersion: string; kind: string; name: string; namespace: string };
  readonly rolloutStrategy: typeof ONE_AT_A_TIME;
  readonly controlPlaneConfig: { readonly controlplane: TalosConfigSpec };
}

type TalosControlPlane = WithSpec<'TalosControlPlane', TalosControlPlaneSpec>;

export const talosControlPlane: ControlPlane = {
  newestMinor: 35,
  renewsBy: 'replacing-all',

  // There is no health check, because this provider does not replace a machine that fails one.
  add(scope, props) {
    const { cluster, patches } = props;
    const group = machinesOf(cluster);
    // Each machine issues its own certificates, and this provider replaces one only for a change of its template.
    const revision = cluster.spec.controlPlane.certificatesIssuedAfter;
    const { apiVersion, kind, name } = new MachineTemplate(scope, 'MachineTemplate', { ...props, group, revision });
    const manifest: TalosControlPlane = {
      apiVersion: 'controlplane.cluster.x-k8s.io/v1alpha3',
      kind: 'TalosControlPlane',
      metadata: metadataOf(cluster),
      spec: {
        version: cluster.spec.controlPlane.version,
        replicas: cluster.spec.controlPlane.replicas,
        infrastructureTemplate: { apiVersion, kind, name, namespace: cluster.metadata.namespace },
        rolloutStrategy: ONE_AT_A_TIME,
        controlPlaneConfig: { controlplane: talosConfig(cluster, group) },
      },
    };
    return new KubeObject(
      scope,
      'Resource',
      annotated(withKeptConfig(patches.apply(manifest, group.name), cluster), NEVER_PRUNE),
    ).manifest;
  },

  problems: (cluster) => [...standaloneProblems(cluster)],
};
