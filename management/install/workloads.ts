import coerce from 'semver/functions/coerce.js';
import { getAt, withValue } from '../../lib/data.js';

const POD = ['spec', 'template', 'spec'];
export const ARGUMENTS = [...POD, 'containers', 0, 'args'];

export const argumentsOf = (workload: unknown): string[] => (getAt(workload, ARGUMENTS) ?? []) as string[];

export const imageOf = (workload: unknown): string =>
  (getAt(workload, [...POD, 'containers', 0, 'image']) ?? '') as string;

/** `undefined` for a tag such as `latest`, or a digest alone. */
export const imageVersionOf = (workload: unknown): string | undefined =>
  coerce(/:(v?\d+\.\d+[^:/@]*)(@|$)/.exec(imageOf(workload))?.[1])?.version;

export function withImages<T>(object: T, change: (image: string) => string): T {
  return ['containers', 'initContainers'].reduce((changed, field) => {
    const containers = getAt(object, [...POD, field]) as { image: string }[] | undefined;
    const moved = containers?.map((each) => ({ ...each, image: change(each.image) }));
    return withValue(changed, [...POD, field], moved);
  }, object);
}
