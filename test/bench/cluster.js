// Whether a command about one cluster costs the same in a fleet of any size.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { clonedFleet, git } from './clone.js';
import { BUTLERCTL, compare, inScratchFolder, judge, measure, show } from './measure.js';

const SIZES = [10, 1000, 10_000];
const TARGETS = { 1000: 1.4, 10_000: 4 };
const ROUNDS = 9;

const spelt = (count) => Number(count).toLocaleString('en');

inScratchFolder((folder) => {
  const clones = new Map(SIZES.map((count) => [count, clonedFleet(folder, count).clone]));
  const butlerctl = (count, ...args) =>
    measure(process.execPath, [BUTLERCTL, 'cluster', ...args, '--repo', clones.get(count)]);
  // Another count each time, so that each run pushes.
  let workers = 3;
  const scale = (count, name = 'app00007') =>
    butlerctl(count, 'scale', name, '--pool', 'default', '--workers', String(++workers));
  const get = (count) => butlerctl(count, 'get', 'app00007');

  /** In the fleets that have several teams, the merge is another team's. */
  function mergeAnother(count) {
    const [clone, name] = [clones.get(count), `app${String(count - 1).padStart(5, '0')}`];
    scale(count, name);
    const branch = git(clone, 'for-each-ref', '--format=%(refname:lstrip=3)', `refs/remotes/origin/butler/*/*${name}*`);
    git(clone, 'push', '--quiet', 'origin', `origin/${branch}:refs/heads/main`, `:${branch}`);
  }

  function forget(count) {
    const own = join(clones.get(count), '.git');
    for (const name of readdirSync(own).filter((each) => each.startsWith('butler-survey'))) rmSync(join(own, name));
  }

  const inEach = (rounds, prepare, command) =>
    compare(rounds, Object.fromEntries(SIZES.map((count) => [count, () => (prepare(count), command(count))])));

  for (const [title, command] of [
    ['cluster scale to a pushed proposal', scale],
    ['cluster get', get],
  ]) {
    const runs = inEach(ROUNDS, mergeAnother, command);
    console.log(`${title}, each after a merge, median of ${ROUNDS}`);
    for (const count of SIZES) show(`in a fleet of ${spelt(count)}`, runs[count]);
    for (const [count, target] of Object.entries(TARGETS))
      judge(`${spelt(count)} against 10`, runs[count].seconds / runs[10].seconds, target);
  }

  const first = inEach(1, forget, scale);
  console.log('cluster scale as the first command in a clone, once');
  for (const count of SIZES) show(`in a fleet of ${spelt(count)}`, first[count]);
});
