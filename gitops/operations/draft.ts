import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { effectiveSpec, overridesFor, type Layers } from '../../apps/profiles/layers.js';
import type { Manifest } from '../../constructs/manifest.js';
import { toYamlInOrder } from '../../lib/yaml.js';
import { getAt, groupBy, isMapping, jsonCopy, withValue, type Mapping } from '../../lib/data.js';
import { fromGoButler } from '../../crds/go-butler/index.js';
import { identityOf, isKind, type Resource } from '../../crds/kinds.js';
import type { TenantClusterSpec } from '../../crds/tenant-cluster.js';
import type { Path } from '../../lib/problem.js';
import { ButlerError } from '../../lib/errors.js';
import type { Document } from '../intent/documents.js';
import { encodeLike } from '../../lib/encoding.js';
import type { LoadedFleet } from '../intent/load.js';
import { rewrite, splitDocuments } from '../intent/rewrite.js';
import { SourceFile } from '../intent/source-file.js';
import { GENERATED_FOLDER, isUnder, SCHEMA_FOLDER, type FileChanges } from '../layout.js';
import { generatedDocument, isOutput, regenerated, TEMPLATES, withEditNoted } from '../intent/app-output.js';

/** The first line of a new file, which gives editors completion and checks. */
export const schemaComment = (file: string, schema = 'intent'): string =>
  `# yaml-language-server: $schema=${posix.relative(posix.dirname(`/${file}`), `/${SCHEMA_FOLDER}/${schema}.schema.json`)}\n`;

/** Sets a field of the canonical shape, keeping Go Butler's shape if that can say the same. */
function withField(written: Mapping, path: Path, value: unknown): Mapping {
  const { kind } = written;
  if (!isKind(kind)) return withValue(written, path, value);
  const conversion = fromGoButler(kind, written);
  const canonical = withValue(conversion.data, path, value);
  const inPlace = withValue(written, conversion.writtenAt(path), value);
  const again = fromGoButler(kind, inPlace);
  return again.problems.length === 0 && isDeepStrictEqual(again.data, canonical) ? inPlace : canonical;
}

/** `wanted`, with each value that is the same as was `read` spelt as it was `written`. */
function inSpellingOf(written: unknown, read: unknown, wanted: unknown): unknown {
  if (isMapping(wanted)) {
    const respelt = (key: string): unknown => inSpellingOf(getAt(written, [key]), getAt(read, [key]), wanted[key]);
    return Object.fromEntries(Object.keys(wanted).map((key) => [key, respelt(key)]));
  }
  if (Array.isArray(wanted))
    return wanted.map((item, index) => inSpellingOf(getAt(written, [index]), getAt(read, [index]), item));
  return read === wanted ? (written ?? wanted) : wanted;
}

/** The documents of one file that these edits change, by their position. */
function rootsOf(edited: readonly (readonly [Document, unknown])[]): Map<number, unknown> {
  const roots = new Map<number, unknown>();
  // Last first, so that taking an item out of a List does not move those still to be edited.
  const lastFirst = edited.toSorted(([a], [b]) => Number(b.prefix[1] ?? 0) - Number(a.prefix[1] ?? 0));
  for (const [{ file, index, prefix }, wanted] of lastFirst)
    roots.set(index, withValue(roots.get(index) ?? file.documents[index], prefix, wanted));
  return roots;
}

/** Edits to a fleet's intent, held in memory. */
export class IntentDraft {
  /** What each edited document should read as; `undefined` to remove it. */
  private readonly wanted = new Map<Document, unknown>();
  private readonly appended = new Map<string, string[]>();
  private readonly wholeFiles = new Map<string, string | null>();
  /** For each edited cluster that has a profile: the spec that it should end up with, and what it starts from. */
  private readonly layered = new Map<Document, { layers?: Layers; spec?: TenantClusterSpec }>();

  private reachesApps = false;

  constructor(private readonly loaded: LoadedFleet) {}

  /** Lets it set fields in the specs of the clusters and addons that apps declare, which only a rollout and addresses need. */
  reachIntoApps(): this {
    this.reachesApps = true;
    return this;
  }

  /** `undefined` removes the field. In a cluster with a profile, `path` is one of its effective spec. */
  set(object: Manifest, path: Path, value: unknown): void {
    this.setEffective(object, path[0] === 'spec' ? this.settable(object) : this.editable(object), path, value);
  }

  /** Rewrites a spec as a whole. A field that still means the same keeps its spelling. */
  setSpec(resource: Resource, spec: object): void {
    this.writeSpec(this.settable(resource), spec);
  }

  /** Gives a cluster another profile or revision, or none, with the fields that it then writes itself. */
  restate(cluster: Resource<'TenantCluster'>, { own, profile, defaults }: Pick<Layers, 'own'> & Partial<Layers>): void {
    this.setSpec(cluster, own);
    this.layered.set(this.documentOf(cluster), { layers: profile && { own, profile, defaults } });
  }

  /** A cluster's kept templates, which any command can set in an app's output too. */
  setTemplates(cluster: Manifest, templates: Mapping | undefined): void {
    this.setEffective(cluster, this.documentOf(cluster), TEMPLATES, templates);
  }

  replace(object: Manifest, written: unknown): void {
    this.wanted.set(this.editable(object), written);
  }

  remove(object: Manifest): void {
    this.replace(object, undefined);
  }

