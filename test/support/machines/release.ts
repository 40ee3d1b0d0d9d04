import { failedWith, type KubeClient, type ObjectName } from '../../../kube/index.js';
import { MACHINE_REQUEST } from '../../../controllers/machines/index.js';

/** Removes a request and leaves its machine, whether or not a controller runs. */
export async function releaseRequest(client: KubeClient, name: ObjectName): Promise<void> {
  const released = { metadata: { finalizers: null }, spec: { paused: true, deletionPolicy: 'Orphan' } };
  await client.patch(MACHINE_REQUEST, name, released).catch((error) => {
    if (!failedWith(error, 'NotFound')) throw error;
  });
  await client.delete(MACHINE_REQUEST, name);
}
