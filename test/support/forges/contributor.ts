import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Draft } from '../../../gitops/forges/forge.js';
import { git, tipIn } from './git.js';

export interface Change {
  readonly title?: string;
  readonly body?: string;
  /** @default one file named after the branch, holding the title */
  readonly files?: Record<string, string>;
}

/** A folder that lasts as long as the current test. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'butler-forge-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function emptyBareRepository(): string {
  const bare = scratchFolder();
  git(bare, ['init', '--bare', '--initial-branch=main']);
  // Otherwise each push starts two more processes, which may still be at work when the folder is removed.
  appendFileSync(join(bare, 'config'), '[receive]\nautogc = false\n[maintenance]\nauto = false\n');
  return bare;
}

const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}`;

/** Someone who pushes to a remote and looks at it. An empty remote is given a `main`. */
export class Contributor {
  /** Starting Git is most of what these tests cost, so a remote on this disk is written in place. */
  private readonly bare: string;
  private readonly url?: string;

  constructor(remote: string) {
    this.url = isAbsolute(remote) ? undefined : remote;
    this.bare = this.url ? emptyBareRepository() : remote;
    if (!this.tip('main')) this.commit('main', { title: 'Start', files: { 'README.md': 'A fleet\n' } });
  }

  /** Replaces the branch with one commit on top of `main`. The commit's message is the draft's title and body. */
  push(branch: string, change: Change = {}): Draft {
    return this.commit(branch, change, this.main());
  }

  tip(branch: string): string | undefined {
    if (!this.url) return tipIn(this.bare, branch);
    return git(this.bare, ['ls-remote', this.url, `refs/heads/${branch}`]).split('\t')[0] || undefined;
  }

  /** Every file on `main`, with its trimmed content. */
  filesOnMain(): Record<string, string> {
    const main = this.main();
    const names = git(this.bare, ['ls-tree', '-r', '--name-only', main]).split('\n');
    return Object.fromEntries(names.map((name) => [name, git(this.bare, ['show', `${main}:${name}`])]));
  }

  private main(): string {
    if (this.url) git(this.bare, ['fetch', this.url, '+main:main']);
    return tipIn(this.bare, 'main')!;
  }

  private commit(branch: string, change: Change, parent?: string): Draft {
    const { title = `Change ${branch}`, body = `The plan for ${branch}.` } = change;
    const files = change.files ?? { [branch.replaceAll('/', '-')]: title };
    const commands = [
      `commit refs/heads/${branch}`,
      'committer Alice <alice@example.com> now',
      data(`${title}\n\n${body}\n`),
      ...(parent ? [`from ${parent}`] : []),
      ...Object.entries(files).map(([name, content]) => `M 100644 inline ${name}\n${data(content)}`),
    ];
    const options = ['--force', '--quiet', '--date-format=now'];
    git(this.bare, ['-c', 'fastimport.unpackLimit=0', 'fast-import', ...options], `${commands.join('\n')}\n`);
    if (this.url) git(this.bare, ['push', '--force', this.url, `refs/heads/${branch}`]);
    return { branch, title, body, headCommit: tipIn(this.bare, branch)! };
  }
}
