import { findLivingCluster, type ClusterSelector } from '../../gitops/operations/find.js';
import { replaceMachine } from '../../gitops/operations/interventions.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { machinesOf } from '../../kube/live/machines.js';
import { ButlerError } from '../../lib/errors.js';
import { suggest } from '../../lib/problem.js';
import type { ReachClient } from './connect.js';
import { explainingKubeErrors } from './locate.js';

/** Git knows no machine, so this looks it up, by its own name or by its Node's. */
export const replaceLiveMachine =
  (selector: ClusterSelector, wanted: string, reach: ReachClient): Operation =>
  async (context) => {
    const { metadata } = findLivingCluster(context, selector).cluster;
    const client = await reach(context.fleet);
    const machines = await explainingKubeErrors(() => machinesOf(client, metadata));
    const present = machines.map(({ name }) => name);
    const found = machines.find(({ name }) => name === wanted) ?? machines.find(({ node }) => node === wanted);
    if (!found)
      throw new ButlerError(
        `cluster ${metadata.name} has no machine ${wanted}`,
        suggest(wanted, present, 'it has no machines'),
      );
    const { name: machine, pool, createdAt } = found;
    if (!pool)
      throw new ButlerError(
        `machine ${machine} is in no pool, so nothing would make another`,
        'delete it with kubectl',
      );
    return replaceMachine(selector, { machine, pool, createdAt, present }, new Date())(context);
  };
