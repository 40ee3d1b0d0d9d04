// Who holds which role, as API servers will know them.
import { primaryProvider } from '../../constructs/identity.js';
import { outranks, type Holder } from '../../constructs/rights/rbac.js';
import { ownerNameOf } from '../../crds/imported.js';
import { compareText, groupBy } from '../../lib/data.js';
import type { Resource } from '../../crds/kinds.js';
import type { Platform } from '../fleet.js';
import type { Resources } from '../intent.js';

/** Each user and group once, with the highest of their roles, in a fixed order. */
function highestRoles(holders: readonly Holder[]): Holder[] {
  const highest = new Map<string, Holder>();
  for (const holder of holders) {
    const key = `${holder.kind} ${holder.name}`;
    if (outranks(holder.role, highest.get(key)?.role)) highest.set(key, holder);
  }
  return [...highest].sort(([a], [b]) => compareText(a, b)).map(([, holder]) => holder);
}

export const granteeOf = ({ spec: { user, group = '', role } }: Resource<'ClusterAccess'>): Holder =>
  user ? { kind: 'user', name: user, role } : { kind: 'group', name: group, role };

/** A fleet's users and groups. Whatever it returns leaves disabled users out. */
export class People {
  /** Email addresses, in lower case. One disabled User outweighs any other with the same address. */
  readonly disabled: readonly string[];
  readonly platformAdmins: readonly Holder[];
  private readonly byTeam = new Map<string, Holder[]>();
  /** The team of each namespace of another name that came with an import, and in which it has every cluster. */
  private readonly owners = new Map<string, string>();
  private readonly withoutTeam: readonly Holder[];

  constructor(resources: Resources, tenancy: Platform['tenancy']) {
    const users = resources.all('User').map(({ spec }) => spec);
    const disabled = users.filter((user) => user.disabled).map(({ email }) => email.toLowerCase());
    this.disabled = [...new Set(disabled)].sort(compareText);
    this.platformAdmins = this.enabled(
      users.filter((user) => user.isPlatformAdmin).map(({ email }) => ({ kind: 'user', name: email, role: 'admin' })),
    );

    const trusted = primaryProvider(resources.all('IdentityProvider'))?.metadata.name;
    for (const { metadata, spec } of resources.all('Team')) {
      const { users = [], groups = [] } = spec.access ?? {};
      // The trusted issuer may have a group of the same name, with other people in it.
      const known = groups.filter(({ identityProvider = trusted }) => identityProvider === trusted);
      const members = [
        ...users.map(({ name, role = 'viewer' }): Holder => ({ kind: 'user', name, role })),
        ...known.map(({ name, role = 'viewer' }): Holder => ({ kind: 'group', name, role })),
      ];
      this.byTeam.set(metadata.name, this.enabled(members));
    }

    const clusters = resources.all('TenantCluster');
    for (const [namespace = '', same] of groupBy(clusters, ({ metadata }) => metadata.namespace)) {
      const [team = '', ...others] = new Set(same.map(ownerNameOf));
      const isGiven = same.some(({ spec }) => spec.imported?.withNamespace);
      if (isGiven && others.length === 0 && this.byTeam.has(team) && !this.byTeam.has(namespace))
        this.owners.set(namespace, team);
    }

    const everyone = (): Holder[] => [
      ...[...this.byTeam.values()].flat().map((member): Holder => ({ ...member, role: 'viewer' })),
      ...users.map(({ email }): Holder => ({ kind: 'user', name: email, role: 'viewer' })),
    ];
    this.withoutTeam = tenancy === 'Disabled' ? this.enabled(everyone()) : [];
  }

  enabled(holders: readonly Holder[]): Holder[] {
    return highestRoles(
      holders.filter(({ kind, name }) => kind === 'group' || !this.disabled.includes(name.toLowerCase())),
    );
  }

  /** The name of the team whose namespace this is, or else its own. */
  ownerOf(namespace: string): string {
    return this.owners.get(namespace) ?? namespace;
  }

  /** A team's members. A namespace of no team has none, unless tenancy is disabled: then everyone views it. */
  membersOf(namespace: string): readonly Holder[] {
    return this.byTeam.get(this.ownerOf(namespace)) ?? this.withoutTeam;
  }
}
