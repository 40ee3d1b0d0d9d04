import { realpathSync } from 'node:fs';
import { Git, withoutCredentials } from '../git/git.js';
import { TOOL_ROOT, TOOL_VERSION } from '../tool.js';
import { publicUrl } from '../git/remote-url.js';

/** npm's spelling of a clone URL. A runner has no SSH key, and cannot read a local path. */
function npmUrl(remote: string): string | undefined {
  if (/^https?:\/\//.test(remote)) return `git+${withoutCredentials(remote)}`;
  const [, host, path] =
    /^ssh:\/\/(?:[^/@]+@)?([^/:]+)(?::\d+)?\/(.+)$/.exec(remote) ??
    /^(?:[^/:@]+@)?([^/:]{2,}):(?!\/\/)\/?(.+)$/.exec(remote) ??
    [];
  return host && `git+https://${host.replace(/^(alt)?ssh\.(?=git(hub|lab)\.com$)/, '')}/${path}`;
}

/** Where CI can get this very tool: known only if it runs from a clone, at a commit that its origin has. */
export async function sourceOfThisTool(env: NodeJS.ProcessEnv, root = TOOL_ROOT): Promise<string | undefined> {
  const git = new Git(root, env);
  const [top, remote = '', commit, tagged, published] = await Promise.all([
    git.ask(['rev-parse', '--show-toplevel']),
    git.ask(['config', '--get', 'remote.origin.url']),
    git.commitOf('HEAD'),
    git.commitOf(`refs/tags/v${TOOL_VERSION}`),
    git.ask(['for-each-ref', '--count=1', '--contains=HEAD', 'refs/remotes/origin']),
  ]);
  // An installed package may lie inside somebody else's repository.
  if (!remote || !commit || top !== realpathSync(root)) return undefined;
  const url = npmUrl(await publicUrl(git, remote, 'origin'));
  if (!url) return undefined;
  if (tagged === commit) return `${url}#v{version}`;
  return published ? `${url}#${commit}` : undefined;
}
