import type { Release } from '../../constructs/addons/release.js';
import { groupBy } from '../../lib/data.js';
import type { Platform } from '../fleet.js';
import type { Report } from '../intent.js';
import { GITOPS_ADDON } from './cluster-requests.js';
import { checkTogether } from './conflicts.js';
import { NAMESPACES, needsPrivilege, privilegedNamespaces } from './namespaces.js';
import { slotOf } from './platform-addons.js';
import { resolveAddon } from './requests.js';

export function managementReleases(platform: Platform, report: Report): Release[] {
  const wanted = groupBy(platform.resources.all('ManagementAddon'), ({ spec }) => spec.addon);
  const addons = [...wanted].flatMap(([name, [addon, ...repeats]]) => {
    if (!addon) return [];
    for (const repeat of repeats) {
      const message = `ManagementAddon ${addon.metadata.name} installs ${name} too`;
      report(repeat, { path: ['spec', 'addon'], message, help: 'keep one of them' });
    }
    if (name === GITOPS_ADDON) {
      const message = 'the management cluster runs Flux already, and removing this addon would remove every release';
      report(addon, { path: ['spec', 'addon'], message, help: 'remove this ManagementAddon' });
    }
    const resolved = resolveAddon([{ ...addon.spec, name, by: addon, at: ['spec'] }], () => ({}), platform, report);
    if (!resolved) return [];
    // A running management cluster has its network, storage and certificates already.
    const needed = resolved.release.dependsOn.filter((each) => wanted.has(each) || !slotOf(each));
    const dependsOn = needsPrivilege(resolved) ? [NAMESPACES, ...needed] : needed;
    return [{ ...resolved, release: { ...resolved.release, dependsOn, suspended: addon.spec.paused } }];
  });
  // It may well run Talos, which enforces Pod Security.
  const companions = privilegedNamespaces(addons);
  checkTogether({ place: 'the management cluster', addons, companions }, platform, report);
  return [...addons.map(({ release }) => release), ...companions];
}
