import { Command, Option, type CommandClass } from 'clipanion';
import type { Holder, Principal } from '../../constructs/rights/rbac.js';
import type { AccessEntry } from '../../gitops/operations/access.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { ChangeCommand } from '../change-command.js';
import { UsageMistake, type Context } from '../command.js';
import { allNamespacesOption, expiryAfter, namespaceOf, namespaceOption, selectorOf, ttlOption } from '../options.js';
import { IntentViewCommand } from '../view-command.js';

const category = 'Access';

function principalOf({ user, group }: { user?: string; group?: string }): Principal | undefined {
  if (user !== undefined && group !== undefined) throw new UsageMistake('give --user or --group, not both');
  if (user !== undefined) return { kind: 'user', name: user };
  return group === undefined ? undefined : { kind: 'group', name: group };
}

abstract class GrantCommand extends ChangeCommand {
  name = Option.String({ name: 'cluster' });
  namespace = namespaceOption();
  user = Option.String('--user', { description: 'An email address, as the identity provider spells it' });
  group = Option.String('--group', { description: "A group's name at the identity provider" });

  protected async holder(role?: string): Promise<Holder> {
    const principal = principalOf(this);
    if (!principal) throw new UsageMistake('say who: --user EMAIL, or --group NAME');
    const [{ fromFlags }, { kinds }] = await Promise.all([import('../flags.js'), import('../../crds/kinds.js')]);
    const spec = fromFlags(kinds.ClusterAccess.spec.omit({ clusterRef: true }), [
      [`--${principal.kind}`, principal.kind, principal.name],
      ['--role', 'role', role ?? 'viewer'],
    ]);
    return { ...principal, role: spec.role };
  }
}

class AccessGrant extends GrantCommand {
  static override paths = [['access', 'grant']];
  static override usage = Command.Usage({
    category,
    description: 'Propose a role inside one cluster for a user or a group',
    examples: [
      ['Let a group look', '$0 access grant shop --group support'],
      ['An admin for a day', '$0 access grant shop --user ada@example.com --role admin --ttl 1d'],
    ],
  });
  role = Option.String('--role', { description: 'admin, operator or viewer. Default: viewer' });
  ttl = ttlOption(
    'After this long, such as 8h or 7d, `butleradm sweep` proposes revoking it. It holds until that merges',
  );

  protected async operation(): Promise<Operation> {
    const holder = await this.holder(this.role);
    const { grantAccess } = await import('../../gitops/operations/access.js');
    return grantAccess(selectorOf(this), holder, this.ttl && expiryAfter(this.ttl));
  }
}

class AccessRevoke extends GrantCommand {
  static override paths = [['access', 'revoke']];
  static override usage = Command.Usage({
    category,
    description: "Propose removing a user's or a group's grants for one cluster",
    examples: [['From one person', '$0 access revoke shop --user ada@example.com']],
  });

  protected async operation(): Promise<Operation> {
    const holder = await this.holder();
    const { revokeAccess } = await import('../../gitops/operations/access.js');
    return revokeAccess(selectorOf(this), holder);
  }
}

function describeExpiry({ expiresAt }: AccessEntry): string | undefined {
  return expiresAt && Date.parse(expiresAt) <= Date.now() ? `${expiresAt} (overdue: holds until swept)` : expiresAt;
}

class AccessList extends IntentViewCommand {
  static override paths = [
    ['access', 'list'],
    ['access', 'ls'],
  ];
  static override usage = Command.Usage({
    category,
    description: 'List who holds which role in a cluster, and through what',
    examples: [
      ['In one cluster', '$0 access list shop'],
      ['All that names one person', '$0 access list --user ada@example.com'],
    ],
  });
  name = Option.String({ name: 'cluster', required: false });
  namespace = namespaceOption();
  allNamespaces = allNamespacesOption();
  user = Option.String('--user', { description: 'Only this email address, not counting its groups' });
  group = Option.String('--group', { description: 'Only this group' });

  protected async run(): Promise<void> {
    const principal = principalOf(this);
    const [{ accessTo, isSame }, { findLivingCluster }, { isTombstone }] = await Promise.all([
      import('../../gitops/operations/access.js'),
      import('../../gitops/operations/find.js'),
      import('../../constructs/model/cluster.js'),
    ]);
    const loaded = await this.loaded();
    const namespace = namespaceOf(this);
    const clusters = this.name
      ? [findLivingCluster(loaded, { name: this.name, namespace })]
      : loaded.fleet.clusters.filter(
          ({ cluster }) => !isTombstone(cluster) && (!namespace || cluster.metadata.namespace === namespace),
        );
    const entries = clusters
      .flatMap((cluster) => accessTo(loaded.fleet, cluster))
      .filter((entry) => !principal || isSame(entry, principal));
    if (entries.length > 0 && !loaded.fleet.issuer)
      this.printer.notice('API servers trust no IdentityProvider, so nobody can sign in to use these roles.');
    await this.printer.list(
      entries,
      {
        NAMESPACE: ({ namespace }) => namespace,
        CLUSTER: ({ cluster }) => cluster,
        KIND: ({ kind }) => kind,
        NAME: ({ name }) => name,
        ROLE: ({ role, isDisabled }) => (isDisabled ? 'none (disabled)' : role),
        THROUGH: ({ source }) => source,
        EXPIRES: describeExpiry,
      },
      'No roles found. Propose one with `butlerctl access grant`.',
    );
  }
}

export const accessCommands: CommandClass<Context>[] = [AccessGrant, AccessList, AccessRevoke];
