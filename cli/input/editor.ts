import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { SourceFile } from '../../gitops/intent/source-file.js';
import { ButlerError } from '../../lib/errors.js';
import { runSync } from '../../lib/node/programs.js';

/** One visit to the user's editor. The copy stays until it is discarded, so that a refused edit is not lost. */
export class EditorSession {
  /** Set once there is an edit that would be worth keeping. */
  savedAt?: string;

  edit(text: string, name: string, env: NodeJS.ProcessEnv): string {
    const path = join(mkdtempSync(join(tmpdir(), 'butler-edit-')), basename(name));
    writeFileSync(path, text);
    // The variable may hold arguments, as in `code --wait`; the path reaches the shell only as an argument.
    const editor = env.EDITOR || env.VISUAL || 'vi';
    const stdio = ['inherit', 'inherit', 'inherit'] as const;
    const { exitCode } = runSync('sh', ['-c', `${editor} "$1"`, editor, path], { stdio, env });
    const edited = new SourceFile(path, readFileSync(path)).text;
    this.savedAt = path;
    if (edited === text) this.discard();
    if (exitCode !== 0)
      throw new ButlerError(`the editor ${editor} failed`, 'set EDITOR to one that waits until you close the file');
    return edited;
  }

  discard(): void {
    if (this.savedAt) rmSync(dirname(this.savedAt), { recursive: true, force: true });
    this.savedAt = undefined;
  }
}
