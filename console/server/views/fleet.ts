import { amountStatus } from '../../../crds/usage.js';
import { poolUsageOf } from '../../../gitops/pool-usage.js';
import { hasErrors } from '../../../gitops/diagnostic.js';
import { memoized, unlessEmpty } from '../../../lib/data.js';
import type { AddressPool, FleetOverview, LiveConnection, Notice, Quota } from '../../api.js';
import { censored } from '../censor.js';
import type { Context } from '../context.js';
import type { FleetState } from '../fleet-store.js';
import type { Viewer } from '../viewer.js';
import { teamsOf } from './teams.js';

const NEARLY_FULL = 0.9;

const allPools = memoized(({ loaded, clusters }: FleetState) => poolUsageOf(loaded.fleet, [...clusters.values()]));

/** What a tool says of a failure may name anything. */
export const mayReadFailures = ({ isPlatformAdmin }: Viewer, { mode }: Context): boolean =>
  isPlatformAdmin || mode.name === 'local';

function* staleness(viewer: Viewer, context: Context): Generator<Notice> {
  const { base, proposals } = context.store.trouble;
  const helpFor = (reason: string): string =>
    mayReadFailures(viewer, context)
      ? censored(reason, viewer)
      : 'Git or the forge is out of reach: tell a platform admin';
  if (base) yield { severity: 'error', message: 'The fleet is shown as last fetched', help: helpFor(base) };
  if (proposals) yield { severity: 'warning', message: 'Open proposals may be out of date', help: helpFor(proposals) };
}

export function connectionFor(viewer: Viewer, context: Context): LiveConnection {
  const { state, message } = context.live.connection;
  return {
    state,
    message: message && !mayReadFailures(viewer, context) ? 'the management cluster is out of reach' : message,
    notices: unlessEmpty([...staleness(viewer, context)]),
  };
}

/** A member learns how much is free in the pools that they draw from, but not who holds the rest. */
function addressPools(viewer: Viewer, state: FleetState): AddressPool[] {
  const usable = viewer.providersFor().map(({ metadata }) => metadata.name);
  return allPools(state)
    .filter(({ providers }) => viewer.isPlatformAdmin || providers.some((name) => usable.includes(name)))
    .map(({ name, cidr, total, used, free, ranges }) => {
      const own = ranges.filter(({ cluster }) => cluster && viewer.sees(cluster.split('/')[0]));
      // A cluster may hold addresses of the pool that are not among those that it hands out.
      const yours = Math.min(
        used,
        own.reduce((sum, { size }) => sum + size, 0),
      );
      return { name, cidr, total, used, free, yours };
    });
}

function* repositoryNotices(viewer: Viewer, context: Context): Generator<Notice> {
  if (!hasErrors(context.store.state.loaded.diagnostics)) return;
  const help = mayReadFailures(viewer, context) ? '`butlerctl validate` lists them' : 'tell a platform admin';
  yield { severity: 'error', message: 'The base branch has errors, so something may be missing here', help };
}

function* supplyNotices(quotas: readonly Quota[], pools: readonly AddressPool[]): Generator<Notice> {
  for (const { team, status, amounts } of quotas.filter((each) => each.status !== 'OK')) {
    const labels = amounts.filter(({ used, limit }) => amountStatus(used, limit) === status).map(({ label }) => label);
    const message = `Team ${team} is ${status === 'Exceeded' ? 'over' : 'near'} its quota of ${labels.join(', ')}`;
    yield { severity: status === 'Exceeded' ? 'error' : 'warning', message };
  }
  for (const { name, free, total } of pools.filter((each) => each.used > each.total * NEARLY_FULL))
    yield { severity: 'warning', message: `Address pool ${name} has ${free} of ${total} addresses left` };
}

export function fleetOverview(viewer: Viewer, context: Context): FleetOverview {
  const { state } = context.store;
  const [quotas, pools] = [teamsOf(viewer, state).map(({ quota }) => quota), addressPools(viewer, state)];
  return {
    clusters: [...context.board.rowsFor(viewer).values()],
    quotas,
    addressPools: pools,
    notices: [...repositoryNotices(viewer, context), ...supplyNotices(quotas, pools)],
    openProposals: state.proposals.filter((each) => viewer.seesAll(each)).length,
  };
}
