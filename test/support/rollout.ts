// Runs of a rollout on a fleet in memory.
import { expect } from 'vitest';
import { ButlerError } from '../../lib/errors.js';
import { jsonCopy } from '../../lib/data.js';
import { requested } from '../../gitops/rollout/record.js';
import { nextWave } from '../../gitops/rollout/rollout.js';
import { operate } from './change.js';
import { load, type FleetFiles } from './fleet.js';

export const NOW = Date.parse('2027-01-04T12:00:00Z');
export const hoursAgo = (hours: number) => new Date(NOW - hours * 3_600_000).toISOString();

/** The TenantCluster of a cluster in team web, as it is once all is well. */
export function liveCluster(files: FleetFiles, name: string, status = {}, ready = {}) {
  const { spec } = load(files).fleet.clusters.find(({ source }) => source.metadata.name === name)!.cluster;
  const conditions = [
    { type: 'Ready', status: 'True', observedGeneration: 2, lastTransitionTime: hoursAgo(0), ...ready },
  ];
  return {
    metadata: { generation: 2 },
    spec: jsonCopy(spec),
    status: {
      phase: 'Running',
      observedGeneration: 2,
      kubernetesVersion: spec.controlPlane.version,
      conditions,
      ...status,
    },
  };
}

/** One run. `live` is the management cluster's objects by kind. Without it, the run goes on blind. */
export async function turn(files: FleetFiles, request, { live, author, ...around }: any = {}) {
  let progress;
  async function reach() {
    if (!live) throw new ButlerError('it does not accept your credentials');
    return async ({ kind }) => new Map<string, any>(Object.entries(live[kind]));
  }
  const whole = {
    now: NOW,
    reach,
    allowUnknownHealth: !live,
    isHeld: async () => false,
    mergedAt: async () => 0,
    ...around,
  };
  const operation = nextWave(
    (loaded) => requested(loaded, request),
    whole,
    (each) => (progress = each),
  );
  const result = await operate(files, operation, { author });
  const waves = progress.waves.map(({ clusters }) => clusters.map(({ cluster }) => cluster.metadata.name).join());
  const moved = result.plan.changes.filter(({ kind }) => kind === 'TenantCluster').map(({ name }) => name);
  return { ...result, ...progress, progress, waves, moved: moved.sort().join() };
}

/** Merges run after run, until there is nothing to propose. `steps` has the clusters that each changed. */
export async function rollOut(files: FleetFiles, request) {
  const steps: string[] = [];
  for (;;) {
    const { state, refusals, moved, intent, progress } = await turn(files, request);
    expect(refusals).toEqual([]);
    if (state !== 'moving') return { files, steps, progress };
    expect(steps.push(moved)).toBeLessThan(20);
    files = intent;
  }
}
