import type { Fleet } from '../../apps/fleet.js';
import { getAt } from '../../lib/data.js';
import type { Resource } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import { sameName } from '../gate/author-roles.js';
import { findResource } from './find.js';
import type { Operation } from './operation.js';
import { addResource, describeEdits, editSpec, topicOfEdits, withEdits, type FieldEdit } from './spec-edits.js';
import { editMember } from './teams.js';
import { shortHash } from './wording.js';
import { toLabel } from '../../lib/text.js';

type User = Resource<'User'>;

/** By the resource's name, their address or their login. */
export function findUser(fleet: Fleet, name: string): User {
  const users = fleet.resources.all('User');
  return (
    fleet.resources.get('User', name) ??
    users.find(({ spec }) => sameName(spec.email, name) || sameName(spec.forgeLogin, name)) ??
    findResource(fleet, 'User', name)
  );
}

/** Two Users with one address or login would be one person with two sets of rights. */
function requireDistinct({ resources }: Fleet, spec: object, self?: User): void {
  for (const field of ['email', 'forgeLogin'] as const) {
    const value = getAt(spec, [field]);
    if (typeof value !== 'string') continue;
    const other = resources.all('User').find((user) => user !== self && sameName(user.spec[field], value));
    if (!other) continue;
    const { name } = other.metadata;
    throw new ButlerError(
      `User ${name} already has the ${field} ${value}`,
      `change it with \`butleradm user update ${name}\``,
    );
  }
}

/** Named after the whole address, so that two open proposals cannot pick one name. */
function nameFor({ resources }: Fleet, email: string): string {
  const label = toLabel(email);
  return label && !resources.get('User', label) ? label : `${label || 'user'}-${shortHash(email)}`;
}

export const createUser =
  (email: string, edits: readonly FieldEdit[], wantedName?: string): Operation =>
  (context) => {
    const spec = { email, ...withEdits(edits) };
    requireDistinct(context.fleet, spec);
    const name = wantedName ?? nameFor(context.fleet, email);
    addResource(context, 'User', name, spec);
    return { title: `Create user ${email}`, topic: ['create', 'user', name, shortHash(email.toLowerCase())] };
  };

export const updateUser =
  (name: string, edits: readonly FieldEdit[]): Operation =>
  (context) => {
    const user = findUser(context.fleet, name);
    requireDistinct(context.fleet, withEdits(edits), user);
    editSpec(context, user, edits);
    return {
      title: `Set ${describeEdits(edits)} of user ${user.spec.email}`,
      topic: ['update', 'user', user.metadata.name, topicOfEdits(edits)],
    };
  };

export const setUserDisabled =
  (name: string, isDisabled: boolean): Operation =>
  (context) => {
    const user = findUser(context.fleet, name);
    if (!!user.spec.disabled !== isDisabled) editSpec(context, user, [[['disabled'], isDisabled || undefined]]);
    const verb = isDisabled ? 'Disable' : 'Enable';
    return { title: `${verb} user ${user.spec.email}`, topic: [verb.toLowerCase(), 'user', user.metadata.name] };
  };

/** Teams and grants name an address, not a User, so they would go on working if they were left. */
export const deleteUser =
  (name: string): Operation =>
  (context) => {
    const { fleet, draft } = context;
    const user = findUser(fleet, name);
    const { email } = user.spec;
    for (const team of fleet.resources.all('Team'))
      editMember(context, team, { team: team.metadata.name, list: 'users', name: email }, undefined);
    for (const grant of fleet.resources.all('ClusterAccess')) if (sameName(grant.spec.user, email)) draft.remove(grant);
    draft.remove(user);
    return { title: `Delete user ${email}`, topic: ['delete', 'user', user.metadata.name] };
  };
