// `butlerctl check` on what only Git can hold: merged lines, earlier versions, and any name, mode or size.
import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Scratch, startFleet } from '../support/cli.js';

const SHOP = 'fleet/teams/payments/shop.yaml';
const site = new Scratch();
beforeAll(() => site.startFleet());
afterAll(() => site.remove());

type Entry = [path: string, content: string | Buffer | null, mode?: string];

/** Without a checkout, which could not hold all of these. */
function commit(parent: string, ...entries: Entry[]): string {
  const env = { ...site.env, GIT_INDEX_FILE: `${site.folder}/index` };
  const git = (args: string[], input?: string | Buffer) =>
    execFileSync('git', args, { cwd: site.cwd, env, input, encoding: 'utf8' }).trim();
  git(['read-tree', parent]);
  const lines = entries.map(
    ([path, content, mode = '100644']) =>
      `${content === null ? 0 : mode} ${git(['hash-object', '-w', '--stdin'], content ?? '')}\t${path}\0`,
  );
  git(['update-index', '-z', '--index-info'], lines.join(''));
  return site.git('commit-tree', '-p', parent, '-m', 'Edit', git(['write-tree']));
}

async function refusals(head: string, author: string, base = 'main'): Promise<string[]> {
  const { status, stdout } = await site.attempt(
    `butlerctl check --base ${base} --head ${head} --author ${author} -o json`,
  );
  const errors = JSON.parse(stdout).diagnostics.filter(({ severity }) => severity === 'error');
  expect(status).toBe(errors.length > 0 ? 1 : 0);
  return errors.map(({ file, message }) => `${file}: ${message}`);
}

describe('files', () => {
  it('must be fit for every clone, whoever adds them', async () => {
    const deep = `fleet/platform/${'folder/'.repeat(110)}a.txt`;
    const cases: [Entry, string][] = [
      [[`docs/${'é'.repeat(130)}`, ''], 'more than 255 bytes'],
      [[deep, ''], 'its path has more than'],
      [['fleet/teams/payments/Shop.yaml', ''], 'only in letter case'],
      [['fleet/teams/payments/a\u001b.md', ''], 'a\\?.md: .*cannot be seen'],
      [['fleet/teams/payments/aux.md', ''], 'for a device'],
      [['fleet/teams/payments/b:c.md', ''], 'on Windows'],
      [['fleet/teams/payments/run.txt', '', '100755'], 'is executable'],
      [['rendered/big.txt', Buffer.alloc(2 ** 20 + 1)], 'larger than 1 MiB'],
      [[`rendered/${'n'.repeat(300)}.txt`, ''], 'more than 255 bytes'],
    ];
    expect(await refusals(commit('main', ...cases.map(([entry]) => entry)), 'platform-admin')).toEqual(
      cases.map(([, pattern]) => expect.stringMatching(pattern)),
    );
  });

  it('are too large even if a later commit removes them', async () => {
    const head = commit(commit('main', ['rendered/big.txt', Buffer.alloc(2 ** 21)]), ['rendered/big.txt', null]);
    expect(await refusals(head, 'platform-admin')).toEqual([expect.stringContaining('in an earlier commit')]);
  });

  it('that the base has already block nothing, and can be removed', async () => {
    const long = `rendered/${'n'.repeat(300)}.txt`;
    const base = commit('main', [long, ''], ['fleet/teams/payments/aux/a.md', '']);
    expect(await refusals(commit(base, ['fleet/teams/payments/aux/b.md', '']), 'pay-operator', base)).toEqual([]);
    expect(await refusals(commit(base, [long, null]), 'platform-admin', base)).toEqual([]);
  });

  it('in rendered/ that synthesis did not write take a platform admin', async () => {
    const head = commit('main', ['rendered/note.txt', 'text']);
    for (const author of ['stranger', 'pay-operator'])
      expect(await refusals(head, author)).toEqual([
        expect.stringContaining('may not change the file rendered/note.txt'),
      ]);
    expect(await refusals(head, 'platform-admin')).toEqual([]);
  });

  it('in rendered/ are not brought up to date by a viewer', async () => {
    const path = 'rendered/clusters/payments/shop/access.yaml';
    const base = commit('main', [path, null]);
    const head = commit(base, [path, site.read(path)]);
    expect(await refusals(head, 'pay-viewer', base)).toEqual([
      expect.stringContaining(`may not change the file ${path}`),
    ]);
    expect(await refusals(head, 'pay-operator', base)).toEqual([]);
  });

  it('are not proposed with a name that is too long', async () => {
    const { status, stderr } = await site.attempt(
      `butleradm user create ${'a'.repeat(50).concat('.').repeat(4)}${'b'.repeat(48)} --email a@example.com`,
    );
    expect([status, site.branches()]).toEqual([1, ['main']]);
    expect(stderr).toContain('more than 255 bytes');
  });
});

describe('a faulty base', () => {
  it('that Git has merged from two green branches lifts no guard, and an operator repairs it', async () => {
    const fleet = await startFleet();
    const EXPIRY = '  expiresAt: "2099-01-01T00:00:00Z"\n';
    async function verdict(branch: string, base: string, edit: () => void) {
      fleet.git('checkout', '--quiet', '-B', branch, base);
      edit();
      await fleet.ok('butlerctl synth');
      fleet.git('add', '--all');
      fleet.git('commit', '--quiet', '--message', branch);
      const { status, stderr } = await fleet.attempt(`butlerctl check --base ${base} --author pay-operator`);
      return status === 0 ? 'passes' : stderr;
    }
    for (const field of ['controlPlane', 'networking']) {
      const edit = () => fleet.edit(SHOP, `  ${field}:`, `${EXPIRY}  ${field}:`);
      expect(await verdict(field, 'main', edit)).toBe('passes');
    }
    fleet.git('merge', '--quiet', '--no-edit', 'controlPlane');
    expect((await fleet.attempt('butlerctl validate')).status).toBe(1);

    const repair = (more = () => {}) =>
      verdict('repair', 'networking', () => {
        fleet.edit(SHOP, EXPIRY, '');
        more();
      });
    expect(await repair(() => fleet.edit(SHOP, 'deletionProtection: true', 'state: Deleted'))).toContain(
      'protected from deletion',
    );
    expect(await repair()).toBe('passes');
  });

  it('is known by its last readable files, if rendered/ and butler.yaml are faulty too', async () => {
    const paths = [SHOP, 'rendered/clusters/payments/shop/cluster.yaml', 'butler.yaml'];
    const base = commit('main', ...paths.map((path): Entry => [path, `${site.read(path)}a: 1\na: 2\n`]));
    const repair = commit(base, ...paths.map((path): Entry => [path, site.read(path)]));
    expect(await refusals(repair, 'platform-admin', base)).toEqual([]);
    expect((await site.attempt(`butlerctl check --base ${base} --head ${repair} --comment`)).status).toBe(0);
    const downgrade = commit(repair, [SHOP, site.read(SHOP).replace('v1.33.5', 'v1.33.4')]);
    expect(await refusals(downgrade, 'platform-admin', base)).toContainEqual(expect.stringContaining('downgraded'));
  });

  it('still has a cluster that only rendered/ holds', async () => {
    const base = commit('main', [SHOP, null]);
    expect(await refusals(commit(base, ['README.md', 'text']), 'platform-admin', base)).toContainEqual(
      expect.stringContaining('removed without a tombstone'),
    );
    expect(await refusals(commit(base, [SHOP, site.read(SHOP)]), 'pay-operator', base)).toEqual([]);
  });
});
