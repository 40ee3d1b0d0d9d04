// Butler as users get it: packed, or from a Git URL, and installed by the real npm outside this checkout.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { INSTALLER, INSTALLER_FILE } from '../../gitops/ci/steps.js';
import { scratch, Scratch } from '../support/cli.js';
import { ConsoleClient } from '../support/console/client.js';
import { filesIn, PROJECT } from '../support/fleet.js';
import { output, run } from '../support/lab/processes.js';
import { blocksOf } from '../support/manual.js';

const INSTALL_TIMEOUT = 10 * 60_000;
const manifest = JSON.parse(readFileSync(join(PROJECT, 'package.json'), 'utf8'));

const site = new Scratch();
const inSite = (...path: string[]) => join(site.folder, ...path);
const [repository, clone] = [inSite('butler.git'), inSite('clone')];

/** The user's own registry and cache, without what `npm test` hands down about this checkout. */
const npmEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache)$)/.test(name)),
  ),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
};
const npm = (args: string[], cwd = site.folder) => output('npm', args, { cwd, env: npmEnv });

// A Git URL gives a commit, so the working tree is committed to a repository of its own, with its uncommitted changes.
beforeAll(() => {
  site.git('init', '--quiet', '--bare', repository);
  const git = (...args: string[]) => site.git('-C', PROJECT, `--git-dir=${repository}`, '--work-tree=.', ...args);
  git('add', '--all');
  // A worktree's may be a link, which .gitignore does not match.
  git('rm', '--quiet', '--cached', '--ignore-unmatch', 'node_modules');
  git('commit', '--quiet', '--message', 'The working tree');
  git('tag', `v${manifest.version}`);
  // What npm packs or links is a copy, because `prepare` would rebuild dist/ under the other tests.
  site.git('clone', '--quiet', repository, clone);
  cpSync(join(PROJECT, 'dist'), join(clone, 'dist'), { recursive: true });
  symlinkSync(join(PROJECT, 'node_modules'), join(clone, 'node_modules'));
});
afterAll(() => site.remove());

async function pack() {
  const [{ filename }] = JSON.parse(await npm(['pack', '--json', '--ignore-scripts'], clone));
  return join(clone, filename);
}

async function installAsTheGateDoes(source: string) {
  site.write({ [INSTALLER_FILE]: INSTALLER, 'butler.yaml': { tool: { version: manifest.version, source } } });
  await output('sh', [INSTALLER_FILE, inSite('project')], { cwd: site.folder, env: npmEnv });
}

const installations = [
  {
    name: 'a tarball, installed globally',
    install: async () => npm(['install', '--global', '--prefix', inSite('global'), await pack()]),
    modules: inSite('global/lib/node_modules'),
    bin: inSite('global/bin'),
  },
  {
    name: 'a Git URL, installed as the gate does',
    install: () => installAsTheGateDoes(`git+file://${repository}#v{version}`),
    modules: inSite('project/node_modules'),
    bin: inSite('project/node_modules/.bin'),
  },
];

it('refuses the global install from a Git URL that npm gets wrong, and names the way that works', async () => {
  // As the npm that prepares a Git dependency starts it.
  const env = { ...npmEnv, npm_config_global: 'true', _PACOTE_NO_PREPARE_: 'git+https://git.example.com/b.git#abc' };
  expect(await run(process.execPath, ['scripts/build.js'], { cwd: clone, env })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('run `npm pack URL`'),
  });
});

it("links both CLIs to a built clone with the README's command", async () => {
  const [line] = /npm install --global \S+/.exec(blocksOf('README.md', 'sh').join('\n'))!;
  const env = { ...npmEnv, npm_config_prefix: inSite('linked'), npm_config_ignore_scripts: 'true' };
  await output('sh', ['-ec', line], { cwd: clone, env });
  for (const program of ['butlerctl', 'butleradm']) {
    expect(await output(inSite('linked/bin', program), ['--version'], { env })).toBe(`${manifest.version}\n`);
  }
});