  /** Adds a document, given as an object or as text, to the end of a file that may be new. */
  add(file: string, document: object | string): void {
    const text = typeof document === 'string' ? document : toYamlInOrder(document);
    const { files } = this.loaded.source;
    const path = file.endsWith('.json') ? `${file.slice(0, -'.json'.length)}.yaml` : file;
    const isNew = !files.has(path) && !this.appended.has(path);
    const comment = isNew && !text.includes('yaml-language-server') ? schemaComment(path) : '';
    this.appended.set(path, [...(this.appended.get(path) ?? []), comment + text]);
  }

  /** Writes or removes a whole file of the fleet. */
  write(file: string, text: string | null): void {
    this.wholeFiles.set(file, text);
  }

  fileOf(object: Manifest): string {
    return this.editable(object).file.path;
  }

  /** Only files that end up different. */
  changes(): FileChanges {
    const { files } = this.loaded.source;
    const changes = new Map<string, Buffer | string | null>();
    const paths = [
      ...[...this.wanted.keys()].map(({ file }) => file.path),
      ...this.appended.keys(),
      ...this.wholeFiles.keys(),
    ];
    for (const path of new Set(paths)) {
      const bytes = files.get(path);
      const file = bytes && new SourceFile(path, bytes);
      const text = this.wholeFiles.has(path)
        ? (this.wholeFiles.get(path) ?? null)
        : this.textOf(path, file?.text ?? '');
      if (text === (file?.text ?? null)) continue;
      changes.set(path, bytes && text !== null ? encodeLike(bytes, text) : text);
    }
    return changes;
  }

  /** The same meaning in a fraction of the time, without the files' comments and layout. It is only for trying edits out. */
  roughChanges(): FileChanges {
    const changes = new Map(this.wholeFiles);
    for (const [file, edited] of groupBy(this.wanted, ([document]) => document.file)) {
      const roots = rootsOf(edited);
      const documents = file.documents.map((written, index) => (roots.has(index) ? roots.get(index) : written));
      const isYaml = !file.path.endsWith('.json');
      const texts = documents.filter(Boolean).map((each) => generatedDocument(each));
      changes.set(file.path, isYaml ? texts.join('') : JSON.stringify(documents[0]));
    }
    return changes;
  }

  private setEffective(object: Manifest, document: Document, path: Path, value: unknown): void {
    const { layers, spec } = this.layered.get(document) ?? {
      layers: this.loaded.objects.get(identityOf(object))?.layers,
    };
    if (!layers || path[0] !== 'spec') return this.setIn(document, path, value);
    if (path[1] === 'profile')
      throw new ButlerError(
        'spec.profile cannot be set like other fields',
        'use `butlerctl profile attach`, or `butleradm rollout --profile`',
      );
    const wanted = withValue(spec ?? effectiveSpec(layers), path.slice(1), value);
    this.layered.set(document, { layers, spec: wanted });
    this.writeSpec(document, overridesFor(layers, wanted));
  }

  private writeSpec(document: Document, spec: object): void {
    const { content, written } = document;
    const respelt = inSpellingOf(getAt(written, ['spec']), getAt(content?.object, ['spec']), jsonCopy(spec));
    this.wanted.set(document, withValue(this.wanted.get(document) ?? written, ['spec'], respelt));
  }

  private setIn(document: Document, path: Path, value: unknown): void {
    this.wanted.set(document, withField((this.wanted.get(document) ?? document.written) as Mapping, path, value));
  }

  private documentOf(object: Manifest): Document {
    const document = this.loaded.objects.get(identityOf(object))?.document;
    if (!document) throw new Error(`${identityOf(object)} is not part of this fleet`);
    return document;
  }

  private settable(object: Manifest): Document {
    const document = this.documentOf(object);
    const { kind } = object;
    const isCarried =
      this.reachesApps &&
      (kind === 'TenantCluster' || kind === 'TenantAddon') &&
      isOutput(document.file.text) &&
      isDeepStrictEqual(fromGoButler(kind, document.written as Mapping).data, document.written);
    return isCarried ? document : this.editable(object);
  }

  private editable(object: Manifest): Document {
    const document = this.documentOf(object);
    if (!isUnder(document.file.path, GENERATED_FOLDER)) return document;
    const app = /^#.* from (.+?\.[cm]?ts)\b/m.exec(document.file.text)?.[1] ?? 'a TypeScript app under fleet/platform/';
    throw new ButlerError(`${identityOf(object)} is defined by ${app}`, 'edit it there, and run `butlerctl synth`');
  }

  private textOf(path: string, original: string): string | null {
    const edited = [...this.wanted].filter(([{ file }]) => file.path === path);
    const isAppOutput = isUnder(path, GENERATED_FOLDER) && isOutput(original);
    const roots = rootsOf(
      isAppOutput ? edited.map(([document, wanted]) => [document, withEditNoted(document.written, wanted)]) : edited,
    );
    if (roots.size > 0 && isAppOutput) return regenerated(original, roots);
    const pieces = edited.length === 0 ? [original] : splitDocuments(original);
    let text = pieces
      .map((piece, index) => (roots.has(index) ? this.rewritten(path, piece, roots.get(index)) : piece))
      .join('');
    for (const document of this.appended.get(path) ?? [])
      text += `${text ? `${text.endsWith('\n') ? '' : '\n'}---\n` : ''}${document}`;
    return /^[^#\s-]|^\s+[^#\s]/m.test(text) ? text : null;
  }

  private rewritten(path: string, piece: string, wanted: unknown): string {
    const text = wanted === undefined ? '' : rewrite(piece, wanted);
    if (text !== undefined) return text;
    const name = String(getAt(wanted, ['metadata', 'name']));
    throw new ButlerError(
      `cannot edit ${name} in ${path} without changing more`,
      'write out its anchors and merge keys, or edit it by hand',
    );
  }
}
