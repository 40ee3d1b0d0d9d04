import satisfies from 'semver/functions/satisfies.js';
import type { Cluster } from '../../constructs/model/cluster.js';
import type { Mapping } from '../../lib/data.js';
import { minorOf } from '../../lib/units.js';

/** The provisioner of Longhorn 1.11.2, which runs on every version that Butler offers. */
const OLDER_PROVISIONER = 'v5.3.0-20260428';

/**
 * Longhorn 1.11.3 needs Kubernetes 1.34 only for its CSI provisioner. An older chart would be no way out, since
 * Longhorn refuses a downgrade.
 */
export const longhornValuesFor = (kubernetesMinor: number, chartVersion: string): Mapping =>
  kubernetesMinor < 34 && satisfies(chartVersion, '~1.11.3')
    ? { image: { csi: { provisioner: { tag: OLDER_PROVISIONER } } } }
    : {};

export const longhornValues = ({ spec }: Cluster, chartVersion: string): Mapping => ({
  ...longhornValuesFor(minorOf(spec.controlPlane.version), chartVersion),
  // Otherwise Longhorn guards every Node, not only those with a last replica. It keeps a setting that is left out.
  defaultSettings: { kubernetesClusterAutoscalerEnabled: spec.machinePools.some((pool) => pool.autoscaling) },
});
