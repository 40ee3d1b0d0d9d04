import { spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Makes a Node process report its peak memory as it exits. */
export const REPORT_MEMORY = `--import=data:text/javascript,process.on('exit',()=>console.error('maxRSS',process.resourceUsage().maxRSS))`;

/** Times one whole process, its output going to a file. */
export function measure(program, args, outputFile = devNull, expectedStatus = 0) {
  const output = openSync(outputFile, 'w');
  const started = performance.now();
  // Linux counts a parent's peak memory as its child's, so a small shell stands between the two.
  const { status, stderr } = spawnSync('sh', ['-c', '"$@"; exit', 'sh', program, ...args], {
    stdio: ['ignore', output, 'pipe'],
    encoding: 'utf8',
    // Settings such as NODE_EXTRA_CA_CERTS add a fixed cost to every Node process, which would flatter each ratio.
    env: { PATH: process.env.PATH, HOME: tmpdir() },
  });
  const seconds = (performance.now() - started) / 1000;
  closeSync(output);
  if (status !== expectedStatus) throw new Error(`${program} failed: ${stderr}`);
  return { seconds, megabytes: (Number(/maxRSS (\d+)/.exec(stderr)?.[1]) * 1024) / 1e6 };
}

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];

export const BUTLERCTL = fileURLToPath(new URL('../../dist/bin/butlerctl.js', import.meta.url));
export const BUTLERADM = fileURLToPath(new URL('../../dist/bin/butleradm.js', import.meta.url));

/** Runs each in turn, several times, so that a busy moment slows them all. Gives median seconds and peak memory. */
export function compare(rounds, contenders) {
  const runs = Array.from({ length: rounds }, () => Object.values(contenders).map((run) => run()));
  const summary = (index) => ({
    seconds: median(runs.map((round) => round[index].seconds)),
    megabytes: Math.max(...runs.map((round) => round[index].megabytes)),
  });
  return Object.fromEntries(Object.keys(contenders).map((name, index) => [name, summary(index)]));
}

/** Prints a figure beside its target, and fails the run if it is above. */
export function judge(label, value, most, unit = '×') {
  const figure = unit === '×' ? value.toFixed(2) : value.toFixed(0);
  console.log(`  ${label.padEnd(44)}${figure} ${unit}, target at most ${most}: ${value <= most ? 'met' : 'MISSED'}`);
  if (!(value <= most)) process.exitCode = 1;
}

export const show = (label, { seconds }) => console.log(`  ${label.padEnd(44)}${seconds.toFixed(3)} s`);

export function inScratchFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), 'butler-bench-'));
  try {
    work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function coldSynth(fleet) {
  rmSync(join(fleet, 'rendered'), { recursive: true, force: true });
  return measure(process.execPath, [REPORT_MEMORY, BUTLERCTL, 'synth', '--repo', fleet]);
}
