// Faults of a MachineRequest that is written by hand. It makes one virtual machine, which joins nothing.
import type { ProviderConfig } from '../../constructs/model/cluster.js';
import { BOOTSTRAP_LABEL } from '../../crds/bootstrap-controller.js';
import { isMachineOf } from '../../crds/bootstrap-machines.js';
import type { Resource, SpecOf } from '../../crds/kinds.js';
import { USER_DATA_SECRET } from '../../crds/machine-controller.js';
import { CLOUD_ONLY_FIELDS } from '../../crds/machine-request.js';
import { traitsOf, type ProviderType } from '../../crds/provider-config.js';
import type { Path, Problem } from '../../lib/problem.js';
import { machineImage } from '../../crds/providers/machines.js';
import { toMebibytes } from '../../lib/units.js';
import type { Resources } from '../intent.js';

type Request = Resource<'MachineRequest'>;

const ADD_WORKERS = 'to add a worker to the management cluster, raise spec.cluster.workers.replicas instead';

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

/** It must not be able to pass for one of the management cluster's machines, and take that along when removed. */
function* ownershipProblems({ metadata, spec }: Request, resources: Resources): Generator<Problem> {
  if (spec.role === 'control-plane') {
    const message = 'only `butleradm bootstrap` makes a control-plane machine';
    yield { path: ['spec', 'role'], message, help: 'write worker' };
  }
  if (metadata.labels?.[BOOTSTRAP_LABEL] !== undefined) {
    const message = 'this label marks what a ClusterBootstrap has made';
    yield { path: ['metadata', 'labels', BOOTSTRAP_LABEL], message, help: `remove it; ${ADD_WORKERS}` };
  }
  if (/-(cp|worker)-\d+$/.test(spec.id ?? '')) {
    yield { path: ['spec', 'id'], message: "this is the id of a management cluster's machine", help: 'remove it' };
  }
  const names: [Path, string][] = [
    [['metadata', 'name'], metadata.name],
    [['spec', 'machineName'], spec.machineName],
    [['spec', 'userDataRef', 'key'], spec.userDataRef?.key ?? ''],
  ];
  for (const [path, name] of names) {
    const owner = resources.all('ClusterBootstrap').find((each) => isMachineOf(each.spec.cluster.name, name));
    const message = `the name ${name} is kept for a machine of the management cluster`;
    if (owner) yield { path, message, help: `choose another; ${ADD_WORKERS}` };
  }
}

export function* requestProblems(request: Request, provider: ProviderConfig, resources: Resources): Generator<Problem> {
  const { spec } = request;
  yield* ownershipProblems(request, resources);
  const twin = resources
    .all('MachineRequest')
    .find((each) => each.spec.machineName === spec.machineName && each.spec.providerRef.name === spec.providerRef.name);
  if (twin && twin !== request) {
    const message = `MachineRequest ${twin.metadata.name} makes a machine named ${spec.machineName} too`;
    yield { path: ['spec', 'machineName'], message, help: 'choose another name' };
  }
  const { type } = provider.spec;
  yield* sizeProblems(spec, type, ['spec']);
  if (!(spec.image ?? machineImage(provider.spec))) {
    const help = `name one, or list a Talos image in spec.images of ProviderConfig ${provider.metadata.name}`;
    yield { path: ['spec', 'image'], message: 'there is no image to boot', help };
  }
  if (!traitsOf(type).isCloud) {
    for (const field of CLOUD_ONLY_FIELDS) {
      if (spec[field]) yield { path: ['spec', field], message: `${field} has no effect on ${type}`, help: 'remove it' };
    }
  } else if (spec.userDataRef && spec.userDataRef.name !== USER_DATA_SECRET) {
    const message = 'the machine controller may read user data from one Secret only';
    yield { path: ['spec', 'userDataRef', 'name'], message, help: `write ${USER_DATA_SECRET}` };
  }
}
