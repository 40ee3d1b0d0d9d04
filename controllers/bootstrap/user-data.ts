// In a cloud, a machine's configuration waits in a Secret for as long as the machine may still have to be created.
import { BOOTSTRAP_LABEL } from '../../crds/bootstrap-controller.js';
import { isMachineOf } from '../../crds/bootstrap-machines.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { USER_DATA_SECRET } from '../../crds/machine-controller.js';
import { SECRET } from '../../kube/index.js';
import { readSecret } from '../machines/index.js';
import type { Pass } from './pass.js';

const PLACE = { namespace: SYSTEM_NAMESPACE, name: USER_DATA_SECRET };

/** Leaves entries for exactly these of the cluster's machines, and those of other machines as they are. */
export async function keepUserData(
  { client, name, spec, signal }: Pass,
  configs: ReadonlyMap<string, () => Promise<string>>,
): Promise<void> {
  const stored = await readSecret(client, PLACE, { signal });
  const data: Record<string, string | null> = {};
  for (const key of Object.keys(stored ?? {})) {
    if (isMachineOf(spec.cluster.name, key) && !configs.has(key)) data[key] = null;
  }
  for (const [machine, generate] of configs) {
    // What is there may be left from another bootstrap, with other keys.
    const config = await generate();
    if (stored?.[machine] !== config) data[machine] = Buffer.from(config).toString('base64');
  }
  if (Object.keys(data).length === 0) return;
  const secret = { ...SECRET, metadata: { ...PLACE, labels: { [BOOTSTRAP_LABEL]: name } }, data };
  await (stored ? client.patch(SECRET, PLACE, { data }, { signal }) : client.create(secret, { signal }));
}
