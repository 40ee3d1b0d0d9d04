// Real: cfssl, kubectl and the API server. The hook's two scripts run in a folder that is laid out like their pod.
import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { etcdCertificatesPatch } from '../../constructs/installation/etcd-certificates.js';
import { describeControllers, startApiServer } from '../support/lab/index.js';
import { controllersFolder } from '../support/lab/locations.js';
import { Sandbox } from '../support/lab/sandbox.js';

const SECRETS = { members: 'etcd-certs', client: 'etcd-root-client-certs' };
const key = { algo: 'rsa', size: 2048 };
const REQUESTS = {
  ca: { CN: 'Test CA', key, names: [{ C: 'IT' }] },
  peer: { CN: 'etcd', key, hosts: ['etcd-0.etcd'] },
  server: { CN: 'etcd', key, hosts: ['etcd-0.etcd', '127.0.0.1'] },
  'root-client': { CN: 'root', key },
};

const yearsLeft = (pem) => Math.round((Date.parse(new X509Certificate(pem).validTo) - Date.now()) / (8760 * 3600_000));
const isSignedBy = (pem, authority) => {
  const [certificate, issuer] = [pem, authority].map((each) => new X509Certificate(each));
  return certificate.checkIssued(issuer) && certificate.verify(issuer.publicKey);
};

describeControllers("the certificates of Steward's etcd", ['cfssl', 'cfssljson'], () => {
  let server;
  const { initContainers, containers } = (etcdCertificatesPatch('etcd') as any).spec.template.spec;

  async function stored(): Promise<Record<string, Record<string, string>>> {
    const entries = Object.entries(SECRETS).map(async ([volume, name]) => {
      const { data = {} } = (await server.get('secret', name, 'default')) ?? {};
      return [volume, Object.fromEntries(Object.entries<string>(data).map(([file, text]) => [file, atob(text)]))];
    });
    return Object.fromEntries(await Promise.all(entries));
  }

  function podWith(volumes: Record<string, Record<string, string>>) {
    const pod = new Sandbox('etcd-hook');
    for (const folder of ['certs', 'csr', 'members', 'client']) mkdirSync(pod.path(folder));
    for (const [name, request] of Object.entries(REQUESTS)) pod.write(`csr/${name}-csr.json`, JSON.stringify(request));
    for (const [volume, files] of Object.entries(volumes))
      for (const [name, text] of Object.entries(files)) pod.write(`${volume}/${name}`, text);
    const env = { ...pod.env, PATH: `${controllersFolder}:${pod.env.PATH}`, KUBECONFIG: server.kubeconfig };
    const run = (shell, script) => execFileSync(shell, ['-c', script], { cwd: pod.folder, env, stdio: 'pipe' });
    return { run };
  }

  async function runHook(volumes?) {
    const { run } = podWith(volumes ?? (await stored()));
    run('bash', initContainers[0].command[2]);
    run('sh', containers[0].args[0]);
    return stored();
  }

  const leavesOf = ({ members, client }: any) => [members['server.pem'], members['peer.pem'], client['tls.crt']];

  beforeAll(async () => {
    server = await startApiServer();
  });
  beforeEach(() => server.kubectlOrThrow(['delete', 'secret', '--ignore-not-found', ...Object.values(SECRETS)]));
  afterAll(() => server?.stop());

  it('are issued once, and then left alone', async () => {
    const first = await runHook();
    expect([first.members['ca.crt'], ...leavesOf(first)].map(yearsLeft)).toEqual([100, 100, 100, 100]);
    expect(leavesOf(first).map((each) => isSignedBy(each, first.members['ca.crt']))).toEqual([true, true, true]);
    expect(await runHook()).toEqual(first);
  });

  it("are renewed where they last a year, and old and new ones trust each other's authority", async () => {
    podWith({}).run(
      'sh',
      `set -e; cd certs; cfssl gencert -initca ../csr/ca-csr.json | cfssljson -bare ca
      for each in peer server root-client; do
        cfssl gencert -ca ca.pem -ca-key ca-key.pem ../csr/$each-csr.json | cfssljson -bare $each
      done
      mv ca.pem ca.crt; mv ca-key.pem ca.key; mkdir members; mv ca.crt ca.key peer*.pem server*.pem members
      kubectl create secret generic ${SECRETS.members} --from-file=members
      kubectl create secret tls ${SECRETS.client} --cert=root-client.pem --key=root-client-key.pem`,
    );
    const before = await stored();
    expect([before.members['ca.crt'], ...leavesOf(before)].map(yearsLeft)).toEqual([5, 1, 1, 1]);

    const after = await runHook();
    expect([after.members['ca.crt'], ...leavesOf(after)].map(yearsLeft)).toEqual([100, 100, 100, 100]);
    expect(after.members['ca.key']).toBe(before.members['ca.key']);
    expect(leavesOf(after).map((each) => isSignedBy(each, before.members['ca.crt']))).toEqual([true, true, true]);
    expect(leavesOf(before).map((each) => isSignedBy(each, after.members['ca.crt']))).toEqual([true, true, true]);
  });

  it('never get a new authority while there is one, even from a pod that did not see it', async () => {
    const first = await runHook();
    await expect(runHook({})).rejects.toThrow('already exists');
    expect(await stored()).toEqual(first);
  });
});
