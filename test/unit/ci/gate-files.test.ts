import { load as parseYaml } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { gateFiles } from '../../../gitops/ci/gate-files.js';
import { sourceOfThisTool } from '../../../gitops/init/tool-source.js';
import { TOOL_VERSION } from '../../../gitops/tool.js';
import { cluster, errorsOf, load, synth } from '../../support/fleet.js';
import { failureOf } from '../../support/forges/contract.js';
import { scratchFolder } from '../../support/forges/contributor.js';
import { git } from '../../support/forges/git.js';
import { snapshotOf } from '../../support/change.js';
import { withGate } from '../../support/forges/gate-files.js';
import { team, twoTeams, user } from '../../support/forges/people.js';

const rulesIn = (text: string) => text.split('\n').filter((line) => line && !/^[#[]/.test(line));

/** GitHub and GitLab: a leading slash anchors, a final one takes in all below, and the last match wins. */
function lastMatch(text: string, file: string) {
  const rules = rulesIn(text).map((line) => line.split(/(?<!\\) /));
  const matches = (pattern: string) =>
    pattern.endsWith('/') ? `/${file}`.startsWith(pattern) : `/${file}` === pattern;
  return rules.findLast(([pattern]) => matches(pattern.replace(/\\(.)/g, '$1')))?.slice(1) ?? [];
}

/** Gitea: once unescaped, a pattern is a regular expression for the whole path, and every match counts. */
function everyMatch(text: string, file: string) {
  const rules = rulesIn(text).map((line) => line.match(/(\\.|[^ \\])+/g)!.map((word) => word.replace(/\\(.)/g, '$1')));
  return [...new Set(rules.flatMap(([pattern, ...owners]) => (new RegExp(`^${pattern}$`).test(file) ? owners : [])))];
}

describe.for([
  ['github', '.github/CODEOWNERS', lastMatch],
  ['gitlab', '.gitlab/CODEOWNERS', lastMatch],
  ['gitea', '.gitea/CODEOWNERS', everyMatch],
] as const)('CODEOWNERS on %s', ([forge, home, match]) => {
  const admins = ['@alice', '@paula'];

  it.for(['', 'my fleets/v1.0'])(
    'gives team a its source and rendered files under "%s", and none of ab',
    async (path) => {
      const files = await withGate({}, { forge, path: path || undefined });
      const ownersOf = (file: string) => match(files[home], path ? `${path}/${file}` : file).sort();
      const inA = { ...twoTeams(), 'fleet/teams/a/shop.yaml': cluster('shop', {}, { namespace: 'a' }) };
      const before = synth(twoTeams()).files;
      const touched = Object.entries(synth(inA).files).filter(([file, text]) => before[file] !== text);

      expect(touched.length).toBeGreaterThan(1);
      for (const file of [
        'fleet/teams/a/nested/deep.yaml',
        'rendered/secrets/a/x.yaml',
        ...touched.map(([file]) => file),
      ]) {
        expect(ownersOf(file), file).toEqual(['@alice', '@ann', '@oli', '@paula']);
        expect(ownersOf(file.replace('/a/', '/ab/')), file).toEqual(['@abe', ...admins]);
      }
      for (const file of [
        'butler.yaml',
        'fleet/platform/people.yaml',
        'fleet/generated/a.yaml',
        'rendered/sync/a.yaml',
      ])
        expect(ownersOf(file), file).toEqual(admins);
      for (const file of Object.keys(files)) expect(match(files[home], file), file).toEqual(admins);
      const steering = ['.sourceignore', ...(forge === 'gitlab' ? [] : [`.${forge}/workflows/new.yml`])];
      for (const file of steering) expect(match(files[home], file), file).toEqual(admins);
      expect(match(files[home], 'my fleets/v100/butler.yaml')).toEqual([]);
    },
  );

  it('adds to the file that the forge reads, beside other fleets, and then has nothing more to do', async () => {
    const theirs = '# Ours\n/apps/ @web\n';
    const dev = await withGate({ 'docs/CODEOWNERS': theirs }, { forge, name: 'dev', path: 'dev' });
    const both = await withGate(dev, { forge, path: 'prod' });
    const left = { 'fleet/platform/people.yaml': [user('zoe', { isPlatformAdmin: true })] };
    const changed = await withGate(both, { forge, name: 'dev', path: 'dev' }, left);

    expect(both[home]).toBeUndefined();
    expect(changed['docs/CODEOWNERS'].startsWith(theirs)).toBe(true);
    expect(match(changed['docs/CODEOWNERS'], 'dev/fleet/teams/a/x.yaml')).toEqual(['@zoe']);
    expect(match(changed['docs/CODEOWNERS'], 'prod/fleet/teams/a/x.yaml')).toContain('@ann');
    expect(await withGate(both, { forge, name: 'dev', path: 'dev' })).toEqual(both);
  });
});

it('names no disabled person and no app as an owner', async () => {
  const people = [user('alice', { isPlatformAdmin: true }), user('gone', { disabled: true }), user('ci[bot]')];
  const { fleet } = load({
    'butler.yaml': { forge: 'github' },
    'fleet/platform/people.yaml': [...people, team('a', { gone: 'admin', cibot: 'operator' })],
  });

  expect((await gateFiles(fleet, snapshotOf({})))!.owners).toEqual(['alice']);
});

it("leaves a Gitea repository's workflows running where they are", async () => {
  const files = await withGate({ '.github/workflows/test.yml': 'on: push' }, { forge: 'gitea' });

  expect(Object.keys(files).filter((path) => path.includes('workflows/butler'))).toEqual([
    '.github/workflows/butler-prod.yml',
    '.github/workflows/butler-prod.review.yml',
    '.github/workflows/butler-prod.synth.yml',
  ]);
});

it.for(['github', 'gitea', 'gitlab'])('runs every job of %s on the runner that is named', async (forge) => {
  const runnerLabels = ['self-hosted', 'linux'];
  const files = await withGate({}, { forge, runnerLabels, rolloutSchedule: '0 * * * *' });
  const pipelines = Object.entries(files).flatMap(([path, text]): any =>
    /butler-prod.*yml$/.test(path) ? parseYaml(text) : [],
  );
  const jobs = pipelines.flatMap((each) => Object.values<any>(each.jobs ?? each));

  expect(jobs.length).toBeGreaterThan(2);
  for (const job of jobs) expect(job['runs-on'] ?? job.tags).toEqual(runnerLabels);
});

it('writes no CODEOWNERS that is too large for GitHub to read', async () => {
  const others = { '.github/CODEOWNERS': '/a @b\n'.repeat(500_000) };
  expect(await failureOf(withGate(others, { forge: 'github' }))).toContain('larger than the forge reads');
});

describe('an existing .gitlab-ci.yml', () => {
  const own = { local: '/.gitlab/butler-prod.yml' };

  it.for([
    ['no include', '', [own]],
    ['one include', 'include: /other.yml\n', ['/other.yml', own]],
    ['a list', 'include:\n  - template: Security.yml\n', [{ template: 'Security.yml' }, own]],
  ] as const)('with %s keeps its jobs, comments and stages', async ([, include, expected]) => {
    const jobs = '# Ours\nstages: [build, ship]\nbuild:\n  script:\n    - !reference [.setup, script]';
    const files = await withGate({ '.gitlab-ci.yml': include + jobs }, { forge: 'gitlab' });

    expect(files['.gitlab-ci.yml']).toContain(jobs);
    expect(parseYaml(files['.gitlab-ci.yml'].replace('!reference', ''))).toMatchObject({ include: expected });
    expect(parseYaml(files['.gitlab/butler-prod.yml'])).toMatchObject({ 'butler/prod': { stage: 'build' } });
    expect(await withGate(files, { forge: 'gitlab' })).toEqual(files);
  });

  it.for([
    ['[{ if: $CI_COMMIT_BRANCH }]', true],
    ['[{ if: $CI_MERGE_REQUEST_DRAFT, when: never }, { when: always }]', true],
    ['[{ if: $CI_MERGE_REQUEST_IID, changes: [src] }]', true],
    ['[{ if: $CI_COMMIT_TAG }, { if: $CI_PIPELINE_SOURCE == "merge_request_event" }]', false],
  ] as const)('with the workflow rules %s runs for every merge request', async ([rules, isChanged]) => {
    const files = await withGate({ '.gitlab-ci.yml': `workflow:\n  rules: ${rules}\n` }, { forge: 'gitlab' });

    const first = isChanged ? [{ if: '$CI_MERGE_REQUEST_TARGET_BRANCH_NAME == "main"' }] : [];
    expect(parseYaml(files['.gitlab-ci.yml'])).toMatchObject({
      workflow: { rules: [...first, ...(parseYaml(rules) as any)] },
    });
    expect(await withGate(files, { forge: 'gitlab' })).toEqual(files);
  });

  it('is not touched if it cannot be read', async () => {
    expect(await failureOf(withGate({ '.gitlab-ci.yml': 'a: [' }, { forge: 'gitlab' }))).toContain(
      'cannot be added to',
    );
  });
});

describe("the tool's source", () => {
  it.for(['butler-gitops', 'butler-gitops@{version}', 'npm:butler-gitops', '--registry=x/y'])(
    'is never %s',
    (source) => {
      expect(errorsOf({ 'butler.yaml': { tool: { version: TOOL_VERSION, source } } })).toMatchObject([
        { file: 'butler.yaml', help: expect.stringContaining('Git or tarball URL') },
      ]);
    },
  );

  it('is the published commit or tag of the clone that the tool runs from, without credentials', async () => {
    const root = scratchFolder();
    const source = () => sourceOfThisTool({ PATH: process.env.PATH }, root);
    git(root, ['init']);
    git(root, ['commit', '--allow-empty', '--message=One']);
    git(root, ['remote', 'add', 'origin', 'https://me:hunter2@git.example.com/butler.git']);
    expect(await source()).toBeUndefined();

    git(root, ['update-ref', 'refs/remotes/origin/main', 'HEAD']);
    expect(await source()).toBe(`git+https://git.example.com/butler.git#${git(root, ['rev-parse', 'HEAD'])}`);

    git(root, ['tag', `v${TOOL_VERSION}`]);
    git(root, ['remote', 'set-url', 'origin', 'git@git.example.com:tools/butler.git']);
    expect(await source()).toBe('git+https://git.example.com/tools/butler.git#v{version}');
  });
});
