// The rating of each field of Butler's own kinds and of butler.yaml, and of creating and removing each kind.
// A rule that can say "safe" names single fields, never their parent, so that a new field starts with no rule.
import { outranks } from '../../constructs/rights/rbac.js';
import { FIXED_FIELDS } from '../../crds/cluster-bootstrap.js';
import { getAt } from '../../lib/data.js';
import type { Role } from '../../crds/fields.js';
import type { Kind } from '../../crds/kinds.js';
import type { ProviderType } from '../../crds/provider-config.js';
import { disruptive, FieldRules, ifOnlyAdded, INDIRECT, SAFE, type Rule, type Verdict } from './rules.js';

export interface KindRules {
  readonly create: Rule;
  readonly delete: Rule;
  readonly fields: FieldRules;
}

/** What a label selects is rendered. An annotation is at most a record for a command or the gate. */
const METADATA = { 'metadata.{labels,annotations}': SAFE };

const rules = (create: Rule, remove: Rule, fields: Record<string, Rule>): KindRules => ({
  create,
  delete: remove,
  fields: new FieldRules({ ...METADATA, ...fields }),
});

const REF = '{name,namespace}';
const RESOURCES = '{requests,limits}.{cpu,memory}';
const COMPONENTS = `{apiServer,controllerManager,scheduler}.${RESOURCES}`;
const EXPOSURE = `{mode,hostname,address,ingressClassName,controllerType,gatewayRef.${REF}}`;
const MACHINE = '{cpu,memory,disk,instanceType,image}';
const PATCHES = 'patches.{target.{kind,pool},merge,operations.{op,path,value}}';
const RELEASE = '{version,values,valuesFrom.{kind,name,valuesKey,targetPath}}';

/** Only commands and the gate read it, when they handle later proposals. */
const FOR_LATER_CHANGES = SAFE;

const FIXED = disruptive('it cannot be changed in what is running');
const REMOVED = disruptive('whatever still refers to it stops working');

/** Safe when it is set for the first time. */
const once =
  (otherwise: Verdict): Rule =>
  ({ before }) =>
    before === undefined ? SAFE : otherwise;

const paused: Rule = ({ before, after }) =>
  before && !after ? disruptive('it is resumed, which carries out all that was merged while it was paused') : SAFE;

const recipients = ifOnlyAdded(
  disruptive('a key that is taken away cannot decrypt the Secrets that are set from now on'),
);

/** Safe unless the end comes nearer. */
const expiry =
  (what: string): Rule =>
  ({ before, after }) =>
    typeof after === 'string' && !(Date.parse(String(before)) <= Date.parse(after))
      ? disruptive(`${what} ${after}`)
      : SAFE;

const tenantCluster = rules(INDIRECT, INDIRECT, {
  'spec.{providerConfigRef,bootstrap}': FIXED,
  'spec.controlPlane.certificatesIssuedAfter': INDIRECT,
  'spec.controlPlane.{type,address,dataStoreRef.name}': FIXED,
  'spec.networking.{podCIDR,serviceCIDR}': FIXED,
  'spec.state': ({ before }) => (before === 'Deleted' ? disruptive('a deleted cluster cannot come back') : INDIRECT),
  'spec.deletionProtection': FOR_LATER_CHANGES,
  'spec.expiresAt': expiry('`butleradm sweep` can propose deleting the cluster from'),
  [`spec.{teamRef.name,timeServers,sshAuthorizedKey,templates,${PATCHES}}`]: INDIRECT,
  'spec.talos.{version,installDisk,installerImage}': INDIRECT,
  [`spec.controlPlane.{version,replicas,certSANs,exposure.${EXPOSURE},resources.${COMPONENTS},${MACHINE}}`]: INDIRECT,
  [`spec.machinePools.{name,replicas,autoscaling.{min,max},labels,failureDomain,${MACHINE}}`]: INDIRECT,
  'spec.machinePools.{taints.{key,value,effect},rollout.{strategy,maxSurge,maxUnavailable,drainTimeout}}': INDIRECT,
  'spec.networking.{lbPoolSize,{loadBalancerPool,nodeAddresses}.{start,end}}': INDIRECT,
  'spec.addons.{cni,loadBalancer,certManager,storage,ingress}.{provider,enabled,version,values}': INDIRECT,
  'spec.addons.gitops.{provider,version,values,repository.{url,branch,path,secretRef.name}}': INDIRECT,
});

