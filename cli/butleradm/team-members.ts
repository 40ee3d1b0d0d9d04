import { Option } from 'clipanion';
import * as f from '../../crds/fields.js';
import type { TeamRole } from '../../gitops/gate/author-roles.js';
import { addMember, removeMember, setMemberRole, type Member } from '../../gitops/operations/teams.js';
import { ResourceCommands } from '../base/resource-commands.js';
import { fromFlag } from '../input/flags.js';

const teams = new ResourceCommands('team', 'Teams');

const personFlags = () => ({
  team: Option.String(),
  email: Option.String('--email', { required: true, description: "The member's address" }),
});

const groupFlags = () => ({
  team: Option.String(),
  group: Option.String('--group', { required: true, description: "The group's name at the identity provider" }),
  identityProvider: Option.String('--identity-provider', { description: 'Where the group comes from. Default: any' }),
});

const firstRole = (): string =>
  Option.String('--role', 'viewer', { description: 'admin, operator or viewer (the default)' });
const newRole = (): string => Option.String('--role', { required: true, description: 'admin, operator or viewer' });

const roleOf = (written: string): TeamRole => fromFlag(f.role, '--role', written);

const personOf = ({ team, email }: ReturnType<typeof personFlags>): Member => ({
  team,
  list: 'users',
  name: fromFlag(f.email, '--email', email),
});

const groupOf = ({ team, group, identityProvider }: ReturnType<typeof groupFlags>): Member => ({
  team,
  list: 'groups',
  name: fromFlag(f.text, '--group', group),
  identityProvider,
});

export const commands = [
  teams.change('add-member', {
    description: 'Propose adding a person to a team',
    examples: [['As an operator', '$0 team add-member payments --email dev@example.com --role operator']],
    flags: () => ({ ...personFlags(), role: firstRole() }),
    operation: (flags) => addMember(personOf(flags), roleOf(flags.role)),
  }),
  teams.change('update-member-role', {
    description: 'Propose another role for a person in a team',
    examples: [['Promote to admin', '$0 team update-member-role payments --email dev@example.com --role admin']],
    flags: () => ({ ...personFlags(), role: newRole() }),
    operation: (flags) => setMemberRole(personOf(flags), roleOf(flags.role)),
  }),
  teams.change('remove-member', {
    description: 'Propose removing a person from a team',
    examples: [['Take the role away', '$0 team remove-member payments --email dev@example.com']],
    flags: personFlags,
    operation: (flags) => removeMember(personOf(flags)),
  }),
  teams.change('add-group', {
    description: 'Propose adding a group to a team',
    examples: [['As an operator', '$0 team add-group payments --group sre --role operator']],
    flags: () => ({ ...groupFlags(), role: firstRole() }),
    operation: (flags) => addMember(groupOf(flags), roleOf(flags.role)),
  }),
  teams.change('update-group-role', {
    description: 'Propose another role for a group in a team',
    examples: [['Promote to admin', '$0 team update-group-role payments --group sre --role admin']],
    flags: () => ({ ...groupFlags(), role: newRole() }),
    operation: (flags) => setMemberRole(groupOf(flags), roleOf(flags.role)),
  }),
  teams.change('remove-group', {
    description: 'Propose removing a group from a team',
    examples: [['Take the role away', '$0 team remove-group payments --group sre']],
    flags: groupFlags,
    operation: (flags) => removeMember(groupOf(flags)),
  }),
];
