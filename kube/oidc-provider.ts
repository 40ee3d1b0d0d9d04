// A kubeconfig's `auth-provider: oidc`: an ID token, which is renewed and written back when it ends.
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { getAt } from '../lib/data.js';
import { orElse } from '../lib/errors.js';
import { editKubeconfig } from './edit-kubeconfig.js';
import { ApiError } from './errors.js';
import type { Credential } from './exec-plugin.js';
import { readKubeconfigs, type Entry } from './kubeconfig-files.js';
import { clusterOf, userOf, type OidcSettings } from './kubeconfig-schema.js';
import { Transport, type Call } from './transport.js';

const MARGIN_MS = 10_000;
const discoverySchema = z.object({ token_endpoint: z.url() });
const tokensSchema = z.object({ id_token: z.string(), refresh_token: z.string().optional() });

function credentialOf(token = ''): Credential & { expiresAt: number } {
  const claims = orElse((): unknown => JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()));
  return { token, expiresAt: Number(getAt(claims, ['exp']) ?? 0) * 1000 - MARGIN_MS };
}

async function renew(settings: OidcSettings, timeoutSeconds: number): Promise<Partial<OidcSettings>> {
  const { 'client-id': client_id, 'client-secret': client_secret = '', 'refresh-token': refresh_token } = settings;
  if (!refresh_token) throw new Error('the id-token has ended, and there is no refresh-token: sign in again');
  // As in kubectl, the issuer is reached the way that a cluster is.
  const ask = async <T>(server: string, schema: z.ZodType<T>, call: Call): Promise<T> => {
    const authority = {
      'certificate-authority': settings['idp-certificate-authority'],
      'certificate-authority-data': settings['idp-certificate-authority-data'],
    };
    const cluster = clusterOf({ name: server, body: { server, ...authority } });
    const userEntry = { name: '', body: {} };
    const transport = new Transport(
      { currentContext: '', server, cluster, user: userOf(userEntry), userEntry },
      timeoutSeconds,
    );
    const answer = schema.safeParse(await transport.json(call).finally(() => transport.connection.close()));
    if (!answer.success)
      throw new Error(`${server} gave no ${answer.error.issues[0]?.path.join('.') || 'usable answer'}`);
    return answer.data;
  };
  const issuer = settings['idp-issuer-url'].replace(/\/$/, '');
  const { token_endpoint } = await ask(issuer, discoverySchema, { path: '/.well-known/openid-configuration' });
  const post = (fields: Record<string, string>, headers = {}): Promise<z.output<typeof tokensSchema>> =>
    ask(token_endpoint, tokensSchema, {
      method: 'POST',
      path: '',
      headers: { 'Content-Type': 'application/x-www-form-urlencoded', ...headers },
      body: new URLSearchParams({ grant_type: 'refresh_token', refresh_token, ...fields }),
    });
  // Issuers take the client's secret in a header or in the form, and the kubeconfig does not say which.
  const Authorization = `Basic ${btoa([client_id, client_secret].map(encodeURIComponent).join(':'))}`;
  const tokens = await post({}, { Authorization })
    .catch(() => post({ client_id, ...(client_secret && { client_secret }) }))
    .catch((error: unknown) => {
      throw error instanceof ApiError
        ? new Error(`${issuer} refuses the refresh-token (HTTP ${error.code}): sign in again`)
        : error;
    });
  return { 'id-token': tokens.id_token, 'refresh-token': tokens.refresh_token || refresh_token };
}

/** A refresh token may work only once, so kubectl needs the new one too. */
const save = (file: string, name: string, tokens: Partial<OidcSettings>): Promise<void> =>
  editKubeconfig(file, (text) => {
    const document = parseDocument(text, { uniqueKeys: false, merge: true });
    const users = getAt(document.toJS(), ['users']) as unknown[];
    const index = users.findIndex((user) => getAt(user, ['name']) === name);
    const path = ['users', index, 'user', 'auth-provider', 'config'];
    for (const [field, value] of Object.entries(tokens)) document.setIn([...path, field], value);
    return document.toString({ lineWidth: 0, indentSeq: false });
  });

export async function oidcToken(
  loaded: OidcSettings,
  { name, file }: Entry,
  timeoutSeconds: number,
): Promise<Credential> {
  // kubectl may have renewed it since.
  const latest = file && (await readKubeconfigs(file))?.user.get(name);
  const settings = (latest && userOf(latest)['auth-provider']?.config) || loaded;
  const present = credentialOf(settings['id-token']);
  if (Date.now() < present.expiresAt) return present;
  const tokens = await renew(settings, timeoutSeconds);
  Object.assign(loaded, tokens);
  if (latest) await save(file, name, tokens);
  return credentialOf(tokens['id-token']);
}
