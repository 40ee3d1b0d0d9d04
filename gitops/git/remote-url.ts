// A remote's URL as the rest of the world knows it, without what only this user's Git and SSH settings explain.
import { isIP } from 'node:net';
import type { Git } from './git.js';

const HTTP = /^https?:\/\//i;
const SSH_URL = /^ssh:\/\/(?<user>[^/@]+@)?(?<host>\w[\w.-]*)(?::(?<port>\d+))?\/(?<path>.*)$/;
const SCP_LIKE = /^(?<user>[^/@:]+@)?(?<host>\w[\w.-]+):(?!\/\/)(?<path>.*)$/;

const overSsh = (url: string): Partial<Record<string, string>> | undefined =>
  (SSH_URL.exec(url) ?? SCP_LIKE.exec(url))?.groups;

/** `ssh -G` prints its settings for a host, and connects to nothing. */
async function withoutAlias(url: string, env: NodeJS.ProcessEnv): Promise<string> {
  const { user, host: alias, port: given, path } = overSsh(url) ?? {};
  if (!alias) return url;
  const { run } = await import('../../lib/node/programs.js');
  const { stdout } = await run('ssh', ['-G', alias], { env, timeoutSeconds: 15 });
  const setting = (name: string): string | undefined => new RegExp(`^${name} (\\S+)`, 'm').exec(stdout.toString())?.[1];
  const host = setting('hostname') ?? alias;
  const port = given ?? setting('port') ?? '22';
  // A real name may be sent to an address, a tunnel or ssh.NAME, none of which is its web server.
  const isDetour = alias.includes('.') && (isIP(host) || !host.includes('.') || host.endsWith(`.${alias}`));
  if (isDetour || host === alias.toLowerCase()) return url;
  const server = `${user ?? `${setting('user')}@`}${host}`;
  return port === '22' ? `${server}:${path}` : `ssh://${server}:${port}/${path}`;
}

/** A rewrite to a folder, or from HTTP to SSH, says less about the forge than the URL did. */
export async function publicUrl(git: Git, configured: string, remote?: string): Promise<string> {
  const asking = remote ? ['remote', 'get-url', '--push', '--', remote] : ['ls-remote', '--get-url', '--', configured];
  const rewritten = (await git.ask(asking)) ?? configured;
  const isBetter = HTTP.test(rewritten) || (overSsh(rewritten) && !HTTP.test(configured));
  return withoutAlias(isBetter ? rewritten : configured, git.env);
}
