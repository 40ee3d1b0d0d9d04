import { describe, expect, it } from 'vitest';
import { CommitTree } from '../../../gitops/git/commit-tree.js';
import { writeCommit, writeTree } from '../../../gitops/git/commit.js';
import { Git } from '../../../gitops/git/git.js';
import { SourceFile } from '../../../gitops/intent/source-file.js';
import { carryOver } from '../../../gitops/merge/carry.js';
import { Conflict, mergeFields } from '../../../gitops/merge/fields.js';
import { mergeResources } from '../../../gitops/merge/resources.js';
import { Overlay } from '../../../gitops/overlay.js';
import { emptyBareRepository } from '../../support/forges/contributor.js';
import { environmentOf } from '../../support/forges/proposal-contract.js';

describe('fields', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((name) => ({ name, size: 1 }));
  const big = (entry: object) => ({ ...entry, size: 9 });

  it.for<[string, unknown, unknown, unknown, unknown]>([
    ['an entry that has moved down', [a], [b, a], [big(a)], [b, big(a)]],
    ['entries that have changed places', [a, b], [big(a), b], [b, a], [b, big(a)]],
    ['an entry that is put first', [a], [a, b], [c, a], [c, a, b]],
    ['a first member from each side', undefined, { users: [a] }, { users: [b] }, { users: [a, b] }],
    ['a new word from each side', ['x'], ['x', 'y'], ['x', 'z'], ['x', 'y', 'z']],
    ['a word that goes, and one that comes', ['x', 'y'], ['y'], ['x', 'y', 'z'], ['y', 'z']],
  ])('merges %s', ([, ancestor, ours, theirs, merged]) => {
    expect(mergeFields([{ it: ancestor }, { it: ours }, { it: theirs }])).toEqual({ it: merged });
  });

  it.for<[string, unknown, unknown, unknown]>([
    ['two values for one field', 1, 2, 3],
    ['an edit of an entry that was renamed', [a], [b], [big(a)]],
    ['one member who is added in two ways', undefined, [a], [{ ...a, role: 'admin' }]],
    ['two replacements of an entry with no name', ['x'], ['y'], ['z']],
    ['two new lists of words', undefined, ['y'], ['z']],
    ['two new orders', [a, b, c], [b, a, c], [a, c, b]],
    ['two edits of a command line', { values: ['-a'] }, { values: ['-a', '1'] }, { values: ['-a', '2'] }],
  ])('does not blend %s', ([, ancestor, ours, theirs]) => {
    expect(() => mergeFields([{ it: ancestor }, { it: ours }, { it: theirs }])).toThrow(Conflict);
  });
});

