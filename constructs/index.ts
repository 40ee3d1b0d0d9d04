// The public library. Whatever is exported here stays, so think twice before adding to it.
export { ClusterApiResources, type ClusterApiResourcesProps } from './library/cluster-api-resources.js';
export type { ResourceProps } from './library/props.js';
export {
  AddonDefinition,
  ButlerConfig,
  ButlerInstallation,
  ClusterAccess,
  ClusterBootstrap,
  ClusterProfile,
  IdentityProvider,
  ManagementAddon,
  NetworkPool,
  PlatformAddon,
  ProviderConfig,
  Team,
  TenantAddon,
  TenantCluster,
  User,
} from './library/resources.js';
