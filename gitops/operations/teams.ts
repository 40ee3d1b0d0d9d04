import { isTombstone } from '../../constructs/model/cluster.js';
import type { Resource } from '../../crds/kinds.js';
import { suggest } from '../../lib/problem.js';
import { ButlerError } from '../../lib/errors.js';
import { someOf } from '../../lib/text.js';
import { sameName, type TeamRole } from '../gate/author-roles.js';
import { teamOfFile } from '../layout.js';
import { findResource } from './find.js';
import type { Operation, OperationContext, Summary } from './operation.js';
import { addResource, describeEdits, editSpec, topicOfEdits, withEdits, type FieldEdit } from './spec-edits.js';
import { shortHash } from './wording.js';
import { isWithin } from '../../crds/imported.js';

export const createTeam =
  (name: string, edits: readonly FieldEdit[]): Operation =>
  (context) => {
    addResource(context, 'Team', name, withEdits(edits));
    return { title: `Create team ${name}`, topic: ['create', 'team', name] };
  };

export const updateTeam =
  (name: string, edits: readonly FieldEdit[]): Operation =>
  (context) => {
    editSpec(context, findResource(context.fleet, 'Team', name), edits);
    return {
      title: `Set ${describeEdits(edits)} of team ${name}`,
      topic: ['update', 'team', name, topicOfEdits(edits)],
    };
  };

/** Its Secrets go with it. */
export const deleteTeam =
  (name: string): Operation =>
  ({ fleet, objects, draft }) => {
    const team = findResource(fleet, 'Team', name);
    const clusters = fleet.resources.all('TenantCluster').filter((each) => isWithin(each, name));
    if (clusters.length > 0) {
      const names = clusters.map((each) => each.metadata.name + (isTombstone(each) ? ' (tombstone)' : ''));
      throw new ButlerError(
        `team ${name} still has ${someOf(names)}`,
        'delete its clusters with `butlerctl cluster delete`, and let `butleradm sweep` remove their tombstones',
      );
    }
    for (const { object, document } of objects.values())
      if (teamOfFile(document.file.path) === name) draft.remove(object);
    draft.remove(team);
    return { title: `Delete team ${name}`, topic: ['delete', 'team', name] };
  };

/** A person by their address, or a group. */
export interface Member {
  readonly team: string;
  readonly list: 'users' | 'groups';
  readonly name: string;
  /** Of a group. Without it, every entry of that name is meant. */
  readonly identityProvider?: string;
  /** Without an `identityProvider`, only the entry that names none is meant. */
  readonly isExact?: boolean;
}

type Entry = Omit<Member, 'team' | 'list'> & { readonly role?: TeamRole };

const labelOf = ({ list, name }: Member): string => (list === 'groups' ? `group ${name}` : name);

/** One topic for all that is done to a member, so that the latest wish replaces an earlier one. */
const summary = (title: string, { team, list, name, identityProvider }: Member): Summary => ({
  title,
  topic: [
    'member',
    team,
    name.toLowerCase(),
    shortHash([list, list === 'users' ? name.toLowerCase() : name, identityProvider ?? '']),
  ],
});

const entriesOf = ({ spec }: Resource<'Team'>, { list }: Member): readonly Entry[] => spec.access?.[list] ?? [];

/** Last first, so that removing one does not move the others. */
function positionsOf(team: Resource<'Team'>, member: Member): number[] {
  const matches = ({ name, identityProvider }: Entry): boolean =>
    member.list === 'users'
      ? sameName(name, member.name)
      : name === member.name &&
        (!(member.identityProvider ?? member.isExact) || identityProvider === member.identityProvider);
  return entriesOf(team, member)
    .flatMap((entry, index) => (matches(entry) ? [index] : []))
    .reverse();
}

function teamOf({ fleet }: OperationContext, member: Member): Resource<'Team'> {
  const team = findResource(fleet, 'Team', member.team);
  if (positionsOf(team, member).length > 0) return team;
  const names = entriesOf(team, member).map(({ name }) => name);
  const help = names.includes(member.name) ? 'check --identity-provider' : suggest(member.name, names, 'it has none');
  throw new ButlerError(`${labelOf(member)} is not in team ${member.team}`, help);
}

export const addMember =
  (member: Member, role: TeamRole = 'viewer'): Operation =>
  (context) => {
    const { list, name, identityProvider } = member;
    const team = findResource(context.fleet, 'Team', member.team);
    if (identityProvider) findResource(context.fleet, 'IdentityProvider', identityProvider);
    const entries = entriesOf(team, member);
    const existing = positionsOf(team, member).map((index) => entries[index]?.role ?? 'viewer');
    if (existing.length === 0) {
      const entry = { name, role, ...(identityProvider && { identityProvider }) };
      editSpec(context, team, [[['access', list, entries.length], entry]]);
    } else if (existing.some((held) => held !== role)) {
      throw new ButlerError(
        `${labelOf(member)} is already in team ${member.team}, as ${existing.join(' and ')}`,
        `change that with \`butleradm team update-${list === 'users' ? 'member' : 'group'}-role\``,
      );
    }
    return summary(`Add ${labelOf(member)} to team ${member.team} as ${role}`, member);
  };

/** Gives each of the member's entries the role, or removes them if there is none. */
export function editMember(context: OperationContext, team: Resource<'Team'>, member: Member, role?: TeamRole): void {
  const field = role ? ['role'] : [];
  const edits = positionsOf(team, member).map((index): FieldEdit => [['access', member.list, index, ...field], role]);
  editSpec(context, team, edits);
}

export const setMemberRole =
  (member: Member, role: TeamRole): Operation =>
  (context) => {
    editMember(context, teamOf(context, member), member, role);
    return summary(`Make ${labelOf(member)} ${role} of team ${member.team}`, member);
  };

export const removeMember =
  (member: Member): Operation =>
  (context) => {
    editMember(context, teamOf(context, member), member, undefined);
    return summary(`Remove ${labelOf(member)} from team ${member.team}`, member);
  };
