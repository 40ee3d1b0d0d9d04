import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { FleetSettings } from '../crds/fleet-settings.js';
import { requireValid } from './diagnostic.js';
import { ButlerError } from '../lib/errors.js';
import type { Forge } from './forges/forge.js';
import { openForge } from './forges/index.js';
import type { CommitTree } from './git/commit-tree.js';
import { Repository } from './git/repository.js';
import { readSettings } from './intent/settings.js';
import { SETTINGS_FILE } from './layout.js';
import { readUserConfig } from './user-config.js';
import { WorkingTree } from './working-tree.js';

/** What work takes from the process that runs it. */
export interface Environment {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  /** Progress, for the user. */
  readonly notify: (message: string) => void;
}

const isFleet = (folder: string): boolean =>
  [SETTINGS_FILE, 'fleet/platform', 'fleet/teams', 'fleet/clusters'].some((marker) => existsSync(join(folder, marker)));

function upwards(folder: string): string | undefined {
  if (isFleet(folder)) return folder;
  return dirname(folder) === folder ? undefined : upwards(dirname(folder));
}

/** A freshly fetched repository, and its forge. */
export interface Connection {
  readonly repository: Repository;
  readonly base: CommitTree;
  readonly forge: Forge;
  readonly notify?: Environment['notify'];
}

/** The user's checkout of a fleet. */
export class Workspace {
  readonly tree: WorkingTree;

  constructor(
    readonly root: string,
    readonly environment: Environment,
  ) {
    this.tree = new WorkingTree(root);
  }

  /** By `--repo`, BUTLER_REPO, the current folder upwards, then the user's config. */
  static find(repo: string | undefined, environment: Environment): Workspace {
    const { cwd, env } = environment;
    const named = repo ?? (env.BUTLER_REPO || undefined);
    const root = named === undefined ? (upwards(cwd) ?? readUserConfig(env).repo) : resolve(cwd, named);
    if (root && isFleet(root)) return new Workspace(root, environment);
    throw new ButlerError(
      root ? `${root} is not a fleet: it has no ${SETTINGS_FILE}` : 'there is no fleet here, or in any folder above',
      'pass --repo, set BUTLER_REPO, run `butlerctl login URL`, or start one with `butleradm init DIR`',
    );
  }

  async settings(): Promise<FleetSettings> {
    const { settings, diagnostics } = readSettings((await this.tree.read([SETTINGS_FILE])).get(SETTINGS_FILE));
    requireValid(diagnostics);
    return settings;
  }

  async findRepository(): Promise<Repository | undefined> {
    return Repository.around(this.root, await this.settings(), this.environment.env);
  }

  async repository(): Promise<Repository> {
    const repository = await this.findRepository();
    if (repository) return repository;
    throw new ButlerError(
      `${this.root} is not in a Git repository`,
      'run `butleradm init` there, or edit the files alone with --local',
    );
  }

  async connect({ fetch = true } = {}): Promise<Connection> {
    const repository = await this.repository();
    const forge = await openForge(repository, await this.settings(), this.environment.notify);
    if (fetch) await repository.fetch();
    return { repository, forge, base: await repository.base(), notify: this.environment.notify };
  }
}
