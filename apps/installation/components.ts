// The things of an installation whose health is reported.
import type { Manifest } from '../../constructs/manifest.js';
import { HELM_API } from '../../constructs/upstream/flux.js';
import { getAt } from '../../lib/data.js';
import { OPERATOR_API, type Component, type ProviderKind } from '../../crds/installation/components.js';
import { GROUP, SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { InstallationLayer } from '../fleet.js';
import { providerComponent } from './cluster-api-providers.js';

type Found = Pick<Component, 'name' | 'version' | 'object'>;

const own = (apiVersion: string, kind: string, name: string, version?: string): Found => ({
  name,
  version,
  object: { apiVersion, kind, name, namespace: SYSTEM_NAMESPACE },
});

function plain(manifest: Manifest): Found[] {
  const { apiVersion, kind, metadata } = manifest;
  const object = { apiVersion, kind, name: metadata.name, namespace: metadata.namespace };
  if (kind === 'ClusterIssuer') return [{ name: `issuer-${object.name}`, object }];
  if (kind === 'DataStore') return [{ name: `datastore-${object.name}`, object }];
  if (apiVersion !== OPERATOR_API) return [];
  const version = String(getAt(manifest, ['spec', 'version']));
  return [{ name: providerComponent(kind as ProviderKind, object.name), version, object }];
}

export function componentsOf(layers: readonly InstallationLayer[], crdVersion: string): Component[] {
  const object = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    name: `butlerinstallations.${GROUP}`,
  };
  const components: Component[] = [
    { name: 'crds', version: crdVersion, object, layer: 'base', after: [], optional: false },
  ];
  const ancestors = new Map<string, string[]>();
  for (const { name: layer, isOptional = false, releases = [], programs = [], objects = [], ...rest } of layers) {
    const after = [...new Set(rest.after.flatMap((each) => [...(ancestors.get(each) ?? []), each]))];
    ancestors.set(layer, after);
    const found = [
      ...releases.map(({ name, chart }) =>
        own(HELM_API, 'HelmRelease', name, chart === 'objects' ? undefined : chart.version),
      ),
      ...programs.map(({ name, version }) => own('apps/v1', 'Deployment', name, version)),
      ...objects.flatMap(plain),
    ];
    components.push(...found.map((each) => ({ ...each, layer, after, optional: isOptional })));
  }
  return components;
}
