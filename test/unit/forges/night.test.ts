import { describe } from 'vitest';
import { nightContract } from '../../support/forges/night-contract.js';
import { fleetOn } from '../../support/forges/stand-in-fleet.js';
import { protectAtOnce } from '../../support/forges/protect.js';

describe.each(['github', 'gitlab'] as const)('a protected base on %s', (forge) =>
  nightContract(async (files) => {
    const { workspace, server }: any = await fleetOn(forge, files);
    // On GitHub, both ways of protecting a branch then hold.
    if (forge === 'github') server.settings.rules = {};
    const { protection } = await protectAtOnce(workspace);
    return {
      as(login) {
        server.settings.login = login;
        Object.assign(workspace.environment.env, { GIT_AUTHOR_NAME: login, GIT_AUTHOR_EMAIL: `${login}@example.com` });
        return workspace;
      },
      hasStatus: forge === 'github',
      finishJobs({ id, headCommit }, exitCode) {
        server.pullRequests[Number(id) - 1].pipeline = exitCode ? 'failed' : 'success';
        const ofJobs =
          forge === 'github' ? { [protection.checks[1]]: 'success' } : { pipeline: exitCode ? 'failed' : 'success' };
        server.statuses[headCommit] = { ...server.statuses[headCommit], ...ofJobs };
      },
      approve: ({ id, headCommit: commit }, login) =>
        (server.pullRequests[Number(id) - 1].approvals ??= []).push({ login, commit }),
      protection: () => [
        server.settings.rules,
        server.settings.rulesets,
        server.project?.rules,
        server.project?.branch,
      ],
    };
  }),
);
