// Each step may be repeated, and the cluster records which comes next. So any run finishes what another began.
import type { LooseManifest } from '../../constructs/manifest.js';
import { pathOf, type KubeClient } from '../../kube/index.js';
import { recordRestore } from '../../kube/live/recovery-records.js';
import type { EngineType } from '../../crds/fleet-settings.js';
import { installEngine, startSync } from '../install/install.js';
import { datastoreSnapshot } from './archive-format.js';
import { isDataStore } from './datastore.js';
import { ObjectWriter } from './object-writer.js';
import { mayPass, Retrier, type RetrySettings } from './retrier.js';
import { restoreDatastore, type DatastoreOutcome } from './restore-datastore.js';
import { STEPS, type RestorePlan, type Step } from './restore-plan.js';

const TITLES: Readonly<Record<Step, string>> = {
  secrets: "Restoring Secrets and the platform's resources",
  platform: "Starting the engine and the platform's layers",
  datastores: 'Restoring the data of hosted control planes',
  clusters: 'Restoring clusters, paused',
  unpause: 'Unpausing clusters',
  sync: 'Starting the sync',
};

const FIELD_MANAGERS: Readonly<Record<EngineType, string>> = {
  flux: 'kustomize-controller',
  argocd: 'argocd-controller',
};

export async function restore(
  client: KubeClient,
  plan: RestorePlan,
  retries: RetrySettings,
): Promise<DatastoreOutcome[]> {
  const { archive, install, early, late, departed } = plan;
  const { notify } = install;
  const retrier = new Retrier(retries, notify);
  const writer = new ObjectWriter(client, archive, retrier, (message) => notify(`warning: ${message}`));
  const outcomes: DatastoreOutcome[] = [];

  /** In the engine's name, so that a field that later leaves Git leaves the object too. */
  async function applyFromGit(objects: readonly LooseManifest[]): Promise<void> {
    const options = { fieldManager: FIELD_MANAGERS[install.settings.engine], force: true };
    for (const object of objects) await retrier.writing(object, () => client.apply(object, options));
  }

  const work: Readonly<Record<Step, () => Promise<void>>> = {
    // Before any controller runs: one that found a ClusterBootstrap without its MachineRequests would make machines.
    async secrets() {
      await applyFromGit(plan.definitions);
      await writer.create(early);
      await writer.resumeDeletions(early);
    },
    // Cluster API comes through the engine. Only the root leads to the clusters' units, so the layers go without it.
    async platform() {
      await installEngine(client, install);
      await applyFromGit(plan.platformSyncs);
    },
    async datastores() {
      await writer.create(late.filter(isDataStore));
      for (const [name, tenants] of plan.datastores) {
        const snapshot = archive.snapshots.get(datastoreSnapshot(name));
        outcomes.push(await restoreDatastore(client, retrier, { name, tenants, snapshot }));
      }
    },
    async clusters() {
      for (const type of archive.manifest.kinds.filter(({ kind }) => late.some((each) => each.kind === kind))) {
        const list = { path: pathOf(type), query: { limit: 1 } };
        await retrier.waitFor(`the kind ${type.kind}`, () => client.request(list), mayPass);
      }
      await writer.create(late);
      await writer.link([...early, ...late]);
      await writer.resumeDeletions(late);
    },
    unpause: () => writer.unpause(late.filter((each) => !departed.includes(each))),
    sync: () => startSync(client, install),
  };

  for (const step of plan.steps) {
    await recordRestore(client, { archive: archive.manifest.id, step });
    notify(`[${STEPS.indexOf(step) + 1}/${STEPS.length}] ${TITLES[step]}.`);
    await work[step]();
  }
  if (plan.steps.length > 0) await recordRestore(client, { archive: archive.manifest.id, step: 'done' });
  return outcomes;
}
