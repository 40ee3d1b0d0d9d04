import type { RolloutSpec } from '../../../crds/rollout.js';
import type { LoadedFleet } from '../../intent/load.js';
import { addonGoal } from './addon.js';
import type { Goal } from './goal.js';
import { imageGoal } from './image.js';
import { kubernetesGoal } from './kubernetes.js';
import { profileGoal } from './profile.js';
import { setGoal } from './set.js';
import { templatesGoal } from './templates.js';

/** Throws if the fleet does not know what is to be moved. */
export function goalOf(loaded: LoadedFleet, spec: RolloutSpec['goal'], team?: string): Goal {
  const { kubernetesVersion, addon, image, profile, set } = spec;
  if (kubernetesVersion) return kubernetesGoal(kubernetesVersion);
  if (addon) return addonGoal(loaded.fleet, addon.name, addon.version);
  if (image) return imageGoal(loaded.fleet, image);
  if (profile) return profileGoal(loaded, profile, team);
  return set ? setGoal(set) : templatesGoal;
}
