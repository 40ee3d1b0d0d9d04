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

// npm hands --global down to the npm that prepares a Git clone, which then links that clone over the half-installed package.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === 'true') {
  console.error('error: npm cannot install a package that needs building globally from a Git URL');
  console.error('  fix: run `npm pack URL`, then `npm install --global` with the file that it writes');
  process.exit(1);
}
// For a Git URL, npm runs this as it installs the clone's dependencies, and again as it packs the clone. Once is enough.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_local_prefix === process.cwd()) process.exit(0);

if (Object.keys({ ...dependencies, ...devDependencies }).some((name) => !existsSync(`node_modules/${name}`))) {
  console.error('Installing dependencies…');
  const flags = ['--ignore-scripts', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'];
  // `npm install --global .` hands its own settings down to this npm.
  run('npm', ['ci', '--global=false', '--prefix=.', ...flags], { shell: process.platform === 'win32' });
}
// `npm run typecheck` checks the types, which takes most of the compiler's time.
run(process.execPath, ['node_modules/typescript/bin/tsc', '--noCheck']);
await import('./bundle.js');
await import('./record-commands.js');
await import('./build-pages.js');
