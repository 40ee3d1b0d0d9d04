import { ALLOW_REPOSITORY, isAllowedRepository, ownCharts, REPOSITORY_PATH } from '../../apps/addons/repositories.js';
import { standingOf } from './author-roles.js';
import type { Rule } from './rule.js';

/** No URL shows what its name will resolve to, or where its server will send a client. So the platform must trust it. */
export const chartRepositoryRule: Rule = function* ({ before, after, author }) {
  if (!author || before.source.files.size === 0) return;
  const { status, isVouchedFor } = standingOf(author, before.fleet.resources);
  if (status === 'platform-admin' || (status === 'unknown' && !isVouchedFor)) return;
  const inUse = new Set(ownCharts(before.fleet).map(({ url }) => url));
  for (const { addon, url } of ownCharts(after.fleet)) {
    if (inUse.has(url) || isAllowedRepository(url, before.fleet)) continue;
    yield after.diagnose(addon, {
      path: REPOSITORY_PATH,
      message: `the platform has not allowed charts from ${url}`,
      help: ALLOW_REPOSITORY,
      severity: isVouchedFor ? 'error' : 'warning',
    });
  }
};
