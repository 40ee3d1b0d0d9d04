import { gzipSync } from 'node:zlib';
import type { Release } from '../../constructs/addons/release.js';
import { LARGEST_DATA, refusedUpstream } from '../../constructs/upstream/limits.js';
import type { Problem } from '../../lib/problem.js';
import { formatBytes, KIB } from '../../lib/size.js';
import { toYaml } from '../../lib/yaml.js';

/** JSON of this length fits as YAML, however deeply it is indented. */
const SMALL = 8 * KIB;

/** Values go into a ConfigMap as YAML, and then into Helm's record of the release, which is a Secret. */
export function valuesSizeProblem({
  name,
  values,
}: Pick<Release, 'name' | 'values'>): Omit<Problem, 'path'> | undefined {
  const json = JSON.stringify(values);
  if (json.length < SMALL) return undefined;
  const fault = { help: 'shorten them; large files belong in the chart or an image', isSensitive: true };
  const bytes = Buffer.byteLength(toYaml(values));
  if (bytes > LARGEST_DATA) {
    const message = `the values of ${name} have ${formatBytes(bytes)}, and their ConfigMap takes ${formatBytes(LARGEST_DATA)}`;
    return { ...fault, message, ...refusedUpstream(['values', name], bytes) };
  }
  // Helm compresses the record, and then writes it in base64.
  const share = bytes > LARGEST_DATA / 4 ? (gzipSync(json).length * 4) / 3 / LARGEST_DATA : 0;
  if (share < 0.5) return undefined;
  const message = `the values of ${name} take ${Math.floor(share * 100)}% of the Secret in which Helm must keep the chart and its manifests too`;
  return share < 1
    ? { ...fault, message, severity: 'warning' }
    : { ...fault, message, ...refusedUpstream(['values', name], bytes) };
}