const LOSES_ROLE = disruptive('a member loses their role in the team, or gets a lower one');

const team = rules(SAFE, disruptive('its members lose their roles, and its Secrets are no longer managed'), {
  'spec.{displayName,description}': SAFE,
  'spec.access.{users,groups}.name': once(LOSES_ROLE),
  'spec.access.{users,groups}.role': ({ before, after }) =>
    outranks((before ?? 'viewer') as Role, (after ?? 'viewer') as Role) ? LOSES_ROLE : SAFE,
  // A group that names none has its members from every provider.
  'spec.access.groups.identityProvider': ({ after }, group) => (group?.before && after ? LOSES_ROLE : SAFE),
  [`spec.providerConfigRef.${REF}`]: INDIRECT,
  'spec.clusterDefaults.{kubernetesVersion,workerCount,workerCPU,workerMemoryGi,workerDiskGi}': INDIRECT,
  'spec.clusterDefaults.defaultAddons': FOR_LATER_CHANGES,
  'spec.secrets.ageRecipients': recipients,
  'spec.resourceLimits.max{Clusters,NodesPerCluster,TotalNodes,CPUCores,Memory,Storage,Addresses}': FOR_LATER_CHANGES,
  'spec.resourceLimits.{allowed{KubernetesVersions,Providers,Addons},deniedAddons}': FOR_LATER_CHANGES,
});

const NEW_ADMIN = disruptive('a platform admin may change everything in the fleet');
const DISABLED = disruptive('they lose every role');

const user = rules(
  // An address can hold roles before it has a User.
  ({ after }) =>
    getAt(after, ['spec', 'isPlatformAdmin']) ? NEW_ADMIN : getAt(after, ['spec', 'disabled']) ? DISABLED : SAFE,
  ({ before }) =>
    disruptive(
      getAt(before, ['spec', 'disabled'])
        ? 'only this User keeps them disabled: the roles of their address and their groups hold again'
        : 'their pull requests no longer carry their roles, but their tokens are still accepted',
    ),
  {
    'spec.displayName': SAFE,
    'spec.{email,forgeLogin}': disruptive('their roles go to another address or account'),
    'spec.groups': ifOnlyAdded(disruptive('they lose the roles of a group')),
    'spec.isPlatformAdmin': ({ before, after }) =>
      after ? NEW_ADMIN : before ? disruptive('they are no longer a platform admin') : SAFE,
    'spec.disabled': ({ before, after }) =>
      after ? DISABLED : before ? disruptive('they get their roles back') : SAFE,
    'spec.state': INDIRECT,
    'spec.{authType,ssoProvider}': disruptive('they must sign in another way'),
  },
);

const SIGN_IN = disruptive('it decides who can sign in');

const identityProvider = rules(SIGN_IN, SIGN_IN, {
  'spec.displayName': SAFE,
  'spec.{type,primary,oidc}': SIGN_IN,
});

const butlerConfig = rules(INDIRECT, disruptive("the platform's settings go back to their defaults"), {
  'spec.multiTenancy.mode': disruptive('it decides who may own and see clusters'),
  [`spec.{clusterDefaults.{kubernetesVersion,controlPlane.type},defaultProviderConfigRef.${REF}}`]: INDIRECT,
  [`spec.{defaultControlPlaneResources.${COMPONENTS},controlPlaneExposure.${EXPOSURE}}`]: INDIRECT,
  'spec.{defaultNamespace,defaultTimeServers,sshAuthorizedKey}': INDIRECT,
  'spec.defaultTeamLimits.max{Clusters,WorkersPerCluster,Total{CPU,Memory,Storage,Addresses}}': FOR_LATER_CHANGES,
  'spec.secrets.ageRecipients': recipients,
  'spec.chartRepositories': disruptive('it decides which servers teams can make the management cluster call'),
  'spec.managementCluster': disruptive("it decides where people's tokens are sent when they sign in"),
  'spec.console': disruptive('it decides which proposals the gate takes from the console, and what that may read'),
});

/** Tenants' machines are rendered, and the management cluster's are made once. */
const PLACEMENT = INDIRECT;
const CONNECTION = disruptive('running machines are managed through another account, address or trust');
const CLOUD = `credentialsRef.${REF},endpoint,caBundle`;

