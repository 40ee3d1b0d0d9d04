// The jobs that GitHub Actions and Gitea's have in common.
import { toYamlInOrder } from '../../lib/yaml.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { APPROVER_ENVIRONMENT, gateStatus, ROLLOUT_ENVIRONMENT, SYNCED_MARK, type Pipeline } from './ci.js';
import { gateSteps, NODE_VERSION, rolloutSteps, synthSteps } from './steps.js';

export const GITHUB_FOLDER = '.github/workflows';
export const CHANGES = ['opened', 'reopened', 'synchronize', 'edited'];
export const IS_OWN_BRANCH = 'github.event.pull_request.head.repo.id == github.event.pull_request.base.repo.id';

export const expression = (text: string): string => `\${{ ${text} }}`;
/** Actions evaluate `${{` in any value. */
const literal = (text: string): string => text.replaceAll('${{', () => expression("'${{'"));
export const script = (lines: readonly string[]): string => `${lines.join('\n')}\n`;

const workflowFile = (warning: string, workflow: object): string =>
  `${SYNCED_MARK}\n# ${warning}\n${toYamlInOrder(workflow)}`;

// No workflow filters by path: a required check that does not run would hold up the repository's other pull requests.
export const gateFile = (workflow: object): string =>
  workflowFile("This job holds a token, so it must never check out or run the pull request's code.", workflow);

export const common = ({ path = '.' }: FleetSettings): object => ({
  FLEET: literal(path),
  BUTLER_SOURCE_TOKEN: expression('secrets.BUTLER_SOURCE_TOKEN'),
});

export const job = (
  settings: FleetSettings,
  name: string,
  checkout: object,
  step: object,
  conditions: object = {},
): object => ({
  name: `${gateStatus(settings.name)}/${name}`,
  ...conditions,
  'runs-on': settings.runnerLabels ?? 'ubuntu-latest',
  'timeout-minutes': 30,
  steps: [
    { uses: 'actions/checkout@v4', with: checkout },
    { uses: 'actions/setup-node@v4', with: { 'node-version': NODE_VERSION } },
    step,
  ],
});

export const intoBase = ({ baseBranch }: FleetSettings): string =>
  `github.event.pull_request.base.ref == '${baseBranch}'`;

export const ofBase = ({ baseBranch }: FleetSettings): object => ({ ref: baseBranch, 'fetch-depth': 0 });

const NUMBER = expression('github.event.pull_request.number');

export const oneAtATime = ({ name }: FleetSettings): object => ({
  concurrency: { group: `butler-${name}-${NUMBER}`, 'cancel-in-progress': true },
});

/** `token` has the variables that hold the forge's token, and `first` any lines that choose among them. */
export const judgingJob = (
  settings: FleetSettings,
  name: string,
  flags: readonly string[],
  token: object,
  conditions: object,
  first: readonly string[] = [],
): object => {
  const step = {
    name: 'Judge the result of merging',
    env: {
      ...common(settings),
      PULL_REQUEST: NUMBER,
      HEAD_COMMIT: expression('github.event.pull_request.head.sha'),
      AUTHOR: expression('github.event.pull_request.user.login'),
      ...token,
    },
    run: script([
      ...first,
      'git fetch --no-tags origin "refs/pull/$PULL_REQUEST/head"',
      ...gateSteps(['--author "$AUTHOR"', ...flags]),
    ]),
  };
  return job(settings, name, ofBase(settings), step, conditions);
};

export const approvingJob = (settings: FleetSettings, tokenVariable: string, condition: string): object =>
  judgingJob(
    settings,
    'approve',
    ['--approve'],
    { [tokenVariable]: expression('secrets.BUTLER_APPROVER_TOKEN') },
    {
      needs: 'gate',
      if: condition,
      environment: APPROVER_ENVIRONMENT,
    },
  );

function synthWorkflow(settings: FleetSettings, moreEvents: object): string {
  const { name, baseBranch } = settings;
  const synth = {
    name: 'Compare what is generated',
    env: { ...common(settings), OWN_BRANCH: expression(IS_OWN_BRANCH) },
    run: script([
      // A fork gets no secret to install a private Butler with. Without an app, the gate has compared all that there is.
      'if [ "$OWN_BRANCH" = false ] && [ -z "$(git -C "./$FLEET" ls-files "fleet/platform/*ts" fleet/generated)" ]; then exit; fi',
      ...synthSteps(),
    ]),
  };
  const workflow = {
    name: `Butler ${name}`,
    on: { pull_request: { branches: [baseBranch] }, ...moreEvents },
    permissions: { contents: 'read' },
    jobs: { synth: job(settings, 'synth', { 'persist-credentials': false }, synth) },
  };
  return workflowFile(
    "This job runs the pull request's TypeScript, so it must be given no token that can write.",
    workflow,
  );
}

/** With the job's own token, a pull request would start no gate, and its author would have no role. */
function rolloutWorkflow(settings: FleetSettings, tokenVariable: string): string {
  const { name, baseBranch, rolloutSchedule: cron } = settings;
  const token = expression('secrets.BUTLER_ROLLOUT_TOKEN');
  const step = {
    name: 'Propose the next waves',
    env: { ...common(settings), BUTLER_KUBECONFIG: expression('secrets.BUTLER_KUBECONFIG'), [tokenVariable]: token },
    run: script(rolloutSteps()),
  };
  const conditions = { environment: ROLLOUT_ENVIRONMENT, concurrency: { group: `butler-${name}-rollout` } };
  const workflow = {
    name: `Butler ${name} rollouts`,
    on: { schedule: [{ cron }], workflow_dispatch: {} },
    permissions: { contents: 'read' },
    jobs: {
      rollout: job(settings, 'rollout', { ref: baseBranch, 'fetch-depth': 0, token }, step, conditions),
    },
  };
  return workflowFile(
    "This job holds a platform admin's token, so it must only ever run the base branch's code.",
    workflow,
  );
}

/** `gates` are the forge's own workflows, by the ending of their file. `moreEvents` also start the synth job. */
export function workflows(
  settings: FleetSettings,
  folder: string,
  tokenVariable: string,
  gates: Readonly<Record<string, string>>,
  moreEvents = {},
): Pipeline {
  // A fleet's name has no dot, so no two fleets share a file.
  const file = (ending: string): string => `${folder}/butler-${settings.name}.${ending}`;
  const texts = { ...gates, 'synth.yml': synthWorkflow(settings, moreEvents) };
  const files = new Map(Object.entries(texts).map(([ending, text]) => [file(ending), text]));
  if (!settings.rolloutSchedule) return { folder, files, obsolete: [file('rollout.yml')] };
  return { folder, files: files.set(file('rollout.yml'), rolloutWorkflow(settings, tokenVariable)) };
}
