import { COMPONENTS_ANNOTATION, LAYER_LABEL, OPERATOR_API } from '../../crds/installation/components.js';
import { PROVIDER_KINDS, VERSION_LABEL, type Component } from '../../crds/installation/components.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { butlerType, type LiveObject, type WithConditions } from '../../kube/index.js';
import { Cache, keyOf } from '../runtime/cache.js';
import { DONE, type Controller } from '../runtime/controller.js';
import type { Reporter } from '../runtime/reporter.js';
import { only, PROGRESS, under, type StatusCaches } from './caches.js';
import { installationStatus, type LiveInstallation } from './installation-status.js';
import { phaseNotices } from './notices.js';

const FLUX_NAMESPACE = 'flux-system';

const HEALTH = [
  ['metadata', 'labels', VERSION_LABEL],
  ...under('spec', 'replicas', 'version'),
  ...under('status', 'replicas', 'updatedReplicas', 'availableReplicas', 'installedVersion'),
  ...PROGRESS,
];

const ofLayers = (apiVersion: string, kind: string, namespace?: string): Cache =>
  new Cache({ type: { apiVersion, kind }, namespace, labelSelector: LAYER_LABEL, keep: only(HEALTH) });

export function installationController({ releases }: StatusCaches, reporter: Reporter): Controller {
  const installations = new Cache<LiveInstallation>({
    type: butlerType('ButlerInstallation'),
    keep: only([
      ...under('metadata', 'uid', 'resourceVersion'),
      ['metadata', 'annotations', COMPONENTS_ANNOTATION],
      ['spec', 'version'],
      ['status'],
    ]),
  });
  const syncs = new Cache<LiveObject<unknown, WithConditions>>({
    type: { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization' },
    namespace: FLUX_NAMESPACE,
    keep: only(PROGRESS),
  });
  const parts = [
    ofLayers('apiextensions.k8s.io/v1', 'CustomResourceDefinition'),
    ofLayers('apps/v1', 'Deployment', SYSTEM_NAMESPACE),
    ofLayers('cert-manager.io/v1', 'ClusterIssuer'),
    ofLayers('steward.butlerlabs.dev/v1alpha1', 'DataStore'),
    ...PROVIDER_KINDS.map((kind) => ofLayers(OPERATOR_API, kind)),
  ];
  const objectOf = ({ object }: Component): LiveObject | undefined =>
    [releases, ...parts].find(({ options }) => options.type.kind === object.kind)?.get(keyOf(object));
  const syncOf = (layer: string): LiveObject<unknown, WithConditions> | undefined =>
    syncs.get(keyOf({ namespace: FLUX_NAMESPACE, name: `platform-${layer}` }));

  return {
    name: 'installation',
    caches: [installations, syncs, releases, ...parts],
    keys: () => installations.keys(),
    subscribe(enqueue) {
      const changed = (): void => installations.keys().forEach((key) => enqueue(key));
      for (const cache of [installations, syncs, ...parts]) cache.onChange(changed);
      releases.onChange((before, after) => (after ?? before)?.metadata.namespace === SYSTEM_NAMESPACE && changed());
    },
    async reconcile(key, signal) {
      const installation = installations.get(key);
      if (!installation) return DONE;
      const status = installationStatus({ installation, objectOf, syncOf }, new Date());
      await reporter.setStatus(installation, status, signal, phaseNotices(installation.status, status));
      return DONE;
    },
  };
}