const PROVIDER_SETTINGS: Readonly<Record<ProviderType, { connection: string; placement: string }>> = {
  harvester: { connection: `credentialsRef.${REF},namespace`, placement: 'networkName,imageName,storageClassName' },
  nutanix: {
    connection: `${CLOUD},port,insecure`,
    placement:
      'clusterUUID,subnetUUID,imageUUID,project,bootType,failureDomains.{name,clusterUUID,subnetUUID,controlPlane}',
  },
  proxmox: {
    connection: `${CLOUD},insecure`,
    placement: 'nodes,storage,templateID,templateNode,bootDisk,bridge,vlan,pool,vmidRange.{start,end},memoryPercent',
  },
  aws: {
    connection: `${CLOUD},loadBalancingEndpoint,region,accountID`,
    placement: 'vpcID,subnetIDs,securityGroupIDs,{cloudController,node}InstanceProfile,secretsManager,talosAPISources',
  },
  azure: {
    connection: `${CLOUD},loginEndpoint,tenantID,clientID,subscriptionID,location`,
    placement: 'machineIdentity,resourceGroup,vnetName,subnetName,securityGroupName,imageURN,talosAPISources',
  },
  gcp: {
    connection: `${CLOUD},projectID,region`,
    placement: 'zone,network,subnetwork,image,imageFamily,imageProject,serviceAccount,tags,talosAPISources',
  },
};

const providerSettings = Object.entries(PROVIDER_SETTINGS).flatMap(([type, settings]): [string, Rule][] => [
  [`spec.${type}.{${settings.connection}}`, CONNECTION],
  [`spec.${type}.{${settings.placement}}`, PLACEMENT],
]);

const providerConfig = rules(SAFE, REMOVED, {
  'spec.type': FIXED,
  ...Object.fromEntries(providerSettings),
  'spec.instanceTypes.{name,cpu,memory}': INDIRECT,
  'spec.images.{name,kubernetesVersion,talosVersion,storageClassName}': PLACEMENT,
  [`spec.{network.{subnet,gateway,dnsServers,timeServers},scope.{type,teamRef.name},${PATCHES}}`]: INDIRECT,
  'spec.network.{poolRefs.{name,priority},loadBalancer.defaultPoolSize}': FOR_LATER_CHANGES,
  'spec.limits.{maxClustersPerTeam,maxNodesPerTeam}': FOR_LATER_CHANGES,
});

const networkPool = rules(SAFE, disruptive('new clusters can get none of its addresses'), {
  'spec.{cidr,network,reserved.{cidr,description}}': FOR_LATER_CHANGES,
  'spec.tenantAllocation.{start,end,ranges.{start,end},defaults.{nodesPerTenant,lbPoolPerTenant}}': FOR_LATER_CHANGES,
});

const addonDefinition = rules(INDIRECT, INDIRECT, {
  'spec.{displayName,description,category}': SAFE,
  'spec.chart.{availableVersions,kubernetesRanges.{version,range}}': FOR_LATER_CHANGES,
  'spec.{platform,defaults.requiredValues}': FOR_LATER_CHANGES,
  'spec.{chart.{repository,name,defaultVersion},dependsOn}': INDIRECT,
  'spec.defaults.{namespace,releaseName,createNamespace,privileged,timeout,values}': INDIRECT,
});

const CHARTS =
  '{cilium,metallb,longhorn,certManager,ingress,steward,clusterApi,dex,monitoring,logging,longTermMetrics}';

