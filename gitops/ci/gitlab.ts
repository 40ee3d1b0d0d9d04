import { isDeepStrictEqual } from 'node:util';
import { isMap, isSeq, parseAllDocuments, type Document } from 'yaml';
import { toYamlInOrder } from '../../lib/yaml.js';
import { getAt } from '../../lib/data.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { ButlerError } from '../../lib/errors.js';
import { APPROVER_ENVIRONMENT, gateStatus, ROLLOUT_ENVIRONMENT, SYNCED_MARK, type ForgeCi } from './ci.js';
import { globPattern } from './code-owners.js';
import { gateSteps, NODE_VERSION, rolloutSteps, synthSteps } from './steps.js';
import { GATE_ENVIRONMENT, gateRule, letsGateRun } from '../forges/gitlab-pipeline.js';

const ROOT_FILE = '.gitlab-ci.yml';
const USUAL_STAGE = 'test';

function jobs(
  { name, baseBranch, path = '.', rolloutSchedule, runnerLabels }: FleetSettings,
  stage: string,
  approves: boolean,
): string {
  // GitLab expands variables in a variable.
  const folder = path.split('$').join('$$');
  const common = {
    stage,
    image: `node:${NODE_VERSION}`,
    tags: runnerLabels,
    needs: [],
    // A default `before_script` would run the merge request's code next to the token.
    inherit: { default: false, variables: false },
    rules: [gateRule(baseBranch)],
  };
  const toBase = ['git fetch --no-tags origin "refs/heads/$BASE_BRANCH"', 'git checkout --force --detach FETCH_HEAD'];
  const gate = {
    ...common,
    environment: { name: GATE_ENVIRONMENT, action: 'verify' },
    variables: {
      FLEET: folder,
      BASE_BRANCH: baseBranch,
      HEAD_COMMIT: '$CI_COMMIT_SHA',
      PULL_REQUEST: '$CI_MERGE_REQUEST_IID',
      GIT_DEPTH: '0',
    },
    // GitLab's variables name whoever started the pipeline, so the tool asks it for the author.
    script: [...toBase, ...gateSteps(['--comment'])],
  };
  // After the gate, which ends older approvals, and fails for want of this one.
  const approve = approves && {
    ...gate,
    needs: [gateStatus(name)],
    rules: common.rules.map((rule) => ({ ...rule, when: 'always' })),
    environment: { name: APPROVER_ENVIRONMENT, action: 'verify' },
    script: ['export GITLAB_TOKEN="$BUTLER_APPROVER_TOKEN"', ...toBase, ...gateSteps(['--approve'])],
  };
  const synth = { ...common, variables: { FLEET: folder }, script: synthSteps() };
  const rollout = rolloutSchedule && {
    ...common,
    rules: [{ if: `$CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == "${baseBranch}"` }],
    environment: { name: ROLLOUT_ENVIRONMENT, action: 'verify' },
    resource_group: `butler-${name}-rollout`,
    variables: { FLEET: folder, GIT_DEPTH: '0' },
    script: [
      // The job's own token cannot push.
      'export GITLAB_TOKEN="$BUTLER_ROLLOUT_TOKEN"',
      'git remote set-url origin "$CI_PROJECT_URL.git"',
      `git config credential.helper '!echo username=oauth2; echo "password=$GITLAB_TOKEN"; true'`,
      ...rolloutSteps(),
    ],
  };
  const warning = "# Limit GITLAB_TOKEN to the environment butler-gate: the other job runs the merge request's code.";
  return `${SYNCED_MARK}\n${warning}\n${toYamlInOrder({ [gateStatus(name)]: gate, [`${gateStatus(name)}/approve`]: approve || undefined, [`${gateStatus(name)}/synth`]: synth, [`${gateStatus(name)}/rollout`]: rollout })}`;
}

/** A pipeline's file may start with a header document. The last one holds the jobs. */
function parse(text: string): Document.Parsed[] {
  const documents = [...parseAllDocuments(text, { logLevel: 'silent', uniqueKeys: false })];
  const [error] = documents.flatMap(({ errors }) => errors);
  const contents = documents.at(-1)?.contents;
  if (!error && (!contents || isMap(contents))) return documents;
  throw new ButlerError(
    `${ROOT_FILE} cannot be added to: ${error?.message.split('\n')[0] ?? 'it is not a mapping'}`,
    'put it right, and run the command again',
  );
}

const format = (documents: readonly Document[]): string =>
  documents.map((each) => each.toString({ lineWidth: 0, flowCollectionPadding: false })).join('');

const topLevel = (documents: readonly Document[], key: string): unknown[] =>
  [getAt(documents.at(-1)?.toJS({ maxAliasCount: -1 }), [key]) ?? []].flat();

function including(text: string, local: string): string {
  const documents = parse(text);
  const included = topLevel(documents, 'include');
  if (included.some((each) => each === local || isDeepStrictEqual(each, { local }))) return text;
  const pipeline = documents.at(-1);
  if (!pipeline?.has('include')) return `${text.replace(/(?<=[^\n])$/, '\n')}include:\n  - local: ${local}\n`;
  const list = pipeline.get('include', true);
  if (isSeq(list)) list.add(pipeline.createNode({ local }));
  else pipeline.set('include', pipeline.createNode([...included, { local }]));
  return format(documents);
}

/** Rules that are not written out in this file are left for `repo protect` to find. */
function admitting(text: string, baseBranch: string): string {
  const documents = parse(text);
  const pipeline = documents.at(-1);
  const rules = pipeline?.getIn(['workflow', 'rules'], true);
  if (!pipeline || !isSeq(rules) || letsGateRun(rules.toJS(pipeline), baseBranch)) return text;
  rules.items.unshift(pipeline.createNode(gateRule(baseBranch)));
  return format(documents);
}

export const gitlabCi: ForgeCi = {
  owners: {
    searched: ['CODEOWNERS', 'docs/CODEOWNERS', '.gitlab/CODEOWNERS'],
    home: '.gitlab/CODEOWNERS',
    pattern: globPattern,
    // Without a section of their own, the rules would join whichever comes before them.
    heading: (fleet) => `[Butler ${fleet}]`,
  },
  async pipeline(settings, repository, approves = false) {
    const root = (await repository.read([ROOT_FILE])).get(ROOT_FILE)?.toString() ?? '';
    const stages = topLevel(parse(root), 'stages').map(String);
    const stage = stages.includes(USUAL_STAGE) ? undefined : stages.find((each) => !each.startsWith('.'));
    const own = `.gitlab/butler-${settings.name}.yml`;
    return {
      files: new Map([
        [own, jobs(settings, stage ?? USUAL_STAGE, approves)],
        [ROOT_FILE, admitting(including(root, `/${own}`), settings.baseBranch)],
      ]),
    };
  },
  checks: (fleet) => [gateStatus(fleet), `${gateStatus(fleet)}/synth`],
};
