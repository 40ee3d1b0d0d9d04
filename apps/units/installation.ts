// The layers of a ButlerInstallation.
import { releaseObjects } from '../../constructs/addons/addon-release.js';
import type { ChainLink } from '../../constructs/engines/engine.js';
import { engineOf } from '../../constructs/engines/index.js';
import { butlerProgram } from '../../constructs/installation/butler-program.js';
import { addAll } from '../../constructs/kube-object.js';
import { ADDON_LABEL, annotated, labelled, NEVER_PRUNE, type Manifest } from '../../constructs/manifest.js';
import { unlessEmpty, withValue } from '../../lib/data.js';
import { COMPONENTS_ANNOTATION, LAYER_LABEL } from '../../crds/installation/components.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { Resource } from '../../crds/kinds.js';
import type { Fleet, Installation, InstallationLayer } from '../fleet.js';
import { isEmpty } from '../installation/resolve.js';
import { addEachInAFile, layerUnit } from './layer.js';
import type { Unit } from './unit.js';
import { configMap } from '../../constructs/upstream/kubernetes.js';

/** The place of each layer that others wait for, `base` among them. */
export function chainOf(installation: Installation | undefined): Map<string, ChainLink> {
  if (!installation) return new Map();
  const chained = installation.layers.filter(({ isOptional }) => !isOptional);
  const links = new Map<string, ChainLink>([['base', { depth: 0, followers: chained.map(({ name }) => name) }]]);
  for (const { name, after } of chained) {
    links.set(name, { depth: 1 + Math.max(...after.map((each) => links.get(each)?.depth ?? 0)) });
  }
  return links;
}

/** The resource as the cluster holds it: with what its status reports on, and without CRDs, which are large. */
export function liveInstallation({ source, spec, components }: Installation): Resource {
  const releases = spec.releases?.map(({ crds, ...release }) => release);
  const resource = withValue(source, ['spec', 'releases'], releases);
  return annotated(resource, { [COMPONENTS_ANNOTATION]: JSON.stringify(components) });
}

/** Both engines refuse to prune a folder down to nothing. */
const placeholder = (layer: string): Manifest =>
  configMap({ name: `butler-empty-layer-${layer}`, namespace: SYSTEM_NAMESPACE });

/** A release's values are named by their hash, so those of even a kept one must go when they change. */
const isProtected = ({ isKept }: InstallationLayer, { kind, metadata }: Manifest): boolean =>
  kind === 'Namespace' || (!!isKept && !(kind === 'ConfigMap' && metadata.labels?.[ADDON_LABEL]));

export function installationUnits({ installation, intent: { settings } }: Fleet): Unit[] {
  const chain = chainOf(installation);
  return (installation?.layers ?? []).map((each) => {
    const link = chain.get(each.name);
    return layerUnit({ name: each.name, after: each.after, link }, settings, each, (file, layer) => {
      const order = (link && engineOf(settings).orderIn?.(link)) ?? {};
      function finished(object: Manifest): Manifest {
        const marked = labelled(object, { [LAYER_LABEL]: layer.name });
        const annotations = unlessEmpty({ ...order, ...(isProtected(layer, object) && NEVER_PRUNE) });
        return annotations ? annotated(marked, annotations) : marked;
      }
      const addFile = (name: string, objects: readonly Manifest[]): void => addAll(file(name), objects.map(finished));
      addEachInAFile(file, (isEmpty(layer) ? [placeholder(layer.name)] : (layer.objects ?? [])).map(finished));
      for (const each of layer.releases ?? []) addFile(`helmrelease_${each.name}`, releaseObjects(each, settings));
      for (const program of layer.programs ?? []) addFile(program.name, butlerProgram(program));
    });
  });
}
