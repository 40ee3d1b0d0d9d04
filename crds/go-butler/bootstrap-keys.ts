// What each key of Go Butler's bootstrap.yaml becomes. `*` stands for the items of a list.
import { toRange } from './tenant-cluster.js';

export type KeyRule =
  | { readonly to: string; readonly convert?: (value: unknown) => unknown }
  /** It cannot be honoured, unless it holds a value that says what Butler does anyway. */
  | { readonly help: string; readonly harmless: readonly unknown[] };

/** Where a field goes that Go Butler's file has no key for. */
export const inAnother = (kind: string): string =>
  `in a ${kind} named butler${kind === 'ButlerInstallation' ? ', with its spec.version' : ''}, after a line of ---`;

const to = (target: string, convert?: (value: unknown) => unknown): KeyRule => ({ to: target, convert });
const refused = (help: string, ...harmless: unknown[]): KeyRule => ({ help, harmless });

const under = (from: string, rules: Record<string, KeyRule>): Record<string, KeyRule> =>
  Object.fromEntries(Object.entries(rules).map(([key, rule]) => [`${from}.${key}`, rule]));

/** Keys that keep their names. */
const alike = (target: string, ...keys: string[]): Record<string, KeyRule> =>
  Object.fromEntries(keys.map((key) => [key, to(`${target}.${key}`)]));

const machines = (role: string): Record<string, KeyRule> =>
  under(
    role,
    alike(
      `ClusterBootstrap.cluster.${role}`,
      ...['replicas', 'cpu', 'memoryMB', 'diskGB', 'extraDisks.*.sizeGB', 'extraDisks.*.storageClass'],
    ),
  );

const settings = (type: string, keys: string[], others: Record<string, KeyRule>): Record<string, KeyRule> =>
  under(`providerConfig.${type}`, { ...alike(`ProviderConfig.${type}`, ...keys), ...others });

/** Go Butler's image is Talos, where ours of the same name is a stock Linux. */
const TALOS_IMAGE = 'ProviderConfig.images.0.name';
const hostAliases = refused('remove it, and put the name in DNS, where this machine and the new cluster both find it');
const size = to('aside.instanceType');
const inInstallation = (field: string): string => `set spec.${field} ${inAnother('ButlerInstallation')}`;
/** It stands for the default there, and runs none of our programs. */
const isGoButlersImage = (image: unknown): boolean => String(image).includes('butlerdotdev/butler-controller');
const signIn = refused('remove it: people sign in through an IdentityProvider');

export const BOOTSTRAP_KEYS: Readonly<Record<string, KeyRule>> = {
  provider: to('ClusterBootstrap.provider'),
  ...under('cluster', {
    ...alike('ClusterBootstrap.cluster', 'name', 'topology', 'kubernetesVersion'),
    ...machines('controlPlane'),
    ...machines('workers'),
  }),
  ...under('network', {
    ...alike('ClusterBootstrap.network', 'podCIDR', 'serviceCIDR', 'vipInterface'),
    ...alike('ClusterBootstrap.network', 'loadBalancerPool.start', 'loadBalancerPool.end'),
    vip: to('ClusterBootstrap.cluster.controlPlaneEndpoint'),
  }),
  ...under('talos', alike('ClusterBootstrap.talos', 'version', 'schematic')),
  ...under('addons', {
    'cni.type': refused('use cilium', 'cilium'),
    'storage.type': refused(`use longhorn, or remove it and ${inInstallation('longhorn.enabled')}`, 'longhorn'),
    'loadBalancer.type': refused('use metallb', 'metallb'),
    'loadBalancer.addressPool': to('aside.addressPool', toRange),
    'gitOps.type': to('aside.engine'),
    'capi.enabled': to('ButlerInstallation.clusterApi.enabled'),
    'capi.version': refused("remove it: Butler's release chooses Cluster API's version"),
    'capi.infrastructureProviders': refused('remove it: each type of ProviderConfig gets its provider'),
    // It expands clusters at run time, which synthesis does for us.
    'butlerController.enabled': refused('write true or false', true, false),
    'butlerController.version': refused("remove it: Butler's programs are those of this tool's release", 'latest'),
    'butlerController.image': to('ButlerInstallation.image', (image) => (isGoButlersImage(image) ? undefined : image)),
    'console.enabled': to('ButlerInstallation.console.enabled'),
    'console.version': refused("remove it: the console is part of Butler's release", 'latest'),
    'console.ingress.enabled': refused('remove it: the console is served through the ingress', true),
    'console.ingress.host': to('ButlerInstallation.console.host'),
    'console.ingress.className': to('ButlerInstallation.ingress.className'),
    'console.ingress.tls': refused('remove it: the console is served over TLS', true),
    'console.ingress.tlsSecretName': refused(`remove it, and ${inInstallation('certManager.issuers')}`),
    'console.auth.adminPassword': signIn,
    'console.auth.jwtSecret': signIn,
  }),
  ...under(
    'controlPlaneExposure',
    alike('ButlerConfig.controlPlaneExposure', 'mode', 'hostname', 'ingressClassName', 'controllerType', 'gatewayRef'),
  ),
  ...settings('harvester', ['namespace', 'networkName'], {
    kubeconfigPath: to('credentialFiles.kubeconfig'),
    imageName: to(TALOS_IMAGE),
  }),
  ...settings('nutanix', ['endpoint', 'port', 'insecure', 'clusterUUID', 'subnetUUID'], {
    ...alike('credentials', 'username', 'password'),
    imageUUID: to(TALOS_IMAGE),
    storageContainerUUID: refused("remove it: a machine's disk goes in its image's container"),
    hostAliases,
  }),
  ...settings('proxmox', ['endpoint', 'insecure', 'nodes', 'storage'], {
    username: to('credentials.token'),
    password: to('credentials.secret'),
    templateID: to(TALOS_IMAGE, String),
    vmidStart: to('ProviderConfig.proxmox.vmidRange.start'),
    vmidEnd: to('ProviderConfig.proxmox.vmidRange.end'),
    hostAliases,
  }),
  ...settings('aws', ['region', 'vpcID'], {
    accessKeyID: to('credentials.AccessKeyID'),
    secretAccessKey: to('credentials.SecretAccessKey'),
    subnetID: to('ProviderConfig.aws.subnetIDs.0'),
    securityGroupID: to('ProviderConfig.aws.securityGroupIDs.0'),
    instanceType: size,
    ami: to(TALOS_IMAGE),
  }),
  ...settings(
    'azure',
    [
      'clientID',
      'tenantID',
      'subscriptionID',
      'resourceGroup',
      'location',
      'vnetName',
      'subnetName',
      'securityGroupName',
    ],
    { clientSecret: to('credentials.clientSecret'), vmSize: size, imageURN: to(TALOS_IMAGE) },
  ),
  ...settings('gcp', ['projectID', 'region', 'network', 'zone', 'subnetwork', 'imageProject'], {
    serviceAccountKeyPath: to('credentialFiles.credentials'),
    machineType: size,
    imageFamily: to('aside.imageFamily'),
    image: to(TALOS_IMAGE),
  }),
};
