// What Cluster API's operator downloads for a provider.
import type { Manifest } from '../../constructs/manifest.js';
import { getAt } from '../../lib/data.js';
import { CLUSTER_API_PROVIDERS, providerComponent } from '../installation/cluster-api-providers.js';
import { image, type Artifact, type Need } from './model.js';

/** Of one of the operator's provider resources, as it is rendered. */
export function providerNeeds(provider: Manifest, imageMirror: string | undefined): Need[] {
  const known = CLUSTER_API_PROVIDERS.find(
    ({ kind, name }) => kind === provider.kind && name === provider.metadata.name,
  );
  if (!known) return [];
  const { kind, name } = known;
  const tag = String(getAt(provider, ['spec', 'version']));
  const subject = `the images of provider ${providerComponent(kind, name)} ${tag}`;

  const folder = `https://github.com/${known.repository}/releases/download/${tag}`;
  const source = `${folder}/${providerComponent(kind, '') || 'core-'}components.yaml`;
  const files = { 'metadata.yaml': `${folder}/metadata.yaml`, 'components.yaml': source };
  const mirror = getAt(provider, ['spec', 'fetchConfig', 'oci']) as string | undefined;
  const manifest: Artifact = { type: 'manifest', source, tag, mirror, files };
  const others = known.versions[tag];
  if (!others) return [manifest, { subject, help: `find them in ${source}` }];
  // The operator keeps only the last part of an image's name.
  const moved = (name: string): string | undefined =>
    imageMirror && `${imageMirror}/cluster-api/${name.split('/').at(-1)}`;
  return [manifest, ...[`${known.image}:${tag}`, ...others].map((name) => ({ ...image(name), mirror: moved(name) }))];
}
