import type { Fleet } from '../../apps/fleet.js';
import { secretAt } from '../../apps/secrets/credentials.js';
import { passwordSecretOf } from '../../crds/console.js';
import { getAt } from '../../lib/data.js';
import type { Resource } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import { sameName } from '../gate/author-roles.js';
import { findResource } from './find.js';
import { rotationsAfter } from './leaver-knowledge.js';
import type { Operation, OperationContext, Summary } from './operation.js';
import { addResource, describeEdits, editSpec, topicOfEdits, withEdits, type FieldEdit } from './spec-edits.js';
import { editMember } from './teams.js';
import { shortHash } from './wording.js';
import { toLabel } from '../../lib/text.js';

type User = Resource<'User'>;

const lookUp = ({ resources }: Fleet, name: string): User | undefined =>
  resources.get('User', name) ??
  resources.all('User').find(({ spec }) => sameName(spec.email, name) || sameName(spec.forgeLogin, name));

/** By the resource's name, their address or their login. */
export const findUser = (fleet: Fleet, name: string): User => lookUp(fleet, name) ?? findResource(fleet, 'User', name);

/** Two Users with one address or login would be one person with two sets of rights. */
function requireDistinct({ resources }: Fleet, spec: object, self?: User): void {
  for (const field of ['email', 'forgeLogin'] as const) {
    const value = getAt(spec, [field]);
    if (typeof value !== 'string') continue;
    const other = resources.all('User').find((user) => user !== self && sameName(user.spec[field], value));
    if (!other) continue;
    const { name } = other.metadata;
    if (other.spec.state === 'Deleted') {
      const release =
        field === 'forgeLogin' ? `, or free the login with \`butleradm user update ${name} --forge-login none\`` : '';
      throw new ButlerError(
        `${value} belongs to the deleted User ${name}`,
        `let them back in with \`butleradm user enable ${name}\`${release}`,
      );
    }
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

const isNamedBy = (email: string) => (user: User) => sameName(user.spec.email, email);

interface Leaver {
  readonly email: string;
  /** Of their User. */
  readonly name: string;
  readonly notes: readonly string[];
}

/** Somebody who holds roles only through groups may have no User. They get one, since nothing else can refuse them. */
function shutOut(context: OperationContext, who: string, edits: readonly FieldEdit[]): Leaver {
  const { fleet } = context;
  if (!lookUp(fleet, who) && who.includes('@')) {
    const name = nameFor(fleet, who);
    addResource(context, 'User', name, { email: who, ...withEdits(edits.filter(([, value]) => value !== undefined)) });
    return { email: who, name, notes: [`No User has the address ${who}, so one is added to refuse it.`] };
  }
  const { metadata, spec } = findUser(fleet, who);
  for (const user of fleet.resources.all('User').filter(isNamedBy(spec.email)))
    editSpec(context, user, changing(user, edits));
  return { email: spec.email, name: metadata.name, notes: [] };
}

/** An edit that changes nothing would still be refused for a User that an app defines. */
const changing = ({ spec }: User, edits: readonly FieldEdit[]): FieldEdit[] =>
  edits.filter(([path, value]) => getAt(spec, path) !== value);

function farewell(fleet: Fleet, { email, notes }: Leaver): Pick<Summary, 'notes' | 'nextSteps'> {
  if (lookUp(fleet, email)?.spec.state === 'Deleted')
    return { notes: [`${email} is deleted already, so only Git's history tells which roles they had.`] };
  const nextSteps = rotationsAfter(fleet, email);
  const none = `No role of ${email} reads a Secret, so there is nothing to rotate unless they had another before.`;
  return { nextSteps, notes: nextSteps.length > 0 ? notes : [...notes, none] };
}

const disableUser =
  (who: string): Operation =>
  (context) => {
    const leaver = shutOut(context, who, [[['disabled'], true]]);
    const { email, name } = leaver;
    return { title: `Disable user ${email}`, topic: ['disable', 'user', name], ...farewell(context.fleet, leaver) };
  };

const ENABLING: readonly FieldEdit[] = [
  [['disabled'], undefined],
  [['state'], undefined],
];

const enableUser =
  (who: string): Operation =>
  (context) => {
    const { metadata, spec } = findUser(context.fleet, who);
    for (const user of context.fleet.resources.all('User').filter(isNamedBy(spec.email))) {
      if (user.spec.disabled) editSpec(context, user, changing(user, ENABLING));
    }
    const title = spec.state === 'Deleted' ? `Let deleted user ${spec.email} back in` : `Enable user ${spec.email}`;
    return { title, topic: ['enable', 'user', metadata.name] };
  };

export const setUserDisabled = (who: string, isDisabled: boolean): Operation =>
  isDisabled ? disableUser(who) : enableUser(who);

/** The address and the login stay, since those are what is refused. Enabling them again brings back no role of theirs. */
const DELETING: readonly FieldEdit[] = [
  [['disabled'], true],
  [['state'], 'Deleted'],
  ...['displayName', 'groups', 'isPlatformAdmin', 'authType', 'ssoProvider'].map((field): FieldEdit => [
    [field],
    undefined,
  ]),
];

export const deleteUser =
  (who: string): Operation =>
  (context) => {
    const { fleet, draft } = context;
    const leaver = shutOut(context, who, DELETING);
    const { email, name } = leaver;
    for (const team of fleet.resources.all('Team'))
      editMember(context, team, { team: team.metadata.name, list: 'users', name: email }, undefined);
    for (const grant of fleet.resources.all('ClusterAccess')) if (sameName(grant.spec.user, email)) draft.remove(grant);
    for (const user of fleet.resources.all('User').filter(isNamedBy(email))) {
      const password = secretAt(fleet, passwordSecretOf(user));
      if (password) draft.remove(password);
    }
    return { title: `Delete user ${email}`, topic: ['delete', 'user', name], ...farewell(fleet, leaver) };
  };
