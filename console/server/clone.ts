// The console's own clone. It has no checkout: nothing of the fleet is ever a file here, so nothing of it can be run.
import { mkdir } from 'node:fs/promises';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { requireValid } from '../../gitops/diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import { Git } from '../../gitops/git/git.js';
import { Repository } from '../../gitops/git/repository.js';
import { readSettings } from '../../gitops/intent/settings.js';
import { SETTINGS_FILE } from '../../gitops/layout.js';
import { Workspace, type Environment } from '../../gitops/workspace.js';

export interface Remote {
  readonly url: string;
  readonly token?: string;
}

/** Git reads its settings from the environment, which keeps the token off the disk and off command lines. */
function environmentFor({ url, token }: Remote): NodeJS.ProcessEnv {
  const header = `Authorization: Basic ${Buffer.from(`x-access-token:${token}`).toString('base64')}`;
  const settings = [
    ['user.name', 'Butler console'],
    ['user.email', 'butler-console@localhost'],
    ['http.lowSpeedLimit', '1'],
    ['http.lowSpeedTime', '30'],
    // In a container, nothing would reap it.
    ['gc.autoDetach', 'false'],
    ...(token && /^https?:/.test(url) ? [[`http.${url}.extraHeader`, header]] : []),
  ];
  const numbered = settings.flatMap(([key, value], index): [string, string | undefined][] => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return {
    ...{ GH_TOKEN: token, GITLAB_TOKEN: token, GITEA_TOKEN: token, GIT_TERMINAL_PROMPT: '0' },
    ...Object.fromEntries(numbered),
    GIT_CONFIG_COUNT: String(settings.length),
  };
}

export class Clone extends Workspace {
  private url?: string;
  /** By the fleet's name. */
  private readonly repositories = new Map<string, Repository>();
  private known?: { readonly commit: string; readonly settings: FleetSettings };

  constructor(
    folder: string,
    private readonly place: { readonly branch: string; readonly path: string },
    environment: Environment,
  ) {
    super(folder, { ...environment, env: { ...environment.env } });
  }

  /** Call it again when the token or the URL may have changed. */
  async use(remote: Remote): Promise<void> {
    const git = new Git(this.root, Object.assign(this.environment.env, environmentFor(remote)));
    if (remote.url === this.url) return;
    await mkdir(this.root, { recursive: true });
    await git.text(['init', '--quiet']);
    await git.text(['config', '--', 'remote.origin.url', remote.url]);
    // With this, a push moves the remote-tracking branch too.
    await git.text(['config', 'remote.origin.fetch', '+refs/heads/*:refs/remotes/origin/*']);
    this.url = remote.url;
  }

  private async repositoryOf(name: string): Promise<Repository> {
    const { branch: baseBranch, path } = this.place;
    const repository =
      this.repositories.get(name) ??
      (await Repository.around(this.root, { name, baseBranch }, this.environment.env, path));
    if (!repository) throw new ButlerError(`there is no clone in ${this.root}`, 'restart the console');
    this.repositories.set(name, repository);
    return repository;
  }

  override async settings(): Promise<FleetSettings> {
    const unnamed = await this.repositoryOf('-');
    let base = await unnamed.findBase();
    if (!base) await unnamed.fetch();
    base ??= await unnamed.base();
    if (base.commit === this.known?.commit) return this.known.settings;
    const bytes = (await base.read([SETTINGS_FILE])).get(SETTINGS_FILE);
    const { settings, diagnostics } = readSettings(bytes);
    try {
      if (!bytes) throw new ButlerError(`${this.place.branch} has no ${SETTINGS_FILE}`, 'check --branch and --path');
      requireValid(diagnostics, `${SETTINGS_FILE} on ${this.place.branch} has errors, or is for a newer Butler`);
    } catch (error) {
      // No other fetch can be made without settings, and the next commit may mend them.
      await unnamed.fetch();
      throw error;
    }
    this.known = { commit: base.commit, settings };
    return settings;
  }

  override async findRepository(): Promise<Repository> {
    return this.repositoryOf((await this.settings()).name);
  }
}
