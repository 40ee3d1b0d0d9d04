import { Option } from 'clipanion';
import type { Flag } from '../input/flags.js';
import { countOption, namespaceOption } from '../input/options.js';

/** How many machines a pool has, and of what size. */
export const poolFlags = () => ({
  namespace: namespaceOption(),
  workers: countOption('-w,--workers,--replicas', 'Machines in the pool'),
  min: countOption('--min', 'Autoscale, down to this many'),
  max: countOption('--max', 'Autoscale, up to this many'),
  cpu: countOption('--cpu', 'Virtual CPUs of each machine'),
  memory: Option.String('--memory', { description: 'Memory of each machine, such as 16Gi' }),
  disk: Option.String('--disk', { description: 'Root disk of each machine, such as 100Gi' }),
  instanceType: Option.String('--instance-type', { description: 'A named size, in a cloud' }),
  image: Option.String('--image', { description: 'The image that machines boot from' }),
});

type PoolFlags = ReturnType<typeof poolFlags>;

export const shapeFlags = (flags: PoolFlags, prefix = ''): Flag[] => [
  ['--workers', `${prefix}replicas`, flags.workers],
  ['--cpu', `${prefix}cpu`, flags.cpu],
  ['--memory', `${prefix}memory`, flags.memory],
  ['--disk', `${prefix}disk`, flags.disk],
  ['--instance-type', `${prefix}instanceType`, flags.instanceType],
  ['--image', `${prefix}image`, flags.image],
];

export const boundFlags = (flags: PoolFlags, prefix = ''): Flag[] => [
  ['--min', `${prefix}autoscaling.min`, flags.min],
  ['--max', `${prefix}autoscaling.max`, flags.max],
];
