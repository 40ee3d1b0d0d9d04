import { expect, it } from 'vitest';
import { scratch } from '../support/cli.js';
import { fixture } from '../support/first-release.js';

const APP = 'fleet/platform/edge.ts';
const OUTPUT = 'fleet/generated/edge.yaml';

it("keeps the templates of an app's cluster through synth, until the app resizes it", async () => {
  const fleet = scratch();
  const stored = fixture('clusters-0.1.0');
  fleet.write(stored);
  for (const args of ['init -q -b main', 'add -A', 'commit -qm Start']) fleet.git(...args.split(' '));
  expect(await fleet.attempt('butlerctl synth')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('`butleradm upgrade`'),
  });
  expect(fleet.git('status', '--porcelain')).toBe('');

  const { pullRequest, totals } = await fleet.json('butleradm upgrade');
  expect(totals).toEqual({ machinesAdded: 0, machinesRemoved: 0, machinesReplaced: 0 });
  await fleet.ok('butlerctl pr merge', pullRequest.id);
  await fleet.ok('butlerctl synth --check');
  expect((await fleet.ok('butlerctl cluster get edge')).stdout).toContain('pool default is behind');
  expect((await fleet.json('butlerctl cluster update-templates edge --dry-run')).totals.machinesReplaced).toBe(1);

  fleet.edit(APP, 'spec: {', "spec: { machinePools: [{ name: 'default', replicas: 2 }],");
  await fleet.ok('butlerctl synth');
  expect((await fleet.json('butlerctl plan')).totals).toMatchObject({ machinesAdded: 1, machinesReplaced: 0 });

  fleet.edit(APP, 'replicas: 2', 'replicas: 1, cpu: 8');
  await fleet.ok('butlerctl synth');
  expect((await fleet.json('butlerctl plan')).totals.machinesReplaced).toBe(1);
  expect(fleet.read(OUTPUT)).not.toContain('templates:');

  fleet.edit(APP, 'spec: {', 'spec: { templates: {},');
  expect((await fleet.attempt('butlerctl synth')).stderr).toContain('an app cannot set spec.templates');
});
