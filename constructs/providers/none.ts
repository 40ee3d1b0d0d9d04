// An imported cluster needs no ProviderConfig, since it brings its own objects and credentials.
import { API_VERSION } from '../../crds/kind.js';
import type { ProviderType } from '../../crds/provider-config.js';
import type { ProviderConfig } from '../model/cluster.js';
import type { Rendering } from './provider.js';

/** No fleet can declare one of this type. */
export const NO_PROVIDER: ProviderConfig = {
  apiVersion: API_VERSION,
  kind: 'ProviderConfig',
  metadata: { name: '' },
  spec: { type: 'imported' as ProviderType },
};

function buildsNothing(): never {
  throw new Error('a cluster without a provider has no machines that Butler builds');
}

export const NO_RENDERING: Rendering<never, never> = {
  apiVersion: 'infrastructure.cluster.x-k8s.io/none',
  kindPrefix: '',
  immutableSettings: [],
  cluster: buildsNothing,
  machine: buildsNothing,
  kubeadmNode: buildsNothing,
};
