import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { Resource } from '../../crds/kinds.js';
import type { Problem } from '../../lib/problem.js';
import { selectorProblems } from '../addons/selector.js';
import type { Platform } from '../fleet.js';
import type { Report } from '../intent.js';
import { setFaults } from './fields.js';
import { windowProblems } from './windows.js';

/** What it names may leave the fleet meanwhile, which must not make the fleet invalid. */
function* rolloutProblems({ metadata, spec }: Resource<'Rollout'>): Generator<Problem> {
  if (Object.values(spec.goal).filter(Boolean).length !== 1)
    yield { path: ['spec', 'goal'], message: 'a rollout has one goal', help: 'give exactly one of its fields' };
  for (const fault of spec.goal.set ? setFaults(spec.goal.set) : []) yield { path: ['spec', 'goal', 'set'], ...fault };
  yield* selectorProblems(spec.clusterSelector ?? {});
  if (spec.replaceMachines && metadata.namespace !== SYSTEM_NAMESPACE) {
    const message = "a team's rollout cannot hold a platform admin's word";
    yield { path: ['spec', 'replaceMachines'], message, help: 'remove it, and pass --replace-machines for each wave' };
  }
}

export function checkRollouts({ resources }: Platform, report: Report): void {
  for (const rollout of resources.all('Rollout')) for (const each of rolloutProblems(rollout)) report(rollout, each);
  for (const subject of [...resources.all('TenantCluster'), ...resources.all('ClusterProfile')]) {
    const { maintenanceWindow } = subject.spec;
    for (const problem of maintenanceWindow ? windowProblems(maintenanceWindow) : []) report(subject, problem);
  }
}
