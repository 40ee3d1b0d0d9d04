// `npm run test:stack`. The tests run in namespaces of their own, so that the kernel ends whatever they started, and
// their network has no way out. This process stays outside, to relay the registry and to remove what is on disk.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { installLab, isRoot } from '../support/lab/install.js';
import { makeGroups, parentGroups, removeGroup } from '../support/stack/cgroups.js';
import { buildMachineImages } from '../support/stack/machine-images.js';
import { relayRegistry } from '../support/stack/registry-relay.js';

const PROGRAMS = [
  'apt-ftparchive',
  'chromium',
  'crictl',
  'debootstrap',
  'dpkg-deb',
  'gpg',
  'ip',
  'micromamba',
  'nsenter',
  'setpriv',
  'unshare',
];
const registry = process.env.BUTLER_TEST_REGISTRY;
const vitest = [
  process.execPath,
  'node_modules/vitest/vitest.mjs',
  'run',
  '--project=stack',
  '--reporter=verbose',
  '--bail=1',
];

// The suite then skips itself, and says why.
if (!registry || !isRoot) process.exit(spawnSync(vitest[0], vitest.slice(1), { stdio: 'inherit' }).status);

const missing = PROGRAMS.filter((name) => spawnSync('sh', ['-c', `command -v ${name}`]).status !== 0);
if (missing.length > 0) {
  console.error(
    `The stack tier needs these programs on PATH: ${missing.join(', ')}. See docs/contributing/testing.md.`,
  );
  process.exit(1);
}
await installLab();
buildMachineImages();

let tests;
let isInterrupted = false;
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    isInterrupted = true;
    tests?.kill('SIGKILL');
  });
}

const folder = mkdtempSync(join(tmpdir(), 'butler-stack-'));
const logs = `${folder}-logs`;
let groups = [];
process.exitCode = 1;
try {
  // Gitea runs as another user.
  chmodSync(folder, 0o711);
  await relayRegistry(registry, join(folder, 'registry.sock'));
  mkdirSync(logs, { mode: 0o700 });
  groups = makeGroups(parentGroups(), basename(folder));
  const env = { ...process.env, TMPDIR: folder, BUTLER_STACK: JSON.stringify({ folder, logs, groups }) };
  const sealed = ['unshare', '--net', '--mount', '--pid', '--mount-proc', '--kill-child'];
  // Process 1 must be a shell, since Node does not reap the orphans that it would inherit.
  const command = ['--pdeathsig=KILL', ...sealed, 'bash', '-c', '"$@"; exit', '-', ...vitest, ...process.argv.slice(2)];
  if (!isInterrupted) {
    tests = spawn('setpriv', command, { env, stdio: ['ignore', 'inherit', 'inherit'] });
    process.exitCode = (await once(tests, 'exit'))[0] ?? 130;
  }
} catch (error) {
  console.error(error.message);
} finally {
  // A group is busy until the kernel has ended its last process.
  for (let tries = 300; ; await sleep(200)) {
    try {
      groups.forEach(removeGroup);
      break;
    } catch (error) {
      if (--tries > 0) continue;
      console.error(error.message);
      process.exitCode ||= 1;
      break;
    }
  }
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  if (process.exitCode === 0 || isInterrupted || !tests) rmSync(logs, { recursive: true, force: true });
  else console.error(`The stack tier failed. Its logs are in ${logs}`);
}
process.exit();
