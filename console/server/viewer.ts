// What one person may see and do in one version of the fleet. Roles are those that the gate would give them.
import type { Fleet } from '../../apps/fleet.js';
import { mayUse } from '../../apps/tenancy.js';
import { namespacesOf } from '../../apps/units/namespace.js';
import type { ProviderConfig } from '../../constructs/model/cluster.js';
import { primaryProvider } from '../../constructs/identity.js';
import { ownerNameOf } from '../../crds/imported.js';
import { qualifiedName } from '../../crds/kinds.js';
import { isAtLeast, sameName, standingOf, type Standing } from '../../gitops/gate/author-roles.js';
import type { Author } from '../../gitops/gate/rule.js';
import { teamOfFile } from '../../gitops/layout.js';
import type { ClusterName, Role } from '../api.js';
import type { Profile } from '../../apps/profiles/revisions.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';

const RENDERED_NAMESPACE =
  /^rendered\/(?:clusters|namespaces|secrets|copies)\/([^/]+)\/(?:([^/]+)\/|cluster-([^/]+)\.yaml$)?/;

/** An imported cluster may be a team's in a namespace that it shares with others. */
export function teamOf({ resources, people }: Fleet, { namespace = '', name }: Partial<ClusterName>): string {
  const cluster = name === undefined ? undefined : resources.get('TenantCluster', name, namespace);
  return people.ownerOf(cluster ? ownerNameOf(cluster) : namespace);
}

/** Whose file this is. `undefined` for the platform's, and for one outside the fleet. */
export function namespaceOfFile(path: string, fleet: Fleet): string | undefined {
  const [, namespace, folder, file] = RENDERED_NAMESPACE.exec(path) ?? [];
  if (namespace) return teamOf(fleet, { namespace, name: folder ?? file });
  return teamOfFile(path) ?? (path.startsWith('fleet/clusters/') ? fleet.defaultNamespace : undefined);
}

/** Whose a change is. */
export interface Owners {
  /** `undefined` stands for the platform. */
  readonly namespaces: readonly (string | undefined)[];
  /** It changes the Teams themselves. */
  readonly changesTeams: boolean;
}

export class Viewer {
  readonly standing: Standing;
  readonly isPlatformAdmin: boolean;
  /** By namespace. */
  readonly roles: ReadonlyMap<string, Role>;
  /** The clusters that they hold a grant for. */
  private readonly granted = new Set<string>();

  constructor(
    readonly author: Author,
    readonly fleet: Fleet,
  ) {
    this.standing = standingOf(author, fleet.resources);
    const { status, isVouchedFor, roles } = this.standing;
    // Only `butleradm console` has people whom nobody vouches for. The gate lets those do anything too.
    this.isPlatformAdmin = status === 'platform-admin' || (status === 'unknown' && !isVouchedFor);
    const teams = fleet.resources.all('Team').map(({ metadata }) => metadata.name);
    const teamless = [fleet.defaultNamespace, ...namespacesOf(fleet)].filter((name) => !teams.includes(name));
    const viewed = fleet.tenancy === 'Disabled' && status === 'member' ? teamless : [];
    this.roles = this.isPlatformAdmin
      ? new Map([...teams, ...(fleet.tenancy === 'Enforced' ? [] : teamless)].map((name) => [name, 'admin']))
      : new Map([...viewed.map((name) => [name, 'viewer'] as const), ...roles]);
    if (status !== 'disabled') this.findGrants();
  }

  private findGrants(): void {
    const { login, verifiedEmail, email, identityProvider } = this.author;
    const { resources } = this.fleet;
    // A grant is for a group of the issuer that API servers trust. Another may have a group of the same name.
    const isTrusted = identityProvider === primaryProvider(resources.all('IdentityProvider'))?.metadata.name;
    const groups = (isTrusted && this.author.groups) || [];
    const address =
      login === undefined
        ? (verifiedEmail ?? email)
        : resources.all('User').find(({ spec }) => sameName(spec.forgeLogin, login))?.spec.email;
    for (const { metadata, spec } of resources.all('ClusterAccess')) {
      if (spec.expiresAt && Date.parse(spec.expiresAt) <= Date.now()) continue;
      if (spec.group ? groups.includes(spec.group) : address && sameName(spec.user, address))
        this.granted.add(qualifiedName({ namespace: metadata.namespace, name: spec.clusterRef.name }));
    }
  }

  /** Whether the fleet knows them, and has not disabled them. An issuer may sign in the whole world. */
  get isWelcome(): boolean {
    return this.isPlatformAdmin || this.standing.status === 'member' || this.granted.size > 0;
  }

  sees(namespace: string | undefined): boolean {
    return this.isPlatformAdmin || this.roles.has(this.fleet.people.ownerOf(namespace ?? ''));
  }

  operates(namespace: string | undefined): boolean {
    return this.isPlatformAdmin || isAtLeast(this.roles.get(this.fleet.people.ownerOf(namespace ?? '')), 'operator');
  }

  administers(namespace: string | undefined): boolean {
    return this.isPlatformAdmin || this.roles.get(this.fleet.people.ownerOf(namespace ?? '')) === 'admin';
  }

  seesAll({ namespaces }: Owners): boolean {
    return namespaces.every((namespace) => this.sees(namespace));
  }

  operatesAll({ namespaces, changesTeams }: Owners): boolean {
    return namespaces.every((namespace) => (changesTeams ? this.administers(namespace) : this.operates(namespace)));
  }

  /** By the name that a cluster in that namespace refers to each with. */
  profilesFor(namespace: string): Map<string, Profile> {
    const all = this.fleet.resources.all('ClusterProfile');
    const usable = [SYSTEM_NAMESPACE, namespace].flatMap((own) =>
      all.filter(({ metadata }) => metadata.namespace === own),
    );
    return new Map(usable.map((profile) => [profile.metadata.name, profile]));
  }

  teamOf(cluster: Partial<ClusterName>): string {
    return teamOf(this.fleet, cluster);
  }

  seesCluster(cluster: ClusterName): boolean {
    return this.sees(this.teamOf(cluster)) || this.granted.has(qualifiedName(cluster));
  }

  seesFile(path: string): boolean {
    return this.sees(namespaceOfFile(path, this.fleet));
  }

  /** Those that a cluster in one of these namespaces may run on. */
  providersFor(namespaces: Iterable<string> = this.roles.keys()): ProviderConfig[] {
    const teams = [...namespaces].map((name) => this.fleet.resources.get('Team', name));
    return [...this.fleet.providers.values()].filter((provider) => teams.some((team) => mayUse(provider, team)));
  }
}
