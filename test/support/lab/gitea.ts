import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { userInfo } from 'node:os';
import { dirname } from 'node:path';
import { json } from 'node:stream/consumers';
import { isRoot, labProgram } from './install.js';
import { freePort } from './ports.js';
import { probe } from './probe.js';
import { output } from './processes.js';
import { type Sandbox, startInSandbox } from './sandbox.js';
import { keepConnections } from '../servers.js';

export type Gitea = Awaited<ReturnType<typeof startGitea>>;

const admin = 'lab-admin';

interface Options {
  /** An address of the test hosts' network, to listen on in place of loopback. */
  readonly address?: string;
  /** Where it believes itself to be, behind a proxy. */
  readonly publicUrl?: string;
  /** Another Gitea than the lab's. Its templates may lie beside it. */
  readonly program?: string;
  /** It reads workflows and queues their jobs. A runner takes its actions from this server too. */
  readonly actions?: boolean;
  /** `immediate` leaves no background work to wait for, but hangs with reviews and Actions. */
  readonly queue?: 'level' | 'immediate';
}

/** A real Gitea on loopback. */
export function startGitea(options: Options = {}) {
  return startInSandbox('gitea', async (sandbox) => {
    const port = await freePort();
    const url = `http://${options.address ?? '127.0.0.1'}:${port}`;
    const password = randomUUID();
    await launch(sandbox, new URL(url), password, { publicUrl: url, ...options });

    async function request(method: string, path: string, body: unknown, authorization: string) {
      const response = await fetch(`${url}/api/v1/${path.replace(/^\//, '')}`, {
        method,
        headers: { authorization, 'content-type': 'application/json' },
        body: body == null ? undefined : JSON.stringify(body),
      });
      const text = await response.text();
      const isJson = text !== '' && response.headers.get('content-type')?.includes('json');
      return { status: response.status, body: isJson ? JSON.parse(text) : text };
    }

    async function create(path: string, body: object, authorization: string) {
      const reply = await request('POST', path, body, authorization);
      if (reply.status !== 201) throw new Error(`POST ${path}: ${reply.status} ${JSON.stringify(reply.body)}`);
      return reply.body;
    }

    const tokens = new Map<string, string>();
    async function issueToken(name: string): Promise<string> {
      const login = `Basic ${btoa(`${name}:${password}`)}`;
      const { sha1 } = await create(`/users/${name}/tokens`, { name: 'lab', scopes: ['all'] }, login);
      tokens.set(name, sha1);
      return sha1;
    }
    const adminToken = await issueToken(admin);
    const asAdmin = `token ${adminToken}`;

    return {
      url,
      adminToken,
      /** Every user's password, for the sign-in page. */
      password,

      /** Calls a path below /api/v1, by default as the administrator. Gives `{ status, body }` whatever the status. */
      api: (method: string, path: string, body?: unknown, token = adminToken) =>
        request(method, path, body, `token ${token}`),

      /** Gives the new user's token. */
      async createUser(name: string) {
        const user = { username: name, email: `${name}@lab.example`, password, must_change_password: false };
        await create('/admin/users', user, asAdmin);
        return issueToken(name);
      },

      /** An empty repository of an existing user or organization. `pushUrl` carries credentials that may push. */
      async createRepository(owner: string, name: string, { isPrivate = false } = {}) {
        await create(`/admin/users/${owner}/repos`, { name, private: isPrivate, default_branch: 'main' }, asAdmin);
        const pusher = tokens.has(owner) ? owner : admin;
        const cloneUrl = `${url}/${owner}/${name}.git`;
        return { url: cloneUrl, pushUrl: cloneUrl.replace('//', `//${pusher}:${tokens.get(pusher)}@`) };
      },

      /**
       * Gives the head commits of pull requests whose push Gitea has finished with, as they come. It dismisses approvals
       * in the background, and only the webhook that follows tells when that is over.
       */
      async followPushes(owner: string, name: string) {
        const commits: string[] = [];
        const server = createServer(keepConnections, async (incoming, outgoing) => {
          commits.push(((await json(incoming)) as any).pull_request.head.sha);
          outgoing.end();
        });
        await once(server.listen(0, '127.0.0.1'), 'listening');
        const config = { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, content_type: 'json' };
        const hook = { type: 'gitea', active: true, events: ['pull_request_sync'], config };
        await create(`/repos/${owner}/${name}/hooks`, hook, asAdmin);
        return { commits, stop: () => server.close().closeAllConnections() };
      },

      /** Makes pushes three times as fast: Gitea still learns of each, but no longer vets it. */
      skipPushChecks(owner: string, name: string) {
        for (const hook of ['pre-receive', 'update'])
          rmSync(sandbox.path(`repositories/${owner}/${name}.git/hooks/${hook}`));
      },
    };
  });
}

