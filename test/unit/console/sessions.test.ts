import { afterAll, beforeAll, expect, it } from 'vitest';
import type { Operation } from '../../../gitops/operations/operation.js';
import { editSpec } from '../../../gitops/operations/spec-edits.js';
import { setUserDisabled } from '../../../gitops/operations/users.js';
import { ConsoleClient } from '../../support/console/client.js';
import { startInProcess, type InProcess } from '../../support/console/in-process.js';
import { git } from '../../support/forges/git.js';

let server: InProcess;
beforeAll(async () => void (server = await startInProcess({})));
afterAll(() => server?.stop());

const statusAt = async ({ url }: { url: string }, { cookies }: ConsoleClient) =>
  (await Object.assign(new ConsoleClient(url), { cookies }).call('/api/fleet')).status;

const setGroup =
  (name: string): Operation =>
  (context) => {
    editSpec(context, context.fleet.resources.get('Team', 'payments')!, [[['access', 'groups', 0, 'name'], name]]);
    return { title: `Name the group ${name}`, topic: ['group', name] };
  };

it('keeps a session dead when its user or group comes back, also on replicas that never saw them gone', async () => {
  const behind = await server.start(server.url);
  const [olga, vic, dev] = [
    await server.signIn('olga'),
    await server.signIn('vic'),
    await server.signIn('dev', { groups: ['payments-devs'] }),
  ];
  for (const change of [setUserDisabled('olga', true), setGroup('others')]) await server.land(change);
  for (const change of [setUserDisabled('olga', false), setGroup('payments-devs')]) await server.land(change);

  // This one began at a commit that `behind` has not fetched.
  const again = await server.signIn('olga');
  for (const replica of [server, behind, await server.start(server.url)]) {
    const statuses: number[] = [];
    for (const person of [again, olga, dev, vic]) statuses.push(await statusAt(replica, person));
    expect(statuses).toEqual([200, 401, 401, 200]);
  }
});

it('ends a session whose history a force push has removed', async () => {
  const sam = await server.signIn('sam');
  git(server.remote, ['update-ref', 'refs/heads/main', 'main~1']);
  await server.context.store.sync();
  expect([await statusAt(server, sam), await statusAt(server, await server.signIn('sam'))]).toEqual([401, 200]);
});
