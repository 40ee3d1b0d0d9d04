// On Gitea the verdict is the result of the gate's job, since its token may not report a status from 1.26 or for a fork.
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { giteaGateCheck } from '../forges/forge.js';
import { approvingJob, CHANGES, expression, gateFile, GITHUB_FOLDER, IS_OWN_BRANCH } from './actions.js';
import { intoBase, judgingJob, oneAtATime, workflows } from './actions.js';
import { gateStatus, type ForgeCi } from './ci.js';

const GITEA_FOLDER = '.gitea/workflows';
const TOKEN = { GITEA_TOKEN: expression('github.token') };
const PERMISSIONS = { contents: 'read', 'pull-requests': 'write' };

const OF_FORK = { OWN_BRANCH: expression(IS_OWN_BRANCH), FORK_TOKEN: expression('secrets.BUTLER_FORK_TOKEN') };
const FOR_FORK = [
  'if [ "$OWN_BRANCH" = false ]; then',
  '  GITEA_TOKEN=${FORK_TOKEN:-$GITEA_TOKEN}',
  `  [ -n "$FORK_TOKEN" ] || echo "From Gitea 1.26, a fork's job can read a private pull request only with the secret BUTLER_FORK_TOKEN."`,
  'fi',
];

/**
 * Gitea counts a job that was skipped or filtered out as passed. So the gate's has no condition, and not the name of the
 * filtered one that old branches still have.
 */
const gateWorkflow = (settings: FleetSettings, approves?: boolean): string =>
  gateFile({
    name: `Butler ${settings.name} gate`,
    on: { pull_request_target: { types: CHANGES } },
    permissions: PERMISSIONS,
    jobs: {
      gate: judgingJob(settings, 'verdict', ['--comment'], { ...TOKEN, ...OF_FORK }, oneAtATime(settings), FOR_FORK),
      // The gate has failed for want of this approval.
      ...(approves && { approve: approvingJob(settings, 'GITEA_TOKEN', `always() && ${intoBase(settings)}`) }),
    },
  });

const reviewWorkflow = (settings: FleetSettings): string =>
  gateFile({
    name: `Butler ${settings.name} review`,
    on: { pull_request_review: { types: ['submitted'] } },
    permissions: { ...PERMISSIONS, actions: 'write' },
    jobs: {
      review: judgingJob(settings, 'review', ['--comment', '--resume'], TOKEN, {
        if: `${intoBase(settings)} && ${IS_OWN_BRANCH}`,
      }),
    },
  });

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
    const folder = own.length === 0 && githubs.length > 0 ? GITHUB_FOLDER : GITEA_FOLDER;
    return workflows(settings, folder, 'GITEA_TOKEN', {
      yml: gateWorkflow(settings, approves),
      'review.yml': reviewWorkflow(settings),
    });
  },
  checks: (fleet) => [giteaGateCheck(fleet), `Butler ${fleet} / ${gateStatus(fleet)}/synth (pull_request)`],
  retired: (fleet) => [gateStatus(fleet)],
};
