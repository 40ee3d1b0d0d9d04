// The files in fleet/generated/. No command can edit an app, so what commands change of its clusters lives here.
import { isDeepStrictEqual } from 'node:util';
import { fieldName, fieldPath, toTree, withoutField, type Leaf } from '../../apps/profiles/fields.js';
import { GROUP } from '../../crds/kind.js';
import { compareText, getAt, isMapping, parseOrKeep, unlessEmpty, withValue, type Mapping } from '../../lib/data.js';
import type { Path } from '../../lib/problem.js';
import { toYaml } from '../../lib/yaml.js';

export const TEMPLATES = ['spec', 'templates'];

export const OUTPUT_MARK = '# Written by `butlerctl synth` from ';

export const isOutput = (content: Buffer | string | undefined): boolean =>
  !!content?.slice(0, 200).includes(OUTPUT_MARK);

export const generatedDocument = (object: unknown): string => `---\n${toYaml(object)}`;

/** An app's output with some of its documents replaced, byte for byte as `synth` writes it. */
export const regenerated = (text: string, documents: ReadonlyMap<number, unknown>): string =>
  text
    .replaceAll('\r\n', '\n')
    .split(/^(?=---$)/m)
    // The first piece is the heading.
    .map((piece, index) => (documents.has(index - 1) ? generatedDocument(documents.get(index - 1)) : piece))
    .join('');

const MOVED_FROM = ['metadata', 'annotations', `${GROUP}/moved-from`];

/** By the name of each field that a command has changed, the value that it had before. */
export function movedFrom(written: unknown): Mapping {
  const noted = parseOrKeep(String(getAt(written, MOVED_FROM)));
  return isMapping(noted) ? noted : {};
}

export function withMovedFrom<T>(written: T, fields: Mapping): T {
  const sorted = Object.fromEntries(Object.entries(fields).sort(([a], [b]) => compareText(a, b)));
  return withValue(written, MOVED_FROM, unlessEmpty(sorted) && JSON.stringify(sorted));
}

export const specTreeOf = (written: unknown): Mapping => toTree(getAt(written, ['spec']) ?? {});

function* changedFields(before: Mapping, after: Mapping, at: Path = []): Generator<Leaf> {
  for (const key of Object.keys({ ...before, ...after })) {
    const [was, now] = [getAt(before, [key]), getAt(after, [key])];
    const isOpened = isMapping(now) && (isMapping(was) || (was === undefined && unlessEmpty(now)));
    if (isOpened) yield* changedFields(was ?? {}, now, [...at, key]);
    else if (!isDeepStrictEqual(was, now)) yield [[...at, key], was];
  }
}

/** Notes what an edit changes, so that `synth` keeps the new values until the app itself says something else. */
export function withEditNoted(written: unknown, edited: unknown): unknown {
  const [before = {}, after = {}] = [written, edited].map((each) => specTreeOf(withValue(each, TEMPLATES, undefined)));
  const first = Object.entries(movedFrom(written)).reduce(
    (tree, [name, was]) => (was === null ? withoutField(tree, fieldPath(name)) : withValue(tree, fieldPath(name), was)),
    before,
  );
  const changed = [...changedFields(first, after)].map(([path, was]) => [fieldName(path), was ?? null] as const);
  return withMovedFrom(edited, Object.fromEntries(changed));
}
