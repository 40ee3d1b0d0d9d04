// Gives each Node its providerID, addresses and zone. Until then no ordinary pod can run on it.
import { formatRange } from '../../lib/units.js';
import type { Release } from '../addons/release.js';
import { smallestSize, type Cluster } from '../model/cluster.js';
import { apiServerAt, routeEnv } from '../model/exposure.js';
import { contentHash } from '../hash.js';
import { repositoryIn } from '../image-mirror.js';
import type { Toleration } from '../upstream/kubernetes.js';
import { controllerChart, tolerating } from './cloud.js';
import { ownCredentials, virtualEndpoint } from './hypervisor.js';

export interface PrismCentral {
  readonly address: string;
  readonly port: number;
  readonly insecure: boolean;
  readonly caBundle?: string;
}

const VALUES_KEY = 'cloud-controller.yaml';

/** The chart puts its values between the quotes of a JSON string as they are. */
const escapeForJson = (text = ''): string =>
  JSON.stringify(text)
    .slice(1, -1)
    .replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/**
 * The Secret's entry that Flux reads as a values file; with `targetPath` it would split a password at its commas.
 * A tenant's admins can read it, so a read-only user may stand in. Half of one never falls back to the other.
 */
export function cloudControllerEntries(given: Readonly<Record<string, string>>): Record<string, string> {
  const { viewerUsername, viewerPassword } = given;
  const [username, password] =
    (viewerUsername ?? viewerPassword) === undefined
      ? [given.username, given.password]
      : [viewerUsername, viewerPassword];
  return { [VALUES_KEY]: JSON.stringify({ username: escapeForJson(username), password: escapeForJson(password) }) };
}

function tolerations({ spec: { controlPlane, machinePools } }: Cluster): Toleration[] {
  const hasOpenNodes =
    controlPlane.type === 'standalone' || machinePools.some((pool) => !pool.taints?.length && smallestSize(pool) > 0);
  const poolTaints = hasOpenNodes ? [] : machinePools.flatMap((pool) => pool.taints ?? []);
  return tolerating(poolTaints.map(({ key }) => key));
}

export function cloudControllerRelease(cluster: Cluster, prism: PrismCentral): Release {
  const endpoint = virtualEndpoint(cluster);
  const { loadBalancerPool } = cluster.spec.networking;
  const configuration = {
    prismCentralEndPoint: prism.address,
    prismCentralPort: prism.port,
    prismCentralInsecure: prism.insecure,
    ...(prism.caBundle && { prismCentralAdditionalTrustBundle: Buffer.from(prism.caBundle).toString('base64') }),
    // AHV credits a machine with every address that it announces.
    ignoredNodeIPs: [
      ...(endpoint ? [endpoint.host] : []),
      ...(loadBalancerPool ? [formatRange(loadBalancerPool)] : []),
    ],
  };
  // Where the CNI stands in for kube-proxy, the API server's Service does not work yet.
  const placement = endpoint
    ? { extraEnv: apiServerAt(endpoint) }
    : { nodeSelector: null, extraEnv: routeEnv(cluster) };
  return {
    ...controllerChart('https://nutanix.github.io/helm', 'nutanix-cloud-provider', '0.6.2'),
    values: {
      ...configuration,
      ...placement,
      image: repositoryIn(cluster.imageMirror, 'ghcr.io/nutanix-cloud-native/cloud-provider-nutanix/controller'),
      tolerations: tolerations(cluster),
      // It reads its configuration only when it starts.
      podAnnotations: { 'checksum/config': contentHash(configuration) },
    },
    valuesFrom: [{ name: ownCredentials(cluster).name, valuesKey: VALUES_KEY }],
  };
}
