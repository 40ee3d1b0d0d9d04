import type { KubeClient } from '../../../kube/index.js';
import { eventually } from '../lab/index.js';

export const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }, controller = true) => ({
  apiVersion,
  kind,
  name,
  uid,
  ...(controller && { controller, blockOwnerDeletion: true }),
});

/** Applies an object and then its status, as two different controllers would. */
export const placer =
  (client: KubeClient, fieldManager = 'a-controller') =>
  async ({ status, ...object }: any): Promise<any> => {
    const live = await eventually(() => client.apply(object, { fieldManager, force: true }), {
      interval: 50,
      timeout: 15_000,
    });
    return status ? client.patchStatus(object, { ...object.metadata }, status) : live;
  };

export const secret = (name: string, namespace: string, stringData: object, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, namespace, ...metadata },
  stringData,
});

export const namespaceNamed = (name: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

/** What Steward's provider makes for a cluster of team `web`, once it runs. */
export const hostedControlPlane = (name: string, metadata = {}) => ({
  apiVersion: 'steward.butlerlabs.dev/v1alpha1',
  kind: 'TenantControlPlane',
  metadata: { name, namespace: 'web', ...metadata },
  spec: {
    dataStore: 'default',
    networkProfile: { port: 6443 },
    controlPlane: { service: { serviceType: 'LoadBalancer' } },
    kubernetes: { version: 'v1.34.3', kubelet: {} },
  },
  status: {
    storage: { dataStoreName: 'default', setup: { schema: `web_${name}` } },
    kubernetesResources: { version: { status: 'Ready' } },
  },
});
