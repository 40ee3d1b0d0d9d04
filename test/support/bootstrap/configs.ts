// Files for `butleradm bootstrap --config`. No address in them is ever dialled.
import { Readable } from 'node:stream';
import { stringify } from 'yaml';
import { API_VERSION } from '../../../crds/kind.js';
import { readBootstrapConfig } from '../../../gitops/bootstrap/config.js';

const uuid = (last: number) => `3c0f16ab-0000-4000-8000-00000000000${last}`;

const PROVIDERS: Record<string, object> = {
  harvester: { kubeconfigPath: '~/harvester', networkName: 'default/machines', imageName: 'default/talos' },
  nutanix: {
    ...{ endpoint: 'https://prism.example.com', username: 'admin', password: 'hunter2' },
    ...{ clusterUUID: uuid(1), subnetUUID: uuid(2), imageUUID: uuid(3) },
  },
  proxmox: {
    ...{ endpoint: 'https://pve.example.com:8006', username: 'butler@pve!bootstrap', password: 'hunter2' },
    ...{ nodes: ['pve1'], storage: 'local-lvm', templateID: 9000, vmidStart: 200, vmidEnd: 299 },
  },
  aws: {
    ...{ accessKeyID: 'AKIAEXAMPLE', secretAccessKey: 'hunter2', region: 'eu-west-1', vpcID: 'vpc-01' },
    ...{ subnetID: 'subnet-01', securityGroupID: 'sg-01', instanceType: 'm6i.xlarge', ami: 'ami-0123456789abcdef0' },
  },
  azure: {
    ...{
      clientID: uuid(1),
      clientSecret: 'hunter2',
      tenantID: uuid(2),
      subscriptionID: uuid(3),
      location: 'westeurope',
    },
    ...{ resourceGroup: 'hub', vnetName: 'hub', subnetName: 'nodes', securityGroupName: 'nodes' },
    imageURN: 'siderolabs:talos:talos-x64:1.12.6',
  },
  gcp: {
    ...{ serviceAccountKeyPath: 'key.json', projectID: 'acme-hub', region: 'europe-west1', zone: 'europe-west1-b' },
    ...{ network: 'hub', imageFamily: 'talos' },
  },
};

/** In Go Butler's shape. */
export function goFile(provider: string) {
  const size = { cpu: 4, memoryMB: 8192, diskGB: 50 };
  const hasPool = ['harvester', 'nutanix', 'proxmox'].includes(provider);
  return stringify({
    provider,
    cluster: {
      name: 'hub',
      controlPlane: { replicas: 3, ...size },
      workers: { replicas: 2, ...size, extraDisks: [{ sizeGB: 100 }] },
    },
    network: { vip: '192.0.2.10' },
    talos: { version: 'v1.12.6', schematic: 'ab'.repeat(32) },
    addons: { gitOps: { type: 'flux' }, ...(hasPool && { loadBalancer: { addressPool: '192.0.2.20-192.0.2.29' } }) },
    providerConfig: { [provider]: PROVIDERS[provider] },
  });
}

export const resource = (kind: string, name: string, spec: object) =>
  stringify({ apiVersion: API_VERSION, kind, metadata: { name }, spec });

export const RESOURCES = {
  bootstrap: resource('ClusterBootstrap', 'hub', {
    provider: 'harvester',
    cluster: {
      name: 'hub',
      controlPlaneEndpoint: '192.0.2.10',
      workers: { replicas: 2, cpu: 4, memoryMB: 8192, diskGB: 50 },
    },
  }),
  provider: resource('ProviderConfig', 'lab', {
    type: 'harvester',
    harvester: { credentialsRef: { name: 'lab-login' }, networkName: 'default/machines', imageName: 'default/talos' },
  }),
  secret: stringify({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'lab-login' },
    stringData: { kubeconfig: 'hunter2' },
  }),
  installation: resource('ButlerInstallation', 'butler', { version: '0.2.0', image: 'registry.example.com/butler' }),
  cluster: resource('TenantCluster', 'shop', {}),
};

export const configOf = (text: string) => readBootstrapConfig('bootstrap.yaml', Buffer.from(text));

/** A command's context, as far as reading standard input goes. */
export const stdinOf = (text: string): any => ({ cwd: '/', env: {}, stdin: Readable.from([Buffer.from(text)]) });
