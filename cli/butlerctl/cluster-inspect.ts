// Commands that look at one live cluster.
import type { CommandClass } from 'clipanion';
import type { Fleet } from '../../apps/fleet.js';
import { nameStemsIn } from '../../gitops/inventory.js';
import type { KubeClient } from '../../kube/index.js';
import { stateOf, watchCluster } from '../../kube/live/cluster-state.js';
import { eventsOf } from '../../kube/live/events.js';
import { machinesOf } from '../../kube/live/machines.js';
import { oneLine } from '../../lib/text.js';
import { toSeconds } from '../../lib/units.js';
import { clusterCertificates, expiryWarning } from '../../management/live/cluster-certificates.js';
import { connect } from '../../management/live/connect.js';
import {
  explainingKubeErrors,
  locateCluster,
  readTenantCluster,
  type ClusterName,
} from '../../management/live/locate.js';
import { LiveCommand } from '../base/live-command.js';
import { nameArgument, ResourceCommands, type Spec } from '../base/resource-commands.js';
import { EXIT, type Context } from '../context.js';
import { countOption, namespaceOption, selectorOf, timeoutOption } from '../input/options.js';
import { ageOf, conditionTable, phaseOf, readyWorkers } from '../print/clusters.js';
import type { Printer } from '../print/printer.js';

const liveClusters = new ResourceCommands('cluster', 'Live clusters');

interface Target {
  readonly client: KubeClient;
  readonly fleet: Fleet;
  readonly cluster: ClusterName;
}

interface Inspection<Flags> extends Spec<Flags> {
  readonly inspect: (target: Target, given: LiveCommand & Flags) => Promise<number | void>;
}

function inspection<Flags>(verb: string, spec: Inspection<Flags>): CommandClass<Context> {
  const flags = () => ({ ...nameArgument(), namespace: namespaceOption(), ...(spec.flags?.() as Flags) });
  return liveClusters.command(LiveCommand, verb, { ...spec, flags }, async (given) => {
    const fleet = await given.mergedFleet();
    const { client } = await connect(fleet, given.connectOptions);
    return explainingKubeErrors(async () =>
      spec.inspect({ client, fleet, cluster: await locateCluster(client, fleet, selectorOf(given)) }, given),
    );
  });
}

function printState(printer: Printer, state: object, line: string): void {
  const time = new Date().toISOString().replace(/\.\d+/, '');
  if (printer.format === 'json') return printer.text(JSON.stringify({ time, ...state }));
  if (printer.format === 'yaml') printer.text('---');
  printer.result({ time, ...state }, () => `${time}   ${line}`);
}

export const commands = [
  inspection('nodes', {
    description: "List a cluster's machines",
    examples: [['With their addresses', '$0 cluster nodes shop -o wide']],
    async inspect({ client, cluster }, { printer }) {
      printer.list(
        await machinesOf(client, cluster),
        {
          NAME: ({ name }) => name,
          POOL: ({ pool }) => pool,
          PHASE: ({ phase }) => phase,
          READY: ({ isReady }) => String(isReady),
          VERSION: ({ version }) => version,
          'PROVIDER-ID': ({ providerID }) => providerID,
          AGE: ({ createdAt }) => ageOf(createdAt),
        },
        {
          wideColumns: {
            NODE: ({ node }) => node,
            ADDRESS: ({ address }) => address,
            MESSAGE: ({ message }) => message,
          },
          whenEmpty: `Cluster ${cluster.name} has no machines.`,
        },
      );
    },
  }),
  inspection('events', {
    description: 'List what has lately happened to a cluster, its machines and its addons',
    examples: [['The last ten', '$0 cluster events shop --limit 10']],
    flags: () => ({ limit: countOption('--limit', 'How many of the newest, or 0 for all. Default: 50') }),
    async inspect({ client, fleet, cluster }, { limit, printer }) {
      const events = (await eventsOf(client, cluster, nameStemsIn(fleet, cluster.namespace))).slice(-(limit ?? 50));
      printer.list(
        events,
        {
          'LAST SEEN': ({ lastSeen }) => ageOf(lastSeen),
          TYPE: ({ type }) => type,
          REASON: ({ reason }) => reason,
          OBJECT: ({ object }) => object,
          COUNT: ({ count }) => count,
          MESSAGE: ({ message }) => message,
        },
        { whenEmpty: 'No events. Kubernetes usually keeps them for an hour.' },
      );
    },
  }),
  inspection('conditions', {
    description: 'Show what holds of a cluster now, and why',
    examples: [['Why it is not ready', '$0 cluster conditions shop']],
    async inspect({ client, cluster }, { printer }) {
      const { metadata, status: { conditions = [], observedGeneration } = {} } = await readTenantCluster(
        client,
        cluster,
      );
      if (conditions.length === 0) printer.notice('It has no conditions. Is butler-controller running?');
      else if (observedGeneration !== metadata.generation)
        printer.notice('These describe the cluster before its latest change.');
      printer.result(conditions, () => conditionTable(conditions));
    },
  }),
  inspection('watch', {
    description: "Print a line whenever a cluster's state changes, until it is gone or you interrupt",
    examples: [['One JSON object a line, for ten minutes', '$0 cluster watch shop -o json --timeout 10m']],
    flags: () => ({ timeout: timeoutOption('Stop after this long') }),
    async inspect({ client, cluster }, { printer, timeout }) {
      const signal = timeout ? AbortSignal.timeout(Math.min(toSeconds(timeout) * 1000, 2 ** 31 - 1)) : undefined;
      let [last, hasExisted] = ['', false];
      try {
        for await (const { cluster: found, trouble } of watchCluster(client, cluster, signal)) {
          if (trouble) {
            printer.notice(`Will try again: ${trouble.message}`);
            continue;
          }
          const live = found && stateOf(found);
          const workers = readyWorkers(live);
          const words = live
            ? [phaseOf(live), workers && `${workers} workers`, live.stuck?.message ?? live.message]
            : [hasExisted ? 'Gone' : 'Not synced yet'];
          const line = oneLine(words.filter(Boolean).join('   '));
          if (line !== last) printState(printer, { ...cluster, ...(live ?? { state: 'Absent' }) }, line);
          if (!live && hasExisted) return;
          [last, hasExisted] = [line, !!live];
        }
      } catch (error) {
        if (!signal?.aborted) throw error;
      }
    },
  }),
  inspection('certs', {
    description: "Show when a cluster's certificates end, as far as you may read them. Fails if one has",
    examples: [['For a monitor', '$0 cluster certs shop -o json']],
    async inspect({ client, cluster }, { environment, printer }) {
      const certificates = await clusterCertificates(client, cluster, environment.notify);
      printer.list(certificates, {
        SOURCE: ({ source }) => source,
        SUBJECT: ({ subject }) => subject,
        ISSUER: ({ issuer }) => issuer,
        EXPIRES: ({ expiresAt }) => expiresAt,
        DAYS: ({ daysLeft }) => daysLeft,
        STATUS: ({ status }) => status,
      });
      for (const warning of certificates.flatMap(expiryWarning)) printer.notice(warning);
      return certificates.some(({ status }) => status === 'Expired') ? EXIT.failed : EXIT.done;
    },
  }),
];
