// Asks Steward for new certificates, once for each Secret that is older than `certificatesIssuedAfter`.
import { renewableSecrets } from '../../crds/certificate-renewal.js';
import { GROUP } from '../../crds/kind.js';
import type { KubeClient } from '../../kube/client.js';
import type { LiveObject } from '../../kube/objects.js';
import { SECRET } from '../../kube/resource-types.js';
import { keyOf } from '../runtime/cache.js';
import { DONE, type Controller } from '../runtime/controller.js';
import type { Logger } from '../runtime/log.js';
import type { StatusCaches } from './caches.js';

/** Empty asks for a renewal. Steward then writes the time there. */
const STEWARD_ROTATE = 'certs.steward.butlerlabs.dev/rotate';
/** The time that was asked for. Steward's own record would repeat a renewal if its clock were behind. */
const RENEWED_FOR = `${GROUP}/renewed-for`;

const isRenewed = ({ metadata: { creationTimestamp, annotations = {} } }: LiveObject, since: number): boolean =>
  [creationTimestamp, annotations[STEWARD_ROTATE], annotations[RENEWED_FOR]].some(
    (time) => Date.parse(time ?? '') >= since,
  );

export function renewalController(client: KubeClient, { tenantClusters }: StatusCaches, log: Logger): Controller {
  return {
    name: 'renewal',
    caches: [tenantClusters],
    keys: () => tenantClusters.keys(),
    subscribe(enqueue) {
      tenantClusters.onChange((before, after) => {
        if (after && before?.metadata.generation !== after.metadata.generation) enqueue(keyOf(after.metadata));
      });
    },
    async reconcile(key, signal) {
      const cluster = tenantClusters.get(key);
      const { type, certificatesIssuedAfter: wanted } = cluster?.spec.controlPlane ?? {};
      if (!cluster || type !== 'hosted' || !wanted || cluster.spec.state === 'Deleted' || cluster.spec.paused)
        return DONE;
      const since = Date.parse(wanted);
      if (since > Date.now()) return { kind: 'recheck', afterSeconds: Math.min(3600, (since - Date.now()) / 1000) };

      for (const name of renewableSecrets(cluster.metadata.name)) {
        const place = { namespace: cluster.metadata.namespace, name };
        const secret = await client.get(SECRET, place, { signal });
        if (!secret || isRenewed(secret, since)) continue;
        const { resourceVersion } = secret.metadata;
        const annotations = { [STEWARD_ROTATE]: '', [RENEWED_FOR]: wanted };
        await client.patch(SECRET, place, { metadata: { resourceVersion, annotations } }, { signal });
        log.info('asked Steward for a new certificate', { key, secret: name });
      }
      return DONE;
    },
  };
}
