import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { mergedKubeconfig, mergeIntoFile, writeToFile } from '../../../management/sign-in/kubeconfig.js';
import { KubeClient } from '../../../kube/index.js';
import { scratch } from '../../support/cli.js';

const entry = (name = 'prod/web/shop', token = 'first') => ({
  name,
  target: name,
  cluster: { server: 'https://shop.example' },
  user: { token },
});

const THEIRS = `# Work clusters
apiVersion: v1
kind: Config
preferences: { colors: true }
clusters:
- name: old # do not remove
  cluster:
    server: "https://old.example"
    certificate-authority: ../ca.crt
    future-field: 010
contexts:
- name: old
  context:
    cluster: old
    user: old
users:
- name: old
  user:
    token: hunter2
current-context: old
`;

const merge = (text: string, added = entry(), makeCurrent = false) =>
  mergedKubeconfig('config', text, added, makeCurrent);

describe('merging into a kubeconfig', () => {
  it('keeps every line that was there, with comments and unknown fields', () => {
    const merged = merge(THEIRS);
    const lines = merged.split('\n');
    expect(THEIRS.split('\n').filter((line) => !lines.includes(line))).toEqual([]);
    expect(parse(merged).contexts.map(({ name }) => name)).toEqual(['old', 'prod/web/shop']);
    expect(parse(merge(THEIRS, entry(), true))['current-context']).toBe('prod/web/shop');
  });

  it("replaces its own earlier entry, but not the user's choice of namespace", () => {
    const chosen = merge(THEIRS).replace('    user: prod/web/shop\n', '$&    namespace: carts\n');
    const { users, contexts } = parse(merge(chosen, entry('prod/web/shop', 'second')));
    expect(users.map(({ user }) => user.token)).toEqual(['hunter2', 'second']);
    expect(contexts[1].context.namespace).toBe('carts');
  });

  it("refuses a name that is somebody else's entry, or Butler's for another cluster", () => {
    expect(() => merge(THEIRS, { ...entry(), name: 'old' })).toThrow('config has another cluster named old');
    expect(() => merge(merge(THEIRS), { ...entry(), target: 'prod/web/blog' })).toThrow('has another cluster');
  });

  it.each([
    ['an empty file', ''],
    ['only a comment', '# Nothing yet\n'],
    [
      "kubectl's empty file",
      'apiVersion: v1\nclusters: null\ncontexts: null\ncurrent-context: ""\nkind: Config\nusers: null\n',
    ],
    ['empty lists', 'clusters: []\ncontexts: []\nusers: []\n'],
    ['JSON', JSON.stringify({ kind: 'Config', clusters: [] })],
  ])('starts from %s', (_, text) => {
    expect(parse(merge(text, entry(), true))).toMatchObject({
      apiVersion: 'v1',
      kind: 'Config',
      users: [{ user: { token: 'first' } }],
      'current-context': 'prod/web/shop',
    });
  });

  it.each([
    ['broken YAML', 'users:\n- user: {token: hunter2\n'],
    ['two documents', `${THEIRS}---\n${THEIRS}`],
    ['another kind of file', 'kind: Secret\nstringData: {token: hunter2}\n'],
    ['a mapping where a list belongs', 'users: {token: hunter2}\n'],
  ])('leaves %s alone, and does not quote it', async (_, text) => {
    const home = scratch();
    home.write({ config: text });
    const { message } = await mergeIntoFile(join(home.folder, 'config'), entry(), true).then(
      () => ({ message: 'merged' }),
      (error) => error,
    );
    expect(message).toMatch(/is not a kubeconfig/);
    expect(message).not.toContain('hunter2');
    expect([home.read('config'), readdirSync(home.folder)]).toEqual([text, ['config']]);
  });

  it.each([
    ['with CRLF', (text) => Buffer.from(text.replaceAll('\n', '\r\n'))],
    ["by PowerShell's >", (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ])('keeps a file that was saved %s so, and the client reads it', async (_, saved) => {
    const path = join(scratch().folder, 'config');
    writeFileSync(path, saved(THEIRS));
    await mergeIntoFile(path, entry(), false);
    expect(readFileSync(path)).toEqual(saved(merge(THEIRS)));
    expect((await KubeClient.load({ path })).server).toBe('https://old.example');
    await expect(writeToFile(path, entry())).rejects.toThrow('is a kubeconfig with 2 contexts');
  });

  it('leaves alone a file whose accents it would spoil', async () => {
    const [path, bytes] = [join(scratch().folder, 'config'), Buffer.from(`# Zürich\n${THEIRS}`, 'latin1')];
    writeFileSync(path, bytes);
    await expect(mergeIntoFile(path, entry(), true)).rejects.toThrow('it is not UTF-8 text');
    expect(readFileSync(path)).toEqual(bytes);
  });

  it('names a file that stands where the folder should be', async () => {
    const file = join(scratch().folder, 'file');
    writeFileSync(file, '');
    await expect(writeToFile(join(file, 'x'), entry())).rejects.toThrow('a part of the path is not a folder');
    await expect(mergeIntoFile(join(file, 'x'), entry(), true)).rejects.toThrow(`folder ${file}: it is a file`);
  });

  it('writes through a symbolic link, makes the file private, and loses none of several merges at once', async () => {
    const home = scratch();
    home.write({ 'dotfiles/kube': THEIRS });
    const [link, file] = [join(home.folder, 'config'), join(home.folder, 'dotfiles/kube')];
    chmodSync(file, 0o644);
    symlinkSync('dotfiles/kube', link);
    await Promise.all(['a', 'b', 'c'].map((name) => mergeIntoFile(link, entry(name), false)));
    expect(lstatSync(link).isSymbolicLink()).toBe(true);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(
      parse(home.read('dotfiles/kube'))
        .users.map(({ name }) => name)
        .sort(),
    ).toEqual(['a', 'b', 'c', 'old']);
  });

  it('creates the file that a dangling link names', async () => {
    const { folder } = scratch();
    symlinkSync('later', join(folder, 'config'));
    await mergeIntoFile(join(folder, 'config'), entry(), true);
    expect([lstatSync(join(folder, 'config')).isSymbolicLink(), existsSync(join(folder, 'later'))]).toEqual([
      true,
      true,
    ]);
  });

  it('does not overwrite a kubeconfig for several clusters when --merge was forgotten', async () => {
    const home = scratch();
    home.write({ config: merge(THEIRS) });
    await expect(writeToFile(join(home.folder, 'config'), entry())).rejects.toThrow('is a kubeconfig with 2 contexts');
    expect(home.read('config')).toBe(merge(THEIRS));
  });
});
