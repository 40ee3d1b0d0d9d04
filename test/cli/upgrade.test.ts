import { expect, it } from 'vitest';
import { TOOL_VERSION } from '../../gitops/tool.js';
import { scratch } from '../support/cli.js';
import { synth } from '../support/fleet.js';
import { installation, ONLY_PROGRAMS } from '../support/installation.js';
import { NEXT, NOW, release } from '../support/releases.js';

const TEAMS = 'rendered/platform/base/customresourcedefinition_teams.butler.butlerlabs.dev.yaml';

/** A fleet as an older tool wrote it: its Team had no description. */
function olderFleet(intent = {}) {
  const fleet = scratch();
  const files = { ...intent, 'butler.yaml': 'name: prod\n' };
  const settings = 'name: prod\ntool:\n  version: 0.0.1\n  source: git+https://example.com/butler.git#v{version}\n';
  fleet.write({ ...synth(files).files, ...files, 'butler.yaml': settings, '.butler/schemas/intent.schema.json': '{}' });
  fleet.edit(TEAMS, /^ {16}description:\n( {18}.*\n)+/m, '');
  for (const args of ['init -q -b main', 'add -A', 'commit -qm Start']) fleet.git(...args.split(' '));
  return fleet;
}

it('moves an older fleet with no installation to this tool, which is all that a newer tool proposes there', async () => {
  const fleet = olderFleet();
  const refused = await fleet.attempt('butleradm team create web');
  expect(refused.stderr).toContain('a platform admin moves it on with `butleradm upgrade`');

  const { pullRequest, totals } = await fleet.json('butleradm upgrade');
  expect(totals).toEqual({ machinesAdded: 0, machinesRemoved: 0, machinesReplaced: 0 });
  expect(fleet.git('log', '-1', pullRequest.branch)).toMatch(/skipped +backup +the management cluster is out of reach/);
  await fleet.ok('butlerctl pr merge', pullRequest.id);
  expect(fleet.read('butler.yaml')).toContain(TOOL_VERSION);
  expect(fleet.read(TEAMS)).toBe(synth({}).files[TEAMS]);
  expect(fleet.read('.butler/schemas/intent.schema.json')).toContain('TenantCluster');
});

it("tells from Git's history which fields a rollback cannot take away", async () => {
  const fleet = olderFleet({ 'fleet/platform/butler.yaml': installation({ ...ONLY_PROGRAMS, domain: 'example.com' }) });
  fleet.write({ 'next.yaml': release() });
  const { pullRequest } = await fleet.json('butleradm upgrade --release next.yaml --skip-check live');
  fleet.git('merge', '--ff-only', pullRequest.branch);

  const { title, notes } = await fleet.json('butleradm rollback');
  expect(title).toContain(`Roll console back to ${NOW} (step 1 of`);
  expect(notes).toContain(`The CRDs stay at ${NEXT}: going back would drop what is stored in Team.spec.description.`);
});
