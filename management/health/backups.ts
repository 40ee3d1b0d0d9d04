import { isBeingRestored, lastBackup } from '../../kube/live/recovery-records.js';
import { secondsSince, spanOf, type Check } from './check.js';
import { failed, ok, warning } from './finding.js';

const OLD_SECONDS = 7 * 86_400;
const BACK_UP = 'run `butleradm backup`';

export const backupCheck: Check = {
  area: 'backup',
  noun: 'checks',
  async run({ client, now }) {
    if (await isBeingRestored(client))
      return [failed('restore', 'it has begun, and not ended', 'if it is not running, run `butleradm restore` again')];
    const backup = await lastBackup(client);
    if (!backup)
      return [
        warning('last backup', 'there is none, and Git does not hold machines, keys or hosted control planes', BACK_UP),
      ];
    const age = secondsSince(backup.takenAt, now);
    const message = `${backup.file}, ${spanOf(age)} ago`;
    const lacks = backup.missing.join(', ');
    if (lacks) return [warning('last backup', `${message}, lacks ${lacks}`, `${BACK_UP} without --allow-incomplete`)];
    return [age > OLD_SECONDS ? warning('last backup', message, BACK_UP) : ok('last backup', message)];
  },
};
