import { setTimeout } from 'node:timers/promises';
import type { FleetSettings, ForgeType } from '../../crds/fleet-settings.js';
import { ButlerError } from '../../lib/errors.js';
import type { Repository } from '../git/repository.js';
import type { Forge, HostedForgeOptions } from './forge.js';
import { openGit } from './git.js';

type Opener = (options: HostedForgeOptions) => Promise<Forge>;

/** `hosts` are those of the clone URLs that imply it. */
const hostedForges: Record<Exclude<ForgeType, 'git'>, { hosts: RegExp; open: Opener }> = {
  github: {
    hosts: /(^|\.)github\.|\.ghe\.com$/,
    open: async (options) => (await import('./github.js')).openGitHub(options),
  },
  gitlab: { hosts: /(^|\.)gitlab\./, open: async (options) => (await import('./gitlab.js')).openGitLab(options) },
  gitea: {
    hosts: /(^|\.)gitea\.|^codeberg\.org$/,
    open: async (options) => (await import('./gitea.js')).openGitea(options),
  },
};

export function forgeImpliedBy(remoteUrl = ''): ForgeType {
  const host = /^(?:\w+:\/\/)?(?:[^@/]+@)?([^:/]+)(?::|(?<=:\/\/.*)\/)/.exec(remoteUrl)?.[1]?.toLowerCase() ?? '';
  const types = Object.keys(hostedForges) as (keyof typeof hostedForges)[];
  return types.find((type) => hostedForges[type].hosts.test(host)) ?? 'git';
}

export async function openForge(
  repository: Repository,
  { forge, forgeApiUrl: apiUrl }: Pick<FleetSettings, 'forge' | 'forgeApiUrl'>,
  notify: (message: string) => void,
): Promise<Forge> {
  if (forge === 'git') return openGit(repository);
  const remoteUrl = await repository.remoteUrl();
  if (!remoteUrl)
    throw new ButlerError(
      `the fleet's forge is ${forge}, but the repository has no remote`,
      'run `git remote add origin URL`',
    );
  const { baseBranch, branchPrefix, git } = repository;
  const options = { remoteUrl, apiUrl, baseBranch, branchPrefix, env: git.env, notify, sleep: setTimeout };
  return hostedForges[forge].open(options);
}
