// The checks after an upgrade or a rollback. They compare the management cluster with what is merged.
import type { Fleet } from '../../apps/fleet.js';
import { requireValid } from '../../gitops/diagnostic.js';
import { viewFleet } from '../../gitops/inventory.js';
import type { Workspace } from '../../gitops/workspace.js';
import { butlerType, type KubeClient, type LiveObject } from '../../kube/index.js';
import { departures } from '../../kube/live/compare.js';
import { currentCondition, type WithConditions } from '../../kube/conditions.js';
import type { ComponentStatus } from '../../crds/butler-installation.js';
import { getAt } from '../../lib/data.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { Snapshot } from '../../gitops/layout.js';
import { checked, skippedCheck, type Check } from '../../gitops/upgrade/checklist.js';
import { renderedDefinitions } from '../../gitops/upgrade/history.js';
import { poll } from '../../lib/node/retry.js';
import { CRD, DEPLOYMENT, find } from '../install/cluster.js';
import { imageOf } from '../install/workloads.js';
import { connect, type ConnectOptions } from '../live/connect.js';
import { explainingKubeErrors } from '../live/locate.js';
import { podsWith } from '../live/pods.js';
import { clusterPhases } from './cluster-phases.js';

const SEE_STATUS = 'wait for the engine, or see `butleradm status`';

interface Rollout {
  readonly observedGeneration?: number;
  readonly replicas?: number;
  readonly updatedReplicas?: number;
  readonly availableReplicas?: number;
}

interface ContainerStatus {
  readonly state?: { readonly waiting?: { readonly reason?: string } };
  readonly lastState?: { readonly terminated?: { readonly reason?: string; readonly finishedAt?: string } };
}

/** A crash that is this recent may be one of a series. */
const CRASH_MINUTES = 10;

async function definitions(client: KubeClient, merged: Snapshot): Promise<Check> {
  const wanted = await renderedDefinitions(merged);
  const faults = await Promise.all(
    wanted.map(async (crd) => {
      const live = await client.get(CRD, crd.metadata);
      if (live && departures(crd, live).length === 0) return [];
      return [`${crd.metadata.name} ${live ? 'differs from Git' : 'is missing'}`];
    }),
  );
  const none = wanted.length === 0 ? ['rendered/ has none'] : [];
  return checked('crds', [...none, ...faults.flat()], `all ${wanted.length} are as merged`, SEE_STATUS);
}

async function podFaults(client: KubeClient, deployment: LiveObject): Promise<string[]> {
  const pods = await podsWith(client, SYSTEM_NAMESPACE, getAt(deployment, ['spec', 'selector', 'matchLabels']) ?? {});
  return pods.flatMap(({ metadata, status }) =>
    ((getAt(status, ['containerStatuses']) ?? []) as ContainerStatus[]).flatMap(({ state, lastState }) => {
      if (state?.waiting) return [`pod ${metadata.name}: ${state.waiting.reason}`];
      const { reason, finishedAt = '' } = lastState?.terminated ?? {};
      const isRecent = Date.now() - Date.parse(finishedAt) < CRASH_MINUTES * 60_000;
      return isRecent ? [`pod ${metadata.name} restarted at ${finishedAt}: ${reason}`] : [];
    }),
  );
}

/** Read from the Deployments, since the controller that reports on them is one of them. */
async function program(
  client: KubeClient,
  { name, image, version }: { name: string; image: string; version: string },
): Promise<Check> {
  const live = await client.get<LiveObject<{ replicas: number }, Rollout>>(DEPLOYMENT, {
    name,
    namespace: SYSTEM_NAMESPACE,
  });
  if (!live || imageOf(live) !== image)
    return checked(name, [live ? `it has the image ${imageOf(live)}, not ${image}` : 'it is missing'], '', SEE_STATUS);
  const { observedGeneration, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = live.status ?? {};
  const wanted = live.spec?.replicas ?? 1;
  const isRolledOut =
    observedGeneration === live.metadata.generation &&
    wanted > 0 &&
    [replicas, updatedReplicas, availableReplicas].every((each) => each === wanted);
  const rollout = isRolledOut
    ? []
    : [
        `its rollout has not finished: of ${wanted} pods, ${updatedReplicas} are new and ${availableReplicas} available`,
      ];
  const help = `see \`kubectl logs -n ${SYSTEM_NAMESPACE} deploy/${name}\`; \`butleradm rollback\` goes back`;
  return checked(
    name,
    [...rollout, ...(await podFaults(client, live))],
    `${wanted} of ${wanted} pods run ${version}`,
    help,
  );
}

async function components(client: KubeClient, { installation }: Fleet): Promise<Check[]> {
  if (!installation) return [];
  if (!installation.parts.controller)
    return [skippedCheck('components', 'butler-controller, which reports on them, is off')];
  const live = await find<LiveObject<unknown, WithConditions & { components?: ComponentStatus[] }>>(
    client,
    butlerType('ButlerInstallation'),
    installation.source.metadata,
  );
  const reported = currentCondition(live, 'Ready') ? (live?.status?.components ?? []) : [];
  const faults = installation.components.flatMap(({ name, version }) => {
    const found = reported.find((each) => each.name === name);
    if (!found || found.version !== version) return [`${name} has no status for ${version ?? 'what is merged'} yet`];
    return found.state === 'Ready' ? [] : [`${name} is ${found.state}${found.message ? ` (${found.message})` : ''}`];
  });
  return [checked('components', faults, `all ${installation.components.length} are ready`, SEE_STATUS)];
}

async function clusters(client: KubeClient, fleet: Fleet): Promise<Check> {
  const phases = await clusterPhases(client, fleet);
  const faults = phases
    .filter(({ phase, isReady }) => phase !== 'Running' || !isReady)
    .map(({ name, phase }) => `${name} is ${phase === 'Running' ? 'not ready' : phase}`);
  return checked(
    'clusters',
    faults,
    `${phases.length} running, of ${phases.length}`,
    'see `butlerctl cluster conditions NAME`',
  );
}

export async function verifyUpgrade(client: KubeClient, fleet: Fleet, merged: Snapshot): Promise<Check[]> {
  const programs = fleet.installation?.layers.flatMap((layer) => layer.programs ?? []) ?? [];
  const checks = await Promise.all([
    definitions(client, merged),
    ...programs.map((each) => program(client, each)),
    components(client, fleet),
    clusters(client, fleet),
  ]);
  return checks.flat();
}

const RECHECK_MS = 5000;

const firstFailure = (checks: readonly Check[]): Check | undefined => checks.find(({ state }) => state === 'failed');

/** Checks what is merged, until all passes or the deadline has come. */
export async function verifyMerged(
  workspace: Workspace,
  options: ConnectOptions,
  deadline: number,
): Promise<{ version?: string; checks: Check[] }> {
  const { loaded, snapshot } = await viewFleet(workspace, { withForge: false });
  requireValid(loaded.diagnostics, 'There is nothing to verify against.');
  const { client } = await connect(loaded.fleet, options);
  let said: string | undefined;
  const checks = await poll(() => explainingKubeErrors(() => verifyUpgrade(client, loaded.fleet, snapshot)), {
    until: (seen) => !firstFailure(seen),
    timeoutMs: deadline - Date.now(),
    intervalMs: RECHECK_MS,
    onWait(seen) {
      const failed = firstFailure(seen);
      const waiting = `Waiting for ${failed?.subject}: ${failed?.message}`;
      if (waiting !== said) workspace.environment.notify((said = waiting));
    },
  });
  return { version: loaded.fleet.installation?.spec.version, checks };
}
