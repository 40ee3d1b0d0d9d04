// The rating of each provider's settings, and of its Cluster API objects that can change in place.
import type { ProviderType, Settings } from '../../crds/provider-config.js';
import type { Covering } from './covering.js';
import { getAt } from '../../lib/data.js';
import { byDefault, disruptive, ifOnlyAdded, ifOnlyWidened, INDIRECT, SAFE, verdictOf, type Rule } from './rules.js';

type Rules = Record<string, Rule>;

type ProviderRules<T> = { type: T; settings: Rules; byKind: Record<string, Rules> };

/** A setting that has no rule is a type error. */
const provider = <T extends ProviderType, Fields extends Rules>(
  type: T,
  settings: Fields & NoInfer<Covering<Settings<T>, Fields>>,
  byKind: Record<string, Rules> = {},
): ProviderRules<T> => ({ type, settings, byKind });

/** Tenants' machines are rendered, and the management cluster's are made once. */
const PLACEMENT = INDIRECT;
const CONNECTION = disruptive('running machines are managed through another account, address or trust');
const API = { '{credentialsRef,endpoint,caBundle}': CONNECTION };

const NARROWER_NODE_ADDRESSES = disruptive(
  'Cluster API refuses the new nodeAddresses for as long as a machine has an address outside them',
);

const PROVIDERS: { readonly [T in ProviderType]: ProviderRules<T> } = {
  harvester: provider('harvester', {
    '{credentialsRef,namespace}': CONNECTION,
    '{networkName,imageName,storageClassName}': PLACEMENT,
  }),
  nutanix: provider('nutanix', {
    ...API,
    port(change, settings) {
      const inUrl = /:(\d+)/.exec(String(getAt(settings?.after, ['endpoint'])))?.[1];
      return verdictOf(byDefault(Number(inUrl ?? 9440), CONNECTION), change);
    },
    insecure: CONNECTION,
    '{clusterUUID,subnetUUID,imageUUID,project,bootType}': PLACEMENT,
    'failureDomains.{name,clusterUUID,subnetUUID,controlPlane}': PLACEMENT,
  }),
  proxmox: provider(
    'proxmox',
    {
      ...API,
      insecure: CONNECTION,
      '{nodes,storage,templateID,templateNode,bootDisk,bridge,vlan,pool,vmidRange.{start,end},memoryPercent}':
        PLACEMENT,
    },
    {
      ProxmoxCluster: {
        'spec.ipv4Config.addresses': ifOnlyWidened(NARROWER_NODE_ADDRESSES),
        // They place new machines only.
        'spec.allowedNodes': ifOnlyAdded(),
        'spec.schedulerHints.memoryAdjustment': SAFE,
      },
    },
  ),
  aws: provider('aws', {
    ...API,
    '{loadBalancingEndpoint,region,accountID}': CONNECTION,
    '{vpcID,subnetIDs,securityGroupIDs,{cloudController,node}InstanceProfile,secretsManager,talosAPISources}':
      PLACEMENT,
  }),
  azure: provider('azure', {
    ...API,
    '{loginEndpoint,tenantID,clientID,subscriptionID,location}': CONNECTION,
    '{machineIdentity,resourceGroup,vnetName,subnetName,securityGroupName,imageURN,talosAPISources}': PLACEMENT,
  }),
  gcp: provider('gcp', {
    ...API,
    '{projectID,region}': CONNECTION,
    '{zone,network,subnetwork,image,imageFamily,imageProject,serviceAccount,tags,talosAPISources}': PLACEMENT,
  }),
};

/** By their place in a ProviderConfig. */
export const PROVIDER_SETTINGS: object = Object.fromEntries(
  Object.values(PROVIDERS).flatMap(({ type, settings }) =>
    Object.entries(settings).map(([field, rule]) => [`spec.${type}.${field}`, rule]),
  ),
);

export const PROVIDER_OBJECTS = Object.values(PROVIDERS).flatMap(({ byKind }) => Object.entries(byKind));
