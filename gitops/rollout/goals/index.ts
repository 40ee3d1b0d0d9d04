import type { LoadedFleet } from '../../intent/load.js';
import { addonGoal } from './addon.js';
import type { Goal } from './goal.js';
import { kubernetesGoal } from './kubernetes.js';

/** A goal as plain data, which is how a command gives it. */
export type GoalSpec = { readonly kubernetesVersion: string } | { readonly addon: string; readonly version: string };

/** Throws if the fleet does not know what is to be moved. */
export function goalOf({ fleet }: LoadedFleet, spec: GoalSpec): Goal {
  if ('addon' in spec) return addonGoal(fleet, spec.addon, spec.version);
  return kubernetesGoal(spec.kubernetesVersion);
}
