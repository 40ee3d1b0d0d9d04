// A fleet with two teams and a person in every role.
import { cluster, type FleetFiles, harvesterProvider, resource } from '../../support/fleet.js';

/** `null` removes a file. */
export const edited = (files: FleetFiles, edits: Record<string, FleetFiles[string] | null>): FleetFiles =>
  Object.fromEntries(Object.entries({ ...files, ...edits }).filter(([, content]) => content !== null)) as FleetFiles;

export const messagesOf = ({ diagnostics }, severity = 'error'): string[] =>
  diagnostics.filter((each) => each.severity === severity).map(({ message }) => message);

/** Each name has an address range of its own. */
export function clusterOf(name: string, spec = {}, metadata = {}) {
  const third = [...name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % 250;
  const loadBalancerPool = { start: `10.1.${third}.1`, end: `10.1.${third}.8` };
  return cluster(name, { networking: { loadBalancerPool }, ...spec }, metadata);
}

export const user = (name: string, spec = {}) =>
  resource('User', name, { email: `${name}@example.com`, forgeLogin: name, ...spec });

export const MEMBERS = ['admin', 'operator', 'viewer'].map((role) => ({ name: `${role}@example.com`, role }));
export const web = (spec = {}) => resource('Team', 'web', { access: { users: MEMBERS }, ...spec });
export const data = (spec = {}) =>
  resource('Team', 'data', { access: { users: [{ name: 'neighbour@example.com', role: 'admin' }] }, ...spec });

export const TEAMS = 'fleet/platform/teams.yaml';
export const USERS = 'fleet/platform/users.yaml';
export const SHOP = 'fleet/teams/web/shop.yaml';
export const PEOPLE = [
  user('platform', { isPlatformAdmin: true }),
  user('former', { isPlatformAdmin: true, disabled: true }),
  ...['admin', 'operator', 'viewer', 'neighbour'].map((name) => user(name)),
];

export const FLEET: FleetFiles = {
  [TEAMS]: [web(), data()],
  [USERS]: PEOPLE,
  'fleet/platform/lab.yaml': harvesterProvider(),
  [SHOP]: clusterOf('shop'),
};
