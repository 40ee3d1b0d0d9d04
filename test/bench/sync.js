// Times a merge until it is applied, and a round of drift correction. `node test/bench/sync.js 10 50 200` takes other sizes.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installLab, whyNoPrograms } from '../support/lab/install.js';
import { git } from './clone.js';
import { clustersOf } from './fleet.js';
import { BUTLERCTL, judge, measure, median, show } from './measure.js';
import { UNIT, until, withSyncedFleet } from './sync-fleet.js';

const SIZES = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10, 100, 1000];
const secondsBetween = (from, to) => (to - from) / 1000;

async function merge({ clone, units, generators, sources, pools, push, fetch, idle }, { name }) {
  const scale = ['cluster', 'scale', name, '--pool', 'default', '--workers', '4', '--local'];
  measure(process.execPath, [BUTLERCTL, ...scale, '--repo', clone]);
  git(clone, 'commit', '--quiet', '--all', `--message=Scale ${name}`);
  push();
  await idle();

  const started = performance.now();
  await fetch();
  const pool = () => pools.get(`${name}-default`);
  await until(() => pool().spec.replicas === 4);
  const applied = secondsBetween(started, pool().at);
  const rested = secondsBetween(started, await idle());
  // Flux writes a unit's status whenever it runs it.
  const again = [...units.values()].filter(({ at, metadata }) => at > started && metadata.namespace !== 'flux-system');
  const fetched = secondsBetween(started, sources.get('flux-system').at);
  const cut = secondsBetween(started, generators.get('butler-namespaces').at);
  return { fetched, cut, applied, rested, again: again.length };
}

/** The units apply themselves again, as each does every ten minutes. Layers are left out: they mostly wait for each other. */
async function driftRound({ units, request, idle }) {
  const [started, token] = [performance.now(), `round-${Date.now()}`];
  const names = [...units.keys()].filter((name) => !name.startsWith('platform-'));
  for (const name of names) await request(UNIT, units.get(name).metadata, token);
  await until(() => names.every((name) => units.get(name).status.lastHandledReconcileAt === token), 250);
  return secondsBetween(started, await idle());
}

async function benchmark(folder, count) {
  const clusters = clustersOf(count);
  const five = [0, 1, 2, 3, 4].map((step) => clusters[Math.round((step * (count - 1)) / 4)]);
  return withSyncedFleet(folder, count, async (fleet) => {
    const merges = [];
    for (const cluster of five) merges.push(await merge(fleet, cluster));
    const worst = (figure) => Math.max(...merges.map((each) => each[figure]));
    const round = await driftRound(fleet);
    console.log(`a fleet of ${count} under Flux`);
    const usual = (figure) => ({ seconds: median(merges.map((each) => each[figure])) });
    show('merge to fetched, the median of five', usual('fetched'));
    show("merge to all namespaces' artifacts, median", usual('cut'));
    show('merge to applied, median', usual('applied'));
    show('merge to applied, the worst of five', { seconds: worst('applied') });
    show('merge until Flux is idle, the worst of five', { seconds: worst('rested') });
    show('one round of drift correction', { seconds: round });
    for (const [name, megabytes] of fleet.peakMegabytes())
      console.log(`  ${`peak memory of ${name}`.padEnd(44)}${megabytes.toFixed(0)} MB`);
    return { count, applied: worst('applied'), again: worst('again'), round };
  });
}

await installLab();
if (whyNoPrograms()) throw new Error(`the sync benchmark needs the lab: ${whyNoPrograms()}`);
if (!process.env.BUTLER_TEST_CONTROLLERS) throw new Error('the sync benchmark needs BUTLER_TEST_CONTROLLERS');
const folder = mkdtempSync(join(tmpdir(), 'butler-bench-'));
const results = [];
try {
  for (const count of SIZES) results.push(await benchmark(folder, count));
} finally {
  rmSync(folder, { recursive: true, force: true });
}
const [small, middle, large] = [results[0], results.at(-2) ?? results[0], results.at(-1)];
console.log();
judge(`merge to applied, ${large.count} against ${small.count}`, large.applied / small.applied, 4);
judge('cluster units that a merge applies again', Math.max(...results.map(({ again }) => again)), 1, 'units');
judge(`drift correction, ${large.count} against ${middle.count}`, large.round / middle.round, 11);
