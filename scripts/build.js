// Installs the dependencies if any is missing, then compiles and bundles. Prints to stderr only, so `npm pack --json` stays clean.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const { dependencies, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

function run(program, args, options = {}) {
  const { status } = spawnSync(program, args, { stdio: ['ignore', 2, 2], ...options });
  if (status !== 0) process.exit(status ?? 1);
}

if (Object.keys({ ...dependencies, ...devDependencies }).some((name) => !existsSync(`node_modules/${name}`))) {
  console.error('Installing dependencies…');
  const flags = ['--ignore-scripts', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'];
  // A global install from a Git URL hands its own settings down to this npm.
  run('npm', ['ci', '--global=false', '--prefix=.', ...flags], { shell: process.platform === 'win32' });
}
run(process.execPath, ['node_modules/typescript/bin/tsc']);
await import('./bundle.js');
await import('./record-help.js');
await import('./build-pages.js');
