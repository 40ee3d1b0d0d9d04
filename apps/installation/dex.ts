import type { ValuesSource } from '../../crds/addons.js';
import { unlessEmpty } from '../../lib/data.js';
import type { Resource } from '../../crds/kinds.js';
import type { InstallationLayer } from '../fleet.js';
import { chartRelease } from './charts.js';
import { refuseRepeats } from './check.js';
import { consoleRoute, hostIn, requiredRoute } from './ingress.js';
import type { Context } from './model.js';

const secretValue = ({ name, key }: { name: string; key: string }, targetPath: string): ValuesSource => ({
  name,
  valuesKey: key,
  targetPath,
});

const providersAt = ({ platform }: Context, host: string | undefined): Resource<'IdentityProvider'>[] =>
  platform.resources.all('IdentityProvider').filter(({ spec }) => spec.oidc.issuer === `https://${host}`);

/** Dex lets a public client use any loopback address and the device flow only while it lists no URI. */
const FOR_LOGIN = ['http://127.0.0.1:8000/callback', '/device/callback'];

/** The client of an IdentityProvider serves the console and `butlerctl login` too. */
function redirectsOf(context: Context, host: string, id: string, written: string[] = []): string[] | undefined {
  const provider = providersAt(context, host).find(({ spec }) => spec.oidc.clientID === id);
  const console = consoleRoute(context);
  const callback = provider && (provider.spec.oidc.redirectURL ?? (console && `https://${console.host}/auth/callback`));
  const listed = callback ? [...written, callback] : written;
  return unlessEmpty([...new Set(provider && listed.length > 0 ? [...listed, ...FOR_LOGIN] : listed)]);
}

function check(context: Context): void {
  const { parts, spec, refuse } = context;
  const users = providersAt(context, spec.dex?.host ?? hostIn(context, 'dex'));
  if (!parts.dex) {
    const [user] = users;
    if (spec.dex && user) {
      const message = `IdentityProvider ${user.metadata.name} signs people in through Dex, which is off`;
      refuse(['dex', 'enabled'], message, 'switch it on, or give that another issuer');
    }
    return;
  }
  const { clients = [], connectors = [] } = parts.dex;
  if (connectors.length === 0) refuse(['dex'], 'Dex does not start without a connector', 'list one in dex.connectors');
  for (const { metadata, spec: user } of users.filter(
    (each) => !clients.some(({ id }) => id === each.spec.oidc.clientID),
  )) {
    const message = `IdentityProvider ${metadata.name} names the client ${user.oidc.clientID}, which Dex does not have`;
    refuse(['dex'], message, 'add it to dex.clients');
  }
  refuseRepeats(context, ['dex', 'clients'], clients, 'id');
  refuseRepeats(context, ['dex', 'connectors'], connectors, 'id');
  for (const [index, client] of clients.entries()) {
    if (!client.public !== !client.secretRef) continue;
    refuse(['dex', 'clients', index], 'a client is public or has a secret', 'set one of public and secretRef');
  }
}

export function dexLayer(context: Context): InstallationLayer {
  const layer = { name: 'dex', after: ['ingress', 'cert-manager'], isOptional: true };
  const { dex } = context.parts;
  check(context);
  const route = dex && requiredRoute(context, 'dex');
  if (!dex || !route) return layer;
  const { clients = [], connectors = [] } = dex;
  const { host, ...ingress } = route;
  const values = {
    config: {
      issuer: `https://${host}`,
      storage: { type: 'kubernetes', config: { inCluster: true } },
      oauth2: { skipApprovalScreen: true },
      staticClients: clients.map(({ secretRef, ...client }) => ({
        name: client.id,
        ...client,
        redirectURIs: redirectsOf(context, host, client.id, client.redirectURIs),
      })),
      connectors: connectors.map(({ secrets, ...connector }) => ({ name: connector.id, ...connector })),
    },
    // Else a dollar sign in a password is read as a variable.
    env: { DEX_EXPAND_ENV: 'false' },
    ingress: { enabled: true, ...ingress, hosts: [{ host, paths: [{ path: '/', pathType: 'Prefix' }] }] },
  };
  const valuesFrom = [
    ...clients.flatMap(({ secretRef }, index) =>
      secretRef ? [secretValue(secretRef, `config.staticClients[${index}].secret`)] : [],
    ),
    ...connectors.flatMap(({ secrets = [] }, index) =>
      secrets.map((secret) => secretValue(secret, `config.connectors[${index}].config.${secret.field}`)),
    ),
  ];
  return { ...layer, releases: [chartRelease(context, 'dex', dex, { values, valuesFrom })] };
}
