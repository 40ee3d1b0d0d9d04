import { App, Chart } from 'cdk8s';
import { engineOf } from '../../constructs/engines/index.js';
import type { SyncUnit } from '../../constructs/engines/engine.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { addAll } from '../../constructs/kube-object.js';

/** One small cdk8s app, whose charts are files. Synthesis of a single App for the whole fleet would be quadratic. */
export class UnitApp extends App {
  /** By path in the fleet. */
  readonly files = new Map<string, Chart | string>();

  file(path: string): Chart {
    if (this.files.has(path)) throw new Error(`two charts would both be written to ${path}`);
    const chart = new Chart(this, path);
    this.files.set(path, chart);
    return chart;
  }
}

export const scratchChart = (): Chart => new UnitApp().file('scratch');

/** A part of rendered/ that is synthesized on its own. */
export interface Unit {
  /** All its files are under here, but for its sync object. */
  readonly folder: string;
  /** The file, in its parent's folder, that makes the engine apply it. */
  readonly syncFile?: string;
  /** Plain data that is all it depends on: with an equal input it renders equal files. */
  readonly input: unknown;
  build(app: UnitApp): void;
}

export const SYNC_FOLDER = 'rendered/sync';
export const layerFolder = (layer: string): string => `rendered/platform/${layer}`;
export const namespaceFolder = (namespace: string): string => `rendered/namespaces/${namespace}`;
export const clusterFolder = (namespace: string, name: string): string => `rendered/clusters/${namespace}/${name}`;

function syncFileOf(sync: SyncUnit): string {
  switch (sync.role) {
    case 'layer':
      return `${SYNC_FOLDER}/platform-${sync.name}.yaml`;
    case 'namespace':
      return `${SYNC_FOLDER}/namespace-${sync.name}.yaml`;
    case 'cluster':
      return `${namespaceFolder(sync.namespace)}/cluster-${sync.name}.yaml`;
    case 'copies':
      return `${namespaceFolder(sync.namespace)}/copies.yaml`;
    case 'secrets':
      // The platform's may be for a namespace that the fleet does not create.
      return sync.owner === 'team'
        ? `${namespaceFolder(sync.namespace)}/secrets.yaml`
        : `${SYNC_FOLDER}/secrets-${sync.namespace}.yaml`;
  }
}

/** A unit with its sync object. `build` must read nothing but the `input` that it is handed. */
export function syncedUnit<Input>(
  sync: SyncUnit,
  settings: FleetSettings,
  input: Input,
  build: (file: (name: string) => Chart, input: Input, syncChart: Chart) => void,
): Unit {
  const syncFile = syncFileOf(sync);
  return {
    folder: sync.folder,
    syncFile,
    input: { sync, settings, input },
    build(app) {
      const syncChart = app.file(syncFile);
      addAll(syncChart, engineOf(settings).syncObjects(sync, settings));
      build((name) => app.file(`${sync.folder}/${name}.yaml`), input, syncChart);
    },
  };
}
