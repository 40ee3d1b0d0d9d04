import type { LooseManifest } from '../../constructs/manifest.js';
import { getAt, isMapping, withValue, type Mapping } from '../../lib/data.js';
import { GROUP } from '../../crds/kind.js';
import { isKind, KINDS, type Resource } from '../../crds/kinds.js';
import { count } from '../../lib/text.js';
import { MOST_FAULTS_SHOWN, startsWith, suggest, type Path, type Problem } from '../../lib/problem.js';
import { readResource, withoutServerMetadata } from '../../crds/read-resource.js';
import type { Diagnostic } from '../diagnostic.js';
import { GENERATED_FOLDER, isUnder } from '../layout.js';
import { aliasProblem } from './parse.js';
import type { SourceFile } from './source-file.js';

/** One object of a file. */
export class Document {
  /** Absent if it is too broken to be read. */
  content?:
    | { readonly type: 'resource'; readonly object: Resource }
    | { readonly type: 'secret' | 'other'; readonly object: LooseManifest };
  /** Where a field of the canonical shape is written. */
  writtenAt: (path: Path) => Path = (path) => path;
  /** For a file of another shape, which has other names for the fields that a problem speaks of. */
  reword?: (text: string) => string;
  /** Its own faults, which point at it as written. */
  readonly problems: Problem[] = [];
  /** How many of those are shown, and how many of its file's are counted here instead. */
  limit?: { readonly shown: number; readonly counted: number };

  constructor(
    readonly file: SourceFile,
    readonly index: number,
    /** Where it is in its YAML document: at the root, or among the items of a List. */
    readonly prefix: Path,
    readonly written: unknown,
  ) {}

  faults(): Diagnostic[] {
    const explained = this.problems.length > 0 && this.file.syntaxError?.line;
    const { shown = Infinity, counted = 0 } = this.limit ?? {};
    const faults = this.problems
      .slice(0, shown)
      .map((problem) => this.diagnoseAsWritten(problem))
      .filter(({ line }) => line !== explained);
    const next = this.problems[shown];
    if (!next || counted === 0) return faults;
    const message = `the file has ${count(counted, 'more fault')}, the first of them here`;
    const help = 'put the others right, and run it again';
    return [...faults, { ...this.diagnoseAsWritten(next), message, help, standsFor: counted }];
  }

  private diagnoseAsWritten(problem: Problem): Diagnostic {
    return this.file.diagnose(this.index, { ...problem, path: [...this.prefix, ...problem.path] });
  }

  diagnose(problem: Problem): Diagnostic {
    const [message = '', help = ''] = [problem.message, problem.help].map((text) => this.reword?.(text) ?? text);
    return this.diagnoseAsWritten({ ...problem, message, help, path: this.writtenAt(problem.path) });
  }

  /** Whether a problem is only an echo of a field that failed its schema and was dropped. */
  isEcho({ path }: Problem): boolean {
    const written = this.writtenAt(path);
    return this.problems.some((own) => startsWith(own.path, written) || startsWith(written, own.path));
  }
}

const OPTIONAL_IN_SECRET = [['type'], ['immutable'], ['metadata', 'labels'], ['metadata', 'annotations']];

/** kubectl writes `creationTimestamp: null`, and templates leave null where they have nothing to say. */
const asSecret = (written: Mapping): Mapping =>
  OPTIONAL_IN_SECRET.reduce(
    (rest, path) => (getAt(rest, path) === null ? withValue(rest, path, undefined) : rest),
    withoutServerMetadata(written),
  );

function readObject(document: Document, written: Mapping): void {
  const { kind, apiVersion } = written;
  const refuse = (path: Path, message: string, help: string): void =>
    void document.problems.push({ path, message, help });
  const isOurs = typeof apiVersion === 'string' && apiVersion.startsWith(`${GROUP}/`);
  const isGenerated = isUnder(document.file.path, GENERATED_FOLDER);

  if (isKind(kind) && (isOurs || !isGenerated)) {
    const { value, problems, writtenAt } = readResource(kind, written);
    document.content = value && { type: 'resource', object: value };
    document.writtenAt = writtenAt;
    for (const problem of problems) document.problems.push(problem);
  } else if (typeof kind !== 'string') {
    refuse(['kind'], 'the document has no kind', 'add apiVersion and kind, or move the file out of fleet/');
  } else if (isOurs || (kind !== 'Secret' && !isGenerated)) {
    const help = isOurs
      ? suggest(kind, KINDS)
      : 'other Kubernetes objects come from an addon, or from a TypeScript app';
    refuse(['kind'], `${kind} is not one of Butler's kinds`, help);
  } else if (typeof apiVersion !== 'string' || typeof getAt(written, ['metadata', 'name']) !== 'string') {
    refuse(['metadata'], `the ${kind} needs an apiVersion and a metadata.name`, 'add them');
  } else if (kind === 'Secret') {
    document.content = { type: 'secret', object: asSecret(written) as LooseManifest };
  } else {
    document.content = { type: 'other', object: written as LooseManifest };
  }
}

/** Nobody reads thousands of faults, and each costs a search for its line. All of these are errors. */
function limitFaults(documents: readonly Document[]): void {
  const excess = documents.reduce((sum, { problems }) => sum + problems.length, -MOST_FAULTS_SHOWN);
  let room = MOST_FAULTS_SHOWN;
  for (const document of excess > 1 ? documents : []) {
    document.limit = { shown: Math.max(0, room), counted: room >= 0 ? excess : 0 };
    room -= document.problems.length;
  }
}

export function documentsOf(file: SourceFile): Document[] {
  const all = file.documents.flatMap((root, index) => {
    if (root === null || root === undefined) return [];
    const items = isMapping(root) && /List$/.test(String(root.kind)) ? root.items : undefined;
    const documents = Array.isArray(items)
      ? items.map((item, position) => new Document(file, index, ['items', position], item))
      : [new Document(file, index, [], root)];
    for (const document of documents) {
      const tooLarge = aliasProblem(document.written, file.text);
      if (tooLarge) document.problems.push(tooLarge);
      else if (isMapping(document.written)) readObject(document, document.written);
      else {
        const help = 'write a resource, with apiVersion, kind, metadata and spec';
        document.problems.push({ path: [], message: 'the document is not a mapping', help });
      }
    }
    return documents;
  });
  limitFaults(all);
  return all;
}
