import { getAt } from '../../lib/data.js';
import { qualifiedName } from '../../crds/kinds.js';
import { isCluster } from './object-writer.js';
import type { DatastoreOutcome } from './restore-datastore.js';
import type { RestorePlan } from './restore-plan.js';
import { count } from '../../lib/text.js';

export interface RestoreReport {
  /** `unchanged`: an earlier run did it all. */
  readonly status: 'planned' | 'restored' | 'unchanged';
  readonly fleet: string;
  readonly server: string;
  readonly takenAt: string;
  readonly objects: number;
  readonly clusters: readonly { readonly name: string; readonly paused: boolean }[];
  /** What this run did to them. */
  readonly datastores: readonly DatastoreOutcome[];
  readonly warnings: readonly string[];
}

const RESTART = "their watches are ahead of the datastore's new revisions";

function warningsOf({ archive, steps, datastores, departed, changes, hasOwnMachines }: RestorePlan): string[] {
  // The run that loaded them ended before it could say so.
  const mayBeLoaded = datastores.size > 0 && !steps.includes('platform');
  return [
    ...archive.manifest.missing.map(({ snapshot }) => `the backup lacks the snapshot ${snapshot}`),
    ...changes.map((change) => `since the backup, ${change}`),
    ...departed.map(
      ({ metadata }) =>
        `cluster ${qualifiedName(metadata)} has left Git since the backup, so it stays paused: see "Restoring" in docs/guides/recovery.md`,
    ),
    ...(hasOwnMachines
      ? ["this cluster has machines of its own, so the lost cluster's are left out: remove those at their provider"]
      : []),
    ...(mayBeLoaded
      ? [
          `an earlier run may have loaded hosted clusters' data. At the end, restart their kubelets and controllers: ${RESTART}`,
        ]
      : []),
  ];
}

/** Without `datastores`, it is of a dry run. */
export function reportOf(plan: RestorePlan, server: string, datastores?: readonly DatastoreOutcome[]): RestoreReport {
  const { archive, steps, early, late, departed } = plan;
  return {
    status: steps.length === 0 ? 'unchanged' : datastores ? 'restored' : 'planned',
    fleet: archive.manifest.fleet,
    server,
    takenAt: archive.manifest.takenAt,
    objects: early.length + late.length,
    clusters: late.filter(isCluster).map((each) => ({
      name: qualifiedName(each.metadata),
      paused: departed.includes(each) || getAt(each, ['spec', 'paused']) === true,
    })),
    datastores: datastores ?? [],
    warnings: steps.length === 0 ? [] : warningsOf(plan),
  };
}

const controlPlanes = ({ length }: readonly string[]): string => count(length, 'control plane');

export function describeRestore(report: RestoreReport): string {
  const { status, fleet, server, takenAt, objects, clusters, datastores } = report;
  if (status === 'unchanged') return `${server} is already restored from this backup.`;
  const what = `${count(clusters.length, 'cluster')} (${objects} objects) of the fleet ${fleet} to ${server}, as of ${takenAt}`;
  const paused = clusters.filter((each) => each.paused).map(({ name }) => name);
  return [
    `${status === 'planned' ? 'Would restore' : 'Restored'} ${what}.`,
    ...datastores.flatMap(({ datastore, loaded, kept }) => [
      ...(loaded.length > 0 ? [`Datastore ${datastore}: loaded the data of ${controlPlanes(loaded)}.`] : []),
      ...(kept.length > 0 ? [`Datastore ${datastore}: kept the data that it had of ${controlPlanes(kept)}.`] : []),
    ]),
    ...(paused.length > 0 ? [`${status === 'planned' ? 'Would leave' : 'Left'} paused: ${paused.join(', ')}.`] : []),
    ...(datastores.some(({ loaded }) => loaded.length > 0)
      ? [`Restart the kubelets and controllers in the loaded clusters: ${RESTART}.`]
      : []),
    status === 'planned' ? 'Dry run: nothing was changed.' : 'The sync has started. Follow it with: butleradm status',
  ].join('\n');
}
