import { ButlerError } from '../../lib/errors.js';
import { run } from '../../lib/node/programs.js';
import { apiRoot, parseCloneUrl } from './address.js';
import type { Whereabouts } from './forge.js';

export function locateOnGitHub(options: Whereabouts): { root: string; owner: string; repo: string } {
  const clone = parseCloneUrl(options.remoteUrl);
  const root = apiRoot(options.apiUrl || options.env.GITHUB_API_URL, clone, ({ hostname, origin }) => {
    if (/^(www\.|ssh\.)?github\.com$/.test(hostname)) return 'https://api.github.com';
    return hostname.endsWith('.ghe.com') ? `https://api.${hostname}` : `${origin}/api/v3`;
  });
  return { root, owner: clone.owner, repo: clone.repo };
}

export async function findGitHubToken(
  root: string,
  env: NodeJS.ProcessEnv,
): Promise<{ token: string; source: string }> {
  for (const source of ['GH_TOKEN', 'GITHUB_TOKEN']) {
    const token = env[source]?.trim();
    if (token) return { token, source };
  }
  // The host comes from the API root, not the remote, so a stored token goes only to the server that issued it.
  const host = new URL(root).host.replace(/^api\.(?=github\.com$|.+\.ghe\.com$)/, '');
  const source = `\`gh auth token --hostname ${host}\``;
  const { exitCode, stdout } = await run('gh', ['auth', 'token', '--hostname', host], { env, timeoutSeconds: 15 });
  const token = exitCode === 0 && stdout.toString().trim();
  if (token) return { token, source };
  throw new ButlerError(
    `no GitHub token: GH_TOKEN and GITHUB_TOKEN are not set, and ${source} gave none`,
    `set GH_TOKEN, or run \`gh auth login --hostname ${host}\``,
  );
}
