// Whether the live objects ask for what this generation of the TenantCluster does. Until then, their readiness is old news.
import { PLATFORM_SLOTS, type PlatformSlot } from '../../crds/addon-names.js';
import { ADDON_LABEL } from '../../crds/labels.js';
import { parseParts, partDigest, partKey, PARTS_ANNOTATION } from '../../crds/parts.js';
import { getAt } from '../../lib/data.js';
import type { LiveObject } from '../../kube/objects.js';
import { poolOf, type LiveRelease, type ObservedCluster } from '../../kube/observed.js';
import { changing, ready, type Verdict } from './verdict.js';

export const NOT_CREATED = 'NotCreated';

const missing = (what: string): Verdict => changing(NOT_CREATED, `${what} does not exist yet`);
const behind = (message: string): Verdict => changing('NotApplied', message);

function* mismatch<T>(object: LiveObject, field: string, live: T, wanted: T | undefined): Generator<Verdict> {
  if (wanted === undefined || wanted === live) return;
  yield behind(`${object.kind} ${object.metadata.name} has ${field} ${String(live)}, not yet ${String(wanted)}`);
}

function* machineGaps({ tenantCluster, controlPlane, machineDeployments }: ObservedCluster): Generator<Verdict> {
  const { controlPlane: { version, replicas } = {}, machinePools, imported, restarts } = tenantCluster.spec;
  // An imported object may be held at a version of its own.
  const versionOf = (...path: string[]): unknown => getAt(imported, [...path, 'version']) ?? version;
  if (!controlPlane) yield missing('The control plane');
  else {
    yield* mismatch(controlPlane, 'version', controlPlane.spec?.version, versionOf('controlPlane', 'spec'));
    yield* mismatch(controlPlane, 'replicas', controlPlane.spec?.replicas, replicas);
  }
  if (!machinePools) return;
  for (const pool of machinePools) {
    const deployment = machineDeployments.find((each) => poolOf(each) === pool.name);
    if (!deployment) yield missing(`The MachineDeployment of pool ${pool.name}`);
    else {
      yield* mismatch(
        deployment,
        'version',
        deployment.spec?.template?.spec?.version,
        versionOf('pools', pool.name, 'spec', 'template', 'spec'),
      );
      const restart = getAt(restarts, [pool.name]);
      if (
        typeof restart === 'string' &&
        !(Date.parse(deployment.spec?.rollout?.after ?? '') + 1000 > Date.parse(restart))
      )
        yield behind(`The restart of pool ${pool.name} has not reached its MachineDeployment yet`);
      if (!pool.autoscaling) yield* mismatch(deployment, 'replicas', deployment.spec?.replicas, pool.replicas);
    }
  }
  for (const pool of machineDeployments.map(poolOf)) {
    if (pool && !machinePools.some(({ name }) => name === pool)) yield behind(`Pool ${pool} is not removed yet`);
  }
}

export const addonOf = ({ metadata }: LiveRelease): string => metadata.labels?.[ADDON_LABEL] ?? metadata.name;

function* releaseGaps({ tenantCluster, releases }: ObservedCluster): Generator<Verdict> {
  for (const [slot, addon] of Object.entries(PLATFORM_SLOTS) as [PlatformSlot, string][]) {
    const isEnabled = tenantCluster.spec.addons?.[slot]?.enabled !== false;
    const exists = releases.some((each) => addonOf(each) === addon);
    if (exists && !isEnabled) yield behind(`Addon ${addon} is not removed yet`);
    // Whether there is a load balancer depends on the provider.
    if (!exists && isEnabled && slot !== 'loadBalancer') yield missing(`The HelmRelease of ${addon}`);
  }
}

/** Holds live objects to the list that synthesis put on their owner. */
export function* partGaps(owner: LiveObject, objects: readonly LiveObject[]): Generator<Verdict> {
  for (const [key, digest] of parseParts(owner.metadata.annotations?.[PARTS_ANNOTATION])) {
    const object = objects.find((each) => partKey(each) === key);
    const title = key.replace('/', ' ');
    if (!object) yield missing(title);
    else if (partDigest(object) !== digest) yield behind(`${title} does not match this ${owner.kind} yet`);
  }
}

export function appliedVerdict(observed: ObservedCluster): Verdict {
  const { tenantCluster, controlPlane, machineDeployments, releases } = observed;
  const parts = [...(controlPlane ? [controlPlane] : []), ...machineDeployments, ...releases];
  const [gap] = [...machineGaps(observed), ...releaseGaps(observed), ...partGaps(tenantCluster, parts)];
  return gap ?? ready('Applied', 'Its Cluster API objects and releases match this generation');
}
