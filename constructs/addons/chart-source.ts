import { contentHash } from '../hash.js';
import type { ObjectMeta } from '../manifest.js';
import { FLUX_NAMESPACE, SOURCE_API, type HelmChart, type HelmRelease, type HelmRepository } from '../upstream/flux.js';

/** One source serves every cluster, so that a repository's index is downloaded once. */
export function sharedSourceOf(url: string): ObjectMeta {
  const words =
    url
      .replace(/^\w+:\/\//, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const readable = words.join('-').slice(0, 50).replace(/-$/, '');
  return { name: `${readable}-${contentHash(url).slice(0, 6)}`, namespace: FLUX_NAMESPACE };
}

export const chartSource = (url: string, secretName?: string, metadata = sharedSourceOf(url)): HelmRepository => ({
  apiVersion: SOURCE_API,
  kind: 'HelmRepository',
  metadata,
  spec: {
    url,
    type: url.startsWith('oci://') ? 'oci' : undefined,
    interval: '1h',
    secretRef: secretName ? { name: secretName } : undefined,
  },
});

/**
 * The HelmChart that Flux made for a release. Flux leaves it behind when it deletes a suspended release,
 * so a tombstone adopts it, and the engine prunes it with the tombstone.
 */
export function leftoverChart({ metadata, spec }: HelmRelease): HelmChart | [] {
  if (!spec.chart) return [];
  const { namespace, ...sourceRef } = spec.chart.spec.sourceRef;
  return {
    apiVersion: SOURCE_API,
    kind: 'HelmChart',
    metadata: { name: `${metadata.namespace}-${metadata.name}`, namespace },
    spec: { ...spec.chart.spec, sourceRef, interval: spec.interval, suspend: true },
  };
}
