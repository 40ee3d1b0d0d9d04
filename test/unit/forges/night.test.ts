import { describe } from 'vitest';
import { protectBase } from '../../../gitops/ci/protect.js';
import { nightContract } from '../../support/forges/night-contract.js';
import { fleetOn } from '../../support/forges/stand-in-fleet.js';

describe.each(['github', 'gitlab'] as const)('a protected base on %s', (forge) =>
  nightContract(async (files) => {
    const { workspace, server }: any = await fleetOn(forge, files);
    const { protection } = await protectBase(await workspace.connect());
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
      protection: () => server.settings.rules ?? [server.project.rules, server.project.branch],
    };
  }),
);
