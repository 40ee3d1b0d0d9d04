import { load } from 'js-yaml';
import { credentialObjects, ROSTER_FILE, type Roster } from '../../crds/credentials.js';
import type { KubeClient } from '../../kube/client.js';
import { FORBIDDEN, tryGet } from '../../kube/live/reads.js';
import type { ObjectName, StringMap } from '../../kube/objects.js';
import { CONFIG_MAP } from '../../kube/resource-types.js';

/** From NAMESPACE/NAME. */
export function clusterNamed(qualified = ''): ObjectName | undefined {
  const [, namespace, name] = /^([a-z0-9-]{1,63})\/([a-z0-9-]{1,63})$/.exec(qualified) ?? [];
  return name ? { namespace, name } : undefined;
}

/** Read afresh each time. It is empty for a cluster that is deleted or does not exist. */
export async function readRoster(client: KubeClient, { name, namespace }: ObjectName): Promise<Roster> {
  const place = { namespace, name: credentialObjects(name).roster };
  const found = await tryGet<{ data?: StringMap }>(client, CONFIG_MAP, place);
  const text = found !== FORBIDDEN && found?.data?.[ROSTER_FILE];
  return text ? (load(text) as Roster) : {};
}
