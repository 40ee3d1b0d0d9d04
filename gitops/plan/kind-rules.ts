// The rating of each field of Butler's own kinds and of butler.yaml, and of creating and removing each kind.
// A rule that can say "safe" names single fields, never their parent, so that a new field starts with no rule.
import { outranks } from '../../constructs/rights/rbac.js';
import { FIXED_FIELDS } from '../../crds/cluster-bootstrap.js';
import { getAt } from '../../lib/data.js';
import type { Role } from '../../crds/fields.js';
import { resourceSchema, toJsonSchema, type JsonSchema } from '../../crds/json-schema.js';
import type { AppliedKind, Kind, SpecOf } from '../../crds/kinds.js';
import type { ProviderType } from '../../crds/provider-config.js';
import type { Covering } from './covering.js';
import { PROVIDER_SETTINGS } from './provider-rules.js';
import { byDefault, disruptive, FieldRules, ifOnlyAdded, INDIRECT, SAFE, type Rule, type Verdict } from './rules.js';

export interface KindRules {
  readonly create: Rule;
  readonly delete: Rule;
  readonly fields: FieldRules;
}

/** What a label selects is rendered. An annotation is at most a record for a command or the gate. */
const METADATA = { 'metadata.{labels,annotations}': SAFE };

/** A field of the kind's spec that has no rule is a type error. */
const rules = <K extends Kind, Fields extends Record<string, Rule>>(
  kind: K,
  [create, remove]: readonly [create: Rule, remove: Rule],
  fields: Fields & NoInfer<Covering<Omit<SpecOf<K>, ProviderType>, Fields, 'spec.'>>,
): KindRules => {
  let schema: JsonSchema | undefined;
  // The defaults of these two depend on other fields, so only a trial can tell them.
  const isTried = kind === 'TenantCluster' || kind === 'ButlerInstallation';
  const schemaOf = isTried ? undefined : () => (schema ??= toJsonSchema(resourceSchema(kind)));
  return { create, delete: remove, fields: new FieldRules({ ...METADATA, ...fields }, schemaOf) };
};

const REF = '{name,namespace}';
const RESOURCES = '{requests,limits}.{cpu,memory}';
const COMPONENTS = `{apiServer,controllerManager,scheduler}.${RESOURCES}`;
const EXPOSURE = `{mode,hostname,address,ingressClassName,controllerType,gatewayRef.${REF}}`;
const MACHINE = '{cpu,memory,disk,instanceType,image}';
const PATCHES = 'patches.{target.{kind,pool},merge,operations.{op,path,value}}';
const KEPT = 'apiVersion,labels,annotations,spec';
const RELEASE = '{version,values,valuesFrom.{kind,name,valuesKey,targetPath}}';

/** Only commands and the gate read it, when they handle later proposals. */
const FOR_LATER_CHANGES = SAFE;

/** What its creation and its removal do is in other manifests. */
const RENDERED = [INDIRECT, INDIRECT] as const;

const FIXED = disruptive('it cannot be changed in what is running');
const REMOVED = disruptive('whatever still refers to it stops working');

/** Safe when it is set for the first time. */
const once =
  (otherwise: Verdict): Rule =>
  ({ before }) =>
    before === undefined ? SAFE : otherwise;

const flag = (on: Verdict, off: Verdict): Rule => byDefault(false, ({ after }) => (after ? on : off));

const paused = flag(SAFE, disruptive('it is resumed, which carries out all that was merged while it was paused'));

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

const tenantCluster = rules('TenantCluster', RENDERED, {
  // What a profile gives is rendered in the cluster's other fields.
  'spec.profile.{name,revision,defaults,without}': SAFE,
  'spec.{providerConfigRef,bootstrap}': FIXED,
  'spec.controlPlane.certificatesIssuedAfter': INDIRECT,
  'spec.controlPlane.{type,address}': FIXED,
  'spec.controlPlane.dataStoreRef.name': byDefault('default', FIXED),
  'spec.networking.{podCIDR,serviceCIDR}': FIXED,
  'spec.state': ({ before }) => (before === 'Deleted' ? disruptive('a deleted cluster cannot come back') : INDIRECT),
  'spec.deletionProtection': byDefault(false, FOR_LATER_CHANGES),
  'spec.expiresAt': expiry('`butleradm sweep` can propose deleting the cluster from'),
  [`spec.{teamRef.name,timeServers,sshAuthorizedKey,templates,${PATCHES}}`]: INDIRECT,
  [`spec.imported.{cluster.{${KEPT}},{infrastructure,controlPlane}.{kind,name,${KEPT}},healthChecks.{name,${KEPT}}}`]:
    INDIRECT,
  'spec.imported.{pools,withNamespace,ownAutoscaler,platformAddons}': INDIRECT,
  'spec.talos.{version,installDisk,installerImage}': INDIRECT,
  [`spec.controlPlane.{version,replicas,certSANs,exposure.${EXPOSURE},resources.${COMPONENTS},${MACHINE}}`]: INDIRECT,
  [`spec.machinePools.{name,replicas,autoscaling.{min,max},labels,failureDomain,${MACHINE}}`]: INDIRECT,
  'spec.machinePools.{taints.{key,value,effect},rollout.{strategy,maxSurge,maxUnavailable,drainTimeout}}': INDIRECT,
  'spec.networking.{lbPoolSize,{loadBalancerPool,nodeAddresses,extraNodeAddresses}.{start,end}}': INDIRECT,
  'spec.addons.{cni,loadBalancer,certManager,storage,ingress}.{provider,enabled,version,values}': INDIRECT,
  'spec.maintenanceWindow.{days,start,duration,timeZone}': FOR_LATER_CHANGES,
  'spec.{minAddonVersions,paused,restarts,replacements}': INDIRECT,
  'spec.addons.gitops.{provider,version,values,repository.{url,branch,path,secretRef.name}}': INDIRECT,
});

