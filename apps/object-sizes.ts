// An object that the API server cannot store holds up every other one in its sync unit.
import type { Manifest } from '../constructs/manifest.js';
import { LARGEST_ANNOTATIONS, LARGEST_DATA, LARGEST_OBJECT, refusedUpstream } from '../constructs/upstream/limits.js';
import { getAt, isMapping, memoized } from '../lib/data.js';
import type { Path, Problem } from '../lib/problem.js';
import { formatBytes, KIB, Sizes } from '../lib/size.js';
import type { Intent, Report } from './intent.js';

/** For what synthesis, the engine and the controllers add: defaults, labels, annotations and status. */
const HEADROOM = 16 * KIB;
/** JSON of this length reaches no limit, even if every character is escaped. */
const SMALL = 32 * KIB;

/** Server-side apply notes each key once more, as `"f:key":{},`. */
const managedFieldsBytes = (value: unknown, sizes: Sizes): number =>
  Object.entries(isMapping(value) ? value : {}).reduce(
    (sum, [key, item]) => sum + sizes.of(key) + 6 + managedFieldsBytes(item, sizes),
    0,
  );

const entriesAt = (object: Manifest, path: Path): [string, string][] =>
  Object.entries(Object(getAt(object, path)) as object).map(([key, value]) => [key, String(value)]);

/** SOPS's ciphertext is as long as the text, and in base64. */
function plainBytes(value: string): number {
  const ciphertext = /^ENC\[AES256_GCM,data:([^,]*)/.exec(value)?.[1];
  return ciphertext === undefined ? Buffer.byteLength(value) : Buffer.byteLength(ciphertext, 'base64');
}

function dataBytes(object: Manifest): number {
  if (object.apiVersion !== 'v1' || !['Secret', 'ConfigMap'].includes(object.kind)) return 0;
  const bytesIn = (field: string): number =>
    entriesAt(object, [field]).reduce((sum, [, value]) => sum + plainBytes(value), 0);
  const [text, base64] = object.kind === 'Secret' ? ['stringData', 'data'] : ['data', 'binaryData'];
  // Padding stands for up to two bytes that are not there.
  return bytesIn(text) + Math.max(0, (bytesIn(base64) * 3) / 4 - 2 * entriesAt(object, [base64]).length);
}

const sizeProblemOf = memoized((object: Manifest): Problem | undefined => {
  if (JSON.stringify(object).length < SMALL) return undefined;
  const { kind } = object;
  const sizes = new Sizes();
  const annotations = entriesAt(object, ['metadata', 'annotations']).flat().join('');
  // That of a Secret is stored without its encryption, so only its entries count.
  const stored = kind === 'Secret' ? 0 : sizes.of(object) + managedFieldsBytes(object, sizes);
  const measures = [
    [
      `the annotations of this ${kind} have`,
      Buffer.byteLength(annotations),
      LARGEST_ANNOTATIONS - KIB,
      ['metadata', 'annotations'],
    ],
    [`the entries of this ${kind} have`, Math.ceil(dataBytes(object)), LARGEST_DATA, ['kind']],
    [`with its managed fields, this ${kind} has`, stored, LARGEST_OBJECT - HEADROOM, sizes.bulkOf(object)],
  ] as const;
  const [what, bytes, limit, path] = measures.find(([, bytes, limit]) => bytes > limit) ?? [];
  if (!what) return undefined;
  return {
    path,
    message: `${what} ${formatBytes(bytes)}, and Kubernetes has room for ${formatBytes(limit)}`,
    help: 'shorten it; large files belong in a chart or an image',
    isSensitive: true,
    ...refusedUpstream(what, bytes),
  };
});

export function checkObjectSizes({ resources, secrets, objects }: Intent, report: Report): void {
  for (const object of [...resources, ...secrets, ...objects]) {
    const problem = sizeProblemOf(object);
    if (problem) report(object, problem);
  }
}
