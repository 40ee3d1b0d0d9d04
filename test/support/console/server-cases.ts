// What the server promises beside a real API server and Gitea. It shares a lab with the browser's tests, to save a start.
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { beforeAll, expect, it } from 'vitest';
import { parse } from 'yaml';
import { settingsInKubeconfig } from '../../../management/sign-in/sign-in.js';
import { issueLoopbackCertificate } from '../lab/certificates.js';
import { Sandbox } from '../lab/sandbox.js';
import { CONSOLE, CONSOLE_SIGN_OUTS } from '../../../crds/console.js';
import { CONFIG_MAP, SECRET } from '../../../kube/index.js';
import { ConsoleClient } from './client.js';
import { emailOf } from './fleet.js';
import { type ConsoleLab, secretOf } from './lab.js';
import { eventually } from '../lab/eventually.js';

/** They come last in their file: they sign people out, and stop the API server. */
export function consoleServerCases(started: () => ConsoleLab) {
  let lab: ConsoleLab;
  let olga: ConsoleClient;
  const soon = <T>(check: () => T) => eventually(check, { logs: lab.logs, timeout: 40_000, interval: 100 });
  const rowsIn = ({ events }) => events.filter(({ name }) => name === 'clusters').flatMap(({ data }) => data.rows);

  beforeAll(async () => {
    lab = started();
    olga = await lab.signIn('olga');
  });

  it("tells a team's stream of its cluster's status, and no other team's", async () => {
    const [own, other] = [olga.stream('?cluster=payments/shop'), (await lab.signIn('sam')).stream()];
    const phases = () => [...new Set(rowsIn(own).flatMap(({ name, phase }) => (name === 'shop' ? [phase] : [])))];
    await soon(() => expect([phases(), rowsIn(other).length]).toEqual([['NotSynced'], 1]));
    await lab.sync('payments', 'shop');
    await lab.report('payments', 'shop', { phase: 'Provisioning', workerNodesReady: 0, workerNodesDesired: 1 });
    await soon(() => expect(phases().at(-1)).toBe('Provisioning'));

    const metadata = { name: 'shop-default-x', namespace: 'payments' };
    const involvedObject = { kind: 'Machine', ...metadata };
    await lab.kube.create({ apiVersion: 'v1', kind: 'Event', metadata, involvedObject, reason: 'Created' } as any);
    expect(await olga.ok('/api/clusters/payments/shop/activity')).toMatchObject({
      machines: [],
      events: [{ reason: 'Created', object: 'Machine/shop-default-x' }],
    });
    await soon(() => expect(own.events).toContainEqual({ name: 'activity', data: {} }));

    expect(rowsIn(other).map(({ name }) => name)).toContain('index');
    expect(JSON.stringify(other.events)).not.toMatch(/payments|cart|shop/);
    [own, other].forEach(({ close }) => close());
  });

  it('gives an operator an admin certificate in their name for an hour, and a viewer only one that holds no secret', async () => {
    const server = 'https://192.0.2.9:6443';
    const sandbox = new Sandbox('authority');
    const authority = await issueLoopbackCertificate(sandbox);
    const entries = { 'tls.crt': authority, 'tls.key': readFileSync(sandbox.path('ca.key'), 'utf8') };
    await lab.kube.create(secretOf('shop-ca', entries, 'payments'));
    await lab.report('payments', 'shop', {
      phase: 'Running',
      controlPlaneEndpoint: server,
      certificateAuthority: 'CA',
    });
    const [vic, shop] = [await lab.signIn('vic'), '/api/clusters/payments/shop'];
    await soon(async () => expect((await vic.ok(shop)).kubeconfigs).toEqual(['user']));
    const pat = new ConsoleClient(lab.url);
    await pat.ok('/api/session/password', { email: emailOf('pat'), password: 'correct horse battery' });
    expect((await pat.ok(shop)).kubeconfigs).toEqual(['admin']);
    expect((await vic.call(`${shop}/kubeconfig`, { kind: 'admin' })).status).toBe(403);
    const { text } = await vic.ok(`${shop}/kubeconfig`, { kind: 'user' });
    expect(text).toMatch(/192\.0\.2\.9[^]*command: butlerctl/);
    expect(text).not.toContain('client-key');
    const note = await settingsInKubeconfig(sandbox.folder, sandbox.write('own', text));
    expect(note.settings.server).toEqual({ endpoint: 'https://butler.example.com:6443' });

    const [{ user }] = parse((await olga.ok(`${shop}/kubeconfig`, { kind: 'admin' })).text).users;
    const certificate = new X509Certificate(atob(user['client-certificate-data']));
    expect(certificate.verify(new X509Certificate(authority).publicKey)).toBe(true);
    expect(certificate.subject).toBe('O=butler:admin\nO=kubeadm:cluster-admins\nCN=oidc:olga@lab.example');
    expect(Date.parse(certificate.validTo) - Date.now()).toBeLessThanOrEqual(3_600_000);
  });

  it('serves a session on a second replica, and ends it there when it is ended on the first', async () => {
    const second = Object.assign(new ConsoleClient(await lab.startReplica()), { cookies: new Map(olga.cookies) });
    const stream = second.stream();
    await soon(() => expect(rowsIn(stream)).toContainEqual(expect.objectContaining({ name: 'shop' })));
    await olga.ok('/api/session/end', {});
    await soon(() => expect(stream.hasEnded).toBe(true));
    expect(stream.events.at(-1)?.name).toBe('signed-out');
    expect((await second.call('/api/fleet')).status).toBe(401);
    expect(lab.logs(1000)).not.toMatch(/"level":"(warn|error)"/);
  });

  const statusAt = async (url: string, cookies: Map<string, string>) =>
    (await Object.assign(new ConsoleClient(url), { cookies }).call('/api/fleet')).status;

  it('revives no session when an old password is put back', async () => {
    const name = { name: 'butler-password-pat', namespace: CONSOLE.namespace };
    const signIn = (client = new ConsoleClient(lab.url)) =>
      client
        .ok('/api/session/password', { email: emailOf('pat'), password: 'correct horse battery' })
        .then(() => client);
    const pat = await signIn();
    const { data }: any = await lab.kube.get(SECRET, name);
    for (const hash of [btoa('another'), data.hash]) await lab.kube.patch(SECRET, name, { data: { hash } });
    await soon(async () => expect(await statusAt(lab.url, pat.cookies)).toBe(401));
    expect(await statusAt(lab.url, (await signIn()).cookies)).toBe(200);
  });

  it('says so when a sign-out cannot be recorded, and revives no session when the record is lost', async () => {
    const [vic, sam] = [await lab.signIn('vic'), await lab.signIn('sam')];
    const stolen = new Map(sam.cookies);
    await sam.ok('/api/session/end', {});
    await lab.kube.delete(CONFIG_MAP, CONSOLE_SIGN_OUTS);
    const { status, data, headers } = await vic.call('/api/session/end', {});
    expect([status, data.message, headers.getSetCookie()]).toEqual([503, expect.stringMatching(/still signed in/), []]);
    expect(await statusAt(lab.url, vic.cookies)).toBe(200);

    // Its time of creation has only whole seconds.
    const ended = Date.now();
    await soon(() => expect(Date.now()).toBeGreaterThan(ended + 1000));
    await lab.kube.create({ ...CONFIG_MAP, metadata: CONSOLE_SIGN_OUTS });
    expect(await statusAt(await lab.startReplica(), stolen)).toBe(401);
  });

  it('pretends no sign-out while the API server is down', async () => {
    const alice = await soon(async () => {
      const client = await lab.signIn('alice');
      return client.ok('/api/fleet').then(() => client);
    });
    await lab.api.stop();
    expect((await alice.call('/api/session/end', {})).status).toBe(503);
    expect((await alice.ok('/api/session')).user.email).toBe(emailOf('alice'));
  });
}
