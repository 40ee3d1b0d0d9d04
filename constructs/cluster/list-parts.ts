// A TenantCluster and its TenantAddons list the objects that carry each out, for their status to wait on.
import type { Construct } from 'constructs';
import { addonNameOf, teamAddonNames } from '../../crds/addon-names.js';
import type { Resource } from '../../crds/kinds.js';
import { formatParts, isPart, PARTS_ANNOTATION } from '../../crds/parts.js';
import { manifestsIn } from '../kube-object.js';
import { ADDON_LABEL, annotated, type Manifest } from '../manifest.js';

type TenantAddon = Resource<'TenantAddon'>;

const addonOf = ({ metadata }: Manifest): string => metadata.labels?.[ADDON_LABEL] ?? '';

const listing = <M extends Manifest>(owner: M, parts: readonly Manifest[]): M =>
  annotated(owner, { [PARTS_ANNOTATION]: formatParts(parts) });

export const partsIn = (...scopes: Construct[]): Manifest[] => scopes.flatMap(manifestsIn).filter(isPart);

export function clusterWithParts<M extends Manifest>(
  cluster: M,
  parts: readonly Manifest[],
  addons: readonly TenantAddon[],
): M {
  const teams = teamAddonNames(addons);
  return listing(
    cluster,
    parts.filter((part) => !teams.has(addonOf(part))),
  );
}

export const addonWithParts = (addon: TenantAddon, parts: readonly Manifest[]): TenantAddon =>
  listing(
    addon,
    parts.filter((part) => addonOf(part) === addonNameOf(addon)),
  );
