import { Option } from 'clipanion';
import { kinds, type SpecOf } from '../../crds/kinds.js';
import { listUsers } from '../../gitops/listings.js';
import type { FieldEdit } from '../../gitops/operations/spec-edits.js';
import { createUser, deleteUser, findUser, setUserDisabled, updateUser } from '../../gitops/operations/users.js';
import { ResourceCommands } from '../base/resource-commands.js';
import {
  booleanFlag,
  editsOf,
  inputsOf,
  listFlag,
  NONE,
  optionsOf,
  requireSome,
  textFlag,
  type FieldFlags,
} from '../input/spec-flags.js';

const users = new ResourceCommands('user', 'Users');

const userArgument = () => ({ name: Option.String({ name: 'user' }) });

const FIELDS = {
  displayName: textFlag('--display-name', 'Their name for people'),
  forgeLogin: textFlag('--forge-login', 'Their account on the forge'),
  groups: listFlag('--group', 'A group whose team roles they hold. Repeat it for each', (groups) =>
    groups.join() === NONE ? NONE : groups,
  ),
  ssoProvider: textFlag('--identity-provider', 'The identity provider that they sign in with'),
  isPlatformAdmin: booleanFlag('--admin', 'Make them a platform admin; --no-admin takes that away', (is) => is || NONE),
} satisfies FieldFlags<SpecOf<'User'>>;

const userFlags = () => optionsOf(FIELDS);

const editsFrom = (flags: ReturnType<typeof userFlags>, email?: string): FieldEdit[] =>
  editsOf(kinds.User.spec, [['--email', 'email', email], ...inputsOf(FIELDS, flags)], { email: 'someone@example.com' });

export const commands = [
  users.list({
    description: 'List the users, with their roles',
    examples: [['As data', '$0 user list -o json']],
    flags: () => ({ all: Option.Boolean('--all', false, { description: 'List deleted users too' }) }),
    items: ({ fleet }, { all }) => listUsers(fleet, all),
    columns: {
      NAME: ({ name }) => name,
      EMAIL: ({ email }) => email,
      LOGIN: ({ forgeLogin }) => forgeLogin,
      ROLES: ({ isPlatformAdmin, teams }) =>
        [...(isPlatformAdmin ? ['platform admin'] : []), ...teams.map(({ name, role }) => `${name}:${role}`)].join(
          ', ',
        ),
      STATUS: ({ state, disabled }) => (state === 'Deleted' ? state : disabled ? 'Disabled' : 'Active'),
    },
    whenEmpty: 'No users. Propose one with `butleradm user create --email ADDRESS`.',
  }),
  users.get({
    description: 'Print a User, by name, address or login',
    examples: [['By address', '$0 user get dev@example.com']],
    flags: userArgument,
    find: ({ fleet }, { name }) => findUser(fleet, name),
  }),
  users.change('create', {
    description: 'Propose a new user',
    examples: [
      [
        'Whose pull requests the gate can judge',
        '$0 user create --email dev@example.com --forge-login dev --group sre',
      ],
    ],
    flags: () => ({
      ...userFlags(),
      name: Option.String({ required: false }),
      email: Option.String('--email', {
        required: true,
        description: 'The address that teams and grants name them by',
      }),
    }),
    operation: (flags) => createUser(flags.email, editsFrom(flags, flags.email), flags.name),
  }),
  users.change('update', {
    description: "Propose a change to a user's login, groups or rights",
    examples: [
      ['Make a platform admin', '$0 user update dev@example.com --admin'],
      ['Leave all groups', '$0 user update dev@example.com --group none'],
    ],
    flags: () => ({ ...userFlags(), ...userArgument() }),
    operation: (flags) => updateUser(flags.name, requireSome(editsFrom(flags))),
  }),
  users.change('delete', {
    description: 'Propose shutting a user out, and removing their team roles and grants',
    details: 'Their User stays, marked Deleted, so that no group lets them in. An address needs no User to be deleted.',
    examples: [['By address', '$0 user delete dev@example.com']],
    flags: userArgument,
    operation: ({ name }) => deleteUser(name),
  }),
  users.change('disable', {
    description: "Propose suspending a user's rights",
    examples: [['By address', '$0 user disable dev@example.com']],
    flags: userArgument,
    operation: ({ name }) => setUserDisabled(name, true),
  }),
  users.change('enable', {
    description: 'Propose letting a disabled or deleted user back in',
    examples: [['By address', '$0 user enable dev@example.com']],
    flags: userArgument,
    operation: ({ name }) => setUserDisabled(name, false),
  }),
];
