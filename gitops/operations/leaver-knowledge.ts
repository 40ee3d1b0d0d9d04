// Shutting somebody out takes back nothing that they have read.
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import { providersUsing, secretAt } from '../../apps/secrets/credentials.js';
import { keyOwners, ownerOf } from '../../apps/secrets/keys.js';
import { neededSecrets } from '../../apps/secrets/needed.js';
import { originalOf } from '../../apps/secrets/platform-values.js';
import { ageKeySecret } from '../../constructs/engines/engine.js';
import { engineOf } from '../../constructs/engines/index.js';
import { isSamePlace, type ObjectMeta } from '../../constructs/manifest.js';
import { isTombstone, type ProviderConfig } from '../../constructs/model/cluster.js';
import { credentialsOf } from '../../constructs/providers/index.js';
import { clientSecretOf, CONSOLE, passwordSecretOf } from '../../crds/console.js';
import { qualifiedName } from '../../crds/kinds.js';
import { isAtLeast, roleIn, sameName } from '../gate/author-roles.js';
import type { NextStep } from './operation.js';
import { rotateKeyCommand } from './wording.js';
import { ownerNameOf } from '../../crds/imported.js';

/** Where somebody could read Secrets. A viewer could read none. */
interface Reach {
  readonly isPlatformAdmin: boolean;
  readonly teams: readonly string[];
  readonly clusters: readonly FleetCluster[];
  /** Teams that they would have operated, or a cluster of, had their token named a group that their User does not. */
  readonly doubtful: readonly string[];
}

function reachOf({ resources, clusters }: Fleet, email: string): Reach {
  const users = resources.all('User').flatMap(({ spec }) => (sameName(spec.email, email) ? spec : []));
  const person = { email, groups: users.flatMap(({ groups = [] }) => groups) };
  const isPlatformAdmin = users.some((user) => user.isPlatformAdmin);
  const teams = resources
    .all('Team')
    .filter((team) => isPlatformAdmin || isAtLeast(roleIn(team, person), 'operator'))
    .map(({ metadata }) => metadata.name);
  const isGranted = ({ grants }: FleetCluster): boolean =>
    grants.some(
      ({ spec: { user, group = '', role } }) =>
        isAtLeast(role, 'operator') && (sameName(user, email) || person.groups.includes(group)),
    );
  const groupRoles = [
    ...resources
      .all('Team')
      .flatMap(({ metadata, spec }) => (spec.access?.groups ?? []).map(({ role }) => ({ team: metadata.name, role }))),
    ...resources
      .all('ClusterAccess')
      .flatMap(({ metadata, spec }) => (spec.group ? { team: metadata.namespace ?? '', role: spec.role } : [])),
  ];
  const doubtful = groupRoles.filter(({ team, role }) => isAtLeast(role, 'operator') && !teams.includes(team));
  return {
    isPlatformAdmin,
    teams,
    clusters: clusters
      .filter(({ cluster }) => !isTombstone(cluster))
      .filter((each) => isPlatformAdmin || teams.includes(ownerNameOf(each.cluster)) || isGranted(each)),
    doubtful: isPlatformAdmin ? [] : [...new Set(doubtful.map(({ team }) => team))],
  };
}

const keySteps = (fleet: Fleet, { isPlatformAdmin, teams }: Reach): NextStep[] =>
  keyOwners(fleet)
    .filter(({ team, recipients }) => recipients.length > 0 && (team ? teams.includes(team) : isPlatformAdmin))
    .map(({ team, title }) => ({
      reason: `They may know the age key of ${title}. Rotate it before you set a Secret.`,
      command: rotateKeyCommand(team, ['NEW_PUBLIC_KEY']),
    }));

const byHand = ({ name, namespace }: ObjectMeta): string => `kubectl edit secret ${name} -n ${namespace}`;

/** The Secrets whose values reach a cluster's addons. */
const valuesOf = ({ cluster, releases }: FleetCluster): ObjectMeta[] =>
  releases
    .flatMap(({ valuesFrom = [] }) => valuesFrom)
    .map(({ name }) => ({ name, namespace: cluster.metadata.namespace }));

const copiesFor = ({ cluster }: FleetCluster): readonly ObjectMeta[] =>
  credentialsOf(cluster.provider).copiesFor?.(cluster) ?? [];

function providerSteps(fleet: Fleet, { isPlatformAdmin, clusters }: Reach): NextStep[] {
  // Some providers' cloud controllers run in the tenant, with the provider's own credentials.
  const isInside = (each: FleetCluster): boolean =>
    copiesFor(each).some((copy) => valuesOf(each).some((read) => isSamePlace(read, copy)));
  const isKnown = (provider: ProviderConfig): boolean =>
    isPlatformAdmin ||
    clusters.some((each) => each.cluster.provider.metadata.name === provider.metadata.name && isInside(each));
  const needed = neededSecrets(fleet);
  return [...fleet.providers.values()].filter(isKnown).flatMap((provider) => {
    const { name } = provider.metadata;
    const { secret, keys } = credentialsOf(provider);
    const reason = `They may know the credentials of provider ${name}. Issue new ones there, and revoke these.`;
    const files = keys.map((key) => `--from-file ${key}=FILE`).join(' ');
    return secretAt(fleet, secret)
      ? { reason, command: `butleradm secret set --provider ${name} ${files}` }
      : needed.filter((each) => each.provider === name).map((place) => ({ reason, command: byHand(place) }));
  });
}

