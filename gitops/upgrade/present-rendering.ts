import { posix } from 'node:path';
import type { FleetCluster } from '../../apps/fleet.js';
import { clusterFolder, layerFolder } from '../../apps/units/unit.js';
import type { LooseManifest, Manifest } from '../../constructs/manifest.js';
import { ButlerError } from '../../lib/errors.js';
import { parseYaml } from '../intent/parse.js';
import type { Snapshot } from '../layout.js';
import { objectsAmong } from '../plan/rendered-diff.js';

/** What is rendered now, by the release that the fleet is leaving. */
export class PresentRendering {
  /** `repository` is its root, and `prefix` the fleet's folder there. */
  constructor(
    private readonly repository: Snapshot,
    private readonly prefix = '',
  ) {}

  async ofCluster({ cluster: { metadata } }: FleetCluster): Promise<Manifest[]> {
    return this.read([posix.join(this.prefix, clusterFolder(metadata.namespace, metadata.name), 'cluster.yaml')]);
  }

  /** The platform's resources that shape machines. */
  async ofPlatform(): Promise<Manifest[]> {
    const paths = await this.repository.list(posix.join(this.prefix, posix.dirname(layerFolder('config'))));
    return this.read(paths.filter((path) => /\/(providerconfig|butlerinstallation)_[^/]*$/.test(path)));
  }

  async ofLayer(layer: string): Promise<LooseManifest[]> {
    return this.read(await this.repository.list(posix.join(this.prefix, layerFolder(layer))));
  }

  private async read(paths: string[]): Promise<LooseManifest[]> {
    return [...(await this.repository.read(paths))].flatMap(([path, bytes]) => {
      const parsed = parseYaml(bytes.toString());
      if ('fault' in parsed) throw new ButlerError(`${path} is not YAML`, 'restore it from Git');
      return objectsAmong(parsed.documents);
    });
  }
}
