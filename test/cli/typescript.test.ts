import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratch, startFleet } from '../support/cli.js';
import { filesIn, resource, smallFleet } from '../support/fleet.js';

const APP = 'fleet/platform/edge.ts';
const OUTPUT = 'fleet/generated/edge.yaml';

/** `body` starts on line 5. */
const app = (body: string) => `import { TenantCluster } from 'butler-gitops';
import { App, Chart } from 'cdk8s';
const app = new App();
const chart = new Chart(app, 'edge', { namespace: 'payments' });
${body}
app.synth();
`;

function fleetWith(files) {
  const site = scratch();
  site.write({ ...smallFleet(), 'butler.yaml': 'name: fleet\n', ...files });
  return site;
}

it("writes an app's output with rendered/, tells when it is stale, and removes it with the app", async () => {
  const site = fleetWith({
    'fleet/generated/by-hand.yaml': resource('Team', 'search', {}),
    'fleet/platform/lib/sites.ts': "export const sites: string[] = ['north', 'south'];\n",
    [APP]: app(`import { ConfigMap } from 'cdk8s-plus-30';
      import { Construct } from 'constructs';
      import { sites } from './lib/sites.js';
      console.log('noise');
      await new Promise((done) => setTimeout(done, 1));
      for (const name of sites) new TenantCluster(chart, name, { spec: {} });
      new ConfigMap(new Construct(chart, 'notes'), 'all', { metadata: { name: 'sites' } });
      new ConfigMap(new Chart(app, 'bare'), 'bare', { metadata: { name: 'bare' } });`),
  });
  const { written, diagnostics } = await site.json('butlerctl synth');
  expect(diagnostics.filter(({ file }) => file === APP)).toMatchObject([
    ...['north', 'south'].map((name) => ({
      line: 10,
      message: expect.stringContaining(`${name}: without networking`),
    })),
    { line: 12, message: expect.stringContaining('ConfigMap bare has no namespace') },
  ]);
  expect(written).toEqual(expect.arrayContaining([OUTPUT, 'rendered/clusters/payments/south/cluster.yaml']));
  expect(Object.values(filesIn(join(site.cwd, 'rendered/platform/objects'))).join()).toContain('name: sites');
  await site.ok('butlerctl synth --check');

  site.edit('fleet/platform/lib/sites.ts', 'south', 'west');
  const before = filesIn(site.cwd);
  expect(await site.attempt('butlerctl synth --check')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(OUTPUT),
  });
  expect(filesIn(site.cwd)).toEqual(before);

  rmSync(join(site.cwd, APP));
  expect((await site.json('butlerctl synth')).removed).toContain(OUTPUT);
  expect(Object.keys(filesIn(join(site.cwd, 'fleet/generated')))).toEqual(['by-hand.yaml']);
});

it('reports every failing app by file and line, with no stack trace, and writes nothing', async () => {
  const faults = {
    'helper-throws': [app("import { fail } from './lib/fail';\nfail();"), 'lib/fail.ts:3:', 'no such site'],
    late: [app("setTimeout(() => { throw new Error('too late'); });"), 'late.ts:5:', 'too late'],
    missing: [app("import 'no-such-package';"), 'missing.ts:5:', 'npm install'],
    props: [
      app("new TenantCluster(chart, 'a', { spec: { bootstrap: 'tallos' } });"),
      'props.ts:5:',
      'did you mean talos?',
    ],
    syntax: [app('const = 1;'), 'syntax.ts:5:', 'syntax error'],
    taken: [app(''), 'generated/taken.yaml:1:', 'written by hand'],
    unfinished: [app('').replace('app.synth();', ''), 'unfinished.ts:1:', 'never calls app.synth()'],
    vanishes: [app('process.exit(0);'), 'vanishes.ts:1:', 'ended its process'],
  };
  const site = fleetWith({
    ...Object.fromEntries(Object.entries(faults).map(([name, [text]]) => [`fleet/platform/${name}.ts`, text])),
    'fleet/platform/lib/fail.ts':
      "type Never = never;\nexport function fail(): Never {\n  throw new Error('no such site');\n}\n",
    'fleet/platform/fine.ts': app("new TenantCluster(chart, 'fine', { spec: {} });"),
    'fleet/generated/taken.yaml': resource('Team', 'search', {}),
  });
  const before = filesIn(site.cwd);
  const { status, stderr } = await site.attempt('butlerctl synth');
  expect(status).toBe(1);
  for (const expected of Object.values(faults).flatMap((fault) => fault.slice(1))) expect(stderr).toContain(expected);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(filesIn(site.cwd)).toEqual(before);
});

it('validates output before writing it, and points at the line of the app', async () => {
  const site = fleetWith({
    [APP]: app(`new TenantCluster(chart, 'good', { spec: {} });
      new TenantCluster(chart, 'lost', { spec: { providerConfigRef: { name: 'nowhere' } } });`),
  });
  const before = filesIn(site.cwd);
  const { stderr } = await site.attempt('butlerctl synth');
  expect(stderr).toContain(`${APP}:6:7`);
  expect(stderr).toContain('TenantCluster payments/lost: there is no ProviderConfig named nowhere');
  expect(filesIn(site.cwd)).toEqual(before);
});

it('runs apps for synth and for no other command', async () => {
  const site = await startFleet();
  const trace = join(site.folder, 'ran');
  site.write({ [APP]: `import { writeFileSync } from 'node:fs';\nwriteFileSync(${JSON.stringify(trace)}, '');\n` });
  site.git('add', '--all');
  site.git('commit', '--quiet', '--message', 'Add an app');
  site.git('push', '--quiet');
  for (const command of ['validate', 'plan', 'check --base main', 'cluster scale shop --workers 4']) {
    await site.ok(`butlerctl ${command}`);
  }
  expect(existsSync(trace)).toBe(false);
  await site.ok('butlerctl synth');
  expect(existsSync(trace)).toBe(true);
});
