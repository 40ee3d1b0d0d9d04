import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { clustersOf, writeFleet } from './fleet.js';
import { coldSynth } from './measure.js';

export const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', ...args], {
    cwd,
    encoding: 'utf8',
  }).trim();

/** A fresh clone of a merged fleet. */
export function clonedFleet(folder, count) {
  const [source, remote, clone] = ['source', 'remote.git', 'clone'].map((name) => join(folder, `${count}-${name}`));
  writeFleet(source, clustersOf(count));
  coldSynth(source);
  git(source, 'init', '--quiet', '--initial-branch=main');
  git(source, 'add', '--all');
  git(source, 'commit', '--quiet', '--message=Start');
  git(folder, 'clone', '--quiet', '--bare', '--no-local', source, remote);
  git(folder, 'clone', '--quiet', remote, clone);
  return { source, clone };
}
