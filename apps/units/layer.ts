import type { Chart } from 'cdk8s';
import type { Layer } from '../../constructs/engines/engine.js';
import { KubeObject } from '../../constructs/kube-object.js';
import type { Manifest } from '../../constructs/manifest.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { layerFolder, syncedUnit, type Unit } from './unit.js';

export const layerUnit = <Input>(
  layer: Layer,
  settings: FleetSettings,
  input: Input,
  build: (file: (name: string) => Chart, input: Input) => void,
): Unit => syncedUnit({ role: 'layer', folder: layerFolder(layer.name), ...layer }, settings, input, build);

/** A file for each object, so that pull requests about different objects do not conflict. */
export function addEachInAFile(file: (name: string) => Chart, objects: readonly Manifest[]): void {
  for (const object of objects) {
    const { name, namespace } = object.metadata;
    const parts = [object.kind.toLowerCase(), ...(namespace ? [namespace] : []), name];
    new KubeObject(file(parts.map((part) => encodeURIComponent(part)).join('_')), 'Resource', object);
  }
}
