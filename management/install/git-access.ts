// How a cluster reads the fleet's repository. No message here quotes a credential.
import { createHmac } from 'node:crypto';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { ButlerError } from '../../lib/errors.js';
import { withoutCredentials } from '../../gitops/git/git.js';

/** Contents, not paths. */
export interface GitCredentials {
  readonly token?: string;
  /** Goes with the token. @default git */
  readonly username?: string;
  readonly sshKey?: string;
  readonly knownHosts?: string;
  /** The certificate authority of an HTTPS server. */
  readonly ca?: string;
}

export interface GitAccess extends GitCredentials {
  /** As it was written, without credentials. */
  readonly url: string;
  /** The same in full, since Flux does not read `git@host:path`. */
  readonly address: URL;
}

const SSH_FLAGS = '--ssh-key-file and --known-hosts-file';

export function parseGitUrl(url: string): URL | undefined {
  const full = /^[\w.-]+@[\w.-]+:/.test(url) ? `ssh://${url.replace(/:\/?/, '/')}` : url;
  return /^(https?|ssh):\/\//.test(full) && URL.canParse(full) ? new URL(full) : undefined;
}

/** The same for a repository's HTTPS and SSH URLs. */
export function repositoryOf(url: string): string {
  const { hostname = '', pathname = url } = parseGitUrl(url) ?? {};
  return (hostname + pathname.replace(/(\.git)?\/*$/, '')).toLowerCase();
}

/** The lines of a known_hosts file that may be about this server. The user's other hosts stay out of the cluster. */
function linesFor({ hostname, port }: URL, knownHosts: string): string[] {
  const host = port && port !== '22' ? `[${hostname}]:${port}` : hostname;
  const names = (pattern: string): boolean => {
    const [, salt, hash] = /^\|1\|(.+)\|(.+)$/.exec(pattern) ?? [];
    if (salt) return createHmac('sha1', Buffer.from(salt, 'base64')).update(host).digest('base64') === hash;
    return pattern.toLowerCase() === host.toLowerCase() || /[*?]/.test(pattern);
  };
  return knownHosts
    .trim()
    .split(/\s*\n\s*/)
    .filter((line) => /^(?:@\S+\s+)?([^#\s]\S*)\s/.exec(line)?.[1]?.split(',').some(names));
}

/** OpenSSH refuses a key with spaces at the ends of its lines, or without the last line break. */
const tidied = (pem: string): string => `${pem.trim().replace(/[^\S\n]*\n\s*/g, '\n')}\n`;

function hasPassphrase(key: string): boolean {
  const body = /BEGIN OPENSSH PRIVATE KEY-----([^-]+)/.exec(key)?.[1];
  // OpenSSH's format names its cipher after 19 bytes of header.
  return body ? Buffer.from(body, 'base64').toString('latin1', 19, 23) !== 'none' : key.includes('ENCRYPTED');
}

function overSsh(address: URL, { token, username, ca, sshKey, knownHosts }: GitCredentials): GitCredentials {
  if ((token ?? username ?? ca) !== undefined)
    throw new ButlerError(`${address.href} is reached by SSH`, `pass ${SSH_FLAGS}, or an HTTPS URL with --git-url`);
  if (sshKey === undefined && knownHosts === undefined) return {};
  const scan = `ssh-keyscan ${address.port ? `-p ${address.port} ` : ''}${address.hostname}`;
  if (sshKey === undefined || knownHosts === undefined)
    throw new ButlerError(`${SSH_FLAGS} go together`, `\`${scan}\` prints the host's keys; check their fingerprints`);
  if (!/-----BEGIN [A-Z ]*PRIVATE KEY-----/.test(sshKey))
    throw new ButlerError('--ssh-key-file holds no private key', 'give the file whose name does not end in .pub');
  if (hasPassphrase(sshKey))
    throw new ButlerError('the SSH key has a passphrase', "make a deploy key without: ssh-keygen -t ed25519 -N ''");
  const lines = linesFor(address, knownHosts);
  if (lines.length === 0)
    throw new ButlerError(`--known-hosts-file has no key of ${address.host}`, `add what \`${scan}\` prints`);
  return { sshKey: tidied(sshKey), knownHosts: `${lines.join('\n')}\n` };
}

function overHttp(address: URL, { token, username, ca, sshKey, knownHosts }: GitCredentials): GitCredentials {
  if ((sshKey ?? knownHosts) !== undefined)
    throw new ButlerError(`${address.href} is not an SSH URL`, 'pass --git-token-file, or an SSH URL with --git-url');
  if (ca !== undefined && !ca.includes('-----BEGIN CERTIFICATE-----'))
    throw new ButlerError('--git-ca-file holds no certificate', 'give it in PEM form');
  if (token === undefined) {
    if (username !== undefined) throw new ButlerError('--git-username needs a token', 'pass --git-token-file');
    return { ca };
  }
  if (!/^[!-~]+$/.test(token.trim()))
    throw new ButlerError('--git-token-file does not hold one token', 'put the token in it, and nothing else');
  return { token: token.trim(), username: username ?? 'git', ca };
}

/** Checks, without a network, that a cluster could use this URL with these credentials. */
export function gitAccess(
  { repositoryUrl }: FleetSettings,
  { gitUrl, remoteUrl }: { readonly gitUrl?: string; readonly remoteUrl?: string },
  credentials: GitCredentials,
): GitAccess {
  if (repositoryUrl && gitUrl && gitUrl !== repositoryUrl)
    throw new ButlerError('--git-url differs from repositoryUrl in butler.yaml', 'leave it out, or change that');
  const url = withoutCredentials(gitUrl ?? repositoryUrl ?? remoteUrl ?? '');
  const address = parseGitUrl(url);
  if (!address || address.password) {
    throw new ButlerError(
      url ? "a cluster cannot clone from the fleet's URL, which must be HTTP(S) or SSH" : 'the fleet has no remote',
      'push the fleet to a Git server that the cluster can reach, and pass its URL with --git-url',
    );
  }
  return { url, address, ...(address.protocol === 'ssh:' ? overSsh : overHttp)(address, credentials) };
}

/** Without credentials, it is for a public repository or a cluster that has them already. */
export function requireSshKey({ address, sshKey }: GitAccess): void {
  if (address.protocol === 'ssh:' && !sshKey)
    throw new ButlerError(`the cluster needs a key to read ${address.href}`, `pass ${SSH_FLAGS}`);
}
