import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { isInstalledPackage, isUnder, type Files, type Snapshot } from '../layout.js';
import type { Git } from './git.js';

interface Entry {
  readonly mode: string;
  readonly id: string;
}

const FEW_FILES = 20;

const isFile = ({ mode }: Entry): boolean => mode.startsWith('100');

/** A fleet as it is in one commit. It needs no checkout. Paths may lead out of the fleet, with `..`. */
export class CommitTree implements Snapshot {
  private entries?: Promise<Map<string, Entry>>;

  constructor(
    readonly git: Git,
    readonly commit: string,
    /** The fleet's folder in the repository. */
    readonly prefix: string,
    /** The branch that it was read from, if any. */
    readonly ref?: string,
  ) {}

  /** The same fleet in another commit. */
  at(commit: string): CommitTree {
    return new CommitTree(this.git, commit, this.prefix);
  }

  async list(folder: string): Promise<string[]> {
    return this.where((path, entry) => isUnder(path, folder) && isFile(entry) && !isInstalledPackage(path));
  }

  async links(folder: string): Promise<string[]> {
    return this.where((path, entry) => !isFile(entry) && isUnder(`${path}/`, folder));
  }

  private async where(isWanted: (path: string, entry: Entry) => boolean): Promise<string[]> {
    const paths: string[] = [];
    (await this.listing()).forEach((entry, path) => isWanted(path, entry) && paths.push(path));
    return paths;
  }

  async read(paths: readonly string[]): Promise<Files> {
    const files = new Map<string, Buffer>();
    if (paths.length === 0) return files;
    // A few files are found by path sooner than a large fleet is listed.
    const isFew = !this.entries && paths.length <= FEW_FILES && !paths.some((path) => /[\r\n]/.test(path));
    const index = isFew ? undefined : await this.listing();
    const wanted = paths.filter((path) => !index || index.has(path) || path.startsWith('../'));
    const names = wanted.map((path) => index?.get(path)?.id ?? `${this.commit}:${posix.join(this.prefix, path)}`);
    const output = await this.git.bytes(['cat-file', '--batch', '--buffer'], {
      input: names.map((name) => `${name}\n`).join(''),
    });
    let offset = 0;
    for (const path of wanted) {
      const start = output.indexOf('\n', offset) + 1;
      const [, type, size] = /^\S+ (\w+) (\d+)\n$/.exec(output.toString('utf8', offset, start)) ?? [];
      if (type === 'blob') files.set(path, output.subarray(start, start + Number(size)));
      offset = type ? start + Number(size) + 1 : start;
    }
    return files;
  }

  /** By object id, so that nothing need be read. */
  async holds(path: string, text: string): Promise<boolean> {
    const { id = '' } = (await this.listing()).get(path) ?? {};
    const hash = createHash(id.length > 40 ? 'sha256' : 'sha1');
    return hash.update(`blob ${Buffer.byteLength(text)}\0${text}`).digest('hex') === id;
  }

  /** The files of the whole repository that differ from `earlier`, each with its mode here. */
  async changedSince(earlier: string): Promise<Map<string, string>> {
    const output = await this.git.text(['diff-tree', '-r', '-z', '--no-renames', earlier, this.commit]);
    const records = [...output.matchAll(/:\d+ (\d+) [^\0]*\0([^\0]*)\0/g)];
    return new Map(records.map(([, mode = '', path]) => [posix.relative(`/${this.prefix}`, `/${path}`), mode]));
  }

  /** Every file, link and submodule of the fleet, by its path. */
  listing(): Promise<ReadonlyMap<string, Entry>> {
    const scope = this.prefix ? ['--', `${this.prefix}/`] : [];
    return (this.entries ??= this.git
      .text(['ls-tree', '-r', '-z', '--full-tree', this.commit, ...scope])
      .then((output) => {
        const skip = scope.length > 0 ? this.prefix.length + 1 : 0;
        const entries = new Map<string, Entry>();
        // Each is `MODE TYPE ID<tab>PATH`.
        for (const record of output.split('\0').slice(0, -1)) {
          const tab = record.indexOf('\t');
          const id = record.slice(record.lastIndexOf(' ', tab) + 1, tab);
          entries.set(record.slice(tab + 1 + skip), { mode: record.slice(0, 6), id });
        }
        return entries;
      }));
  }
}