function secretSteps(fleet: Fleet, { isPlatformAdmin, teams, clusters }: Reach): NextStep[] {
  const { resources, intent } = fleet;
  const inClusters = clusters.flatMap(valuesOf);
  const isKnown = (place: ObjectMeta): boolean =>
    isPlatformAdmin || teams.includes(place.namespace ?? '') || inClusters.some((each) => isSamePlace(each, place));
  // These have steps of their own. A password's hash tells nothing.
  const toldElsewhere = [
    CONSOLE,
    ...keyOwners(fleet).map(({ team }) => ageKeySecret(team)),
    ...resources.all('User').map(passwordSecretOf),
  ];
  const places = [
    ...intent.secrets.map(({ metadata }) => metadata),
    ...neededSecrets(fleet).filter(({ provider }) => !provider),
    ...resources.all('IdentityProvider').flatMap((provider) => clientSecretOf(provider) ?? []),
  ]
    .filter(isKnown)
    // Setting a Secret sets its copies.
    .map((place) => (secretAt(fleet, originalOf(place)) ? originalOf(place) : place))
    .filter(
      (place) => providersUsing(fleet, place).length === 0 && !toldElsewhere.some((each) => isSamePlace(each, place)),
    );
  return [...new Map(places.map((place) => [qualifiedName(place), place]))].map(([qualified, place]) => {
    const { name, namespace } = place;
    const set = ownerOf(fleet, namespace).team
      ? `butlerctl secret set ${name} --team ${namespace}`
      : `butleradm secret set ${name} -n ${namespace}`;
    const command = secretAt(fleet, place) ? `${set} --from-file KEY=FILE` : byHand(place);
    return { reason: `They may know the Secret ${qualified}.`, command };
  });
}

function clusterSteps({ isPlatformAdmin, clusters }: Reach): NextStep[] {
  const named = ({ cluster: { metadata } }: FleetCluster): string => `${metadata.name} -n ${metadata.namespace}`;
  return [
    ...clusters.map((each) => ({
      reason: isPlatformAdmin
        ? "They may know the Secrets inside each of these clusters, and the key of its CA. A renewal keeps that key: the manual's page on certificates says how to replace it."
        : 'They may know the Secrets inside each of these clusters, and hold a certificate. A copy works until it expires or the CA is replaced.',
      command: `butlerctl cluster certs rotate ${named(each)}`,
    })),
    ...clusters
      .filter(({ source }) => source.spec.sshAuthorizedKey)
      .map((each) => ({
        reason: 'They may hold the SSH key of these clusters. A new sshAuthorizedKey replaces their machines.',
        command: `butlerctl cluster edit ${named(each)}`,
      })),
  ];
}

function* platformSteps({ config, resources, intent }: Fleet): Generator<NextStep> {
  if (config.console)
    yield {
      reason: "They may know the console's signing key and forge token, with which they can propose as anybody.",
      command: `butleradm console setup --token-file FILE${engineOf(intent.settings).decryptsSops ? '' : ' --secret-file FILE'}`,
    };
  yield {
    reason: 'They may know the credential that the management cluster reads the repository with.',
    command: 'butleradm install --git-token-file FILE',
  };
  if (config.sshAuthorizedKey)
    yield {
      reason: "They may hold the platform's SSH key. A new one replaces every machine that has it.",
      command: "butleradm config set sshAuthorizedKey='NEW_PUBLIC_KEY' --replace-machines",
    };
  if (resources.all('ClusterBootstrap').length > 0)
    yield {
      reason:
        "They may hold the management cluster's admin kubeconfig and talosconfig. Read the manual's page on certificates first.",
      command: 'talosctl rotate-ca',
    };
}

/** What somebody may still know by the roles that this fleet gives them, in the order to rotate it in. */
export function rotationsAfter(fleet: Fleet, email: string): NextStep[] {
  const reach = reachOf(fleet, email);
  return [
    ...keySteps(fleet, reach),
    ...providerSteps(fleet, reach),
    ...secretSteps(fleet, reach),
    ...(reach.isPlatformAdmin ? platformSteps(fleet) : []),
    ...clusterSteps(reach),
    ...reach.doubtful.map((team) => ({
      reason: `Groups can operate clusters of ${team}. If the identity provider had them in one, rotate these Secrets too.`,
      command: `butlerctl secret list --team ${team}`,
    })),
  ];
}
