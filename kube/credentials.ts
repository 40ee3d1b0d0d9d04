// Who a call says that it is, by kubectl's order of precedence.
import { readFile } from 'node:fs/promises';
import type { OutgoingHttpHeaders } from 'node:http';
import type { ClientConfig } from './config.js';
import type { Credential, PluginOptions } from './exec-plugin.js';
import type { User } from './kubeconfig-schema.js';

export interface Identity extends Pick<Credential, 'cert' | 'key'> {
  readonly headers: OutgoingHttpHeaders;
}

const basic = (name = '', password = ''): string => `Basic ${Buffer.from(`${name}:${password}`).toString('base64')}`;

/** Node writes headers as Latin-1, and the API server reads them as UTF-8. */
const asUtf8 = (value: string): string => Buffer.from(value).toString('latin1');

const escapeKey = (key: string): string =>
  key.replace(/[^\w!#$&'*+.^`|~-]/gu, (each) => Buffer.from(each).toString('hex').toUpperCase().replace(/../g, '%$&'));

function impersonation(user: User): OutgoingHttpHeaders {
  const extras = Object.entries(user['as-user-extra'] ?? {});
  const fields: [string, string[]][] = [
    ['User', user.as ? [user.as] : []],
    ['Uid', user['as-uid'] ? [user['as-uid']] : []],
    ['Group', user['as-groups']],
    ...extras.map(([key, values]): [string, string[]] => [`Extra-${escapeKey(key)}`, values]),
  ];
  const given = fields.filter(([, values]) => values.length > 0);
  return Object.fromEntries(given.map(([field, values]) => [`Impersonate-${field}`, values.map(asUtf8)]));
}

/** The file is read for each call, since it rotates. */
async function tokenOf({ token, tokenFile }: User): Promise<string | undefined> {
  if (!tokenFile) return token;
  try {
    const current = (await readFile(tokenFile, 'utf8')).trim();
    if (!current) throw new Error(`the token file ${tokenFile} is empty`);
    return current;
  } catch (error) {
    if (token) return token;
    throw error;
  }
}

export class Credentials {
  /** What a plugin or an issuer gave last. Calls that overlap share one run. */
  private issued?: Promise<Credential>;

  constructor(
    private readonly config: ClientConfig,
    private readonly options: () => PluginOptions,
  ) {}

  async identity(): Promise<Identity> {
    const { user, cluster } = this.config;
    const { protocol, username, password } = new URL(cluster.server);
    const inUrl = username && basic(decodeURIComponent(username), decodeURIComponent(password));
    // A user's credentials are never sent in the clear.
    const { token, cert, key } = protocol === 'https:' ? await this.credential() : {};
    const ofUser = token
      ? `Bearer ${token}`
      : protocol === 'https:' && user.username && basic(user.username, user.password);
    const authorization = inUrl || ofUser;
    return { cert, key, headers: { ...(authorization && { Authorization: authorization }), ...impersonation(user) } };
  }

  /** After a 401, so that the next call asks the plugin again. */
  forget(): void {
    this.issued = undefined;
  }

  private async credential(): Promise<Credential> {
    const { user } = this.config;
    const token = await tokenOf(user);
    if (token || user.username) return { token };
    const last = this.issued;
    const known = await last;
    if (known && Date.now() < (known.expiresAt ?? Infinity)) return known;
    if (this.issued && this.issued !== last) return this.issued;
    this.issued = this.issue().catch((error: unknown) => {
      this.forget();
      throw error;
    });
    return this.issued;
  }

  private async issue(): Promise<Credential> {
    const { user, cluster, userEntry } = this.config;
    if (user['auth-provider']) {
      const { oidcToken } = await import('./oidc-provider.js');
      return oidcToken(user['auth-provider'].config, userEntry, this.options().timeoutSeconds);
    }
    if (!user.exec || user['client-certificate'] || user['client-certificate-data']) return {};
    const { runPlugin } = await import('./exec-plugin.js');
    return runPlugin(user.exec, cluster, this.options());
  }
}
