// What the server promises beside a real API server and Gitea. It shares a lab with the browser's tests, to save a start.
import { beforeAll, expect, it } from 'vitest';
import { runGate } from '../../../gitops/ci/run-gate.js';
import { hashPassword } from '../../../gitops/secrets/password.js';
import { ConsoleClient } from './client.js';
import { person } from './fleet.js';
import { type ConsoleLab, secretOf } from './lab.js';
import { eventually } from '../lab/eventually.js';

/** The lab must be started with these files. */
export const SERVER_FILES = { 'fleet/platform/lee.yaml': person('lee', { authType: 'local' }) };

/** They come last in their file: they add a cluster, and sign Olga out. */
export function consoleServerCases(started: () => ConsoleLab) {
  let lab: ConsoleLab;
  let olga: ConsoleClient;
  const soon = <T>(check: () => T) => eventually(check, { logs: lab.logs, timeout: 40_000, interval: 100 });
  const rowsIn = ({ events }) => events.filter(({ name }) => name === 'clusters').flatMap(({ data }) => data.rows);

  beforeAll(async () => {
    lab = started();
    olga = await lab.signIn('olga');
  });

  it("takes a cluster from a form, through Gitea and the gate, to a status that only its team's stream gets", async () => {
    const sam = await lab.signIn('sam');
    const [own, other] = [olga.stream('?cluster=payments/ledger'), sam.stream()];
    const { proposal } = await olga.ok('/api/proposals', { action: 'create', namespace: 'payments', name: 'ledger' });
    expect(proposal).toMatchObject({ author: 'olga@lab.example', rating: 'safe' });
    const pull = (await lab.gitea.api('GET', `/repos/alice/fleet/pulls/${proposal.id}`)).body;
    expect(pull).toMatchObject({ user: { login: 'console' }, body: expect.stringContaining('olga@lab.example') });

    await lab.workspace.connect();
    let judged;
    const print = async (review) => (judged = review).diagnostics.length;
    expect(
      await runGate(lab.workspace, { base: 'origin/main', head: pull.head.sha, pr: proposal.id }, { args: [], print }),
    ).toBe(0);
    expect(judged.author).toMatchObject({ verifiedEmail: 'olga@lab.example', identityProvider: 'gitea' });
    await eventually(async () => expect((await lab.merge(proposal.id)).status).toBe('merged'));

    const phases = () => [...new Set(rowsIn(own).flatMap(({ name, phase }) => (name === 'ledger' ? [phase] : [])))];
    await soon(() => expect(phases()).toEqual(['Proposed', 'NotSynced']));
    await lab.sync('payments', 'ledger');
    await lab.report('payments', 'ledger', { phase: 'Provisioning', workerNodesReady: 0, workerNodesDesired: 1 });
    await soon(() => expect(phases().at(-1)).toBe('Provisioning'));

    const metadata = {
      name: 'ledger-default-x',
      namespace: 'payments',
      labels: { 'cluster.x-k8s.io/cluster-name': 'ledger' },
    };
    const infrastructureRef = { apiGroup: 'infrastructure.cluster.x-k8s.io', kind: 'KubevirtMachine', name: 'x' };
    const spec = { clusterName: 'ledger', bootstrap: { dataSecretName: 'x' }, infrastructureRef };
    own.events.length = 0;
    await lab.kube.create({ apiVersion: 'cluster.x-k8s.io/v1beta2', kind: 'Machine', metadata, spec } as any);
    const involvedObject = { kind: 'Machine', name: metadata.name, namespace: 'payments' };
    await lab.kube.create({ apiVersion: 'v1', kind: 'Event', metadata, involvedObject, reason: 'Created' } as any);
    await soon(() =>
      expect(own.events).toContainEqual({ name: 'activity', data: { namespace: 'payments', name: 'ledger' } }),
    );
    expect(await olga.ok('/api/clusters/payments/ledger/activity')).toMatchObject({
      machines: [{ name: 'ledger-default-x', isReady: false }],
      events: [{ reason: 'Created', object: 'Machine/ledger-default-x' }],
    });

    expect(rowsIn(other).map(({ name }) => name)).toContain('index');
    expect(JSON.stringify(other.events)).not.toMatch(/payments|ledger|shop/);
    [own, other].forEach(({ close }) => close());
  });

  it('gives an operator the admin kubeconfig, and a viewer only one that holds no secret', async () => {
    await lab.sync('payments', 'shop');
    const server = 'https://192.0.2.9:6443';
    const value = JSON.stringify({
      clusters: [{ name: 'c', cluster: { server } }],
      users: [{ name: 'u', user: { token: 'admin-token' } }],
      contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
    });
    await lab.kube.create(secretOf('shop-kubeconfig', { value }, 'payments'));
    await lab.report('payments', 'shop', {
      phase: 'Running',
      controlPlaneEndpoint: server,
      certificateAuthority: 'CA',
    });
    const [vic, shop] = [await lab.signIn('vic'), '/api/clusters/payments/shop'];
    await soon(async () => expect((await vic.ok(shop)).kubeconfigs).toEqual(['user']));
    expect((await vic.call(`${shop}/kubeconfig`, { kind: 'admin' })).status).toBe(403);
    const { text } = await vic.ok(`${shop}/kubeconfig`, { kind: 'user' });
    expect(text).toMatch(/192\.0\.2\.9[^]*command: butlerctl/);
    expect(text).not.toContain('admin-token');
    expect((await olga.ok(`${shop}/kubeconfig`, { kind: 'admin' })).text).toContain('token: admin-token');
  });

  it("reads a password's hash and the platform's health with only its rendered rights", async () => {
    const password = 'correct horse battery';
    await lab.kube.create(secretOf('butler-password-lee', { hash: await hashPassword(password) }));
    const alice = await lab.signIn('alice');
    const pod = { metadata: { labels: { a: 'b' } }, spec: { containers: [{ name: 'main', image: 'none' }] } };
    const spec = { selector: { matchLabels: { a: 'b' } }, template: pod };
    const metadata = { name: 'butler-controller', namespace: 'butler-system' };
    await lab.kube.create({ apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec } as any);
    const { groups, repository } = await alice.ok('/api/platform');
    expect(groups).toMatchObject([
      { title: 'Console', checks: [{ status: 'OK' }, { status: 'OK' }, { status: 'OK' }] },
      { title: 'Missing', checks: [{ name: 'Sync engine', status: 'Failed' }] },
      { title: 'Controllers', checks: [{ name: 'butler-controller', status: 'Failed', message: '0 of 1 ready' }] },
    ]);
    // It reads the Secrets right after each fetch, so two more fetches have a whole reading between them.
    const fetches = new Set([repository.fetchedAt]);
    await soon(async () => expect(fetches.add((await alice.ok('/api/platform')).repository.fetchedAt).size).toBe(3));
    const { user } = await new ConsoleClient(lab.url).ok('/api/session/password', {
      email: 'lee@lab.example',
      password,
    });
    expect(user.email).toBe('lee@lab.example');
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
}
