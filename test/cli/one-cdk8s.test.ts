import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratch } from '../support/cli.js';
import { PROJECT, resource, smallFleet } from '../support/fleet.js';

/** Every ApiObject asks for its chart as it is made. One of another copy would ask that copy. */
const PRELOAD = `const { Chart } = require(${JSON.stringify(join(PROJECT, 'node_modules/cdk8s'))});
const [of, objects] = [Chart.of, []];
Chart.of = (object) => (objects.push(object), of(object));
process.on('exit', () => console.error(JSON.stringify([...new Set(objects.map(({ kind }) => kind))])));
`;

it("makes Butler's objects and those of cdk8s-plus with the one cdk8s in node_modules", async () => {
  const site = scratch();
  const installation = resource('ButlerInstallation', 'butler', {
    version: '0.2.0',
    image: 'registry.example.com/butler',
  });
  site.write({
    ...smallFleet(),
    'butler.yaml': 'name: fleet\n',
    'fleet/platform/installation.yaml': installation,
    'preload.cjs': PRELOAD,
  });
  const { status, stderr } = await site.run('butlerctl', ['synth'], {
    env: { NODE_OPTIONS: `--require ${JSON.stringify(join(site.cwd, 'preload.cjs'))}` },
  });
  expect(status, stderr).toBe(0);
  expect(JSON.parse(stderr.trim().split('\n').at(-1))).toEqual(
    expect.arrayContaining(['MachineDeployment', 'PodDisruptionBudget']),
  );
});

it('installs cdk8s and constructs once', () => {
  const { packages } = JSON.parse(readFileSync(join(PROJECT, 'package-lock.json'), 'utf8'));
  const copies = Object.keys(packages).filter((path) => /\/(cdk8s|constructs)$/.test(path));
  expect(copies).toEqual(['node_modules/cdk8s', 'node_modules/constructs']);
});
