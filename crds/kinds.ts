import * as z from 'zod';
import { getAt } from '../lib/data.js';
import { addonDefinition } from './addon-definition.js';
import { managementAddon, platformAddon, tenantAddon } from './addons.js';
import { clusterBootstrap } from './cluster-bootstrap.js';
import { clusterProfile, clusterProfileRevision } from './cluster-profile.js';
import { machineRequest } from './machine-request.js';
import { butlerConfig } from './butler-config.js';
import { butlerInstallation } from './butler-installation.js';
import { clusterAccess, identityProvider, user } from './identity.js';
import type { API_VERSION, Metadata } from './kind.js';
import { networkPool } from './network-pool.js';
import { providerConfig } from './provider-config.js';
import { team } from './team.js';
import { tenantCluster } from './tenant-cluster.js';
import { rollout } from './rollout.js';

export const kinds = {
  TenantCluster: tenantCluster,
  TenantAddon: tenantAddon,
  ClusterAccess: clusterAccess,
  ClusterProfile: clusterProfile,
  ClusterProfileRevision: clusterProfileRevision,
  Rollout: rollout,
  Team: team,
  User: user,
  IdentityProvider: identityProvider,
  ButlerConfig: butlerConfig,
  ProviderConfig: providerConfig,
  NetworkPool: networkPool,
  AddonDefinition: addonDefinition,
  ManagementAddon: managementAddon,
  PlatformAddon: platformAddon,
  ButlerInstallation: butlerInstallation,
  ClusterBootstrap: clusterBootstrap,
  MachineRequest: machineRequest,
};

export type Kind = keyof typeof kinds;
export const KINDS = Object.keys(kinds) as Kind[];
export const isKind = (word: unknown): word is Kind => typeof word === 'string' && Object.hasOwn(kinds, word);

/** The kinds that only Butler's commands read. They have no CRD, and the platform can own them as a team can. */
const UNAPPLIED_KINDS = ['ClusterProfile', 'ClusterProfileRevision', 'Rollout'] as const;
type UnappliedKind = (typeof UNAPPLIED_KINDS)[number];
export const isUnappliedKind = (word: unknown): word is UnappliedKind => UNAPPLIED_KINDS.some((kind) => kind === word);

/** The kinds that a management cluster serves. */
export type AppliedKind = Exclude<Kind, UnappliedKind>;
export const isAppliedKind = (word: unknown): word is AppliedKind => isKind(word) && !isUnappliedKind(word);
export const APPLIED_KINDS = KINDS.filter(isAppliedKind);

export type SpecOf<K extends Kind> = z.output<(typeof kinds)[K]['spec']>;

/** The kinds that a team may declare. */
export type TeamKind = { [K in Kind]: (typeof kinds)[K]['scope'] extends 'Team' ? K : never }[Kind];
export const isTeamKind = (word: string): word is TeamKind => isKind(word) && kinds[word].scope === 'Team';
/** Those of them that are applied to a team's namespace. */
export const TEAM_KINDS = APPLIED_KINDS.filter(isTeamKind);

/** The kinds that belong to one cluster, which `spec.clusterRef` names, and that leave the fleet with it. */
export type ClusterPartKind = { [K in Kind]: 'clusterRef' extends keyof SpecOf<K> ? K : never }[Kind];
export function isClusterPartKind(word: string): word is ClusterPartKind {
  const spec: unknown = isKind(word) && kinds[word].spec;
  return spec instanceof z.ZodObject && 'clusterRef' in spec.shape;
}
export const CLUSTER_PART_KINDS = KINDS.filter(isClusterPartKind);

/** A Butler resource that has passed its schema. Without an argument, any of them. */
export type Resource<K extends Kind = Kind> = {
  [Each in K]: {
    readonly apiVersion: typeof API_VERSION;
    readonly kind: Each;
    readonly metadata: Metadata;
    readonly spec: SpecOf<Each>;
  };
}[K];

/** `payments/shop`, or the bare name outside any namespace. */
export const qualifiedName = ({ namespace, name }: { namespace?: string; name: string }): string =>
  namespace ? `${namespace}/${name}` : name;

/** `TenantCluster payments/shop`: unique in a fleet, and fit for messages. */
export const identityOf = (object: { kind: string; metadata: { namespace?: string; name: string } }): string =>
  `${object.kind} ${qualifiedName(object.metadata)}`;

/** The cluster that an object is, or is a part of, as `namespace/name`. */
export function clusterOf(object: Parameters<typeof identityOf>[0]): string | undefined {
  const { kind, metadata } = object;
  const name = kind === 'TenantCluster' ? metadata.name : getAt(object, ['spec', 'clusterRef', 'name']);
  return isKind(kind) && typeof name === 'string' ? qualifiedName({ namespace: metadata.namespace, name }) : undefined;
}
