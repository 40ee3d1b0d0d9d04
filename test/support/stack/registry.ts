// A missing image would otherwise show only as a timeout, half an hour into the scenario.
import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { readArtifactFile } from '../../../management/install/artifact.js';
import { Scratch } from '../cli.js';
import { resource } from '../fleet.js';
import { bare, platform, README_PROVIDER, SHOP, VERSIONS, VIRTUAL_IP } from './fleet.js';
import { type Artifact, askRegistry } from './internet.js';
import { run } from './run.js';

const MANIFEST_TYPES = [
  'oci.image.manifest.v1',
  'oci.image.index.v1',
  'docker.distribution.manifest.v2',
  'docker.distribution.manifest.list.v2',
]
  .map((type) => `application/vnd.${type}+json`)
  .join();

/** Runs `butleradm images` on a fleet with all that the scenario ever has. Gives what the registry lacks, and the list's file. */
export async function checkRegistry() {
  const registry = process.env.BUTLER_TEST_REGISTRY!.replace(/\/+$/, '');
  const fleet = await new Scratch().startFleet({
    'fleet/platform/platform.yaml': [platform({}), README_PROVIDER],
    'fleet/clusters/clusters.yaml': [
      { ...SHOP, spec: { ...SHOP.spec, networking: { loadBalancerPool: { start: '192.0.2.16', end: '192.0.2.23' } } } },
      resource('TenantAddon', 'shop-metrics-server', { clusterRef: { name: 'shop' }, addon: 'metrics-server' }),
      bare('edge', { controlPlane: { type: 'standalone', address: VIRTUAL_IP } }),
      bare('older', { controlPlane: { type: 'standalone', version: VERSIONS.at(-2), address: '192.0.2.41' } }),
      ...VERSIONS.map((version, index) => bare(`ladder-${index}`, { controlPlane: { version } })),
    ],
  });
  const { stdout } = await fleet.ok(`butleradm images --mirror ${registry} -o json`);
  const list = join(run.logs, 'list.json');
  writeFileSync(list, stdout);

  const missing: string[] = [];
  for (const { mirror } of JSON.parse(stdout).artifacts as Artifact[]) {
    const path = mirror.slice(registry.length + 1).replace(/:([^:]+)$/, '/manifests/$1');
    const reply = await askRegistry('HEAD', path, MANIFEST_TYPES);
    if (reply.resume().statusCode !== 200) missing.push(mirror);
  }
  return { missing, list };
}

/** The registry may hold a build of the engine's manifests that is not the released file. */
export async function checksumOfManifests(inMirror: string) {
  async function get(url: URL, headers: Record<string, string> = {}) {
    const reply = await askRegistry('GET', url.pathname.slice('/v2/'.length), headers.accept);
    return { status: reply.statusCode!, challenge: '', body: await buffer(reply) };
  }
  return hash('sha256', await readArtifactFile(`oci://${inMirror}`, 'install.yaml', get, () => false));
}
