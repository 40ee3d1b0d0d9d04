import type { Construct } from 'constructs';
import { KubeObject } from '../kube-object.js';
import { SOURCE_API, type HelmRelease, type HelmChart } from '../upstream/flux.js';
import type { AddonRelease } from './addon-release.js';

/**
 * The HelmChart that Flux made for a release. Flux leaves it behind when it deletes a suspended release,
 * so a tombstone adopts it, and the engine prunes it with the tombstone.
 */
export class LeftoverChart extends KubeObject<HelmChart> {
  constructor(scope: Construct, id: string, release: AddonRelease) {
    const { metadata, spec } = (release.node.defaultChild as KubeObject<HelmRelease>).manifest;
    const { sourceRef, ...chart } = spec.chart.spec;
    const { namespace, ...source } = sourceRef;
    const manifest: HelmChart = {
      apiVersion: SOURCE_API,
      kind: 'HelmChart',
      metadata: { name: `${metadata.namespace}-${metadata.name}`, namespace },
      spec: { ...chart, sourceRef: source, interval: spec.interval, suspend: true },
    };
    super(scope, id, manifest);
  }
}
