import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { startFleet } from '../support/cli.js';
import { cluster, resource, smallFleet } from '../support/fleet.js';

it('prints the same with and without what it remembers of the fleet, and the gate keeps nothing', async () => {
  const site = await startFleet({
    ...smallFleet(),
    'fleet/platform/web.yaml': resource('Team', 'web', {}),
    'fleet/teams/web/blog.yaml': cluster('blog', { networking: {} }),
  });
  const own = join(site.cwd, '.git');
  const surveys = () => readdirSync(own).filter((name) => name.startsWith('butler-survey-'));
  await site.ok('butlerctl check --base origin/main');
  expect(surveys()).toEqual([]);

  for (const line of ['get shop -o json', 'get shpo', 'scale shop -w 6 --dry-run', 'scale shop -w 60 --dry-run']) {
    const first = await site.attempt(`butlerctl cluster ${line}`);
    expect(surveys()).toHaveLength(1);
    expect(await site.attempt(`butlerctl cluster ${line}`)).toEqual(first);
    rmSync(join(own, surveys()[0]));
  }
});
