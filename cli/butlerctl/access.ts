import { Option } from 'clipanion';
import type { Holder, Principal } from '../../constructs/rights/rbac.js';
import { kinds } from '../../crds/kinds.js';
import { listAccess } from '../../gitops/listings.js';
import { grantAccess, revokeAccess, type AccessEntry } from '../../gitops/operations/access.js';
import { UsageMistake } from '../../lib/errors.js';
import { ResourceCommands } from '../base/resource-commands.js';
import { fromFlags } from '../input/flags.js';
import {
  allNamespacesOption,
  expiryAfter,
  namespaceOf,
  namespaceOption,
  selectorOf,
  ttlOption,
} from '../input/options.js';

const access = new ResourceCommands('access', 'Access');

function principalOf({ user, group }: { user?: string; group?: string }): Principal | undefined {
  if (user !== undefined && group !== undefined) throw new UsageMistake('give --user or --group, not both');
  if (user !== undefined) return { kind: 'user', name: user };
  return group === undefined ? undefined : { kind: 'group', name: group };
}

const grantFlags = () => ({
  name: Option.String({ name: 'cluster' }),
  namespace: namespaceOption(),
  user: Option.String('--user', { description: 'An email address, as the identity provider spells it' }),
  group: Option.String('--group', { description: "A group's name at the identity provider" }),
});

function holderOf(flags: ReturnType<typeof grantFlags>, role?: string): Holder {
  const principal = principalOf(flags);
  if (!principal) throw new UsageMistake('say who: --user EMAIL, or --group NAME');
  const spec = fromFlags(kinds.ClusterAccess.spec.omit({ clusterRef: true }), [
    [`--${principal.kind}`, principal.kind, principal.name],
    ['--role', 'role', role ?? 'viewer'],
  ]);
  return { ...principal, role: spec.role };
}

function describeExpiry({ expiresAt }: AccessEntry): string | undefined {
  return expiresAt && Date.parse(expiresAt) <= Date.now() ? `${expiresAt} (ended)` : expiresAt;
}

export const commands = [
  access.change('grant', {
    description: 'Propose a role inside one cluster for a user or a group',
    examples: [
      ['Let a group look', '$0 access grant shop --group support'],
      ['An admin for a day', '$0 access grant shop --user ada@example.com --role admin --ttl 1d'],
    ],
    flags: () => ({
      ...grantFlags(),
      role: Option.String('--role', { description: 'admin, operator or viewer. Default: viewer' }),
      ttl: ttlOption('It ends after this long, such as 8h or 7d'),
    }),
    operation: (flags) =>
      grantAccess(selectorOf(flags), holderOf(flags, flags.role), flags.ttl && expiryAfter(flags.ttl)),
  }),
  access.list({
    description: 'List who holds which role in a cluster, and through what',
    examples: [
      ['In one cluster', '$0 access list shop'],
      ['All that names one person', '$0 access list --user ada@example.com'],
    ],
    flags: () => ({
      name: Option.String({ name: 'cluster', required: false }),
      namespace: namespaceOption(),
      allNamespaces: allNamespacesOption(),
      user: Option.String('--user', { description: 'Only this email address, not counting its groups' }),
      group: Option.String('--group', { description: 'Only this group' }),
    }),
    items({ loaded, fleet }, flags) {
      const entries = listAccess(loaded, { name: flags.name, namespace: namespaceOf(flags) }, principalOf(flags));
      if (entries.length > 0 && !fleet.issuer)
        flags.environment.notify('API servers trust no IdentityProvider, so nobody can sign in to use these roles.');
      return entries;
    },
    columns: {
      NAMESPACE: ({ namespace }) => namespace,
      CLUSTER: ({ cluster }) => cluster,
      KIND: ({ kind }) => kind,
      NAME: ({ name }) => name,
      ROLE: ({ role, isDisabled }) => (isDisabled ? 'none (disabled)' : role),
      THROUGH: ({ source }) => source,
      EXPIRES: describeExpiry,
    },
    whenEmpty: 'No roles found. Propose one with `butlerctl access grant`.',
  }),
  access.change('revoke', {
    description: "Propose removing a user's or a group's grants for one cluster",
    examples: [['From one person', '$0 access revoke shop --user ada@example.com']],
    flags: grantFlags,
    operation: (flags) => revokeAccess(selectorOf(flags), holderOf(flags)),
  }),
];
