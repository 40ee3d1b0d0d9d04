// What a driver would refuse, as far as the intent shows it.
import type { SpecOf } from '../../crds/kinds.js';
import type { Path, Problem } from '../../lib/problem.js';
import { traitsOf, type ProviderType } from '../../crds/provider-config.js';
import { toMebibytes } from '../../lib/units.js';

type Size = Pick<SpecOf<'MachineRequest'>, 'cpu' | 'memoryMB' | 'instanceType'>;

export function* sizeProblems(
  { cpu, memoryMB, instanceType }: Size,
  type: ProviderType,
  path: Path,
): Generator<Problem> {
  const sizes = traitsOf(type).instanceTypes;
  if (!sizes || instanceType || sizes.some((size) => size.cpu >= cpu && toMebibytes(size.memory) >= memoryMB)) return;
  const message = `no known instance type of ${type} has ${cpu} CPUs and ${memoryMB} MiB`;
  yield { path: [...path, 'cpu'], message, help: 'ask for less, or set instanceType' };
}
