// Who asks for which addon in a cluster, weakest first: the platform, the cluster's own spec, then its TenantAddons.
import { addonNameOf } from '../../crds/addon-names.js';
import { getAt, unlessEmpty } from '../../lib/data.js';
import type { Resource } from '../../crds/kinds.js';
import type { FleetCluster, Platform } from '../fleet.js';
import type { Report } from '../intent.js';
import { COPY_PREFIX } from '../secrets/platform-values.js';
import { chartNameProblems, repositoryProblems } from './chart-references.js';
import { enabledSlots, PLATFORM_SLOTS, slotOf } from './platform-addons.js';
import type { AddonRequest } from './requests.js';
import { platformAddonsIn, takesPlatformAddons } from './selector.js';

export type ClusterWithAddons = Pick<FleetCluster, 'source' | 'cluster' | 'addons' | 'grants'>;
type TenantAddon = Resource<'TenantAddon'>;

export const GITOPS_ADDON = 'flux';

export { addonNameOf };

function tenantRequest(addon: TenantAddon, siblings: readonly TenantAddon[], report: Report): AddonRequest[] {
  const { helm, version, values, valuesFrom } = addon.spec;
  const name = addonNameOf(addon);
  const refuse = (field: string, message: string, help: string): [] => {
    report(addon, { path: ['spec', field], message, help });
    return [];
  };
  if (!helm === !addon.spec.addon) {
    return refuse(
      'helm',
      'a TenantAddon has either spec.addon or spec.helm',
      'name a catalog entry, or a chart of your own',
    );
  }
  const first = siblings.find((other) => addonNameOf(other) === name);
  if (first !== addon) {
    return refuse(
      'addon',
      `TenantAddon ${first?.metadata.name} installs ${name} in this cluster too`,
      'keep one of them',
    );
  }
  const dependsOn = addon.spec.dependsOn?.map((reference) => {
    const sibling = siblings.find(({ metadata }) => metadata.name === reference.name);
    return sibling ? addonNameOf(sibling) : reference.name;
  });
  const request = { name, by: addon, at: ['spec'], version, values, valuesFrom, dependsOn };
  if (!helm) return [request];
  for (const problem of [
    ...repositoryProblems(helm.repository, ['spec', 'helm', 'repository']),
    ...chartNameProblems(helm.chart, helm.repository, ['spec', 'helm', 'chart']),
  ])
    report(addon, problem);
  if (!version) return refuse('version', 'a chart of your own has no default version', 'add spec.version');
  const own = {
    chart: { repository: helm.repository, name: helm.chart, defaultVersion: version },
    defaults: { namespace: helm.namespace, createNamespace: helm.createNamespace },
    storageNamespace: helm.storageNamespace,
    ownSource: { secretName: helm.secretRef?.name },
  };
  return [{ ...request, own }];
}

function platformRequest(by: Resource<'PlatformAddon'>): AddonRequest {
  const { addon: name, version, values } = by.spec;
  const valuesFrom = by.spec.valuesFrom?.map((source) => ({ ...source, name: COPY_PREFIX + source.name }));
  return { name, by, at: ['spec'], version, values, valuesFrom };
}

/** Values can make a chart print a secret in an error, or send it elsewhere, so the two never come from different owners. */
function checkSealed(ofPlatform: readonly AddonRequest[], ofTeam: readonly AddonRequest[], report: Report): void {
  for (const { name, by, at, values, valuesFrom, own } of ofTeam) {
    const sealing = ofPlatform.find((each) => each.name === name && each.valuesFrom?.length)?.by;
    const field = unlessEmpty(values) ? 'values' : unlessEmpty(valuesFrom) && 'valuesFrom';
    if (!sealing || !field || own) continue;
    report(by, {
      path: [...at, field],
      message: `PlatformAddon ${sealing.metadata.name} gives ${name} secret values, so only PlatformAddons may give it others`,
      help: 'remove these, or have a platform admin move them to a PlatformAddon that selects this cluster',
    });
  }
}

function withMinimum(request: AddonRequest, source: FleetCluster['source']): AddonRequest {
  const { name, own } = request;
  const at = ['spec', 'minAddonVersions', name];
  const version = getAt(source, at);
  return typeof version === 'string' && !own ? { ...request, atLeast: { name, by: source, at, version } } : request;
}

export function clusterRequests(
  { source, cluster, addons }: ClusterWithAddons,
  platform: Platform,
  report: Report,
): AddonRequest[] {
  const written = cluster.spec.addons ?? {};
  const slots = enabledSlots(cluster);
  const isSwitchedOff = (name: string): boolean =>
    !!slotOf(name) && !slots.some((slot) => PLATFORM_SLOTS[slot] === name);
  const byPlatform: AddonRequest[] = [
    ...platform.resources
      .all('AddonDefinition')
      .filter(({ metadata, spec }) => spec.platform && !slotOf(metadata.name) && takesPlatformAddons(source))
      .map((definition) => ({ name: definition.metadata.name, by: definition, at: ['spec', 'defaults'] })),
    ...platformAddonsIn(platform, source).map(platformRequest),
  ].filter(({ name }) => !isSwitchedOff(name));

  const fromSpec = (name: string, field: keyof typeof written): AddonRequest => {
    const { version, values } = written[field] ?? {};
    return { name, by: source, at: ['spec', 'addons', field], version, values };
  };
  const bySpec = slots.map((slot) => fromSpec(PLATFORM_SLOTS[slot], slot));
  if (written.gitops) bySpec.push(fromSpec(GITOPS_ADDON, 'gitops'));
  if (written.loadBalancer && written.loadBalancer.enabled !== false && !slots.includes('loadBalancer')) {
    const message = `${cluster.provider.spec.type} makes its own load balancers, so MetalLB is not installed`;
    report(source, { path: ['spec', 'addons', 'loadBalancer'], message, help: 'remove it' });
  }

  const earlier = [...byPlatform, ...bySpec];
  const byTeam = addons.flatMap((addon) => tenantRequest(addon, addons, report));
  for (const { name, by, own } of byTeam) {
    if (own && earlier.some((other) => other.name === name)) {
      const message = `the platform installs ${name} in this cluster, and a team's chart cannot take its place`;
      report(by, { path: ['spec', 'helm'], message, help: 'give it another releaseName' });
    } else if (!own && isSwitchedOff(name)) {
      const message = `${name} is switched off in this cluster, or does not suit its provider`;
      report(by, { path: ['spec', 'addon'], message, help: 'remove this TenantAddon' });
    }
  }
  checkSealed(byPlatform, [...bySpec, ...byTeam], report);
  return [...earlier, ...byTeam].map((request) => withMinimum(request, source));
}
