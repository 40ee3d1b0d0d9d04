// Which team a cluster belongs to, and which provider it may use.
import type { ProviderConfig } from '../constructs/model/cluster.js';
import { LONGEST_LABEL } from '../constructs/model/names.js';
import { NO_PROVIDER } from '../constructs/providers/none.js';
import { ownerNameOf } from '../crds/imported.js';
import { GROUP, SYSTEM_NAMESPACE } from '../crds/kind.js';
import type { Resource } from '../crds/kinds.js';
import type { Platform } from './fleet.js';
import type { Report, Resources } from './intent.js';

export const DEFAULT_NAMESPACE = 'butler-tenants';
export const TEAM_LABEL = `${GROUP}/team`;

const SYSTEM_NAMESPACES = /^(kube-.*|.*-system|argocd|cert-manager|traefik|monitoring|velero|dex)$/;
const LONGEST_NAMESPACE = LONGEST_LABEL - 'namespace-'.length;
const PROVIDER_REF = ['spec', 'providerConfigRef', 'name'];

type Team = Resource<'Team'>;
type TenantCluster = Resource<'TenantCluster'>;

function whyNotANamespace(name: string): string | undefined {
  if (SYSTEM_NAMESPACES.test(name)) return 'that name is kept for a system namespace';
  if (name.includes('.')) return 'a namespace has no dots in its name';
  return name.length > LONGEST_NAMESPACE ? `it has more than ${LONGEST_NAMESPACE} characters` : undefined;
}

function followProvider(
  from: Resource,
  field: string,
  reference: { name: string; namespace?: string } | undefined,
  resources: Resources,
  report: Report,
): ProviderConfig | undefined {
  if (!reference) return undefined;
  const provider = resources.follow('ProviderConfig', reference.name, from, ['spec', field, 'name'], report);
  if (provider && reference.namespace && reference.namespace !== provider.metadata.namespace) {
    const message = `ProviderConfig ${reference.name} is in ${provider.metadata.namespace}, not ${reference.namespace}`;
    report(from, { path: ['spec', field, 'namespace'], message, help: 'remove the line' });
  }
  return provider;
}

/** Checks the platform's own references, and that each team's name can be a namespace. */
export function checkTenancy({ resources, defaultNamespace }: Platform, report: Report): void {
  for (const team of resources.all('Team')) {
    const { name } = team.metadata;
    const taken = name === 'default' || name === defaultNamespace ? 'it is for clusters without a team' : undefined;
    const reason = taken ?? whyNotANamespace(name);
    if (reason) {
      const message = `${name} cannot name a team, whose name is its namespace: ${reason}`;
      report(team, { path: ['metadata', 'name'], message, help: 'choose another name' });
    }
    followProvider(team, 'providerConfigRef', team.spec.providerConfigRef, resources, report);
  }
  for (const config of resources.all('ButlerConfig')) {
    followProvider(config, 'defaultProviderConfigRef', config.spec.defaultProviderConfigRef, resources, report);
    const reason = whyNotANamespace(defaultNamespace);
    if (reason) {
      const message = `${defaultNamespace} cannot hold clusters: ${reason}`;
      report(config, { path: ['spec', 'defaultNamespace'], message, help: 'choose another name' });
    }
  }
  for (const provider of resources.all('ProviderConfig')) {
    const { type, teamRef } = provider.spec.scope ?? {};
    if (teamRef) resources.follow('Team', teamRef.name, provider, ['spec', 'scope', 'teamRef', 'name'], report);
    if ((type === 'team') === !!teamRef) continue;
    const message = 'a provider has a scope.teamRef exactly when its scope.type is team';
    report(provider, { path: ['spec', 'scope'], message, help: 'give both, or neither' });
  }
}

export function teamOf(cluster: TenantCluster, { resources, tenancy }: Platform, report: Report): Team | undefined {
  const { namespace = '' } = cluster.metadata;
  const ofNamespace = resources.get('Team', namespace);
  const team = ofNamespace ?? resources.get('Team', ownerNameOf(cluster));
  const refuse = (message: string, help: string): void =>
    report(cluster, { path: ['metadata', 'namespace'], message, help });

  const named = cluster.spec.teamRef?.name;
  const teamRef = ['spec', 'teamRef', 'name'];
  if (named && resources.follow('Team', named, cluster, teamRef, report) && named !== team?.metadata.name) {
    const [message, help] = cluster.spec.imported
      ? [
          `namespace ${namespace} is team ${namespace}'s, so team ${named} cannot own a cluster in it`,
          `give it to team ${namespace}`,
        ]
      : [
          `a cluster of team ${named} lives in namespace ${named}, not ${namespace}`,
          `move it to fleet/teams/${named}/, with that namespace`,
        ];
    report(cluster, { path: teamRef, message, help });
  }
  if (team && tenancy === 'Disabled') {
    refuse(
      `teams are disabled, but ${team.metadata.name} is a team`,
      'move the cluster to fleet/clusters/, or change multiTenancy.mode',
    );
  }
  if (ofNamespace || resources.mayBeUnreadable('Team', namespace)) return team;
  const reason = namespace === SYSTEM_NAMESPACE ? undefined : whyNotANamespace(namespace);
  if (reason) refuse(`${namespace} cannot hold clusters: ${reason}`, "use a team's namespace, or remove the line");
  else if (tenancy === 'Enforced' && !team) {
    const help = cluster.spec.imported
      ? 'name one in spec.teamRef, as --team does'
      : 'move the cluster to fleet/teams/<team>/';
    refuse(`every cluster needs a team, and ${namespace} is none`, help);
  }
  return team;
}

export const mayUse = (provider: ProviderConfig, team: Team | undefined): boolean =>
  !provider.spec.scope?.teamRef || provider.spec.scope.teamRef.name === team?.metadata.name;

/** `undefined` if there is none, or if it has faults of its own. */
export function providerFor(
  cluster: TenantCluster,
  team: Team | undefined,
  { resources, config, providers }: Platform,
  report: Report,
): ProviderConfig | undefined {
  const reference = cluster.spec.providerConfigRef;
  if (cluster.spec.imported && !reference) return NO_PROVIDER;
  const inherited = (team?.spec.providerConfigRef ?? config.defaultProviderConfigRef)?.name;
  let provider: ProviderConfig | undefined;
  if (reference) provider = followProvider(cluster, 'providerConfigRef', reference, resources, report);
  else if (inherited) provider = resources.get('ProviderConfig', inherited);
  else {
    const usable = resources.all('ProviderConfig').filter((each) => mayUse(each, team));
    provider = usable.length === 1 ? usable[0] : usable.find(({ metadata }) => metadata.name === 'default');
    if (!provider && !resources.mayBeUnreadable('ProviderConfig')) {
      const names = usable.map(({ metadata }) => metadata.name).join(', ');
      report(cluster, {
        path: PROVIDER_REF,
        message: names ? 'the cluster does not say where to run' : 'the fleet has no ProviderConfig for this cluster',
        help: names ? `name a provider: ${names}` : 'add one under fleet/platform/, or with `butlerctl apply -f`',
      });
    }
  }
  if (!provider) return undefined;

  const { name } = provider.metadata;
  if (!mayUse(provider, team)) {
    const message = `ProviderConfig ${name} is for team ${provider.spec.scope?.teamRef?.name} only`;
    report(cluster, { path: PROVIDER_REF, message, help: 'choose another provider' });
  }
  return providers.get(name);
}
