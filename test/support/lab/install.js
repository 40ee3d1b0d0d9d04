// Installs the lab's programs. Plain JavaScript, so that scripts can import it without a build.
import { spawnSync } from 'node:child_process';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const packages = [
  'actionlint=1.7.12',
  'age=1.3.1',
  'etcd=3.4.16',
  'fish=4.6.0',
  'flux=2.8.8',
  'gitea=1.25.5',
  'go-sops=3.13.1',
  'kubernetes-client=1.34.3',
  'kubernetes-helm=4.2.0',
  'kubernetes-server=1.34.3',
  'moto=5.1.22',
  'openssl=3.6.5',
  'rclone=1.72.1',
  'talosctl=1.12.6',
  'zsh=5.9',
];

export const isRoot = process.getuid?.() === 0;

// Under root, Gitea runs as `nobody`, who cannot enter root's home.
export const cache = isRoot ? '/var/cache' : process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
const prefix = resolve(process.env.BUTLER_LAB || join(cache, 'butler-lab'));
const receipt = join(prefix, 'butler-packages.txt');

export const labProgram = (name) => join(prefix, 'bin', name);

/** The lab comes last on PATH because it holds a Git of its own. */
export const labEnv = {
  ...process.env,
  PATH: [process.env.PATH, join(prefix, 'bin')].join(delimiter),
  SOPS_DISABLE_VERSION_CHECK: '1',
};

const readIfPresent = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');

function isInstalled() {
  const installed = readIfPresent(receipt).split('\n');
  return packages.every((pin) => installed.includes(pin));
}

const hasMicromamba = () => spawnSync('micromamba', ['--version']).status === 0;

/** Why the programs cannot be used, or undefined if they can. */
export function whyNoPrograms() {
  if (isInstalled()) return undefined;
  return hasMicromamba()
    ? `the lab's programs are not installed in ${prefix}`
    : "micromamba, which installs the lab's programs, is not on PATH";
}

/** Resolves to whether the programs are there: false without micromamba. Rejects if micromamba fails. */
export async function installLab() {
  if (isInstalled()) return true;
  if (!hasMicromamba()) return false;
  await withLock(`${prefix}.lock`, () => {
    if (isInstalled()) return;
    console.error(`Installing the lab's programs in ${prefix}…`);
    const verb = existsSync(join(prefix, 'conda-meta')) ? 'install' : 'create';
    const flags = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
    const { status } = spawnSync('micromamba', [verb, ...flags, ...packages], { stdio: ['ignore', 2, 2] });
    if (status !== 0) throw new Error(`micromamba could not install the lab's programs in ${prefix}`);
    writeFileSync(receipt, packages.join('\n'));
  });
  return true;
}

async function withLock(lock, work) {
  mkdirSync(dirname(lock), { recursive: true });
  while (!tryLock(lock)) {
    const holder = Number(readIfPresent(lock));
    if (holder && !isRunning(holder)) rmSync(lock, { force: true });
    await sleep(200 + Math.random() * 300);
  }
  try {
    work();
  } finally {
    rmSync(lock, { force: true });
  }
}

// A hard link appears whole or not at all, so a lock always names its holder.
function tryLock(lock) {
  const claim = `${lock}.${process.pid}`;
  writeFileSync(claim, String(process.pid));
  try {
    linkSync(claim, lock);
    return true;
  } catch (error) {
    if (error.code === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(claim);
  }
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error.code === 'EPERM';
  }
}
