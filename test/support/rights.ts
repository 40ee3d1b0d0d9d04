// A fleet with two teams, and someone in every role.
import { cluster, openHarvesterProvider, resource } from './fleet.js';

export const email = (name: string) => `${name}@example.com`;

export const identityProvider = (oidc = {}, name = 'company', spec = {}) =>
  resource('IdentityProvider', name, {
    type: 'oidc',
    oidc: { issuer: 'https://id.example.com', clientID: 'butler', ...oidc },
    ...spec,
  });

export const user = (name: string, spec = {}) => resource('User', name, { email: email(name), ...spec });

export const grant = (name: string, spec: object) =>
  resource('ClusterAccess', name, { clusterRef: { name: 'shop' }, role: 'viewer', ...spec });

export const team = (name: string, users: Record<string, string> = {}, groups: object[] = []) =>
  resource('Team', name, {
    access: { users: Object.entries(users).map(([who, role]) => ({ name: email(who), role })), groups },
  });

export const WEB = team('web', { admin: 'admin', operator: 'operator', viewer: 'viewer' }, [
  { name: 'developers', role: 'operator' },
]);

/** Team `web` with the cluster `shop`, and team `data` with `lake`. */
export const twoTeams = ({
  web = WEB as object,
  platform = [identityProvider()] as object[],
  shop = cluster('shop') as object,
  inWeb = [] as object[],
} = {}) => ({
  'fleet/platform/platform.yaml': [web, team('data', { neighbour: 'admin' }), openHarvesterProvider(), ...platform],
  'fleet/teams/web/shop.yaml': [shop, ...inWeb],
  'fleet/teams/data/lake.yaml': cluster(
    'lake',
    { networking: { loadBalancerPool: { start: '192.0.2.32', end: '192.0.2.39' } } },
    { namespace: 'data' },
  ),
});
