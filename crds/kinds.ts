import type * as z from 'zod';
import { addonDefinition } from './addon-definition.js';
import { managementAddon, platformAddon, tenantAddon } from './addons.js';
import { clusterBootstrap } from './cluster-bootstrap.js';
import { machineRequest } from './machine-request.js';
import { butlerConfig } from './butler-config.js';
import { butlerInstallation } from './butler-installation.js';
import { clusterAccess, identityProvider, user } from './identity.js';
import type { API_VERSION, Metadata } from './kind.js';
import { networkPool } from './network-pool.js';
import { providerConfig } from './provider-config.js';
import { team } from './team.js';
import { tenantCluster } from './tenant-cluster.js';

export const kinds = {
  TenantCluster: tenantCluster,
  TenantAddon: tenantAddon,
  ClusterAccess: clusterAccess,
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

export type SpecOf<K extends Kind> = z.output<(typeof kinds)[K]['spec']>;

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
