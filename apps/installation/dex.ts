import type { ValuesSource } from '../../crds/addons.js';
import { chartRelease } from './charts.js';
import { refuseRepeats } from './check.js';
import { hostIn, requiredRoute } from './ingress.js';
import type { Context, InstallationLayer } from './model.js';

const secretValue = ({ name, key }: { name: string; key: string }, targetPath: string): ValuesSource => ({
  name,
  valuesKey: key,
  targetPath,
});

function check(context: Context): void {
  const { parts, spec, refuse, platform } = context;
  if (!parts.dex) {
    const host = spec.dex?.host ?? hostIn(context, 'dex');
    const user = platform.resources.all('IdentityProvider').find((each) => each.spec.oidc.issuer === `https://${host}`);
    if (spec.dex && user) {
      const message = `IdentityProvider ${user.metadata.name} signs people in through Dex, which is off`;
      refuse(['dex', 'enabled'], message, 'switch it on, or give that another issuer');
    }
    return;
  }
  const { clients = [], connectors = [] } = parts.dex;
  if (connectors.length === 0) refuse(['dex'], 'Dex does not start without a connector', 'list one in dex.connectors');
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
      staticClients: clients.map(({ secretRef, ...client }) => ({ name: client.id, ...client })),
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
