// The management cluster's network and storage.
import { CILIUM } from '../../constructs/bootstrap/talos.js';
import { addressNumber, minorOf, overlaps, type AddressRange } from '../../lib/units.js';
import { longhornValuesFor } from '../addons/longhorn.js';
import { addressPool } from '../addons/platform-addons.js';
import type { InstallationLayer } from '../fleet.js';
import { CURRENT_RELEASE } from '../releases.js';
import { chartRelease, privilegedNamespace } from './charts.js';
import type { Context } from './model.js';

export function ciliumLayer(context: Context): InstallationLayer {
  const { cilium } = context.parts;
  if (context.platform.resources.all('ClusterBootstrap').length > 0 && (!cilium || cilium.talos === false)) {
    context.refuse(
      ['cilium', cilium ? 'talos' : 'enabled'],
      'the Talos Nodes of a ClusterBootstrap have no pod network or kube-proxy without Cilium set up for them',
      'remove this line',
    );
  }
  const values = cilium?.talos === false ? {} : CILIUM;
  const releases = cilium && [chartRelease(context, 'cilium', cilium, { values })];
  return { name: 'cilium', after: ['base'], isKept: true, releases };
}

function addressesOf({ parts, platform, refuse }: Context): AddressRange[] {
  const written = parts.metallb?.addresses ?? [];
  const own = platform.resources.all('ClusterBootstrap').flatMap(({ spec }) => spec.network?.loadBalancerPool ?? []);
  const ranges = [...own, ...written];
  if (ranges.length === 0) refuse(['metallb'], 'MetalLB has no address to give', 'list a range in metallb.addresses');
  for (const [index, range] of written.entries()) {
    const path = ['metallb', 'addresses', index];
    if (addressNumber(range.start) > addressNumber(range.end)) refuse(path, 'it ends before it starts', 'swap the two');
    const other = ranges.slice(0, own.length + index).find((each) => overlaps(each, range));
    if (!other) continue;
    const whose = own.includes(other) ? ", the ClusterBootstrap's loadBalancerPool, which MetalLB gets already" : '';
    refuse(path, `it overlaps ${other.start}-${other.end}${whose}`, 'list each address once');
  }
  return ranges;
}

export function metallbLayers(context: Context): InstallationLayer[] {
  const { metallb } = context.parts;
  const layer = { name: 'metallb', after: ['cilium'], isKept: true };
  const pool = { name: 'addresses', after: [layer.name], isKept: true };
  if (!metallb) return [layer, pool];
  const release = chartRelease(context, 'metallb', metallb);
  const objects = Object.values(addressPool(addressesOf(context), release.namespace));
  return [
    { ...layer, releases: [release], objects: [privilegedNamespace(release)] },
    { ...pool, objects },
  ];
}

export function longhornLayer(context: Context): InstallationLayer {
  const { longhorn } = context.parts;
  const layer = { name: 'longhorn', after: ['cilium'], isKept: true };
  if (!longhorn) return layer;
  const { replicas = 2 } = longhorn;
  const values = {
    // Intent does not hold the management cluster's own version, so this suits the oldest that it may have.
    ...longhornValuesFor(
      minorOf(CURRENT_RELEASE.kubernetes.management.min),
      longhorn.version ?? context.versionOf('longhorn'),
    ),
    persistence: { defaultClassReplicaCount: replicas },
    defaultSettings: { defaultReplicaCount: replicas },
  };
  const release = chartRelease(context, 'longhorn', longhorn, { values });
  return { ...layer, releases: [release], objects: [privilegedNamespace(release)] };
}
