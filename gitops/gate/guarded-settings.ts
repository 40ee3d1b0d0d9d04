// The settings of a cluster that its operators may not change.
import { isDeepStrictEqual } from 'node:util';
import { PLATFORM_SLOTS, type PlatformSlot } from '../../crds/addon-names.js';
import type { TenantClusterSpec } from '../../crds/tenant-cluster.js';
import type { Path } from '../../lib/problem.js';

export type Setting = (spec: TenantClusterSpec) => unknown;

export interface GuardedChange {
  /** In words that the subject follows, such as "change the patches of". */
  readonly action: string;
  readonly path: Path;
  readonly read: Setting;
  /** The role in the team that will do. Without one, only a platform admin will. */
  readonly role?: 'admin';
}

export function* guardedChanges(before: TenantClusterSpec, after: TenantClusterSpec): Generator<GuardedChange> {
  const differs = (read: Setting): boolean => !isDeepStrictEqual(read(before), read(after));
  const patchesOf: Setting = ({ patches = [] }) => patches;
  if (differs(patchesOf)) yield { action: 'change the patches of', path: ['spec', 'patches'], read: patchesOf };
  for (const slot of Object.keys(PLATFORM_SLOTS) as PlatformSlot[]) {
    // An imported cluster has only those that it names.
    const isOff: Setting = ({ addons, imported }) => (addons?.[slot] ? addons[slot].enabled === false : !!imported);
    const action = `switch ${isOff(after) ? 'off' : after.imported ? 'on' : 'back on'} the platform addon ${PLATFORM_SLOTS[slot]} in`;
    if (differs(isOff)) yield { action, path: ['spec', 'addons', slot, 'enabled'], read: isOff };
  }
  const read: Setting = ({ deletionProtection }) => !!deletionProtection;
  if (read(before) && !read(after))
    yield { action: 'lift the deletion protection of', path: ['spec', 'deletionProtection'], read, role: 'admin' };
}
