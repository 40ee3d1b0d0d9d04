// GitHub Actions, and Gitea's, which read the same files.
import { toYamlInOrder } from '../../lib/yaml.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import {
  APPROVER_ENVIRONMENT,
  gateStatus,
  ROLLOUT_ENVIRONMENT,
  SYNCED_MARK,
  type ForgeCi,
  type Pipeline,
} from './ci.js';
import { globPattern } from './code-owners.js';
import { gateSteps, NODE_VERSION, rolloutSteps, synthSteps } from './steps.js';

const GITHUB_FOLDER = '.github/workflows';
const GITEA_FOLDER = '.gitea/workflows';

const expression = (text: string): string => `\${{ ${text} }}`;
/** Actions evaluate `${{` in any value. */
const literal = (text: string): string => text.replaceAll('${{', () => expression("'${{'"));
const script = (lines: readonly string[]): string => `${lines.join('\n')}\n`;
const synthJob = (fleet: string): string => `${gateStatus(fleet)}/synth`;

const job = (name: string, checkout: object, step: object, conditions: object = {}): object => ({
  name,
  ...conditions,
  'runs-on': 'ubuntu-latest',
  'timeout-minutes': 30,
  steps: [
    { uses: 'actions/checkout@v4', with: checkout },
    { uses: 'actions/setup-node@v4', with: { 'node-version': NODE_VERSION } },
    step,
  ],
});

// Neither filters by path: a required check that does not run would hold up the repository's other pull requests.

function gateWorkflow(
  { name, baseBranch, path = '.' }: FleetSettings,
  tokenVariable: string,
  approves: boolean,
): string {
  const number = expression('github.event.pull_request.number');
  const judge = (...flags: string[]): string =>
    script(['git fetch --no-tags origin "refs/pull/$PULL_REQUEST/head"', ...gateSteps('--author "$AUTHOR"', ...flags)]);
  const check = {
    name: 'Judge the result of merging',
    env: {
      FLEET: literal(path),
      PULL_REQUEST: number,
      HEAD_COMMIT: expression('github.event.pull_request.head.sha'),
      AUTHOR: expression('github.event.pull_request.user.login'),
      [tokenVariable]: expression('github.token'),
    },
    run: judge('--comment', '--status'),
  };
  const approve = {
    name: 'Approve it if it needs no person',
    env: { ...check.env, [tokenVariable]: expression('secrets.BUTLER_APPROVER_TOKEN') },
    run: judge('--approve'),
  };
  // Only this event runs the base's own copy of the file.
  const afterGate = {
    needs: 'gate',
    if: "github.event_name == 'pull_request_target'",
    environment: APPROVER_ENVIRONMENT,
  };
  const checkout = { ref: baseBranch, 'fetch-depth': 0 };
  const isOwnBranch = 'github.event.pull_request.head.repo.id == github.event.pull_request.base.repo.id';
  const conditions = {
    // A review cannot be filtered by branch, and on a fork's pull request its job gets no token that could report.
    if: `github.event.pull_request.base.ref == '${baseBranch}' && (!github.event.review || ${isOwnBranch})`,
    concurrency: { group: `butler-${name}-${number}`, 'cancel-in-progress': true },
  };
  const workflow = {
    name: `Butler ${name} gate`,
    on: {
      pull_request_target: { branches: [baseBranch], types: ['opened', 'reopened', 'synchronize', 'edited'] },
      pull_request_review: { types: ['submitted', 'dismissed'] },
    },
    permissions: { contents: 'read', 'pull-requests': 'write', statuses: 'write' },
    jobs: {
      gate: job(`${gateStatus(name)}/gate`, checkout, check, conditions),
      ...(approves && { approve: job(`${gateStatus(name)}/approve`, checkout, approve, afterGate) }),
    },
  };
  return `${SYNCED_MARK}\n# This job holds a token, so it must never check out or run the pull request's code.\n${toYamlInOrder(workflow)}`;
}

