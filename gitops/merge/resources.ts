// A three-way merge of intent files, resource by resource, in whichever file and place each side has it.
import { isDeepStrictEqual } from 'node:util';
import type { Manifest } from '../../constructs/manifest.js';
import { getAt, groupBy } from '../../lib/data.js';
import { identityOf } from '../../crds/kinds.js';
import { formatPath } from '../../lib/problem.js';
import type { Git } from '../git/git.js';
import { mergeLines } from '../git/merge.js';
import { encodeLike } from '../../lib/encoding.js';
import { parseIntent } from '../intent/parse.js';
import { withNamespace } from '../intent/placement.js';
import { rewrite, splitDocuments } from '../intent/rewrite.js';
import { SourceFile } from '../intent/source-file.js';
import { teamOfFile, type Files } from '../layout.js';
import { Conflict, mapSides, mergeFields, mergeOrder, type Sides } from './fields.js';

/** Its message says what the two sides disagree on. */
export class ResourceConflict extends Error {
  constructor(
    readonly file: string,
    reason: string,
  ) {
    super(reason);
  }
}

/** One YAML document. */
interface Piece {
  readonly key: string;
  readonly file: string;
  readonly value: unknown;
  /** Without the `---` before it. */
  readonly text: string;
}

const SEPARATOR = /^---\n/;

function identityIn(file: string, value: unknown): string | undefined {
  const isNamed = [['kind'], ['metadata', 'name']].every((path) => typeof getAt(value, path) === 'string');
  return isNamed ? identityOf(withNamespace(value as Manifest, teamOfFile(file), '')) : undefined;
}

function piecesOf({ path: file, text, documents }: SourceFile): Piece[] {
  const seen = { document: 0, comment: 0 };
  const texts = splitDocuments(text);
  return (texts.length > 0 ? texts : [text]).map((piece, index) => {
    const value = documents[index] ?? null;
    const sort = value === null ? 'comment' : 'document';
    const key = identityIn(file, value) ?? `${sort} ${++seen[sort]} of ${file}`;
    return { key, file, value, text: piece.replace(SEPARATOR, '').replace(/(?<=[^\n])$/, '\n') };
  });
}

function byKey(files: readonly SourceFile[]): Map<string, Piece> {
  const pieces = new Map<string, Piece>();
  for (const piece of files.flatMap(piecesOf)) {
    if (pieces.has(piece.key)) throw new ResourceConflict(piece.file, `${piece.key} is declared twice`);
    pieces.set(piece.key, piece);
  }
  return pieces;
}

/** The document that holds each resource: its own, or a List. */
function homesIn(pieces: ReadonlyMap<string, Piece>): Map<string, Piece> {
  const homes = new Map<string, Piece>();
  for (const piece of pieces.values()) {
    const items = getAt(piece.value, ['items']);
    for (const value of Array.isArray(items) ? items : [piece.value]) {
      const identity = identityIn(piece.file, value);
      if (identity) homes.set(identity, piece);
    }
  }
  return homes;
}

/** To its old document, a move into or out of a List looks like the same removal, and the resource would stay. */
function requireNoLostRemoval(sides: Sides<ReadonlyMap<string, Piece>>): void {
  const [ancestor, ours, theirs] = mapSides(sides, homesIn);
  for (const [identity, { key }] of ancestor) {
    const kept = ours.has(identity) === theirs.has(identity) ? undefined : (ours.get(identity) ?? theirs.get(identity));
    if (kept && kept.key !== key)
      throw new ResourceConflict(kept.file, `${identity} is removed on one side, and moved on the other`);
  }
}

function readsAs(text: string, values: readonly unknown[]): boolean {
  const parsed = parseIntent(text);
  const filled = (all: readonly unknown[]): unknown[] => all.filter((each) => each !== null && each !== undefined);
  return 'documents' in parsed && isDeepStrictEqual(filled(parsed.documents), filled(values));
}

