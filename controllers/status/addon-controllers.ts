import { addonNameOf } from '../../crds/addon-names.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { keyOf, type Cache } from '../runtime/cache.js';
import { DONE, type Controller } from '../runtime/controller.js';
import type { Reporter } from '../runtime/reporter.js';
import { addonStatus } from './addon-status.js';
import { addonOf } from './applied.js';
import { onGroupChange, onKeyChange, type StatusCaches } from './caches.js';
import { phaseNotices } from './notices.js';
import type { LiveManagementAddon, LiveTenantAddon } from '../../kube/observed.js';

const MANAGEMENT_RELEASES = keyOf({ namespace: SYSTEM_NAMESPACE, name: '' });

export function addonControllers(caches: StatusCaches, reporter: Reporter): Controller[] {
  const { releases, tenantAddons, managementAddons } = caches;

  function controllerOf<T extends LiveTenantAddon | LiveManagementAddon>(
    name: string,
    addons: Cache<T>,
    addonsIn: (releaseGroup: string) => T[],
  ): Controller {
    return {
      name,
      caches: [addons, releases],
      keys: () => addons.keys(),
      subscribe(enqueue) {
        onKeyChange(addons, enqueue);
        onGroupChange(releases, (group) => addonsIn(group).forEach(({ metadata }) => enqueue(keyOf(metadata))));
      },
      async reconcile(key, signal) {
        const addon = addons.get(key);
        if (!addon) return DONE;
        const candidates = releases.inGroup(addons.options.groupOf?.(addon) ?? MANAGEMENT_RELEASES);
        const release = candidates.find((each) => addonOf(each) === addonNameOf(addon));
        const status = addonStatus(addon, release, new Date());
        await reporter.setStatus(addon, status, signal, phaseNotices(addon.status, status));
        return DONE;
      },
    };
  }

  return [
    controllerOf('tenant-addon', tenantAddons, (group) => tenantAddons.inGroup(group)),
    controllerOf('management-addon', managementAddons, (group) =>
      group === MANAGEMENT_RELEASES ? managementAddons.all() : [],
    ),
  ];
}
