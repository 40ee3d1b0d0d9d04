import {
  authenticationMap,
  managementCopier,
  MANAGEMENT_AUTHENTICATION,
} from '../../constructs/rights/authentication.js';
import { CERTIFICATE_REQUESTS } from '../../constructs/rights/credentials.js';
import { disabledUsersPolicy, TENANT_RELEASES_POLICY } from '../../constructs/rights/policies.js';
import { membersRole, readOne, teamReaders } from '../../constructs/rights/management.js';
import { allowEveryone, bindingOf } from '../../constructs/rights/rbac.js';
import type { ConfigMap, RoleBinding } from '../../constructs/upstream/kubernetes.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { Fleet } from '../fleet.js';
import { addEachInAFile, layerUnit } from './layer.js';
import { namespacesOf } from './namespace.js';
import { FLEET_IDENTITY } from './platform.js';
import type { Unit } from './unit.js';

/** Every live command checks the fleet's name, whoever runs it. */
const FLEET_IDENTITY_READERS = allowEveryone(FLEET_IDENTITY, [readOne('', 'configmaps', FLEET_IDENTITY.name)]);

/** One for each User, so that pull requests about different people do not conflict. */
const platformAdminBindings = ({ resources, people }: Fleet): RoleBinding[] =>
  resources
    .all('User')
    .filter(({ spec }) => spec.isPlatformAdmin && people.platformAdmins.some(({ name }) => name === spec.email))
    .map(({ metadata, spec }) =>
      bindingOf({
        metadata: { name: `butler-platform-admin-${metadata.name}` },
        role: { kind: 'ClusterRole', name: 'cluster-admin' },
        principals: [{ kind: 'user', name: spec.email }],
        to: 'the management cluster',
        level: 'admin',
      }),
    );

const authentication = ({ issuer, people }: Fleet): ConfigMap[] =>
  issuer
    ? [authenticationMap({ name: MANAGEMENT_AUTHENTICATION, namespace: SYSTEM_NAMESPACE }, issuer, people.disabled)]
    : [];

/** The layer is always there: one that went away would leave its last bindings behind. */
export function rightsUnits(fleet: Fleet): Unit[] {
  const { resources, people } = fleet;
  const objects = [
    ...[...namespacesOf(fleet)].filter((name) => people.membersOf(name).length > 0).map(membersRole),
    ...FLEET_IDENTITY_READERS,
    ...CERTIFICATE_REQUESTS,
    ...Object.values(TENANT_RELEASES_POLICY),
    ...(people.disabled.length > 0 ? Object.values(disabledUsersPolicy(people.disabled)) : []),
    ...authentication(fleet),
    ...(resources.all('ClusterBootstrap').length > 0
      ? managementCopier(fleet.issuer, people.disabled, fleet.installation?.spec.imageMirror)
      : []),
    ...platformAdminBindings(fleet),
    ...resources.all('Team').flatMap(({ metadata: { name } }) => teamReaders(name, people.membersOf(name))),
  ];
  return [layerUnit({ name: 'rights', after: ['base'] }, fleet.intent.settings, objects, addEachInAFile)];
}
