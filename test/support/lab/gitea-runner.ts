// Gitea's own runner, which runs jobs as processes of this machine, with GitHub's real actions.
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { NODE_VERSION } from '../../../gitops/ci/steps.js';
import { git } from '../forges/git.js';
import type { Gitea } from './gitea.js';
import { controllerFile } from './locations.js';
import { output } from './processes.js';
import { startInSandbox } from './sandbox.js';

export const RUNNER_FILES = ['gitea-runner', 'actions/checkout', 'actions/setup-node'];

/** Pushes a folder as a new repository, with one tag. */
export async function publish(gitea: Gitea, folder: string, name: string, tag: string, isPrivate = false) {
  const [owner, repository] = name.split('/');
  const { url, pushUrl } = await gitea.createRepository(owner, repository, { isPrivate });
  for (const args of [['init'], ['add', '--all'], ['commit', '--message=Publish'], ['tag', tag]]) git(folder, args);
  git(folder, ['push', pushUrl, 'HEAD:refs/heads/main', tag]);
  return url;
}

export function startGiteaRunner(gitea: Gitea, label: string) {
  return startInSandbox('gitea-runner', async (sandbox) => {
    await gitea.createUser('actions');
    for (const name of ['actions/checkout', 'actions/setup-node']) {
      // Gitea would queue their own tests.
      cpSync(controllerFile(name), sandbox.path(name), {
        recursive: true,
        filter: (path) => !path.endsWith('.github/workflows'),
      });
      await publish(gitea, sandbox.path(name), name, 'v4');
    }
    // setup-node finds this machine's Node in its cache, and so downloads none.
    const cached = sandbox.path(`tools/node/${NODE_VERSION}.99.0/${process.arch}`);
    mkdirSync(dirname(cached), { recursive: true });
    symlinkSync(dirname(dirname(process.execPath)), cached);
    writeFileSync(`${cached}.complete`, '');

    const envs = {
      RUNNER_TOOL_CACHE: sandbox.path('tools'),
      TMPDIR: sandbox.folder,
      npm_config_update_notifier: 'false',
    };
    const runner = {
      capacity: 2,
      fetch_interval: '1s',
      fetch_interval_max: '1s',
      labels: [`${label}:host`],
      envs,
    };
    const settings = { runner, cache: { enabled: false }, host: { workdir_parent: sandbox.path('work') } };
    const config = ['--config', sandbox.write('config.yaml', JSON.stringify(settings))];
    const { token } = (await gitea.api('POST', '/admin/actions/runners/registration-token')).body;
    const program = controllerFile('gitea-runner');
    const env = { ...sandbox.env, PATH: process.env.PATH };
    const registration = ['register', '--no-interactive', '--instance', gitea.url, '--token', token];
    await output(program, [...config, ...registration], { cwd: sandbox.folder, env });
    sandbox.spawn(program, [...config, 'daemon'], { env });
    return {};
  });
}