const butlerInstallation = rules(INDIRECT, disruptive("the management cluster's software is no longer managed"), {
  'spec.{version,pins.{crds,controller,bootstrap,providers,console}}': INDIRECT,
  'spec.releases.{format,version,kubernetes.{management,tenants}.{min,max},components,crds}': INDIRECT,
  'spec.{image,imagePullSecretRef.name,imageMirror,chartMirror,chartMirrorSecretRef.name,domain,replicas}': INDIRECT,
  [`spec.{${CHARTS},logging.agent,backup.minio,backup.velero}.{enabled,${RELEASE}}`]: INDIRECT,
  [`spec.{controller,bootstrap,providers,console}.{enabled,replicas,resources.${RESOURCES}}`]: INDIRECT,
  'spec.{metallb,certManager,ingress,steward,clusterApi}.external': INDIRECT,
  'spec.{cilium.talos,metallb.addresses.{start,end},longhorn.replicas,clusterApi.providers}': INDIRECT,
  'spec.certManager.issuers.{name,type,email,server,solvers,secretRef.name}': INDIRECT,
  'spec.{ingress.{type,className,serviceType},console.{host,caBundle}}': INDIRECT,
  [`spec.steward.{etcd.{enabled,size},dataStores.{name,driver,endpoints,{credentialsRef,tlsRef}.${REF}}}`]: INDIRECT,
  'spec.dex.{host,clients.{id,name,redirectURIs,public,secretRef.{name,key}}}': INDIRECT,
  'spec.dex.connectors.{id,type,name,config,secrets.{name,key,field}}': INDIRECT,
  'spec.{monitoring.{prometheus,grafana,nodeExporter}.enabled,{logging,longTermMetrics}.{size,retentionDays}}':
    INDIRECT,
  'spec.backup.{enabled,destinations.{name,bucket,endpoint,region,credentialsRef.name}}': INDIRECT,
  'spec.backup.{minio.{size,credentialsRef.name},velero.{destination,schedule,retentionDays}}': INDIRECT,
  'spec.backup.etcd.{enabled,destinations,schedule,retentionDays}': INDIRECT,
});

/** The plan counts its machines. */
const COUNTED = SAFE;

const clusterBootstrap = rules(SAFE, disruptive('nothing in Git looks after its machines any more'), {
  [`spec.{${FIXED_FIELDS.join()}}`]: FIXED,
  // The first workers bring their size along.
  'spec.cluster.workers.{cpu,memoryMB,diskGB,instanceType,labels,extraDisks.{sizeGB,storageClass}}': once(FIXED),
  'spec.cluster.workers.replicas': COUNTED,
  'spec.cluster.workers.image': SAFE,
  'spec.network.loadBalancerPool.{start,end}': INDIRECT,
  'spec.paused': paused,
});

const machineRequest = rules(COUNTED, disruptive('nothing in Git looks after its machine any more'), {
  'spec.{id,providerRef,machineName,role,cpu,memoryMB,diskGB,instanceType,extraDisks,labels,image}': FIXED,
  'spec.{userDataRef,publicAddress,loadBalancerTarget}': FIXED,
  'spec.sharedAddresses': disruptive('the machine may be reported under another address'),
  'spec.deletionPolicy': FOR_LATER_CHANGES,
  'spec.paused': paused,
});

export const KIND_RULES: Readonly<Record<Kind, KindRules>> = {
  TenantCluster: tenantCluster,
  TenantAddon: rules(INDIRECT, INDIRECT, {
    [`spec.{clusterRef.name,addon,dependsOn.name,${RELEASE}}`]: INDIRECT,
    'spec.helm.{repository,chart,releaseName,namespace,createNamespace,secretRef.name}': INDIRECT,
  }),
  ClusterAccess: rules(INDIRECT, INDIRECT, {
    'spec.{clusterRef.name,user,group,role}': INDIRECT,
    'spec.expiresAt': expiry('the grant ends sooner, at'),
  }),
  Team: team,
  User: user,
  IdentityProvider: identityProvider,
  ButlerConfig: butlerConfig,
  ProviderConfig: providerConfig,
  NetworkPool: networkPool,
  AddonDefinition: addonDefinition,
  ManagementAddon: rules(INDIRECT, INDIRECT, { [`spec.{addon,paused,${RELEASE}}`]: INDIRECT }),
  PlatformAddon: rules(INDIRECT, INDIRECT, {
    'spec.{addon,version,values,clusterSelector.{matchLabels,matchExpressions.{key,operator,values}}}': INDIRECT,
  }),
  ButlerInstallation: butlerInstallation,
  ClusterBootstrap: clusterBootstrap,
  MachineRequest: machineRequest,
};

export const SETTINGS_RULES = new FieldRules({
  name: disruptive('open proposals are left behind, and live commands refuse a cluster that has the old name'),
  '{format,tool}': disruptive('another tool renders the fleet and runs its gate'),
  '{forge,forgeApiUrl}': disruptive('proposals and tokens go to another forge'),
  acceptedText: disruptive('it decides which text is let through that would otherwise be refused'),
  engine: disruptive('another engine must take over every object'),
  '{baseBranch,repositoryUrl,path}': disruptive('the engine must read the fleet from another place'),
});
