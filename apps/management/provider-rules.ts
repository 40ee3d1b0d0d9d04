// What a driver would refuse, as far as the intent shows it.
import type { ProviderConfig } from '../../constructs/model/cluster.js';
import type { SpecOf } from '../../crds/kinds.js';
import type { Path, Problem } from '../../lib/problem.js';
import type { ProviderType } from '../../crds/provider-config.js';
import { AWS_SIZES } from '../../crds/providers/aws-sizes.js';
import { AZURE_SIZES } from '../../crds/providers/azure-sizes.js';
import { GCP_SIZES } from '../../crds/providers/gcp-sizes.js';
import { UUID } from '../../crds/providers/nutanix.js';
import type { InstanceType } from '../../crds/providers/sizes.js';
import { toMebibytes } from '../../lib/units.js';

type Size = Pick<SpecOf<'MachineRequest'>, 'cpu' | 'memoryMB' | 'instanceType'>;

const SIZES: Partial<Record<ProviderType, readonly InstanceType[]>> = {
  aws: AWS_SIZES,
  azure: AZURE_SIZES,
  gcp: GCP_SIZES,
};

export function* sizeProblems(
  { cpu, memoryMB, instanceType }: Size,
  type: ProviderType,
  path: Path,
): Generator<Problem> {
  const sizes = SIZES[type];
  if (!sizes || instanceType || sizes.some((size) => size.cpu >= cpu && toMebibytes(size.memory) >= memoryMB)) return;
  const message = `no known instance type of ${type} has ${cpu} CPUs and ${memoryMB} MiB`;
  yield { path: [...path, 'cpu'], message, help: 'ask for less, or set instanceType' };
}

/** Settings that would do for tenants alone. */
export function* providerProblems({ spec: { nutanix } }: ProviderConfig): Generator<Problem> {
  if (!nutanix?.project || UUID.test(nutanix.project)) return;
  const message = `the management cluster's machines cannot find the project ${nutanix.project} by name`;
  yield { path: ['spec', 'nutanix', 'project'], message, help: 'write its UUID' };
}
