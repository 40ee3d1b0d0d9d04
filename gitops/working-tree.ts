import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { ButlerError, messageOf } from '../lib/errors.js';
import { writeAll, type NewFile } from '../lib/node/file-writer.js';
import { isInstalledPackage, isUnder, RENDERED_FOLDER, type FileChanges, type Files, type Snapshot } from './layout.js';
import { TOOL_ROOT } from './tool.js';
import { otherWriters, STAGING_PREFIX } from './tree-lock.js';

/** Of any kind, intent or not. A larger one is not even read. */
const LARGEST_FILE = 128 * 2 ** 20;

const WRITER_THREAD = join(TOOL_ROOT, 'dist/lib/node/file-writer-thread.js');

type Changes = FileChanges | AsyncIterable<readonly [string, Buffer | string | null]>;

const statOf = (path: string): fs.Stats | undefined => fs.lstatSync(path, { throwIfNoEntry: false });

/** Moves whole folders where it can, which makes a first synthesis a handful of renames. */
function moveInto(staged: string, target: string, only: (name: string) => boolean = () => true): void {
  for (const entry of fs.readdirSync(staged, { withFileTypes: true }).filter(({ name }) => only(name))) {
    const [from, to] = [join(staged, entry.name), join(target, entry.name)];
    if (entry.isDirectory() && statOf(to)) moveInto(from, to);
    else fs.renameSync(from, to);
  }
}

/** The fleet on disk. It reads synchronously, which for thousands of small files is several times faster. */
export class WorkingTree implements Snapshot {
  constructor(readonly root: string) {}

  private walk(folder: string, found = { files: [] as string[], links: [] as string[] }): typeof found {
    const stat = statOf(join(this.root, folder));
    if (stat?.isSymbolicLink()) found.links.push(folder);
    if (!stat?.isDirectory()) return found;
    for (const entry of fs.readdirSync(join(this.root, folder), { withFileTypes: true })) {
      if (entry.isFile()) found.files.push(`${folder}/${entry.name}`);
      else if (!isInstalledPackage(`${folder}/${entry.name}`)) this.walk(`${folder}/${entry.name}`, found);
    }
    return found;
  }

  private readOne(path: string): Buffer | undefined {
    const file = join(this.root, path);
    const stat = statOf(file);
    if (!stat?.isFile()) return undefined;
    if (stat.size > LARGEST_FILE)
      throw new ButlerError(`${path} is larger than ${LARGEST_FILE / 2 ** 20} MiB`, 'move it out of the fleet');
    return fs.readFileSync(file);
  }

  list(folder: string): Promise<string[]> {
    return Promise.resolve(this.walk(folder).files);
  }

  links(folder: string): Promise<string[]> {
    return Promise.resolve(this.walk(folder).links);
  }

  read(paths: readonly string[]): Promise<Files> {
    const files = new Map<string, Buffer>();
    for (const path of paths) {
      const content = this.readOne(path);
      if (content) files.set(path, content);
    }
    return Promise.resolve(files);
  }

  holds(path: string, text: string): Promise<boolean> {
    return Promise.resolve(this.readOne(path)?.toString().replaceAll('\r\n', '\n') === text);
  }

  /** Writes everything aside first, so that a full disk or a failing `changes` leaves the tree as it was. */
  async write(changes: Changes): Promise<void> {
    otherWriters(this.root);
    const staging = join(this.root, `${STAGING_PREFIX}${process.pid}`);
    const removals: string[] = [];
    try {
      fs.rmSync(staging, { recursive: true, force: true });
      fs.mkdirSync(staging, { recursive: true });
      await writeAll(this.staged(changes, staging, removals), WRITER_THREAD);
      // Intent comes last, so that a command that was killed finds its edit still to make, and renders again.
      moveInto(staging, this.root, (name) => name === RENDERED_FOLDER);
      const isRendered = (path: string): boolean => isUnder(path, RENDERED_FOLDER);
      for (const path of removals.filter(isRendered)) this.remove(path);
      moveInto(staging, this.root, (name) => name !== RENDERED_FOLDER);
      for (const path of removals.filter((each) => !isRendered(each))) this.remove(path);
    } catch (error) {
      if (!(error as NodeJS.ErrnoException).syscall) throw error;
      throw new ButlerError(`cannot write to ${this.root}: ${messageOf(error)}`, 'put that right, and run it again');
    } finally {
      fs.rmSync(staging, { recursive: true, force: true });
    }
  }

  /** Yields the files to write, and adds the others to `removals`. */
  private async *staged(changes: Changes, staging: string, removals: string[]): AsyncGenerator<NewFile> {
    const known = new Map([['.', true]]);
    const exists = (folder: string): boolean => {
      const found = known.get(folder) ?? (exists(dirname(folder)) && this.hasFolder(folder));
      known.set(folder, found);
      return found;
    };
    for await (const [path, content] of changes) {
      if (exists(dirname(path)) && statOf(join(this.root, path))?.isDirectory())
        throw new ButlerError(`${path} is a folder`, 'move it away');
      if (content === null) removals.push(path);
      else yield [join(staging, path), content];
    }
  }

  private hasFolder(folder: string): boolean {
    const stat = statOf(join(this.root, folder));
    if (stat?.isDirectory() === false)
      throw new ButlerError(`${folder} is a file or a symbolic link, where Butler needs a folder`, 'move it away');
    return !!stat;
  }

  private remove(path: string): void {
    fs.rmSync(join(this.root, path), { force: true });
    for (let folder = dirname(path); folder !== '.'; folder = dirname(folder)) {
      if (fs.readdirSync(join(this.root, folder)).length > 0) return;
      fs.rmdirSync(join(this.root, folder));
    }
  }
}
