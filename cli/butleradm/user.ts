import { Command, Option } from 'clipanion';
import { kinds } from '../../crds/kinds.js';
import type { Operation } from '../../gitops/operations/operation.js';
import type { FieldEdit } from '../../gitops/operations/spec-edits.js';
import { ChangeCommand } from '../change-command.js';
import { editsOf, NONE, requireSome, textOption } from '../spec-flags.js';
import { IntentViewCommand } from '../view-command.js';

const category = 'Users';

class UserList extends IntentViewCommand {
  static override paths = [
    ['user', 'list'],
    ['user', 'ls'],
  ];
  static override usage = Command.Usage({
    category,
    description: 'List the users, with their roles',
    examples: [['As data', '$0 user list -o json']],
  });

  protected async run(): Promise<void> {
    const { roleIn } = await import('../../gitops/gate/author-roles.js');
    const { resources } = await this.fleet();
    const teams = resources.all('Team');
    const users = resources.all('User').map(({ metadata, spec }) => ({
      name: metadata.name,
      ...spec,
      teams: teams.map((team) => ({ name: team.metadata.name, role: roleIn(team, spec) })).filter(({ role }) => role),
    }));
    await this.printer.list(
      users,
      {
        NAME: ({ name }) => name,
        EMAIL: ({ email }) => email,
        LOGIN: ({ forgeLogin }) => forgeLogin,
        ROLES: ({ isPlatformAdmin, teams }) =>
          [...(isPlatformAdmin ? ['platform admin'] : []), ...teams.map(({ name, role }) => `${name}:${role}`)].join(
            ', ',
          ),
        STATUS: ({ disabled }) => (disabled ? 'Disabled' : 'Active'),
      },
      'No users. Propose one with `butleradm user create --email ADDRESS`.',
    );
  }
}

class UserGet extends IntentViewCommand {
  static override paths = [['user', 'get']];
  static override usage = Command.Usage({
    category,
    description: 'Print a User, by name, address or login',
    examples: [['By address', '$0 user get dev@example.com']],
  });
  name = Option.String({ name: 'user' });

  protected async run(): Promise<void> {
    const { findUser } = await import('../../gitops/operations/users.js');
    await this.printer.resource(findUser(await this.fleet(), this.name));
  }
}

abstract class SaveUserCommand extends ChangeCommand {
  displayName = textOption('--display-name', 'Their name for people');
  forgeLogin = textOption('--forge-login', 'Their account on the forge');
  groups = Option.Array('--group', { description: 'A group whose team roles they hold. Repeat it for each' });
  identityProvider = textOption('--identity-provider', 'The identity provider that they sign in with');
  admin = Option.Boolean('--admin', { description: 'Make them a platform admin; --no-admin takes that away' });

  protected edits(email?: string): FieldEdit[] {
    return editsOf(
      kinds.User.spec,
      [
        ['--email', 'email', email],
        ['--display-name', 'displayName', this.displayName],
        ['--forge-login', 'forgeLogin', this.forgeLogin],
        ['--group', 'groups', this.groups?.join() === NONE ? NONE : this.groups],
        ['--identity-provider', 'ssoProvider', this.identityProvider],
        ['--admin', 'isPlatformAdmin', this.admin === false ? NONE : this.admin],
      ],
      { email: 'someone@example.com' },
    );
  }
}

class UserCreate extends SaveUserCommand {
  static override paths = [['user', 'create']];
  static override usage = Command.Usage({
    category,
    description: 'Propose a new user',
    examples: [
      [
        'Whose pull requests the gate can judge',
        '$0 user create --email dev@example.com --forge-login dev --group sre',
      ],
    ],
  });
  name = Option.String({ required: false });
  email = Option.String('--email', { required: true, description: 'The address that teams and grants name them by' });

  protected async operation(): Promise<Operation> {
    return (await import('../../gitops/operations/users.js')).createUser(this.email, this.edits(this.email), this.name);
  }
}

class UserUpdate extends SaveUserCommand {
  static override paths = [['user', 'update']];
  static override usage = Command.Usage({
    category,
    description: "Propose a change to a user's login, groups or rights",
    examples: [
      ['Make a platform admin', '$0 user update dev@example.com --admin'],
      ['Leave all groups', '$0 user update dev@example.com --group none'],
    ],
  });
  name = Option.String({ name: 'user' });

  protected async operation(): Promise<Operation> {
    return (await import('../../gitops/operations/users.js')).updateUser(this.name, requireSome(this.edits()));
  }
}

class UserDelete extends ChangeCommand {
  static override paths = [['user', 'delete']];
  static override usage = Command.Usage({
    category,
    description: 'Propose removing a user, with their team roles and grants',
    examples: [['By address', '$0 user delete dev@example.com']],
  });
  name = Option.String({ name: 'user' });

  protected async operation(): Promise<Operation> {
    return (await import('../../gitops/operations/users.js')).deleteUser(this.name);
  }
}

class UserDisable extends ChangeCommand {
  static override paths = [['user', 'disable']];
  static override usage = Command.Usage({
    category,
    description: "Propose suspending a user's rights",
    examples: [['By address', '$0 user disable dev@example.com']],
  });
  name = Option.String({ name: 'user' });

  protected async operation(): Promise<Operation> {
    return (await import('../../gitops/operations/users.js')).setUserDisabled(this.name, true);
  }
}

class UserEnable extends ChangeCommand {
  static override paths = [['user', 'enable']];
  static override usage = Command.Usage({
    category,
    description: "Propose restoring a disabled user's rights",
    examples: [['By address', '$0 user enable dev@example.com']],
  });
  name = Option.String({ name: 'user' });

  protected async operation(): Promise<Operation> {
    return (await import('../../gitops/operations/users.js')).setUserDisabled(this.name, false);
  }
}

export const userCommands = [UserList, UserGet, UserCreate, UserUpdate, UserDelete, UserDisable, UserEnable];