/** A text for `value` with the comments that either side has added. Lines only lend the layout here. */
async function mergeText(git: Git, texts: Sides<string>, value: unknown): Promise<string | undefined> {
  const [old, ...newer] = texts;
  const comments = newer.flatMap((text) => text.match(/(?<=^|\s)#.*/gm) ?? []).filter((each) => !old.includes(each));
  const fits = (text: string | undefined): boolean =>
    text !== undefined && readsAs(text, [value]) && comments.every((each) => text.includes(each));
  const byLines = async (sides: Sides<string | undefined>): Promise<string | undefined> => {
    const [ancestor, ours, theirs] = mapSides(sides, (text) => Buffer.from(text ?? ''));
    return (await mergeLines(git, { ancestor, ours, theirs }))?.toString();
  };
  const asWritten = await byLines(texts);
  if (fits(asWritten)) return asWritten;
  // Once all three say the same, only their comments and layout differ.
  const aligned = mapSides(texts, (text) => rewrite(text, value));
  return [await byLines(aligned), aligned[1], aligned[2]].find(fits);
}

function reasonFor({ path }: Conflict, key: string, sides: Sides<Piece | undefined>): string {
  const [ancestor, ours, theirs] = sides;
  const isDeleted = (piece?: Piece): boolean => getAt(piece?.value, ['spec', 'state']) === 'Deleted';
  if (!ours || !theirs || isDeleted(ours) !== isDeleted(ancestor))
    return `${key} is deleted on one side, and edited on the other`;
  if (!ancestor) return `both add ${key}`;
  return `both change ${path.length > 0 ? `${formatPath(path)} of ` : ''}${key}`;
}

async function mergePiece(git: Git, key: string, sides: Sides<Piece | undefined>): Promise<Piece | undefined> {
  const [ancestor, ours, theirs] = sides;
  const field = (name: keyof Piece): Sides<unknown> => mapSides(sides, (side) => side?.[name]);
  const conflict = (reason: string): Error => new ResourceConflict((theirs ?? ours)?.file ?? '', reason);
  let value: unknown;
  try {
    value = mergeFields(field('value'));
  } catch (error) {
    throw error instanceof Conflict ? conflict(reasonFor(error, key, sides)) : error;
  }
  if (value === undefined) return undefined;
  if (!ancestor || !ours || !theirs) return ours ?? theirs;

  if (new Set(field('file')).size === 3) throw conflict(`both move ${key} to another file`);
  const { file } = ours.file === ancestor.file ? theirs : ours;
  if (ours.text === ancestor.text) return { ...theirs, file };
  if (theirs.text === ancestor.text || theirs.text === ours.text) return { ...ours, file };
  const text = await mergeText(git, [ancestor.text, ours.text, theirs.text], value);
  if (text === undefined) throw conflict(`the two texts of ${key} cannot be joined without losing a comment`);
  return { key, file, value, text };
}

function fileText(file: string, pieces: readonly Piece[], like: SourceFile | undefined): string {
  const texts = pieces.map(({ text }, index) => {
    const isSeparated = index > 0 ? !/^---/m.test(text) : SEPARATOR.test(like?.text ?? '');
    return isSeparated ? `---\n${text}` : text;
  });
  const values = pieces.map(({ value }) => value);
  if (readsAs(texts.join(''), values)) return texts.join('');
  throw new ResourceConflict(file, 'its documents cannot be put together');
}

const isSame = (a?: Buffer, b?: Buffer): boolean => (a && b ? a.equals(b) : a === b);

/** The changes to `ours` that bring in what `theirs` changed. Throws a ResourceConflict. */
export async function mergeResources(git: Git, files: Sides<Files>): Promise<Map<string, Buffer | null>> {
  const changes = new Map<string, Buffer | null>();
  const sources = new Map<string, Sides<SourceFile | undefined>>();
  for (const path of new Set(files.flatMap((side) => [...side.keys()]))) {
    const versions = mapSides(files, (side) => side.get(path));
    const [old, ours, theirs] = versions;
    if (isSame(old, ours) && isSame(old, theirs)) continue;
    const read = mapSides(versions, (bytes) => bytes && new SourceFile(path, bytes));
    if (!read.some((file) => file?.syntaxError)) sources.set(path, read);
    else if (isSame(old, ours)) changes.set(path, theirs ?? null);
    else if (!isSame(old, theirs) && !isSame(ours, theirs))
      throw new ResourceConflict(path, 'both change a file that is not valid YAML throughout');
  }

  const sides = mapSides([0, 1, 2] as const, (side) => byKey([...sources.values()].flatMap((all) => all[side] ?? [])));
  requireNoLostRemoval(sides);
  const merged = new Map<string, Piece | undefined>();
  for (const key of new Set([...sides[1].keys(), ...sides[2].keys()])) {
    const versions = mapSides(sides, (side) => side.get(key));
    merged.set(key, await mergePiece(git, key, versions));
  }

  const inFiles = mapSides(sides, (side) => groupBy(side.values(), ({ file }) => file));
  for (const [path, [, ours, theirs]] of sources) {
    const written = mapSides(inFiles, (side) => side.get(path) ?? []);
    const keys = mapSides(written, (pieces) => pieces.map(({ key }) => key));
    // The order of documents means nothing, so any will do.
    const pieces = (mergeOrder(keys) ?? [...new Set([...keys[1], ...keys[2]])])
      .flatMap((key) => merged.get(key) ?? [])
      .filter(({ file }) => file === path);
    const isAsIn = (side: readonly Piece[]): boolean =>
      side.length === pieces.length && side.every(({ text }, index) => text === pieces[index]?.text);
    if (isAsIn(written[1])) continue;
    const like = ours ?? theirs;
    if (pieces.length === 0 || !like) changes.set(path, null);
    else if (theirs && isAsIn(written[2])) changes.set(path, theirs.bytes);
    else changes.set(path, encodeLike(like.bytes, fileText(path, pieces, like)));
  }
  return changes;
}
