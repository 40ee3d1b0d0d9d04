// What somebody on call does to one cluster: pause it, restart a pool, or replace a machine.
import { poolPaths } from '../../constructs/imported/bindings.js';
import { allPools, CONTROL_PLANE_POOL, restartOf } from '../../constructs/model/cluster.js';
import { CLUSTER_API } from '../../constructs/upstream/cluster-api.js';
import { hasTopology } from '../../crds/imported.js';
import { qualifiedName } from '../../crds/kinds.js';
import { getAt } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { suggest } from '../../lib/problem.js';
import type { ClusterSelector } from './find.js';
import { requireController, timeAfter } from './once.js';
import { aboutCluster, onCluster, type Operation } from './operation.js';
import { renewCertificates } from './renew-certificates.js';
import { dnsName } from '../../crds/fields.js';

export const setPaused = (selector: ClusterSelector, isPaused: boolean): Operation =>
  onCluster(selector, (context, { source, cluster }) => {
    if (!!source.spec.paused !== isPaused)
      context.draft.reachIntoApps().set(source, ['spec', 'paused'], isPaused || undefined);
    const title = `${isPaused ? 'Pause' : 'Resume'} cluster ${qualifiedName(cluster.metadata)}`;
    return aboutCluster(cluster.metadata, title, ['pause']);
  });

/** Without a name, it is the cluster's only pool of workers. */
export const restartPool = (selector: ClusterSelector, wanted: string | undefined, now: Date): Operation =>
  onCluster(selector, async (context, { source, cluster }) => {
    const { metadata, spec } = cluster;
    const pools = allPools(cluster).map(({ pool }) => pool.name);
    const pool = wanted ?? (spec.machinePools.length === 1 ? spec.machinePools[0]?.name : undefined);
    if (!pool) throw new ButlerError('say which pool to restart', `pass --pool with one of: ${pools.join(', ')}`);
    const name = qualifiedName(metadata);
    if (!pools.includes(pool)) {
      const ofHosted = `a hosted control plane has no machines: \`butlerctl cluster certs rotate ${name}\` restarts its pods`;
      throw new ButlerError(
        `cluster ${name} has no pool ${pool}`,
        pool === CONTROL_PLANE_POOL ? ofHosted : suggest(pool, pools),
      );
    }
    const summary = aboutCluster(metadata, `Restart pool ${pool} of cluster ${name}`, ['restart', pool]);
    // Its machines have one such time, since new machines are how its certificates are renewed.
    if (pool === CONTROL_PLANE_POOL) return { ...(await renewCertificates(selector, now)(context)), ...summary };
    const apiVersion = spec.imported?.cluster?.apiVersion ?? CLUSTER_API;
    if (hasTopology(spec) && !poolPaths({ apiVersion, kind: 'Cluster' }).restart)
      throw new ButlerError(
        `a topology in ${apiVersion} cannot restart one pool`,
        'use `butlerctl cluster machine replace` for each machine',
      );
    const time = timeAfter(now, restartOf(cluster, pool), `the last restart of pool ${pool}`);
    context.draft.reachIntoApps().set(source, ['spec', 'restarts', pool], time);
    return summary;
  });

export interface Replacement {
  readonly machine: string;
  readonly pool: string;
  /** When it was made, which is by the management cluster's clock. */
  readonly createdAt?: string;
  /** The names of all the cluster's Machines, where they are known. */
  readonly present?: readonly string[];
}

export const replaceMachine = (
  selector: ClusterSelector,
  { machine, pool, createdAt, present }: Replacement,
  now: Date,
): Operation =>
  onCluster(selector, (context, { source, cluster }) => {
    if (!dnsName.safeParse(machine).success)
      throw new ButlerError(`${machine} cannot be a Machine's name`, 'take it from `butlerctl cluster nodes`');
    requireController(context.fleet, 'deletes a machine that is to be replaced');
    const draft = context.draft.reachIntoApps();
    const earlier = cluster.spec.replacements ?? {};
    // Just after it was made, so that asking again proposes the same, whatever this computer's clock says.
    const createdBefore = timeAfter(createdAt ? new Date(Date.parse(createdAt) + 1000) : now);
    if (createdAt || !getAt(earlier, [machine]))
      draft.set(source, ['spec', 'replacements', machine], { pool, createdBefore });
    for (const gone of Object.keys(earlier).filter((name) => present && !present.includes(name)))
      draft.set(source, ['spec', 'replacements', gone], undefined);
    const title = `Replace machine ${machine} of cluster ${qualifiedName(cluster.metadata)}`;
    const unchecked = `Nothing is replaced unless pool ${pool} has a Machine named ${machine}, which was not looked up.`;
    return { ...aboutCluster(cluster.metadata, title, ['replace', machine]), notes: present ? [] : [unchecked] };
  });
