import type { Problem } from '../../lib/problem.js';
import { PROVIDER_TYPES } from '../../crds/provider-config.js';
import { toMebibytes } from '../../lib/units.js';
import type { ProviderConfig } from '../model/cluster.js';
import { providerPatchProblems } from '../patches/patch-rules.js';
import { infrastructureOf } from '../providers/index.js';

function* instanceTypeProblems(provider: ProviderConfig): Generator<Problem> {
  const { type, instanceTypes: declared = [] } = provider.spec;
  const builtIn = infrastructureOf(provider).instanceTypes;
  for (const [index, { name, cpu, memory }] of declared.entries()) {
    const path = ['spec', 'instanceTypes', index, 'name'];
    const known = builtIn?.find((each) => each.name === name);
    if (!builtIn) yield { path, message: `${type} has no instance types`, help: 'remove spec.instanceTypes' };
    else if (declared.findIndex((each) => each.name === name) < index)
      yield { path, message: `the instance type ${name} is listed twice`, help: 'keep one' };
    // A warning, since a later release may come to know a size that a fleet lists.
    else if (known && (known.cpu !== cpu || toMebibytes(known.memory) !== toMebibytes(memory))) {
      const message = `${name} has ${known.cpu} CPUs and ${known.memory}, and is counted as that`;
      yield { severity: 'warning', path, message, help: 'remove this entry' };
    }
  }
}

function* problemsOf(provider: ProviderConfig): Generator<Problem> {
  const { type, images = [] } = provider.spec;
  for (const other of PROVIDER_TYPES.filter((each) => each !== type && provider.spec[each])) {
    const help = `remove it, or set type to ${other}`;
    yield { path: ['spec', other], message: `spec.${other} has no effect on a provider of type ${type}`, help };
  }
  if (!provider.spec[type]) {
    yield { path: ['spec', type], message: `spec.${type} is missing`, help: `add the settings for ${type}` };
    return;
  }
  yield* instanceTypeProblems(provider);
  yield* providerPatchProblems(provider);
  yield* infrastructureOf(provider).configProblems?.() ?? [];
  for (const [index, { storageClassName }] of images.entries()) {
    if (!storageClassName || type === 'harvester') continue;
    const path = ['spec', 'images', index, 'storageClassName'];
    yield { path, message: `storageClassName has no effect on ${type}`, help: 'remove it' };
  }
}

export const providerProblems = (provider: ProviderConfig): Problem[] => [...problemsOf(provider)];
