// Commands that look at one live cluster.
import { Command, Option } from 'clipanion';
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
import { EXIT } from '../context.js';
import { countOption, namespaceOption, selectorOf, timeoutOption } from '../input/options.js';
import { ageOf, conditionTable, phaseOf, readyWorkers } from '../print/clusters.js';

const category = 'Live clusters';

interface Target {
  readonly client: KubeClient;
  readonly fleet: Fleet;
  readonly cluster: ClusterName;
}

abstract class InspectCommand extends LiveCommand {
  name = Option.String();
  namespace = namespaceOption();

  protected abstract inspect(target: Target): Promise<number | void>;

  protected async run(): Promise<number | void> {
    const fleet = await this.mergedFleet();
    const { client } = await connect(fleet, this.connectOptions);
    return explainingKubeErrors(async () =>
      this.inspect({ client, fleet, cluster: await locateCluster(client, fleet, selectorOf(this)) }),
    );
  }
}

class ClusterNodes extends InspectCommand {
  static override paths = [['cluster', 'nodes']];
  static override usage = Command.Usage({
    category,
    description: "List a cluster's machines",
    examples: [['With their addresses', '$0 cluster nodes shop -o wide']],
  });

  protected async inspect({ client, cluster }: Target): Promise<void> {
    this.printer.list(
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
        wideColumns: { NODE: ({ node }) => node, ADDRESS: ({ address }) => address, MESSAGE: ({ message }) => message },
        whenEmpty: `Cluster ${cluster.name} has no machines.`,
      },
    );
  }
}

class ClusterEvents extends InspectCommand {
  static override paths = [['cluster', 'events']];
  static override usage = Command.Usage({
    category,
    description: 'List what has lately happened to a cluster, its machines and its addons',
    examples: [['The last ten', '$0 cluster events shop --limit 10']],
  });
  limit = countOption('--limit', 'How many of the newest, or 0 for all. Default: 50');

  protected async inspect({ client, fleet, cluster }: Target): Promise<void> {
    const events = (await eventsOf(client, cluster, nameStemsIn(fleet, cluster.namespace))).slice(-(this.limit ?? 50));
    this.printer.list(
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
  }
}

class ClusterConditions extends InspectCommand {
  static override paths = [['cluster', 'conditions']];
  static override usage = Command.Usage({
    category,
    description: 'Show what holds of a cluster now, and why',
    examples: [['Why it is not ready', '$0 cluster conditions shop']],
  });

  protected async inspect({ client, cluster }: Target): Promise<void> {
    const { metadata, status: { conditions = [], observedGeneration } = {} } = await readTenantCluster(client, cluster);
    if (conditions.length === 0) this.printer.notice('It has no conditions. Is butler-controller running?');
    else if (observedGeneration !== metadata.generation)
      this.printer.notice('These describe the cluster before its latest change.');
    this.printer.result(conditions, () => conditionTable(conditions));
  }
}

class ClusterWatch extends InspectCommand {
  static override paths = [['cluster', 'watch']];
  static override usage = Command.Usage({
    category,
    description: "Print a line whenever a cluster's state changes, until it is gone or you interrupt",
    examples: [['One JSON object a line, for ten minutes', '$0 cluster watch shop -o json --timeout 10m']],
  });
  timeout = timeoutOption('Stop after this long');

  protected async inspect({ client, cluster }: Target): Promise<void> {
    const signal = this.timeout
      ? AbortSignal.timeout(Math.min(toSeconds(this.timeout) * 1000, 2 ** 31 - 1))
      : undefined;
    let [last, hasExisted] = ['', false];
    try {
      for await (const { cluster: found, trouble } of watchCluster(client, cluster, signal)) {
        if (trouble) {
          this.printer.notice(`Will try again: ${trouble.message}`);
          continue;
        }
        const live = found && stateOf(found);
        const workers = readyWorkers(live);
        const words = live
          ? [phaseOf(live), workers && `${workers} workers`, live.message]
          : [hasExisted ? 'Gone' : 'Not synced yet'];
        const line = oneLine(words.filter(Boolean).join('   '));
        if (line !== last) this.print({ ...cluster, ...(live ?? { state: 'Absent' }) }, line);
        if (!live && hasExisted) return;
        [last, hasExisted] = [line, !!live];
      }
    } catch (error) {
      if (!signal?.aborted) throw error;
    }
  }

  private print(state: object, line: string): void {
    const time = new Date().toISOString().replace(/\.\d+/, '');
    if (this.format === 'json') return this.printer.text(JSON.stringify({ time, ...state }));
    if (this.format === 'yaml') this.printer.text('---');
    this.printer.result({ time, ...state }, () => `${time}   ${line}`);
  }
}

class ClusterCerts extends InspectCommand {
  static override paths = [['cluster', 'certs']];
  static override usage = Command.Usage({
    category,
    description: "Show when a cluster's certificates end, as far as you may read them. Fails if one has",
    examples: [['For a monitor', '$0 cluster certs shop -o json']],
  });

  protected async inspect({ client, cluster }: Target): Promise<number> {
    const certificates = await clusterCertificates(client, cluster, this.environment.notify);
    this.printer.list(certificates, {
      SOURCE: ({ source }) => source,
      SUBJECT: ({ subject }) => subject,
      ISSUER: ({ issuer }) => issuer,
      EXPIRES: ({ expiresAt }) => expiresAt,
      DAYS: ({ daysLeft }) => daysLeft,
      STATUS: ({ status }) => status,
    });
    for (const warning of certificates.flatMap(expiryWarning)) this.printer.notice(warning);
    return certificates.some(({ status }) => status === 'Expired') ? EXIT.failed : EXIT.done;
  }
}

export const commands = [ClusterNodes, ClusterEvents, ClusterConditions, ClusterWatch, ClusterCerts];