async function launch(sandbox: Sandbox, url: URL, password: string, chosen: Options) {
  const account = await serverAccount();
  const config = sandbox.write('app.ini', settings(sandbox.folder, url, account.username, chosen));
  if (isRoot) for (const path of [sandbox.folder, config]) chownSync(path, account.uid, account.gid);

  const { program = labProgram('gitea') } = chosen;
  const common = ['--config', config, '--work-path', sandbox.folder];
  const options = {
    cwd: sandbox.folder,
    env: { ...sandbox.env, USER: account.username },
    ...(isRoot && { uid: account.uid, gid: account.gid }),
  };
  const administrator = [`--username=${admin}`, `--password=${password}`, `--email=${admin}@lab.example`, '--admin'];
  const gitea = (...args: string[]) => output(program, [...common, ...args], options);
  await gitea('migrate');
  await gitea('admin', 'user', 'create', ...administrator, '--must-change-password=false');
  await sandbox.spawn(program, [...common, 'web'], options).ready(() => probe(`${url}api/healthz`));
}

// Gitea will not run as root.
async function serverAccount() {
  if (!isRoot) return userInfo();
  const id = async (flag: string) => Number(await output('id', [flag, 'nobody']));
  return { username: 'nobody', uid: await id('-u'), gid: await id('-g') };
}

function settings(
  folder: string,
  url: URL,
  user: string,
  { publicUrl, program, actions = false, queue = 'level' }: Options,
) {
  const switchedOff = ['cron', 'cron.update_checker', 'federation', 'mirror', 'packages'];
  return `
RUN_USER = ${user}
WORK_PATH = ${folder}

[server]
HTTP_ADDR = ${url.hostname}
HTTP_PORT = ${url.port}
ROOT_URL = ${publicUrl}/
LOCAL_ROOT_URL = ${url}
DISABLE_SSH = true
OFFLINE_MODE = true
${program ? `STATIC_ROOT_PATH = ${dirname(program)}` : ''}

[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000

[security]
INSTALL_LOCK = true

; Under load, a channel queue that drops duplicates can leave an item marked as queued. Gitea then never checks
; that pull request again, and it cannot be merged.
[queue]
TYPE = ${queue}

; A level queue is polled, so noticing a push would take a second or two each time. This one drops nothing.
[queue.push_update]
TYPE = ${queue === 'level' ? 'channel' : queue}

[queue.webhook_sender]
TYPE = ${queue === 'level' ? 'channel' : queue}

[webhook]
ALLOWED_HOST_LIST = loopback
; The receiver shares its thread with the test, and Gitea delivers only once.
DELIVER_TIMEOUT = 90

[repository]
ROOT = ${folder}/repositories
DISABLE_MIGRATIONS = true

; Otherwise each merge has Gitea try every other open pull request at once, and not when it is next asked for.
; Asking hangs with the immediate queue.
[repository.pull-request]
DELAY_CHECK_FOR_INACTIVE_DAYS = ${queue === 'immediate' ? -1 : 0}

; Gitea makes a scratch repository for each open pull request at each push, and these would double the cost.
[git.config]
maintenance.auto = false
receive.autogc = false
init.templateDir =

[actions]
ENABLED = ${actions}
DEFAULT_ACTIONS_URL = self

[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false

[openid]
ENABLE_OPENID_SIGNIN = false

${switchedOff.map((section) => `[${section}]\nENABLED = false`).join('\n\n')}
`;
}
