// The machines that a ClusterBootstrap asks for.
import { BOOTSTRAP_LABEL } from './bootstrap-controller.js';
import { isInCloud, type FullBootstrapSpec } from './bootstrap-defaults.js';
import { API_VERSION, SYSTEM_NAMESPACE } from './kind.js';
import type { Resource } from './kinds.js';
import { USER_DATA_SECRET } from './machine-controller.js';

type Request = Resource<'MachineRequest'>;

/** Whether the name is one that this cluster's machines have, or could come to have. */
export const isMachineOf = (cluster: string, name: string): boolean =>
  name.startsWith(`${cluster}-`) && /^(cp|worker)-\d+$/.test(name.slice(cluster.length + 1));

/** Control planes first. `id` is that of the Talos Secret, so a request that is made again finds the same machine. */
export function machineRequestsOf(bootstrap: { name: string }, spec: FullBootstrapSpec, id: string): Request[] {
  const { cluster, network, providerRef, talos } = spec;
  const groups = [
    { role: 'control-plane', word: 'cp', group: cluster.controlPlane },
    { role: 'worker', word: 'worker', group: cluster.workers },
  ] as const;
  const target = network.controlPlaneTarget;
  const vip = network.virtualIP && cluster.controlPlaneEndpoint;
  return groups.flatMap(({ role, word, group }) => {
    if (!group) return [];
    const { replicas, ...size } = group;
    return Array.from({ length: replicas }, (_, index): Request => {
      const name = `${cluster.name}-${word}-${index}`;
      return {
        apiVersion: API_VERSION,
        kind: 'MachineRequest',
        metadata: { name, namespace: SYSTEM_NAMESPACE, labels: { [BOOTSTRAP_LABEL]: bootstrap.name } },
        spec: {
          id: `${id}-${word}-${index}`,
          providerRef,
          machineName: name,
          role,
          ...(talos.image && { image: talos.image }),
          ...size,
          ...(isInCloud(spec) && { userDataRef: { name: USER_DATA_SECRET, key: name } }),
          ...(network.publicAddresses && { publicAddress: true }),
          ...(target && role === 'control-plane' && { loadBalancerTarget: target }),
          ...(vip && role === 'control-plane' && { sharedAddresses: [vip] }),
        },
      };
    });
  });
}
