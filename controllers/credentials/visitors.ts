// RBAC knows no time, so the binding of those whose grants expire is rendered empty, and filled in here.
import { isDeepStrictEqual } from 'node:util';
import { credentialObjects, kubernetesName } from '../../crds/credentials.js';
import type { SpecOf } from '../../crds/kinds.js';
import type { KubeClient } from '../../kube/client.js';
import { FORBIDDEN, tryGet } from '../../kube/live/reads.js';
import type { LiveObject } from '../../kube/objects.js';
import { butlerType } from '../../kube/resource-types.js';
import { Cache } from '../runtime/cache.js';
import { DONE, type Controller } from '../runtime/controller.js';
import { endOf } from './decide.js';
import { clusterNamed, readRoster } from './roster.js';

type Grant = LiveObject<SpecOf<'ClusterAccess'>>;

const RBAC = 'rbac.authorization.k8s.io';
const ROLE_BINDING = { apiVersion: `${RBAC}/v1`, kind: 'RoleBinding' };
/** The roster cannot be watched, since other ConfigMaps hold Helm values. */
const RECHECK_MS = 60_000;

const clusterOf = ({ metadata, spec }: Grant): string => `${metadata.namespace}/${spec?.clusterRef.name}`;

export function visitorsController(client: KubeClient): Controller {
  const grants = new Cache<Grant>({ type: butlerType('ClusterAccess'), groupOf: clusterOf });
  return {
    name: 'visitors',
    caches: [grants],
    keys: () => grants.all().map(clusterOf),
    subscribe: (enqueue) => grants.onChange((...sides) => sides.forEach((each) => each && enqueue(clusterOf(each)))),
    async reconcile(key, signal) {
      const cluster = clusterNamed(key);
      if (!cluster || !grants.inGroup(key).some(({ spec }) => spec?.expiresAt)) return DONE;
      const { visitors = [] } = await readRoster(client, cluster);
      const now = Date.now();
      const present = visitors.filter((each) => endOf(each) > now);
      const subjects = present.map((each) => ({
        apiGroup: RBAC,
        kind: each.kind === 'user' ? 'User' : 'Group',
        name: kubernetesName(each),
      }));
      const place = { ...cluster, name: credentialObjects(cluster.name).visitors };
      const binding = await tryGet<{ subjects?: unknown[] }>(client, ROLE_BINDING, place);
      if (binding && binding !== FORBIDDEN) {
        if (!isDeepStrictEqual(binding.subjects ?? [], subjects))
          await client.patch(ROLE_BINDING, place, { subjects }, { signal });
      } else if (present.length > 0) throw new Error(`RoleBinding ${place.name} is not there yet`);
      return { kind: 'recheck', afterSeconds: (Math.min(now + RECHECK_MS, ...present.map(endOf)) - now) / 1000 };
    },
  };
}