const LOSES_ROLE = disruptive('a member loses their role in the team, or gets a lower one');

const team = rules('Team', [SAFE, disruptive('its members lose their roles, and its Secrets are no longer managed')], {
  'spec.{displayName,description}': SAFE,
  'spec.access.{users,groups}.name': once(LOSES_ROLE),
  'spec.access.{users,groups}.role': ({ before = 'viewer', after = 'viewer' }) =>
    outranks(before as Role, after as Role) ? LOSES_ROLE : SAFE,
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

/** An address can hold roles before it has a User. */
const newUser: Rule = ({ after }) =>
  getAt(after, ['spec', 'isPlatformAdmin']) ? NEW_ADMIN : getAt(after, ['spec', 'disabled']) ? DISABLED : SAFE;

const removedUser: Rule = ({ before }) =>
  getAt(before, ['spec', 'disabled'])
    ? disruptive('only this User keeps them disabled: the roles of their address and their groups hold again')
    : disruptive('their pull requests no longer carry their roles, but their tokens are still accepted');

const user = rules('User', [newUser, removedUser], {
  'spec.displayName': SAFE,
  'spec.{email,forgeLogin}': disruptive('their roles go to another address or account'),
  'spec.groups': ifOnlyAdded(disruptive('they lose the roles of a group')),
  'spec.isPlatformAdmin': flag(NEW_ADMIN, disruptive('they are no longer a platform admin')),
  'spec.disabled': flag(DISABLED, disruptive('they get their roles back')),
  'spec.state': INDIRECT,
  'spec.{authType,ssoProvider}': disruptive('they must sign in another way'),
});

const SIGN_IN = disruptive('it decides who can sign in');

const identityProvider = rules('IdentityProvider', [SIGN_IN, SIGN_IN], {
  'spec.displayName': SAFE,
  'spec.{type,oidc.{issuer,clientID,caBundle,clientSecretRef,redirectURL,scopes,hostedDomain}}': SIGN_IN,
  'spec.{primary,oidc.{emailClaim,groupsClaim}}': SIGN_IN,
});

const butlerConfig = rules(
  'ButlerConfig',
  [INDIRECT, disruptive("the platform's settings go back to their defaults")],
  {
    'spec.multiTenancy.mode': disruptive('it decides who may own and see clusters'),
    [`spec.{clusterDefaults.{kubernetesVersion,controlPlane.type},defaultProviderConfigRef.${REF}}`]: INDIRECT,
    [`spec.{defaultControlPlaneResources.${COMPONENTS},controlPlaneExposure.${EXPOSURE}}`]: INDIRECT,
    'spec.{defaultNamespace,defaultTimeServers,sshAuthorizedKey}': INDIRECT,
    'spec.defaultTeamLimits.max{Clusters,WorkersPerCluster,Total{CPU,Memory,Storage,Addresses}}': FOR_LATER_CHANGES,
    'spec.secrets.ageRecipients': recipients,
    'spec.chartRepositories': disruptive('it decides which servers teams can make the management cluster call'),
    'spec.addonUpgradeExceptions': disruptive(
      "it decides which versions addons may move between, against their makers' rules",
    ),
    'spec.managementCluster': disruptive("it decides where people's tokens are sent when they sign in"),
    'spec.autoApproval': disruptive('it decides which changes merge with no person to review them'),
    'spec.console': disruptive('it decides which proposals the gate takes from the console, and what that may read'),
  },
);

const providerConfig = rules('ProviderConfig', [SAFE, REMOVED], {
  'spec.type': FIXED,
  ...PROVIDER_SETTINGS,
  'spec.instanceTypes.{name,cpu,memory}': INDIRECT,
  'spec.images.{name,kubernetesVersion,talosVersion,storageClassName,withdrawn}': INDIRECT,
  [`spec.{network.{subnet,gateway,dnsServers,timeServers},scope.{type,teamRef.name},${PATCHES}}`]: INDIRECT,
  'spec.network.{poolRefs.{name,priority},loadBalancer.defaultPoolSize}': FOR_LATER_CHANGES,
  'spec.prices.{currency,cpu,memoryGi,diskGi,instanceTypes,hostedControlPlane}': FOR_LATER_CHANGES,
  'spec.limits.{maxClustersPerTeam,maxNodesPerTeam}': FOR_LATER_CHANGES,
});

const networkPool = rules('NetworkPool', [SAFE, disruptive('new clusters can get none of its addresses')], {
  'spec.{cidr,network,reserved.{cidr,description}}': FOR_LATER_CHANGES,
  'spec.tenantAllocation.{start,end,ranges.{start,end},defaults.{nodesPerTenant,lbPoolPerTenant}}': FOR_LATER_CHANGES,
});

const addonDefinition = rules('AddonDefinition', RENDERED, {
  'spec.{displayName,description,category}': SAFE,
  'spec.chart.{availableVersions,kubernetesRanges.{version,range},upgrades.{downgrades,skipMinors}}': FOR_LATER_CHANGES,
  'spec.{platform,defaults.requiredValues}': FOR_LATER_CHANGES,
  'spec.{chart.{repository,name,defaultVersion},dependsOn}': INDIRECT,
  'spec.defaults.{namespace,releaseName,createNamespace,privileged,timeout,values}': INDIRECT,
});

const CHARTS =
  '{cilium,metallb,longhorn,certManager,ingress,steward,clusterApi,dex,monitoring,logging,longTermMetrics}';

const UNMANAGED = disruptive("the management cluster's software is no longer managed");

const butlerInstallation = rules('ButlerInstallation', [INDIRECT, UNMANAGED], {
  'spec.{version,pins.{crds,controller,bootstrap,providers,console}}': INDIRECT,
  'spec.releases.{format,version,kubernetes.{management,tenants}.{min,max},components,crds}': INDIRECT,
  'spec.{image,imagePullSecretRef.name,imageMirror,chartMirror,chartMirrorSecretRef.name,domain,replicas}': INDIRECT,
  'spec.syncShards': INDIRECT,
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

const fixedInBootstrap = Object.fromEntries(FIXED_FIELDS.map((field) => [`spec.${field}`, FIXED]));
const ABANDONED = disruptive('nothing in Git looks after its machines any more');

const clusterBootstrap = rules('ClusterBootstrap', [SAFE, ABANDONED], {
  ...(fixedInBootstrap as Record<`spec.${(typeof FIXED_FIELDS)[number]}`, Rule>),
  // The first workers bring their size along.
  'spec.cluster.workers.{cpu,memoryMB,diskGB,instanceType,labels,extraDisks.{sizeGB,storageClass}}': once(FIXED),
  'spec.cluster.workers.replicas': COUNTED,
  'spec.cluster.workers.image': SAFE,
  'spec.network.loadBalancerPool.{start,end}': INDIRECT,
  'spec.paused': paused,
});

const machineRequest = rules(
  'MachineRequest',
  [COUNTED, disruptive('nothing in Git looks after its machine any more')],
  {
    'spec.{id,providerRef,machineName,role,cpu,memoryMB,diskGB,instanceType,extraDisks,labels,image}': FIXED,
    'spec.{userDataRef,publicAddress,loadBalancerTarget}': FIXED,
    'spec.sharedAddresses': disruptive('the machine may be reported under another address'),
    'spec.deletionPolicy': FOR_LATER_CHANGES,
    'spec.paused': paused,
  },
);

export const KIND_RULES: Readonly<Record<AppliedKind, KindRules>> = {
  TenantCluster: tenantCluster,
  TenantAddon: rules('TenantAddon', RENDERED, {
    [`spec.{clusterRef.name,addon,dependsOn.name,${RELEASE}}`]: INDIRECT,
    'spec.helm.{repository,chart,releaseName,namespace,storageNamespace,createNamespace,secretRef.name}': INDIRECT,
  }),
  ClusterAccess: rules('ClusterAccess', RENDERED, {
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
  ManagementAddon: rules('ManagementAddon', RENDERED, { [`spec.{addon,paused,${RELEASE}}`]: INDIRECT }),
  PlatformAddon: rules('PlatformAddon', RENDERED, {
    [`spec.{addon,${RELEASE},clusterSelector.{matchLabels,matchExpressions.{key,operator,values}}}`]: INDIRECT,
  }),
  ButlerInstallation: butlerInstallation,
  ClusterBootstrap: clusterBootstrap,
  MachineRequest: machineRequest,
};

export const SETTINGS_RULES = new FieldRules({
  name: disruptive('open proposals are left behind, and live commands refuse a cluster that has the old name'),
  '{format,tool}': disruptive('another tool renders the fleet and runs its gate'),
  '{forge,forgeApiUrl}': disruptive('proposals and tokens go to another forge'),
  runnerLabels: SAFE,
  rolloutSchedule: SAFE,
  acceptedText: disruptive('it decides which text is let through that would otherwise be refused'),
  engine: disruptive('another engine must take over every object'),
  '{baseBranch,repositoryUrl,path}': disruptive('the engine must read the fleet from another place'),
});
