// How the platform's own hosts are reached.
import type { StringMap } from '../../constructs/manifest.js';
import { traefikServiceType } from '../addons/platform-addons.js';
import type { InstallationLayer } from '../fleet.js';
import { chartRelease } from './charts.js';
import type { Context } from './model.js';
import { isPresent } from './parts.js';
import { withValue } from '../../lib/data.js';

export const ingressClassOf = ({ spec: { ingress } }: Context): string =>
  ingress?.className ?? ingress?.type ?? 'traefik';

export function ingressLayer(context: Context): InstallationLayer {
  const { ingress } = context.parts;
  const layer = { name: 'ingress', after: ['addresses'], isKept: true };
  if (!ingress) return layer;
  const name = ingressClassOf(context);
  // Helm would wait for ever for an address that nothing gives.
  const type = ingress.serviceType ?? (isPresent(context, 'metallb') ? 'LoadBalancer' : 'NodePort');
  // The console counts wrong passwords by address, and a hop between Nodes would give everybody the Node's.
  const keepsAddresses = type === 'LoadBalancer' && context.parts.metallb && context.parts.console;
  const policy = keepsAddresses ? { externalTrafficPolicy: 'Local' } : undefined;
  if (ingress.type === 'nginx') {
    const controller = {
      service: { type, ...policy },
      ingressClass: name,
      ingressClassResource: { name },
      // Hosted control planes end TLS themselves.
      extraArgs: { 'enable-ssl-passthrough': 'true' },
    };
    return { ...layer, releases: [chartRelease(context, 'ingress-nginx', ingress, { values: { controller } })] };
  }
  const version = ingress.version ?? context.versionOf('traefik');
  const fitting = { ingressClass: { name }, ...(policy && { service: { spec: policy } }) };
  const values = withValue(fitting, traefikServiceType(version), type);
  return { ...layer, releases: [chartRelease(context, 'traefik', ingress, { values })] };
}

export interface Route {
  readonly host: string;
  readonly className: string;
  readonly annotations: StringMap;
  readonly tls: readonly { readonly hosts: readonly string[]; readonly secretName: string }[];
}

/** The route to one of the platform's hosts. Without an issuer, its certificate is a Secret that the site supplies. */
export function routeTo(context: Context, name: string, host = hostIn(context, name)): Route | undefined {
  if (!host || !isPresent(context, 'ingress')) return undefined;
  const issuer = context.spec.certManager?.issuers?.[0]?.name;
  return {
    host,
    className: ingressClassOf(context),
    annotations: issuer ? { 'cert-manager.io/cluster-issuer': issuer } : {},
    tls: [{ hosts: [host], secretName: `${name}-tls` }],
  };
}

export const hostIn = ({ spec: { domain } }: Context, name: string): string | undefined =>
  domain && `${name}.${domain}`;

/** The route to a part that is of no use without one. */
export function requiredRoute(context: Context, name: 'dex' | 'console'): Route | undefined {
  const host = context.parts[name]?.host ?? hostIn(context, name);
  if (!host) context.refuse([name], `${name} has no host name without a domain`, `set spec.domain, or ${name}.host`);
  if (!isPresent(context, 'ingress')) {
    context.refuse([name], `${name} cannot be reached while ingress is off`, 'switch it on, or set ingress.external');
  }
  return routeTo(context, name, host);
}

/** Without one, the console is reached by a port-forward. */
export function consoleRoute(context: Context): Route | undefined {
  const { console } = context.parts;
  return console && (console.host ? requiredRoute(context, 'console') : routeTo(context, 'console'));
}