function synthWorkflow({ name, baseBranch, path = '.' }: FleetSettings): string {
  const synth = { name: 'Compare what is generated', env: { FLEET: literal(path) }, run: script(synthSteps()) };
  const workflow = {
    name: `Butler ${name}`,
    on: { pull_request: { branches: [baseBranch] } },
    permissions: { contents: 'read' },
    jobs: { synth: job(synthJob(name), { 'persist-credentials': false }, synth) },
  };
  return `${SYNCED_MARK}\n# This job runs the pull request's TypeScript, so it must be given no token or secret.\n${toYamlInOrder(workflow)}`;
}

/** With the job's own token, a pull request would start no gate, and its author would have no role. */
function rolloutWorkflow(
  { name, baseBranch, path = '.', rolloutSchedule: cron }: FleetSettings,
  tokenVariable: string,
): string {
  const token = expression('secrets.BUTLER_ROLLOUT_TOKEN');
  const step = {
    name: 'Propose the next waves',
    env: { FLEET: literal(path), BUTLER_KUBECONFIG: expression('secrets.BUTLER_KUBECONFIG'), [tokenVariable]: token },
    run: script(rolloutSteps()),
  };
  const conditions = { environment: ROLLOUT_ENVIRONMENT, concurrency: { group: `butler-${name}-rollout` } };
  const workflow = {
    name: `Butler ${name} rollouts`,
    on: { schedule: [{ cron }], workflow_dispatch: {} },
    permissions: { contents: 'read' },
    jobs: {
      rollout: job(`${gateStatus(name)}/rollout`, { ref: baseBranch, 'fetch-depth': 0, token }, step, conditions),
    },
  };
  return `${SYNCED_MARK}\n# This job holds a platform admin's token, so it must only ever run the base branch's code.\n${toYamlInOrder(workflow)}`;
}

function workflows(settings: FleetSettings, folder: string, tokenVariable: string, approves = false): Pipeline {
  // A fleet's name has no dot, so no two fleets share a file.
  const file = (ending: string): string => `${folder}/butler-${settings.name}.${ending}`;
  const files = new Map([
    [file('yml'), gateWorkflow(settings, tokenVariable, approves)],
    [file('synth.yml'), synthWorkflow(settings)],
  ]);
  if (!settings.rolloutSchedule) return { folder, files, obsolete: [file('rollout.yml')] };
  return { folder, files: files.set(file('rollout.yml'), rolloutWorkflow(settings, tokenVariable)) };
}

export const githubCi: ForgeCi = {
  owners: {
    searched: ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'],
    home: '.github/CODEOWNERS',
    pattern: globPattern,
  },
  pipeline: (settings, _, approves) => Promise.resolve(workflows(settings, GITHUB_FOLDER, 'GITHUB_TOKEN', approves)),
  checks: (fleet) => [gateStatus(fleet), synthJob(fleet)],
};

export const giteaCi: ForgeCi = {
  owners: {
    searched: ['CODEOWNERS', 'docs/CODEOWNERS', '.gitea/CODEOWNERS'],
    home: '.gitea/CODEOWNERS',
    // A regular expression for the whole path, from which Gitea first takes one level of backslashes.
    pattern: (path) =>
      path
        .replace(/[.*+?^${}()|[\]!]/g, '\\\\$&')
        .replace(/[ #]/g, '\\$&')
        .replace(/\p{Cc}/gu, '[[:^print:]]')
        .replace(/\/$/, '/.*'),
  },
  async pipeline(settings, repository, approves) {
    // Gitea stops reading GitHub's folder as soon as its own exists.
    const [own, githubs] = await Promise.all([repository.list(GITEA_FOLDER), repository.list(GITHUB_FOLDER)]);
    return workflows(
      settings,
      own.length === 0 && githubs.length > 0 ? GITHUB_FOLDER : GITEA_FOLDER,
      'GITEA_TOKEN',
      approves,
    );
  },
  checks: (fleet) => [gateStatus(fleet), `Butler ${fleet} / ${synthJob(fleet)} (pull_request)`],
};
