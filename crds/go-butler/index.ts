import type { Mapping } from '../../lib/data.js';
import { PER_CLUSTER_FIELDS } from '../cluster-profile.js';
import type { Kind } from '../kinds.js';
import { SIZE, toGibibytes } from '../../lib/units.js';
import { convertClusterBootstrap } from './cluster-bootstrap.js';
import { Conversion } from './conversion.js';
import { convertProviderConfig } from './provider-config.js';
import { convertTenantCluster } from './tenant-cluster.js';

const NO_SUCH_FEATURE = 'remove it: Butler has no such feature';

function refuseAll(conversion: Conversion, parent: string, ...fields: string[]): void {
  for (const field of fields) conversion.unsupported(`${parent}.${field}`, NO_SUCH_FEATURE);
}

function convertGatewayRef(conversion: Conversion, path: string): void {
  const reference = conversion.get(path);
  if (typeof reference !== 'string') return;
  const [name, namespace] = reference.split('/').reverse();
  conversion.set(path, namespace ? { name, namespace } : { name });
}

const converters: Partial<Record<Kind, (conversion: Conversion) => void>> = {
  TenantCluster: convertTenantCluster,
  ClusterProfile(profile) {
    convertTenantCluster(profile);
    for (const path of PER_CLUSTER_FIELDS.map((field) => `spec.${field}`).filter((each) => profile.has(each)))
      profile.refuse(path, 'write it in the cluster', 'belongs to one cluster, so a profile cannot hold it');
  },
  ProviderConfig: convertProviderConfig,
  Team(team) {
    const defaults = { defaultNodeCount: 'workerCount', defaultCPUPerNode: 'workerCPU' };
    for (const [limit, field] of Object.entries(defaults)) {
      team.move(`spec.resourceLimits.${limit}`, `spec.clusterDefaults.${field}`);
    }
    team.move('spec.resourceLimits.defaultMemoryPerNode', 'spec.clusterDefaults.workerMemoryGi', (size) =>
      typeof size === 'string' && SIZE.test(size) ? toGibibytes(size) : size,
    );
    team.unsupported('spec.environments', 'make a Team for each environment, or label the clusters');
  },
  ButlerConfig(config) {
    convertGatewayRef(config, 'spec.controlPlaneExposure.gatewayRef');
    config.unsupported('spec.defaultAddonVersions', 'write an AddonDefinition with that defaultVersion');
    config.unsupported('spec.gitProvider', 'set `forge` in butler.yaml');
    refuseAll(config, 'spec', 'imageFactory', 'observability', 'audit', 'notifications');
  },
  AddonDefinition(definition) {
    definition.unsupported('spec.tier', 'use dependsOn');
    refuseAll(definition, 'spec', 'icon', 'iconData', 'links', 'maintainer');
  },
  User(user) {
    if (user.get('spec.authType') === 'internal') user.set('spec.authType', 'local');
    if (user.get('spec.platformRole') === 'admin') user.move('spec.platformRole', 'spec.isPlatformAdmin', () => true);
    user.unsupported('spec.platformRole', 'make them a viewer of each team');
    refuseAll(user, 'spec', 'ssoSubject', 'sshKeys', 'avatar');
  },
  IdentityProvider(provider) {
    provider.move('spec.oidc.issuerURL', 'spec.oidc.issuer');
    provider.unsupported('spec.oidc.insecureSkipVerify', 'give the issuer a trusted certificate', false);
    provider.unsupported('spec.platformRoleGroups', "set isPlatformAdmin on each admin's User");
    refuseAll(provider, 'spec.oidc', 'googleWorkspace');
  },
  ClusterBootstrap: convertClusterBootstrap,
};

/** Brings whatever is written in Go Butler's shape to the canonical one. A canonical document passes unchanged. */
export function fromGoButler(kind: Kind, data: Mapping): Conversion {
  const conversion = new Conversion(data);
  converters[kind]?.(conversion);
  return conversion;
}
