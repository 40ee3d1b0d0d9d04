// The repository that a bootstrap writes to: one that has a fleet, or one that gets its first.
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { toYaml } from '../../lib/yaml.js';
import { ENGINE_TYPES, FORGE_TYPES } from '../../crds/fleet-settings.js';
import { requireValid } from '../diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import type { PullRequest } from '../forges/forge.js';
import { openForge } from '../forges/index.js';
import { currentPerson, identityEnv } from '../git/commit.js';
import { Git } from '../git/git.js';
import { Repository } from '../git/repository.js';
import { initFleet, settingsFor } from '../init/init.js';
import { configFile } from '../init/scaffold.js';
import { loadFleet, readSource, type LoadedFleet } from '../intent/load.js';
import { SETTINGS_FILE, withChanges } from '../layout.js';
import { contextOf, type Operation } from '../operations/operation.js';
import { submit } from '../proposals/submit.js';
import { Workspace, type Environment } from '../workspace.js';

const remoteChoice = z.object({
  remote: z.string(),
  forge: z.enum(FORGE_TYPES).optional(),
  forgeApiUrl: z.string().optional(),
  engine: z.enum(ENGINE_TYPES).optional(),
});
type RemoteChoice = z.output<typeof remoteChoice>;

/** A checkout of the user's, or a remote with the settings that a new fleet there gets. It is stored with the state. */
export const fleetChoice = z.union([z.object({ repo: z.string() }), remoteChoice]);
export type FleetChoice = z.output<typeof fleetChoice>;

export interface FleetSite {
  /** Of a new fleet, it can be used only after `write`. */
  readonly workspace: Workspace;
  readonly remoteUrl?: string;
  readonly isNew: boolean;
  /** What is merged, or what a new fleet starts from. */
  readonly base: LoadedFleet;
  /** Fails where `write` would, and changes nothing. */
  vet(operation: Operation): Promise<void>;
  /** Gives the proposal, unless the change is on the base branch now. */
  write(operation: Operation): Promise<PullRequest | undefined>;
}

/** What `butleradm init` would make, without a repository. */
export function newFleet(name: string, { remote, ...chosen }: Partial<RemoteChoice>): LoadedFleet {
  const settings = settingsFor({ ...chosen, name }, '', { top: '', path: '', baseBranch: 'main', remoteUrl: remote });
  const files = withChanges(new Map(), new Map([[SETTINGS_FILE, toYaml(settings)], configFile()]));
  return loadFleet({ files, links: [] });
}

/** The server checks the right to push before it is sent anything. */
async function requirePushable(git: Git, remote: string): Promise<void> {
  const tree = await git.text(['mktree']);
  const env = identityEnv(await currentPerson(git));
  const commit = await git.text(['commit-tree', '--no-gpg-sign', tree], { input: 'Preflight', env });
  const spec = `${commit}:refs/heads/butler/preflight`;
  const { status, stderr } = await git.attempt(['push', '--dry-run', '--no-verify', '--quiet', '--', remote, spec]);
  if (status !== 0) throw new ButlerError(`cannot push to the fleet: ${stderr}`, 'check your Git credentials');
}

async function existingSite(workspace: Workspace): Promise<FleetSite> {
  const repository = await workspace.repository();
  await repository.fetch();
  const source = await readSource(await repository.base());
  if (source.files.size === 0)
    throw new ButlerError(`the fleet is not on ${repository.baseBranch} yet`, 'merge or push it first');
  const run = async (operation: Operation, dryRun: boolean): Promise<PullRequest | undefined> => {
    const outcome = await submit(workspace, operation, { dryRun });
    requireValid(outcome.change.diagnostics);
    return 'pullRequest' in outcome ? outcome.pullRequest : undefined;
  };
  return {
    workspace,
    remoteUrl: await repository.remoteUrl(),
    isNew: false,
    base: loadFleet(source),
    async vet(operation) {
      await run(operation, true);
      await requirePushable(repository.git, repository.remote ?? '.');
    },
    write: (operation) => run(operation, false),
  };
}

function newSite(choice: RemoteChoice, name: string, workspace: Workspace): FleetSite {
  const { root, environment } = workspace;
  const git = new Git(root, environment.env);
  const base = newFleet(name, choice);
  return {
    workspace,
    remoteUrl: choice.remote,
    isNew: true,
    base,
    async vet(operation) {
      await operation(contextOf(base));
      await requirePushable(git, 'origin');
      const { settings } = base.fleet.intent;
      // Only a remote with history needs a pull request.
      const repository = (await git.commitOf('HEAD')) && (await Repository.around(root, settings, git.env));
      if (repository) await (await openForge(repository, settings, environment.notify)).login();
    },
    async write(operation) {
      await rm(root, { recursive: true, force: true });
      return (await initFleet({ ...choice, name, folder: root, operation }, environment)).pullRequest;
    },
  };
}

/** A remote is cloned afresh into `clone`, so that nothing that a killed run left there matters. */
export async function openFleetSite(
  choice: FleetChoice,
  { name, clone }: { readonly name: string; readonly clone: string },
  environment: Environment,
): Promise<FleetSite> {
  if ('repo' in choice) return existingSite(Workspace.find(choice.repo, environment));
  const { remote, ...settings } = choice;
  const { cwd, env } = environment;
  await rm(clone, { recursive: true, force: true, maxRetries: 5 });
  const cloning = ['clone', '--quiet', '--origin=origin', '--', remote, clone];
  const { status, stderr } = await new Git(cwd, env).attempt(cloning);
  if (status !== 0)
    throw new ButlerError(`cannot clone ${remote}: ${stderr}`, 'create the repository, and check your Git credentials');
  const git = new Git(clone, env);
  // A bare repository's HEAD may name a branch that was never pushed.
  if (!(await git.commitOf('HEAD')) && (await git.commitOf('origin/main')))
    await git.text(['checkout', '--quiet', 'main']);

  const workspace = new Workspace(clone, environment);
  if (!existsSync(join(clone, SETTINGS_FILE))) {
    const other = (await git.text(['ls-files', '-z'])).split('\0').find((file) => file.endsWith(`/${SETTINGS_FILE}`));
    if (!other) return newSite(choice, name, workspace);
    throw new ButlerError(
      `${remote} has a fleet in a folder: ${other}`,
      "clone it, and pass the fleet's folder as --repo",
    );
  }
  const actual = await workspace.settings();
  for (const key of ['forge', 'forgeApiUrl', 'engine'] as const) {
    if (settings[key] && settings[key] !== actual[key])
      throw new ButlerError(`the fleet in ${remote} has ${key} ${actual[key] ?? 'unset'}`, 'leave out that flag');
  }
  return existingSite(workspace);
}
