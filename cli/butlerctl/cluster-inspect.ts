// Commands that look at one live cluster.
import { Command, Option } from 'clipanion';
import type { Fleet } from '../../apps/fleet.js';
import type { KubeClient } from '../../kube/index.js';
import { oneLine } from '../../lib/text.js';
import { EXIT } from '../command.js';
import { countOption, namespaceOption, selectorOf } from '../options.js';
import { table } from '../print/table.js';
import { LiveCommand, timeoutOption } from '../live-command.js';
import type { ClusterName } from '../../management/live/locate.js';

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
    const [fleet, { explainingKubeErrors, locateCluster }] = await Promise.all([
      this.mergedFleet(),
      import('../../management/live/locate.js'),
    ]);
    const { client } = await this.managementCluster(fleet);
    return explainingKubeErrors(async () =>
      this.inspect({ client, fleet, cluster: await locateCluster(client, fleet, selectorOf(this)) }),
    );
  }
}

export class ClusterNodes extends InspectCommand {
  static override paths = [['cluster', 'nodes']];
  static override usage = Command.Usage({
    category,
    description: "List a cluster's machines",
    examples: [['With their addresses', '$0 cluster nodes shop -o wide']],
  });

  protected async inspect({ client, cluster }: Target): Promise<void> {
    const [{ machinesOf }, { ageOf }] = await Promise.all([
      import('../../kube/live/machines.js'),
      import('../print/clusters.js'),
    ]);
    const machines = await machinesOf(client, cluster);
    if (machines.length === 0) this.printer.notice(`Cluster ${cluster.name} has no machines.`);
    const wide = <T>(...cells: T[]): T[] => (this.format === 'wide' ? cells : []);
    await this.printer.result(machines, () =>
      table(
        ['NAME', 'POOL', 'PHASE', 'READY', 'VERSION', 'PROVIDER-ID', 'AGE', ...wide('NODE', 'ADDRESS', 'MESSAGE')],
        machines.map((each) => [
          each.name,
          each.pool,
          each.phase,
          String(each.isReady),
          each.version,
          each.providerID,
          ageOf(each.createdAt),
          ...wide(each.node, each.address, each.message),
        ]),
      ),
    );
  }
}

export class ClusterEvents extends InspectCommand {
  static override paths = [['cluster', 'events']];
  static override usage = Command.Usage({
    category,
    description: 'List what has lately happened to a cluster, its machines and its addons',
    examples: [['The last ten', '$0 cluster events shop --limit 10']],
  });
  limit = countOption('--limit', 'How many of the newest, or 0 for all. Default: 50');

  protected async inspect({ client, fleet, cluster }: Target): Promise<void> {
    const [{ eventsOf }, { nameStemsIn }, { ageOf }] = await Promise.all([
      import('../../kube/live/events.js'),
      import('../../gitops/inventory.js'),
      import('../print/clusters.js'),
    ]);
    const events = (await eventsOf(client, cluster, nameStemsIn(fleet, cluster.namespace))).slice(-(this.limit ?? 50));
    if (events.length === 0) this.printer.notice('No events. Kubernetes usually keeps them for an hour.');
    await this.printer.result(events, () =>
      table(
        ['LAST SEEN', 'TYPE', 'REASON', 'OBJECT', 'COUNT', 'MESSAGE'],
        events.map(({ lastSeen, type, reason, object, count, message }) => [
          ageOf(lastSeen),
          type,
          reason,
          object,
          count,
          message,
        ]),
      ),
    );
  }
}

export class ClusterConditions extends InspectCommand {
  static override paths = [['cluster', 'conditions']];
  static override usage = Command.Usage({
    category,
    description: 'Show what holds of a cluster now, and why',
    examples: [['Why it is not ready', '$0 cluster conditions shop']],
  });

  protected async inspect({ client, cluster }: Target): Promise<void> {
    const [{ readTenantCluster }, { conditionTable }] = await Promise.all([
      import('../../management/live/locate.js'),
      import('../print/clusters.js'),
    ]);
    const { metadata, status: { conditions = [], observedGeneration } = {} } = await readTenantCluster(client, cluster);
    if (conditions.length === 0) this.printer.notice('It has no conditions. Is butler-controller running?');
    else if (observedGeneration !== metadata.generation)
      this.printer.notice('These describe the cluster before its latest change.');
    await this.printer.result(conditions, () => conditionTable(conditions));
  }
}

export class ClusterWatch extends InspectCommand {
  static override paths = [['cluster', 'watch']];
  static override usage = Command.Usage({
    category,
    description: "Print a line whenever a cluster's state changes, until it is gone or you interrupt",
    examples: [['One JSON object a line, for ten minutes', '$0 cluster watch shop -o json --timeout 10m']],
  });
  timeout = timeoutOption('Stop after this long');

  protected async inspect({ client, cluster }: Target): Promise<void> {
    const [{ stateOf, watchCluster }, { phaseOf, readyWorkers }, { toSeconds }] = await Promise.all([
      import('../../kube/live/cluster-state.js'),
      import('../print/clusters.js'),
      import('../../lib/units.js'),
    ]);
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
        if (line !== last) await this.print({ ...cluster, ...(live ?? { state: 'Absent' }) }, line);
        if (!live && hasExisted) return;
        [last, hasExisted] = [line, !!live];
      }
    } catch (error) {
      if (!signal?.aborted) throw error;
    }
  }

  private async print(state: object, line: string): Promise<void> {
    const time = new Date().toISOString().replace(/\.\d+/, '');
    if (this.format === 'json') return this.printer.text(JSON.stringify({ time, ...state }));
    if (this.format === 'yaml') this.printer.text('---');
    await this.printer.result({ time, ...state }, () => `${time}   ${line}`);
  }
}

export class ClusterCerts extends InspectCommand {
  static override paths = [['cluster', 'certs']];
  static override usage = Command.Usage({
    category,
    description: "Show when a cluster's certificates end, as far as you may read them. Fails if one has",
    examples: [['For a monitor', '$0 cluster certs shop -o json']],
  });

  protected async inspect({ client, cluster }: Target): Promise<number> {
    const { clusterCertificates, expiryWarning } = await import('../../management/live/cluster-certificates.js');
    const certificates = await clusterCertificates(client, cluster, this.environment.notify);
    await this.printer.result(certificates, () =>
      table(
        ['SOURCE', 'SUBJECT', 'ISSUER', 'EXPIRES', 'DAYS', 'STATUS'],
        certificates.map(({ source, subject, issuer, expiresAt, daysLeft, status }) => [
          source,
          subject,
          issuer,
          expiresAt,
          daysLeft,
          status,
        ]),
      ),
    );
    for (const warning of certificates.flatMap(expiryWarning)) this.printer.notice(warning);
    return certificates.some(({ status }) => status === 'Expired') ? EXIT.failed : EXIT.done;
  }
}
