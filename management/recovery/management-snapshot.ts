import { mkdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SECRET, type KubeClient, type LiveObject } from '../../kube/index.js';
import { TalosError, TalosNode, type NodeAddresses } from '../../controllers/talos/talosctl.js';
import { TALOS_SECRET_KEYS, talosSecretName } from '../../crds/bootstrap-controller.js';
import { getAt } from '../../lib/data.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { draftOf, removeAbandonedDrafts } from '../../lib/node/drafts.js';
import { Spool } from './spool.js';

export interface TalosAccess {
  readonly env: NodeJS.ProcessEnv;
  /** Its text. @default the one that bootstrap left in the cluster */
  readonly talosconfig?: string;
  /** The ClusterBootstrap's cluster, if the fleet has one. */
  readonly cluster?: string;
}

type Node = LiveObject<unknown, { addresses?: { type: string; address: string }[] }>;
type Request = LiveObject<{ role: string }, { ipAddress?: string; publicAddress?: string }>;

const SNAPSHOT_SECONDS = 1800;

async function storedTalosconfig(client: KubeClient, cluster?: string): Promise<string> {
  const place = cluster && { name: talosSecretName(cluster), namespace: SYSTEM_NAMESPACE };
  const encoded = place && getAt(await client.get(SECRET, place), ['data', TALOS_SECRET_KEYS.talosconfig]);
  if (encoded && typeof encoded === 'string') return Buffer.from(encoded, 'base64').toString();
  throw new Error('the cluster holds no talosconfig: pass --talosconfig, or --management-snapshot if it is not Talos');
}

/** The cluster's own Nodes. Requests alone could be a lost cluster's, but they know the public addresses. */
async function controlPlaneAddresses(client: KubeClient, objects: readonly LiveObject[]): Promise<NodeAddresses[]> {
  const labelSelector = 'node-role.kubernetes.io/control-plane';
  const { items } = await client.list<Node>({ apiVersion: 'v1', kind: 'Node' }, { labelSelector });
  const requests = objects.filter((each): each is Request => each.kind === 'MachineRequest');
  return items.flatMap(({ status }) => {
    const ipAddress = status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
    if (!ipAddress) return [];
    const request = requests.find((each) => each.status?.ipAddress === ipAddress);
    return { address: request?.status?.publicAddress ?? ipAddress, ipAddress };
  });
}

async function snapshotOf(node: TalosNode): Promise<Spool> {
  // talosctl needs a path, and what a kill leaves there holds every Secret.
  await removeAbandonedDrafts(tmpdir());
  const folder = draftOf(join(tmpdir(), 'butler-snapshot'));
  await mkdir(folder, { mode: 0o700 });
  try {
    await node.saveEtcdSnapshot(join(folder, 'snapshot.db'));
    return await Spool.ofFile(join(folder, 'snapshot.db'));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** From the first control-plane node that gives one. */
export async function talosSnapshot(
  client: KubeClient,
  objects: readonly LiveObject[],
  access: TalosAccess,
): Promise<Spool> {
  const talosconfig = access.talosconfig ?? (await storedTalosconfig(client, access.cluster));
  const failures: string[] = [];
  for (const addresses of await controlPlaneAddresses(client, objects)) {
    try {
      // A member that is cut off from the others would give old data.
      if (!(await new TalosNode(addresses, talosconfig, { env: access.env }).etcd()).isHealthy)
        throw new TalosError('its etcd is not healthy');
      return await snapshotOf(
        new TalosNode(addresses, talosconfig, { env: access.env, timeoutSeconds: SNAPSHOT_SECONDS }),
      );
    } catch (error) {
      if (!(error instanceof TalosError)) throw error;
      failures.push(`${addresses.address}: ${error.message}`);
    }
  }
  throw new Error(failures.join('; ') || 'the cluster has no control-plane Node');
}
