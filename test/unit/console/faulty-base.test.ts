// While the base has faults, the console knows people and issuers as they were last applied.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { hashPassword } from '../../../gitops/secrets/password.js';
import { ConsoleClient } from '../../support/console/client.js';
import { emailOf, person } from '../../support/console/fleet.js';
import { type InProcess, startInProcess } from '../../support/console/in-process.js';
import { toText } from '../../support/fleet.js';
import { git } from '../../support/forges/git.js';

const PASSWORD = 'correct horse battery';

let server: InProcess;
let olga: ConsoleClient;
let replica: string;

beforeAll(async () => {
  server = await startInProcess(
    { 'fleet/platform/lee.yaml': person('lee', { authType: 'local' }) },
    { 'butler-password-lee': { hash: await hashPassword(PASSWORD) } },
  );
  olga = await server.signIn('olga');
  const { root } = server.workspace;
  function edit(name: string, change: (text: string) => string) {
    const path = join(root, 'fleet/platform', name);
    writeFileSync(path, change(readFileSync(path, 'utf8')));
  }
  for (const name of ['lee.yaml', 'teams.yaml']) edit(name, (text) => `${text}spec: {}\n`);
  edit('sso.yaml', (text) => text.replace('hostedDomain', 'hostedDomian'));
  edit('users.yaml', (text) => `${String(toText(person('olga', { isPlatformAdmin: true })))}---\n${text}`);
  git(root, ['commit', '--quiet', '--all', '--message', 'Break the base']);
  git(root, ['push', '--quiet', 'origin', 'HEAD:main']);
  await server.context.store.sync();
  replica = (await server.start()).url;
});
afterAll(() => server?.stop());

it('keeps the roles of a session, and gives it none that was never applied', async () => {
  expect((await olga.ok('/api/session')).user).toMatchObject({
    isPlatformAdmin: false,
    roles: { payments: 'operator' },
  });
  expect((await olga.call('/api/platform')).status).toBe(403);
});

it('signs in a local user whose file cannot be read, at a replica that never saw it whole', async () => {
  const credentials = { email: emailOf('lee'), password: PASSWORD };
  expect((await new ConsoleClient(replica).call('/api/session/password', credentials)).status).toBe(200);
});

it('knows the groups of a Team that cannot be read', async () => {
  const dev = await server.signIn('dev', { groups: ['payments-devs'] });
  expect((await dev.ok('/api/session')).user?.roles).toEqual({ payments: 'operator' });
});

it("keeps an issuer's hosted domain when a fault drops that field", async () => {
  async function statusFrom(hd: string) {
    const client = new ConsoleClient(server.url);
    await client.signInWith('partner', server.issuer.approving({ email: emailOf('vic'), hd }));
    return (await client.call('/api/fleet')).status;
  }
  expect([await statusFrom('elsewhere.example'), await statusFrom('lab.example')]).toEqual([401, 200]);
});
