// On GitHub the verdict is a status that the gate reports, so a job of any event can give it.
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { approvingJob, CHANGES, common, expression, gateFile, GITHUB_FOLDER, IS_OWN_BRANCH } from './actions.js';
import { intoBase, job, judgingJob, ofBase, oneAtATime, script, workflows } from './actions.js';
import { gateStatus, type ForgeCi } from './ci.js';
import { globPattern } from './code-owners.js';
import { gateSteps } from './steps.js';

const TOKEN = { GITHUB_TOKEN: expression('github.token') };

/** The base of a queue's entry holds the entries before it. */
function queueJob(settings: FleetSettings): object {
  const step = {
    name: 'Judge it on top of what is ahead in the queue',
    env: {
      ...common(settings),
      QUEUE_REF: expression('github.event.merge_group.head_ref'),
      QUEUE_COMMIT: expression('github.event.merge_group.head_sha'),
      BASE_COMMIT: expression('github.event.merge_group.base_sha'),
      ...TOKEN,
    },
    run: script([
      // The event names the pull request only in its branch, gh-readonly-queue/BASE/pr-NUMBER-COMMIT.
      'PULL_REQUEST=${QUEUE_REF##*/pr-}',
      'PULL_REQUEST=${PULL_REQUEST%%-*}',
      'git fetch --no-tags origin "$QUEUE_COMMIT"',
      'git fetch --no-tags origin "refs/pull/$PULL_REQUEST/head"',
      'HEAD_COMMIT=$(git rev-parse FETCH_HEAD)',
      ...gateSteps(['--status', '--queued "$QUEUE_COMMIT"'], '"$BASE_COMMIT"'),
    ]),
  };
  return job(settings, 'queue', ofBase(settings), step, {
    if: `github.event.merge_group.base_ref == 'refs/heads/${settings.baseBranch}'`,
  });
}

function gateWorkflow(settings: FleetSettings, approves?: boolean): string {
  const { name, baseBranch } = settings;
  // A review cannot be filtered by branch, and on a fork's pull request its job gets no token that could report.
  const condition = `${intoBase(settings)} && (!github.event.review || ${IS_OWN_BRANCH})`;
  return gateFile({
    name: `Butler ${name} gate`,
    on: {
      pull_request_target: { branches: [baseBranch], types: CHANGES },
      pull_request_review: { types: ['submitted', 'dismissed'] },
      merge_group: {},
    },
    permissions: { contents: 'read', 'pull-requests': 'write', statuses: 'write' },
    jobs: {
      gate: judgingJob(settings, 'gate', ['--comment', '--status'], TOKEN, { if: condition, ...oneAtATime(settings) }),
      // Only this event runs the base's own copy of the file.
      ...(approves && {
        approve: approvingJob(settings, 'GITHUB_TOKEN', "github.event_name == 'pull_request_target'"),
      }),
      queue: queueJob(settings),
    },
  });
}

export const githubCi: ForgeCi = {
  owners: {
    searched: ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'],
    home: '.github/CODEOWNERS',
    pattern: globPattern,
    mostBytes: 3_000_000,
  },
  pipeline: (settings, _, approves) =>
    Promise.resolve(
      workflows(
        settings,
        GITHUB_FOLDER,
        'GITHUB_TOKEN',
        { yml: gateWorkflow(settings, approves) },
        { merge_group: {} },
      ),
    ),
  checks: (fleet) => [gateStatus(fleet), `${gateStatus(fleet)}/synth`],
};
