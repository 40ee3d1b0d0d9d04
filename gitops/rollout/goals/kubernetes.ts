import { upgradeFields } from '../../operations/upgrade.js';
import { whyNewEnough, type Goal } from './goal.js';

export const kubernetesGoal = (version: string): Goal => ({
  label: `Kubernetes ${version}`,
  isReached: ({ cluster }) => cluster.spec.controlPlane.version === version,
  whyUnaffected: ({ cluster }) => whyNewEnough(cluster.spec.controlPlane.version, version),
  move: (draft, cluster) => upgradeFields(draft, cluster, version),
});
