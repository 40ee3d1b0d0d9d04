// A command that loads an excerpt of the fleet must end exactly as one that loads all of it.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadAround } from '../../../gitops/excerpt/excerpt.js';
import { SurveyStore } from '../../../gitops/excerpt/survey.js';
import { CommitTree } from '../../../gitops/git/commit-tree.js';
import { writeCommit, writeTree } from '../../../gitops/git/commit.js';
import { Git } from '../../../gitops/git/git.js';
import { loadFleet, readSource } from '../../../gitops/intent/load.js';
import { inventoryWith } from '../../../gitops/inventory.js';
import { grantAccess } from '../../../gitops/operations/access.js';
import { disableAddon, enableAddon } from '../../../gitops/operations/addons.js';
import { setProtection } from '../../../gitops/operations/delete-cluster.js';
import { restartPool, setPaused } from '../../../gitops/operations/interventions.js';
import { addPool, removePool, scaleCluster } from '../../../gitops/operations/pools.js';
import { upgradeCluster } from '../../../gitops/operations/upgrade.js';
import { prepareChange } from '../../../gitops/proposals/prepare.js';
import { prepareQuickly } from '../../../gitops/proposals/shortcut.js';
import { ButlerError } from '../../../lib/errors.js';
import { scratch } from '../../support/cli.js';
import { cluster, errorsOf, harvesterProvider, resource, synth, toText } from '../../support/fleet.js';
import { fixtures } from '../../support/providers/index.js';
import { identityProvider, team, user } from '../../support/rights.js';

const TEAMS = ['web', 'web-eu', 'data', 'ops'];
const PROXMOX = fixtures.proxmox.provider;
const AUTHOR = { verifiedEmail: 'ada@example.com' };

const range = (net: string, first: number, size: number) => ({
  start: `${net}.${first}`,
  end: `${net}.${first + size - 1}`,
});
const fileOf = (namespace: string, name: string) => `fleet/teams/${namespace}/${name}.yaml`;

/** Each slot has addresses of its own. In every third, the machines take some too, and can outgrow them. */
function clusterAt(namespace: string, name: string, slot: number, spec = {}) {
  const [provider, networking] =
    slot % 3 === 2
      ? [PROXMOX.metadata.name, { nodeAddresses: range('203.0.113', 16 + slot * 8, 6) }]
      : ['vms', { loadBalancerPool: range('192.0.2', 16 + slot * 8, 8) }];
  const whole = { providerConfigRef: { name: provider }, networking, ...spec };
  return { [fileOf(namespace, name)]: cluster(name, whole, { namespace }) };
}

function teamFile(name: string, maxTotalNodes = 24) {
  const members = team(name, { ada: name === 'web-eu' ? 'viewer' : 'admin' });
  return {
    [`fleet/platform/${name}.yaml`]: { ...members, spec: { ...members.spec, resourceLimits: { maxTotalNodes } } },
  };
}

const START = Object.assign(
  {
    'fleet/platform/platform.yaml': [
      harvesterProvider({}, 'vms'),
      PROXMOX,
      resource('NetworkPool', 'lab', { cidr: '203.0.113.0/24' }),
      identityProvider(),
      user('ada'),
    ],
  },
  ...TEAMS.map((name) => teamFile(name)),
  clusterAt('web', 'shop', 0),
  clusterAt('web-eu', 'cart', 1),
  clusterAt('data', 'lake', 2),
  clusterAt('data', 'etl', 3),
  clusterAt('ops', 'shop', 4),
  clusterAt('ops', 'logs', 5),
  clusterAt('web', 'blog', 6),
);

