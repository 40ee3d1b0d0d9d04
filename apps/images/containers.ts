import { isMapping } from '../../lib/data.js';

const isContainerList = (key: string): boolean => /^(initC|c)ontainers$/.test(key);

/** The images of all containers in rendered objects or values, those of a machine's static pods among them. */
export function containerImages(value: unknown, key = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => containerImages(item, key));
  if (!isMapping(value)) return [];
  const { image, path, content } = value;
  if (isContainerList(key) && typeof image === 'string') return [image];
  if (typeof content === 'string' && String(path).startsWith('/etc/kubernetes/manifests/')) {
    return content.match(/(?<=^[ -]*image: +["']?)[^\s"']+/gm) ?? [];
  }
  return Object.entries(value).flatMap(([name, entry]) => containerImages(entry, name));
}
