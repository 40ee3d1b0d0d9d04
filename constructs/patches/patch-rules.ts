// What is wrong with a patch before it meets any object.
import type { Patch } from '../../crds/patch.js';
import { suggest, type Problem } from '../../lib/problem.js';
import { infrastructureOf } from '../providers/index.js';
import type { ProviderConfig } from '../model/cluster.js';

/** Each kind that some cluster on this provider could have, and whether its objects belong to a pool. */
export function patchableKinds(provider: ProviderConfig): Map<string, boolean> {
  const { kindPrefix, whyNotHosted } = infrastructureOf(provider);
  const ofCluster = ['Cluster', `${kindPrefix}Cluster`, 'Deployment'];
  const ofHosted = whyNotHosted ? [] : ['StewardControlPlane', 'Ingress'];
  const ofPools = [
    ...['MachineDeployment', 'MachineHealthCheck', `${kindPrefix}MachineTemplate`],
    ...['KubeadmConfigTemplate', 'KubeadmControlPlane', 'TalosConfigTemplate', 'TalosControlPlane'],
  ];
  return new Map([...ofPools, ...ofCluster, ...ofHosted].map((kind) => [kind, ofPools.includes(kind)]));
}

export function* emptyPatchProblems(patches: readonly Patch[] = []): Generator<Problem> {
  for (const [index, { merge = {}, operations = [] }] of patches.entries()) {
    const path = ['spec', 'patches', index];
    if (Object.keys(merge).length + operations.length === 0) {
      yield { path, message: 'this patch changes nothing', help: 'give it `merge` or `operations`, or remove it' };
    }
    for (const [step, { op, value }] of operations.entries()) {
      if ((op === 'remove') === (value === undefined)) continue;
      const [message, help] = op === 'remove' ? ['takes no value', 'remove the value'] : ['needs a value', 'give one'];
      yield { path: [...path, 'operations', step], message: `the operation ${op} ${message}`, help };
    }
  }
}

/** A provider's patch may fit none of today's clusters, but it must be able to fit one. */
export function* providerPatchProblems(provider: ProviderConfig): Generator<Problem> {
  const { patches = [], type } = provider.spec;
  yield* emptyPatchProblems(patches);
  const kinds = patchableKinds(provider);
  for (const [index, { target }] of patches.entries()) {
    const path = ['spec', 'patches', index, 'target'];
    if (!kinds.has(target.kind)) {
      const message = `no cluster on ${type} has a ${target.kind}`;
      yield { path: [...path, 'kind'], message, help: suggest(target.kind, kinds.keys()) };
    } else if (target.pool && !kinds.get(target.kind)) {
      yield { path: [...path, 'pool'], message: `a ${target.kind} belongs to no pool`, help: 'remove the pool' };
    }
  }
}
