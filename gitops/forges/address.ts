import { ButlerError } from '../../lib/errors.js';

/** A clone URL taken apart, without its credentials. */
export interface CloneAddress {
  /** Where the forge's web server is, as far as the clone URL tells. A local path has none. */
  readonly site?: URL;
  /** Only an HTTP(S) path includes the folder that a forge may be served under. */
  readonly overHttp: boolean;
  /** The whole path, without `.git`. */
  readonly segments: readonly string[];
  readonly owner: string;
  readonly repo: string;
}

const urlScheme = /^[a-z][a-z0-9+.-]*:\/\//i;
const scpLike = /^(?:[^/]*@)?(?<host>\[[^\]]+\]|[^/:@]{2,}):(?<path>.*)$/;

const isHttp = (url: URL): boolean => url.protocol === 'http:' || url.protocol === 'https:';

// These errors do not quote the URL: one that cannot be parsed cannot be rid of its password either.
export function parseCloneUrl(remoteUrl: string): CloneAddress {
  const { path, ...server } = splitCloneUrl(remoteUrl.trim());
  const segments = path
    .replace(/\/?\.git\/*$/, '')
    .split('/')
    .filter(Boolean);
  const [owner, repo] = segments.slice(-2);
  if (!owner || !repo) throw unusableRemote();
  return { ...server, segments, owner, repo };
}

function splitCloneUrl(remoteUrl: string): { site?: URL; overHttp: boolean; path: string } {
  const scp = urlScheme.test(remoteUrl) ? undefined : scpLike.exec(remoteUrl)?.groups;
  if (!scp && !urlScheme.test(remoteUrl)) return { overHttp: false, path: remoteUrl };
  try {
    const url = new URL(scp ? `ssh://${scp.host}/${scp.path}` : remoteUrl);
    const path = decodeURIComponent(url.pathname);
    if (url.protocol === 'file:') return { overHttp: false, path };
    // An SSH port says nothing about the web server's.
    return { site: new URL(isHttp(url) ? url.origin : `https://${url.hostname}`), overHttp: isHttp(url), path };
  } catch {
    throw unusableRemote();
  }
}

const unusableRemote = (): ButlerError =>
  new ButlerError(
    "the remote's URL does not name an owner and a repository",
    'check `git remote -v`: the URL should look like https://HOST/OWNER/REPO.git or git@HOST:OWNER/REPO.git',
  );

/** The configured API root if there is one, else the one that `derive` finds. It has no credentials or final slash. */
export function apiRoot(configured: string | undefined, clone: CloneAddress, derive: (site: URL) => string): string {
  if (configured) return normalizeRoot(configured);
  if (clone.site) return derive(clone.site);
  throw new ButlerError(
    'the remote is a local path, so there is no server to ask about pull requests',
    "set the forge's API URL, or use the forge `git`",
  );
}

function normalizeRoot(root: string): string {
  const url = URL.canParse(root) ? new URL(root) : undefined;
  if (!url || !isHttp(url)) {
    throw new ButlerError("the forge's API URL is not an HTTP(S) URL", 'write it in full, starting with https://');
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}