describe('resources', () => {
  const [ONE, TWO] = ['fleet/teams/web/one.yaml', 'fleet/teams/web/two.yaml'];
  const text = (name: string, replicas: number | string, more = '') =>
    `kind: TenantCluster\nmetadata:\n  name: ${name}\nspec:\n  cpu: 2\n  replicas: ${replicas}\n${more}`;
  const DELETED = '  state: Deleted\n';
  const [blue, green] = [text('blue', 3), text('green', 3)];

  async function merged(...sides: (string | Record<string, string>)[]) {
    const [ancestor, ours, theirs] = sides.map(
      (side) =>
        new Map(
          Object.entries(typeof side === 'string' ? { [ONE]: side } : side).map(([path, each]) => [
            path,
            Buffer.from(each),
          ]),
        ),
    );
    const changes = await mergeResources(new Git('/', process.env), [ancestor, ours, theirs]);
    return Object.fromEntries([...changes].map(([path, content]) => [path, content?.toString() ?? null]));
  }

  it('edits the resource that was named, though a copy now has its lines', async () => {
    expect(await merged(blue, `${text('blue', 1)}---\n${green}`, blue + DELETED)).toEqual({
      [ONE]: `${text('blue', 1, DELETED)}---\n${green}`,
    });
  });

  it('follows a resource that either side has moved to another file', async () => {
    const [together, apart] = [`${blue}---\n${green}`, { [ONE]: blue, [TWO]: green }];
    expect(await merged(together, apart, together + DELETED)).toEqual({ [TWO]: green + DELETED });
    expect(await merged(together, together + DELETED, apart)).toEqual({ [ONE]: blue, [TWO]: green + DELETED });
  });

  it('keeps a file that one side removes and the other adds to', async () => {
    expect(await merged(blue, `${blue}---\n${green}`, {})).toEqual({ [ONE]: green });
  });

  it('does not lose the removal of a resource that the other side moves into or out of a List', async () => {
    const list = (...names: string[]) =>
      `kind: List\nitems:\n${names.map((name) => `  - { kind: TenantCluster, metadata: { name: ${name} } }\n`).join('')}`;
    const reason = 'TenantCluster web/blue is removed on one side, and moved on the other';
    await expect(merged(list('a', 'blue'), { [ONE]: list('a'), [TWO]: blue }, list('a'))).rejects.toThrow(reason);
    await expect(merged(blue, list('blue'), {})).rejects.toThrow(reason);
    expect(await merged(list('a', 'blue'), list('b', 'a', 'blue'), list('a'))).toEqual({ [ONE]: list('b', 'a') });
  });

  it("keeps both sides' comments, and the file's line ends", async () => {
    const windows = (lines: string) => lines.replaceAll('\n', '\r\n');
    const ours = `# Ours\n${blue.replace('cpu: 2', 'cpu: 4')}`;
    expect(await merged(windows(blue), windows(ours), windows(text('blue', '7 # Theirs')))).toEqual({
      [ONE]: windows(ours.replace('replicas: 3', 'replicas: 7 # Theirs')),
    });
  });

  it.for([
    [text('blue', 1), text('blue', 5), 'both change spec.replicas of TenantCluster web/blue'],
    [green, blue + DELETED, 'TenantCluster web/blue is deleted on one side'],
    [text('blue', 3, '  a: 1\n'), blue.replace('  cpu', '  a: 2\n  cpu'), 'both change spec.a'],
    [`${blue}---\n${green}`, `${text('green', 1)}---\n${blue}`, 'both add TenantCluster web/green'],
    [text('blue', '3 # One'), text('blue', '3 # Another'), 'losing a comment'],
    [`${blue}  cpu: 3\n`, blue + DELETED, 'not valid YAML'],
  ])('names a conflict: %#', async ([ours, theirs, reason]) => {
    await expect(merged(blue, ours, theirs)).rejects.toThrow(reason);
  });
});

describe('a value that release 0.1.0 took for text', () => {
  const FILE = 'fleet/teams/web/addon.yaml';
  const addon = (values: string) => `kind: TenantAddon\nmetadata:\n  name: a\nspec:\n  values:\n${values}`;
  const pin = (version: string) => ({ 'butler.yaml': `tool:\n  version: ${version}\n` });

  async function carried(ours: object, theirs: object) {
    const git = new Git(emptyBareRepository(), environmentOf('alice'));
    const commit = async (parent: CommitTree, files: object) =>
      parent.at(
        await writeCommit(git, {
          tree: await writeTree(parent, new Map(Object.entries(files))),
          parents: [],
          message: 'Edit',
        }),
      );
    const empty = new CommitTree(git, await git.text(['mktree'], { input: '' }), '');
    const start = await commit(empty, { ...pin('0.1.0'), [FILE]: addon('    a: 1\n    b: 1\n') });
    const onto = await commit(start, ours);
    const { changes, conflicts } = await carryOver(await commit(start, theirs), start.commit, onto);
    expect(conflicts).toEqual([]);
    const files = await new Overlay(onto, changes).read([FILE, 'butler.yaml']);
    const options = { mayBeOfFirstRelease: files.get('butler.yaml')!.includes('0.1.0') };
    return (new SourceFile(FILE, files.get(FILE)!, options).documents[0] as any).spec.values;
  }
  const hex = { [FILE]: addon('    a: 0X1F\n    b: 1\n') };

  it('stays text through a merge, and through an upgrade on either side', async () => {
    expect(await carried({ [FILE]: addon('    a: 1\n    b: 2\n') }, hex)).toEqual({ a: '0X1F', b: 2 });
    expect(await carried(pin('0.2.0'), hex)).toEqual({ a: '0X1F', b: 1 });
    expect(await carried(hex, pin('0.2.0'))).toEqual({ a: '0X1F', b: 1 });
  });
});
