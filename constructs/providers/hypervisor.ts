// What Harvester, Nutanix and Proxmox have in common.
import type { SecretLocation } from '../../crds/providers/machines.js';
import type { Problem } from '../../lib/problem.js';
import type { Cluster, ProviderConfig } from '../model/cluster.js';
import { partName } from '../model/names.js';

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

/** A hosted cluster has none: Steward writes its endpoint, and a placeholder in Git would overwrite that. */
export function virtualEndpoint({ spec: { controlPlane } }: Cluster): Endpoint | undefined {
  const { type, address } = controlPlane;
  return type === 'standalone' && address ? { host: address, port: 6443 } : undefined;
}

/** Nutanix's and Proxmox's controllers take ownership of the Secret that they read, and it is deleted with the cluster. */
export const ownCredentials = (cluster: Cluster): SecretLocation => ({
  name: partName(cluster, `${cluster.provider.spec.type}-credentials`),
  namespace: cluster.metadata.namespace,
});

export function* trustProblems(
  { spec: { type } }: ProviderConfig,
  { insecure, caBundle }: { insecure?: boolean; caBundle?: string },
): Generator<Problem> {
  if (!insecure || !caBundle) return;
  const message = 'caBundle has no effect while insecure is true';
  yield { path: ['spec', type, 'insecure'], message, help: 'remove insecure, so that the certificate is checked' };
}

/** For a provider whose machines get their network settings from `source`. */
export function* fixedAddressProblems({ spec: { type, network } }: ProviderConfig, source: string): Generator<Problem> {
  for (const field of ['subnet', 'gateway', 'dnsServers'] as const) {
    if (!network?.[field]) continue;
    const help = `remove it: machines learn this from ${source}`;
    yield { path: ['spec', 'network', field], message: `network.${field} has no effect on ${type}`, help };
  }
}