describe.each(installations)('$name', ({ install, modules, bin }) => {
  const user = new Scratch();
  const root = join(modules, manifest.name);
  user.env.PATH = `${bin}${delimiter}${user.env.PATH}`;
  const shell = (script: string) => output('sh', ['-ec', script], { cwd: user.cwd, env: user.env });

  beforeAll(async () => {
    await install();
    await shell('butleradm init fleet --example');
    user.cwd = join(user.folder, 'fleet');
  }, INSTALL_TIMEOUT);
  afterAll(() => user.remove());

  it.each(Object.keys(manifest.bin))('starts %s', async (program) => {
    expect(await shell(`${join(bin, program)} --version`)).toBe(`${manifest.version}\n`);
  });

  it('imports nothing but its dependencies, in code or in types', () => {
    const imported = Object.entries(filesIn(join(root, 'dist')))
      .filter(([path]) => /\.(js|d\.ts)$/.test(path) && !/^(bin|console\/public)\//.test(path))
      .flatMap(([, text]) => [
        ...text.matchAll(/(?:^(?:import|export) .*from |^import |\bimport\()['"]((?:@[\w.-]+\/)?\w[\w.:-]*)/gm),
      ])
      .map(([, name]) => name);
    expect(imported).toEqual(expect.arrayContaining(['zod', 'fastify', '@aws-sdk/client-ec2']));
    expect([...new Set(imported)].filter((name) => !isBuiltin(name) && !manifest.dependencies[name])).toEqual([]);
  });

  it('proposes a cluster, merges it, and plans its resize', async () => {
    await shell('butlerctl cluster create cart --team payments --workers 2; butlerctl pr merge');
    expect(user.read('rendered/clusters/payments/cart/cluster.yaml')).toContain('kind: MachineDeployment');
    expect(await shell('butlerctl cluster scale cart --memory 16Gi --dry-run')).toContain('2 machines replaced');
  });

  it("serves the console's pages and its API", async () => {
    const child = spawn(join(bin, 'butleradm'), ['console', '-o', 'json'], {
      cwd: user.cwd,
      env: user.env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => void child.kill());
    const link = new URL(JSON.parse(String(await once(child.stdout, 'data'))).url);
    const browser = new ConsoleClient(link.origin);
    const assets = (await browser.ok('/')).match(/\/assets\/[\w.-]+/g);
    const answers = await Promise.all(assets.map((asset) => browser.call(asset)));
    const types = answers.map(({ headers }) => headers.get('content-type')).sort();
    expect(types).toEqual([expect.stringContaining('javascript'), expect.stringContaining('css')]);

    await browser.ok('/api/session/token', { token: link.hash.replace('#token=', '') });
    expect((await browser.ok('/api/clusters/payments/shop')).state).toBe('Active');
  });

  it('runs the TypeScript app of docs/guides/typescript.md', async () => {
    user.write({ 'fleet/platform/edge.ts': blocksOf('docs/guides/typescript.md', 'ts')[0] });
    await shell('butlerctl synth');
    expect(user.read('rendered/clusters/payments/edge-north/cluster.yaml')).toContain('replicas: 3');
  });

  it('has types that pass good apps and catch wrong props', async () => {
    const app = scratch();
    const require = createRequire(join(root, 'package.json'));
    mkdirSync(join(app.cwd, 'node_modules'));
    for (const name of [manifest.name, 'cdk8s', 'cdk8s-plus-30']) {
      symlinkSync(dirname(require.resolve(`${name}/package.json`)), join(app.cwd, 'node_modules', name));
    }
    const example = user.read('fleet/platform/previews.ts');
    app.write({
      'package.json': '{ "type": "module" }',
      'good.ts': example,
      'bad.ts': example.replace("type: 'hosted'", "type: 'managed'").replace('start, end } },', 'start } },'),
    });
    const flags = [
      '--noEmit',
      '--strict',
      '--skipLibCheck',
      '--module',
      'nodenext',
      '--target',
      'es2022',
      '--lib',
      'es2022',
    ];
    const tsc = join(PROJECT, 'node_modules/typescript/bin/tsc');
    const { stdout } = await run(process.execPath, [tsc, ...flags, 'good.ts', 'bad.ts'], { cwd: app.cwd });
    expect(stdout.match(/^\S.*/gm)).toEqual([
      expect.stringMatching(/^bad\.ts.*"managed"/),
      expect.stringMatching(/^bad\.ts.*'end' is missing/),
    ]);
  });
});
