// What a command's way to a merged change promises on every forge: `submit` and `pr merge`, run in this process.
import { expect, it } from 'vitest';
import { initFleet, type InitRequest } from '../../../gitops/init/init.js';
import type { Operation } from '../../../gitops/operations/operation.js';
import { findPullRequest } from '../../../gitops/proposals/find.js';
import { mergePullRequest } from '../../../gitops/proposals/merge.js';
import { submit, type SubmitOptions } from '../../../gitops/proposals/submit.js';
import { WorkingTree } from '../../../gitops/working-tree.js';
import { Workspace } from '../../../gitops/workspace.js';
import { type FleetFiles, resource, toText } from '../fleet.js';
import { failureOf } from './contract.js';
import { scratchFolder } from './contributor.js';
import { git } from './git.js';
import type { Faults } from './server.js';

export const environmentOf = (name: string, more = {}) => ({
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: name,
  GIT_AUTHOR_EMAIL: `${name}@example.com`,
  ...more,
});

/** Runs `init` as alice for the fleet `prod`, over these files, and gives her checkout. */
export async function foundFleet(request: Partial<InitRequest>, env = {}, files: FleetFiles = {}) {
  const root = scratchFolder();
  await new WorkingTree(root).write(new Map(Object.entries(files).map(([path, each]) => [path, toText(each)])));
  const environment = { cwd: '/', env: environmentOf('alice', env), notify: () => {} };
  await initFleet(
    { folder: root, name: 'prod', toolSource: 'https://example.com/butler-{version}.tgz', ...request },
    environment,
  );
  return new Workspace(root, environment);
}

export const addTeam =
  (name: string): Operation =>
  ({ draft, fleet }) => {
    if (!fleet.resources.get('Team', name)) draft.add(`fleet/platform/teams/${name}.yaml`, resource('Team', name, {}));
    return { title: `Create team ${name}`, topic: ['team', name] };
  };

export const propose = (workspace: Workspace, operation: Operation, options: SubmitOptions = {}): Promise<any> =>
  submit(workspace, operation, options);

export async function merge(workspace: Workspace, id: string, options = {}) {
  const connection = await workspace.connect();
  return mergePullRequest(connection, await findPullRequest(connection, id), options);
}

export interface ProposalFixture {
  readonly workspace: Workspace;
  readonly faults?: Faults;
  /** Makes the remote refuse every proposal's branch from now on. */
  refusePushes(): unknown;
}

export function proposalContract(setUp: () => Promise<ProposalFixture>): void {
  const openOn = async (workspace: Workspace) => (await workspace.connect()).forge.list();
  const branchesOf = ({ root }: Workspace) => git(root, ['ls-remote', '--heads', 'origin']).match(/(?<=heads\/).*/g);

  it('has one proposal however often a command runs, a new one after a close, and none for no change', async () => {
    const { workspace, faults } = await setUp();
    faults?.loseReply('create');

    const first = await propose(workspace, addTeam('web'));
    expect(first.status).toBe('created');
    expect(await propose(workspace, addTeam('web'))).toMatchObject({
      status: 'unchanged',
      pullRequest: first.pullRequest,
    });
    expect(await openOn(workspace)).toHaveLength(1);

    await (await workspace.connect()).forge.close(first.pullRequest);
    const again = await propose(workspace, addTeam('web'));
    expect(again.status).toBe('created');
    expect(await merge(workspace, again.pullRequest.id)).toMatchObject({ status: 'merged' });

    expect(await propose(workspace, addTeam('web'))).toMatchObject({ status: 'nothing-to-change' });
    expect(await openOn(workspace)).toEqual([]);
    expect(branchesOf(workspace)).toEqual(['main']);
  });

  it('redoes a proposal whose base has moved, and opens none when the push is refused', async () => {
    const { workspace, refusePushes } = await setUp();
    const [web, data] = [await propose(workspace, addTeam('web')), await propose(workspace, addTeam('data'))];

    await merge(workspace, web.pullRequest.id);
    const merged = await merge(workspace, data.pullRequest.id);

    expect(merged.status).toBe('merged');
    expect(merged.pullRequest.headCommit).not.toBe(data.pullRequest.headCommit);
    expect(await (await workspace.connect()).base.list('rendered/namespaces')).toEqual(
      expect.arrayContaining(['rendered/namespaces/web/namespace.yaml', 'rendered/namespaces/data/namespace.yaml']),
    );

    await refusePushes();
    expect(await failureOf(propose(workspace, addTeam('late')))).toMatch(/push was refused[^]*help: /);
    expect(await openOn(workspace)).toEqual([]);
    expect(branchesOf(workspace)).toEqual(['main']);
  });
}