/** A base branch that anything can be merged into, and the survey that commands keep of it. */
async function startBase(settings = {}) {
  const place = scratch();
  place.git('init', '--quiet');
  place.git('commit', '--quiet', '--allow-empty', '--message=Start');
  const git = new Git(place.folder, place.env);
  const gitFolder = join(place.folder, '.git');
  const history = [place.git('rev-parse', 'HEAD')];
  const tip = () => new CommitTree(git, history.at(-1)!, '');
  const storeOf = (build = 'one') => new SurveyStore({ gitFolder, prefix: '' }, build);

  async function merge(changes) {
    const tree = await writeTree(tip(), changes);
    history.push(await writeCommit(git, { tree, parents: [tip().commit], message: 'Merge' }));
  }
  /** Past the gate. What is valid is rendered too, unless `renders` is false. */
  async function edit(files: object, renders = true) {
    await merge(new Map(Object.entries(files).map(([path, content]) => [path, content && toText(content)])));
    const intent = Object.fromEntries((await readSource(tip())).files);
    if (!renders || errorsOf(intent).length > 0) return;
    const old = (await tip().list('rendered')).map((path) => [path, null]);
    await merge(new Map([...old, ...Object.entries(synth(intent).files)] as [string, string | null][]));
  }
  /** Runs it both ways, and says which the shortcut took. */
  async function propose(operation) {
    const options = { author: AUTHOR };
    const quick = await outcomeOf(prepareQuickly(tip(), operation, options, storeOf()));
    const whole = await outcomeOf(prepareChange(tip(), operation, options));
    expect(quick.shown).toEqual(whole.shown);
    return { ...whole, isShort: quick.clusters < whole.clusters };
  }
  async function get(name: string, build?: string) {
    const { loaded, leftOut } = await loadAround(tip(), name, storeOf(build));
    const whole = loadFleet(await readSource(tip()));
    const [quick, all] = [loaded, whole].map((each) =>
      inventoryWith(each, []).filter((entry) => entry.cluster.metadata.name === name),
    );
    expect(quick).toEqual(all);
    if (leftOut.length > 0) expect(whole.diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
    return leftOut.flatMap(({ clusters }) => clusters.map((each) => each.name)).sort();
  }
  await edit({ ...START, ...settings });
  return { gitFolder, history, merge, edit, propose, get };
}

async function outcomeOf(preparing: ReturnType<typeof prepareChange>) {
  try {
    const change = await preparing;
    const shown = { ...change, before: undefined, after: undefined, base: undefined, diff: undefined };
    const isAccepted = !shown.diagnostics.some(({ severity }) => severity === 'error');
    return { shown, clusters: change.before.fleet.clusters.length, accepted: isAccepted ? shown.files : undefined };
  } catch (error) {
    if (!(error instanceof ButlerError)) throw error;
    return { shown: { ...error, message: error.message }, clusters: 0 };
  }
}

const scaleEtl = scaleCluster({ name: 'etl', replicas: 4 });

describe('a command about one cluster', () => {
  it('leaves out the teams that cannot bear on it, once it has seen the fleet', async () => {
    const base = await startBase();
    expect(await base.get('etl')).toEqual([]);
    expect(await base.get('etl')).toEqual(['blog', 'cart', 'logs', 'shop', 'shop']);
    expect(await base.get('blog')).toEqual(['etl', 'lake', 'logs', 'shop']);
    expect(await base.get('shop')).toEqual(['etl', 'lake']);
    expect(await base.get('sohp')).toEqual([]);
    expect(await base.propose(scaleEtl)).toMatchObject({ isShort: true, accepted: expect.any(Map) });
  });

  it('does so under Argo CD, whose units have other files', async () => {
    const base = await startBase({
      'butler.yaml': { engine: 'argocd', repositoryUrl: 'https://example.com/fleet.git' },
    });
    await base.get('etl');
    expect(await base.propose(scaleEtl)).toMatchObject({ isShort: true, accepted: expect.any(Map) });
  });

  it('reads what has been merged since, but only once', async () => {
    const base = await startBase();
    await base.get('etl');
    await base.edit(clusterAt('ops', 'metrics', 7));
    expect(await base.get('etl')).toEqual(['blog', 'cart', 'shop']);
    expect(await base.get('etl')).toEqual(['blog', 'cart', 'logs', 'metrics', 'shop', 'shop']);
  });

  const addon = (namespace, name) =>
    resource('TenantAddon', 'x', { clusterRef: { name }, addon: 'grafana' }, { namespace });
  it.each([
    ["another team's addresses", clusterAt('ops', 'new', 0), true],
    ["the schema of another team's cluster", clusterAt('web', 'eu-cart', 7), true],
    ['a file that cannot be read', { [fileOf('ops', 'logs')]: 'a: [' }, true],
    ['a team that has gone', { 'fleet/platform/ops.yaml': null }, true],
    ['a second team of one name', { 'fleet/again.yaml': team('ops') }, true],
    ["a second cluster of one name, outside its team's folder", { 'fleet/x.yaml': START[fileOf('ops', 'logs')] }, true],
    ['an addon of no cluster', { 'fleet/x.yaml': addon('ops', 'nothing') }, true],
    ['a cluster that was never rendered', clusterAt('ops', 'new', 7), false],
    [
      'a unit that was lost',
      Object.fromEntries(
        Object.keys(synth(START).files)
          .filter((path) => path.includes('logs'))
          .map((path) => [path, null]),
      ),
      false,
    ],
  ])('reads the whole fleet after a merge of %s', async (_, files, isFaulty) => {
    const base = await startBase();
    await base.get('etl');
    await base.edit(files, false);
    const { isShort, accepted } = await base.propose(scaleEtl);
    expect([isShort, !accepted]).toEqual([false, isFaulty]);
  });

  it('takes new addresses as if it saw every cluster', async () => {
    const base = await startBase();
    await base.get('lake');
    const { isShort, accepted } = await base.propose(scaleCluster({ name: 'lake', replicas: 21 }));
    expect(isShort).toBe(false);
    expect(accepted?.get(fileOf('data', 'lake'))?.toString()).toContain('203.0.113.');
  });

  it('believes no survey that is damaged, or that another build made', async () => {
    const base = await startBase();
    await base.get('etl');
    expect(await base.get('etl', 'two')).toEqual([]);
    const file = join(
      base.gitFolder,
      readdirSync(base.gitFolder).find((name) => name.startsWith('butler'))!,
    );
    writeFileSync(file, readFileSync(file, 'utf8').replace('"logs"', '"legs"'));
    expect(await base.get('etl', 'two')).toEqual([]);
    expect(await base.get('etl', 'two')).toContain('logs');
  });
});

const NAMES = ['shop', 'ops/shop', 'web/shop', 'cart', 'lake', 'etl', 'logs', 'blog', 'eu', 'new', 'lgos'];
const pick = <T>(all: readonly T[], n: number) => all[n % all.length];

const commands = [
  (name, n) => scaleCluster({ name, replicas: n }),
  (name, n) => scaleCluster({ name, replicas: n % 5 }),
  (name, n) => scaleCluster({ name, cpu: 2 + n }),
  (name, n) => addPool({ name }, { name: pick(['batch', 'cart'], n), replicas: n % 3 }),
  (name) => removePool({ name }, 'batch'),
  (name) => enableAddon({ name }, 'grafana', {}),
  (name) => disableAddon({ name }, 'grafana'),
  (name) => grantAccess({ name }, { kind: 'user', name: 'bob@example.com', role: 'viewer' }),
  (name) => upgradeCluster({ name }, 'v1.34.4'),
  (name, n) => setPaused({ name }, n % 3 === 0),
  (name, n) => setProtection({ name }, n % 2 === 0),
  (name) => restartPool({ name }, undefined, new Date('2026-01-01')),
];

const edits = [
  (a, b) => clusterAt(pick(TEAMS, a), pick(['new', 'eu', 'eu-cart', 'shop'], b), b),
  (a, b) => clusterAt(pick(TEAMS, a), `app${b}`, b, { state: 'Deleted' }),
  (a, b) => ({ 'fleet/clusters/some.yaml': Object.values(clusterAt(pick([...TEAMS, 'butler-tenants'], a), 'new', b)) }),
  (a, b) => ({
    'fleet/two.yaml': [a, a + 1].flatMap((n) => Object.values(clusterAt(pick(TEAMS, n), 'eu', b + n - a))),
  }),
  (a, b) => ({ [fileOf(pick(TEAMS, a), pick(['shop', 'logs', 'new', 'etl'], b))]: null }),
  (a, b) => teamFile(pick(TEAMS, a), 4 + b),
];

const n = fc.nat(23);
const step = fc.record({ kind: fc.nat(9), which: n, a: n, b: n });

it('ends as on the whole fleet, whatever is merged meanwhile', { timeout: 3_600_000 }, async () => {
  const [seed, numRuns] = [Number(process.env.BUTLER_TEST_SEED ?? 1), Number(process.env.BUTLER_TEST_RUNS ?? 1)];
  const seen = new Set<string>();
  async function play(steps) {
    const base = await startBase();
    let sound = base.history.length;
    for (const { kind, which, a, b } of steps) {
      if (kind < 3) await base.edit(pick(edits, which)(a, b), kind > 0);
      const name = pick(NAMES, a + b);
      const { isShort, accepted } = await base.propose(pick(commands, which)(name, b));
      seen.add(`${isShort ? 'short' : 'whole'} ${accepted ? 'accepted' : 'refused'}`);
      if (accepted) await base.merge(accepted);
      await base.get(name.split('/').at(-1)!);
      // A refusal takes the branch back, to files that the survey has moved on from.
      if (accepted) sound = base.history.length;
      else base.history.length = sound;
    }
  }
  const story = fc.array(step, { minLength: 40, maxLength: 40 });
  await fc.assert(fc.asyncProperty(story, play), { seed, numRuns, endOnFailure: true, unbiased: true });
  expect([...seen].sort()).toEqual(['short accepted', 'whole accepted', 'whole refused']);
});
