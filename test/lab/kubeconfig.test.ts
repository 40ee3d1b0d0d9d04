// Each kubeconfig is given to the real kubectl and to Butler, and the server tells what each of them sent.
import { chmodSync, mkdirSync, readFileSync, rmSync, existsSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { KubeClient, KubeConfigError, KubeError, UnreachableError } from '../../kube/index.js';
import { describeLab, labProgram, run } from '../support/lab/index.js';
import { idToken, startRecordingServers } from '../support/lab/recording-server.js';
import { Sandbox } from '../support/lab/sandbox.js';

const V1 = 'client.authentication.k8s.io/v1';
const HOST = 'api.butler.test';
const BEARER = { authorization: 'Bearer abc' };
const CERTIFIED = { certificate: 'butler-lab-tls' };

interface Case {
  readonly cluster?: object;
  readonly user?: object;
  /** Beside `config`, or in its place. */
  readonly files?: Record<string, string | Buffer>;
  readonly list?: string[];
  readonly flag?: string;
  readonly context?: string;
  readonly env?: Record<string, string>;
}

function suite() {
  let lab: Awaited<ReturnType<typeof startRecordingServers>>;
  beforeAll(async () => void (lab = await startRecordingServers(['localhost', HOST])));
  afterAll(() => (lab.close(), lab.stop()));

  const origin = () => `https://127.0.0.1:${lab.ports.secure}`;
  const proxy = () => `127.0.0.1:${lab.ports.proxy}`;
  const noAuthority = { 'certificate-authority-data': undefined };
  const keyPair = () => ({ 'client-certificate-data': btoa(lab.cert), 'client-key-data': btoa(lab.key) });
  const config = ({ cluster, user = { token: 'abc' } }: Case = {}) => ({
    clusters: [{ name: 'c', cluster: { server: origin(), 'certificate-authority-data': btoa(lab.ca), ...cluster } }],
    users: [{ name: 'u', user }],
    contexts: [{ name: 'main', context: { cluster: 'c', user: 'u' } }],
    'current-context': 'main',
  });
  const written = (text: string | Buffer): Case => ({ files: { config: text } });
  const changed = (fields: object) => written(stringify({ ...config(), ...fields }));
  const credential = (status: object, apiVersion = V1) =>
    JSON.stringify({ apiVersion, kind: 'ExecCredential', status });
  const plugin = (exec: object = {}, answer = credential({ token: 'abc' }), user = {}): Case => ({
    user: { ...user, exec: { apiVersion: V1, command: './bin/plugin', interactiveMode: 'Never', ...exec } },
    files: {
      answer,
      'bin/plugin': `#!/bin/sh
cd "$(dirname "$0")/.."
printf '{"info":%s,"args":"%s","env":"%s"}' "$KUBERNETES_EXEC_INFO" "$#:$*" "$REGION,$INHERITED" > asked
cat answer\n`,
    },
  });
  const oidc = (settings: object): Case => {
    const issuer = { 'idp-issuer-url': origin(), 'idp-certificate-authority-data': btoa(lab.ca) };
    const client = { 'client-id': 'butler', 'client-secret': 'hush' };
    return { user: { 'auth-provider': { name: 'oidc', config: { ...issuer, ...client, ...settings } } } };
  };

  function prepare(given: Case) {
    const home = new Sandbox('kubeconfig');
    onTestFinished(home.close);
    const reset = () => {
      rmSync(home.path('asked'), { force: true });
      lab.proxied.length = 0;
      for (const [name, content] of Object.entries({ config: stringify(config(given)), ...given.files })) {
        mkdirSync(dirname(home.path(name)), { recursive: true });
        writeFileSync(home.path(name), content);
        chmodSync(home.path(name), 0o700);
      }
    };
    const KUBECONFIG = (given.list ?? ['config']).map((name) => name && home.path(name)).join(':');
    const unset = ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]);
    const env = { ...Object.fromEntries(unset.map((name) => [name, ''])), HOME: home.folder, KUBECONFIG, ...given.env };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    const path = given.flag && home.path(given.flag);
    const load = async (timeoutSeconds?: number) => {
      reset();
      const client = await KubeClient.load({ path, context: given.context, timeoutSeconds });
      onTestFinished(() => client.close());
      return client;
    };
    const kubectl = () => {
      reset();
      const flags = [...(path ? [`--kubeconfig=${path}`] : []), `--context=${given.context ?? ''}`];
      return run(labProgram('kubectl'), ['get', '--raw=/echo', ...flags], { env: { ...home.env, ...env } });
    };
    const traces = () => ({
      ...(lab.proxied.length > 0 && { proxied: [...new Set(lab.proxied)].join() }),
      ...(existsSync(home.path('asked')) && { plugin: JSON.parse(readFileSync(home.path('asked'), 'utf8')) }),
    });
    return { home, load, kubectl, traces };
  }

  const echoOf = (client: KubeClient) => client.request<any>({ path: '/echo' });

  async function both(given: Case) {
    const { load, kubectl, traces } = prepare(given);
    const { stdout, stderr } = await kubectl();
    const theirs = stdout.startsWith('{') ? { ...JSON.parse(stdout), ...traces() } : stderr;
    return { theirs, ours: { ...(await echoOf(await load())), ...traces() } };
  }

  const alike = (cases: Record<string, () => [Case, object?]>) =>
    it.each(Object.entries(cases))('%s', async (_, make) => {
      const [given, expected = BEARER] = make();
      const { ours, theirs } = await both(given);
      expect(ours).toEqual(theirs);
      expect(JSON.parse(JSON.stringify(ours))).toMatchObject(expected);
    });

  describe('files', () => {
    const other = () => stringify(config({ user: { token: 'other', as: 'root' } }));
    alike({
      'unused entries that are empty or lead nowhere': () => {
        const { clusters, users, contexts } = config();
        const unusable = { exec: { apiVersion: 'client.authentication.k8s.io/v1alpha1' }, 'client-key': 'absent' };
        return [
          changed({
            clusters: [{ name: 'bare' }, { name: 'no-server', cluster: {} }, ...clusters],
            users: [{ name: 'bare', user: null }, { name: 'old', user: unusable }, ...users],
            contexts: [{ name: 'no-cluster', context: { user: 'u' } }, { name: 'bare' }, null, ...contexts],
          }),
        ];
      },
      'empty, missing and repeated files in KUBECONFIG': () => [
        {
          files: { empty: '', comment: '# Later\n', nulls: 'clusters: null\nusers:\ncurrent-context: ""\n' },
          list: ['empty', '', 'absent', 'comment', 'nulls', 'config', 'config'],
        },
      ],
      'the first file to name an entry gives all of it': () => [
        { files: { other: other() }, list: ['config', 'other'] },
      ],
      'entries from several files, each with paths from its own folder': () => {
        const { clusters, users, ...rest } = config({
          cluster: { ...noAuthority, 'certificate-authority': 'ca' },
          user: { tokenFile: '../token' },
        });
        const files = { 'a/c': stringify({ clusters }), 'a/ca': lab.ca, 'b/u': stringify({ users }), token: ' abc\n' };
        return [{ files: { ...files, config: stringify(rest) }, list: ['a/c', 'b/u', 'config'] }];
      },
      '~/.kube/config': () => [{ files: { '.kube/config': stringify(config()), config: other() }, list: [] }],
      '--kubeconfig with a colon in its name': () => [
        { files: { 'eks:1': stringify(config()), config: other() }, flag: 'eks:1' },
      ],
      '--context where the current one is gone': () => [{ ...changed({ 'current-context': 'gone' }), context: 'main' }],
      'unknown fields, and those in another case': () => [{ user: { token: 'abc', As: 'root', future: [1] } }],
      'JSON with tabs': () => [written(JSON.stringify(config(), null, '\t'))],
      'a key twice': () => [written(`current-context: gone\n${stringify(config())}`)],
      'a second document': () => [written(`---\n${stringify(config())}---\n${other()}`)],
      'anchors and merge keys': () => [
        written(`x: &x {token: abc}\n${stringify(config()).replace('token: abc', '<<: *x')}`),
      ],
      'a quoted <<, which merges nothing': () => [
        written(JSON.stringify(config({ user: { token: 'abc', '<<': { as: 'root' } } }))),
      ],
      'names like a date or a time': () => [
        written(stringify(config()).replaceAll('main', '2026-01-02').replace(/: u$/gm, ': 12:30')),
      ],
      'UTF-8 with a mark and CRLF': () => [written(`\ufeff${stringify(config()).replaceAll('\n', '\r\n')}`)],
      'UTF-16': () => [written(Buffer.from(`\ufeff${stringify(config())}`, 'utf16le'))],
      'big-endian UTF-16': () => [written(Buffer.from(`\ufeff${stringify(config())}`, 'utf16le').swap16())],
    });
  });

  describe('clusters', () => {
    alike({
      'insecure-skip-tls-verify: yes': () => [
        written(
          stringify(config({ cluster: { ...noAuthority, 'insecure-skip-tls-verify': true } })).replace(
            ': true',
            ': yes',
          ),
        ),
      ],
      'an authority in wrapped base64': () => [
        { cluster: { 'certificate-authority-data': btoa(lab.ca).replace(/.{64}/g, '$&\n') } },
      ],
      "the server's own certificate as the authority": () => [
        { cluster: { 'certificate-authority-data': btoa(lab.cert) } },
      ],
      'tls-server-name': () => [{ cluster: { 'tls-server-name': HOST } }, { serverName: HOST }],
      'an address as tls-server-name': () => [
        {
          cluster: {
            server: 'https://other.butler.test',
            'tls-server-name': '127.0.0.1',
            'proxy-url': `http://${proxy()}`,
          },
        },
      ],
      'empty and null fields': () => [{ cluster: { 'proxy-url': '', 'certificate-authority': '', extensions: null } }],
      'plain HTTP, which gets no credentials': () => [
        { cluster: { server: `http://127.0.0.1:${lab.ports.plain}` }, user: { token: 'abc', as: 'ada' } },
        { 'impersonate-user': 'ada' },
      ],
      'a server without a scheme': () => [{ cluster: { server: `localhost:${lab.ports.plain}` } }, { path: '/echo' }],
      'a password in the URL': () => [
        { cluster: { server: origin().replace('//', '//ada:p%40ss@') }, user: keyPair() },
        { authorization: `Basic ${btoa('ada:p@ss')}` },
      ],
    });

    it("keeps the path of a server's URL, and drops its query", async () => {
      // `kubectl get --raw` replaces the path, so kubectl's other commands are the model here.
      const client = await prepare({ cluster: { server: `${origin()}/k8s/clusters/c-1/?a=b` } }).load();
      expect(await echoOf(client)).toMatchObject({ path: '/k8s/clusters/c-1/echo' });
    });
  });

  describe('users', () => {
    alike({
      'a certificate': () => [{ user: keyPair() }, CERTIFIED],
      'a certificate and its key in one file, with a token': () => [
        {
          user: { 'client-certificate': 'pair', 'client-key': 'pair', token: 'abc' },
          files: { pair: lab.key + lab.cert },
        },
        { ...CERTIFIED, ...BEARER },
      ],
      'a key without a certificate': () => [{ user: { token: 'abc', 'client-key': 'absent' } }],
      'tokenFile before token': () => [{ user: { token: 'old', tokenFile: 'token' }, files: { token: 'abc\n' } }],
      'token where tokenFile is missing': () => [{ user: { token: 'abc', tokenFile: 'absent' } }],
      'a name and a password': () => [
        { user: { username: 'ada', password: 'pä:ss' } },
        { authorization: `Basic ${Buffer.from('ada:pä:ss').toString('base64')}` },
      ],
      'a name alone': () => [{ user: { username: 'ada' } }, { authorization: `Basic ${btoa('ada:')}` }],
      impersonation: () => [
        {
          user: {
            ...{ token: 'abc', as: 'zoë', 'as-uid': '7', 'as-groups': ['ops', 'a,b'] },
            'as-user-extra': { 'example.com/scope%é': ['read', 'write'], none: [] },
          },
        },
        { 'impersonate-user': 'zoë', 'impersonate-uid': '7', 'impersonate-group': 'ops|a,b' },
      ],
      'an OIDC token': () => [oidc({ 'id-token': idToken('ada') }), { authorization: `Bearer ${idToken('ada')}` }],
      'an OIDC token that has ended': () => [
        oidc({ 'id-token': idToken('ada', 1), 'refresh-token': 'first' }),
        { authorization: `Bearer ${idToken('renewed')}` },
      ],
    });

    it('writes renewed OIDC tokens back, and keeps the rest of the file', async () => {
      const text = `# Mine\n${stringify(config(oidc({ 'refresh-token': 'first' })))}`;
      const { home, load } = prepare(written(text));
      await echoOf(await load());
      const saved = readFileSync(home.path('config'), 'utf8');
      expect(saved).toMatch(/^# Mine\n/);
      expect(parse(saved)).toEqual(config(oidc({ 'refresh-token': 'second', 'id-token': idToken('renewed') })));
    });

    it('follows a token file that rotates', async () => {
      const { home, load } = prepare({ user: { tokenFile: 'token' }, files: { token: 'old' } });
      const client = await load();
      await echoOf(client);
      home.write('token', 'abc');
      expect(await echoOf(client)).toMatchObject(BEARER);
    });
  });

  describe('credential plugins', () => {
    alike({
      'arguments and environment': () => [
        {
          ...plugin({ args: ['a b', '', '$HOME'], env: [{ name: 'REGION', value: 'north' }] }),
          env: { REGION: 'south', INHERITED: 'too' },
        },
        { ...BEARER, plugin: { args: '3:a b  $HOME', env: 'north,too', info: { spec: { interactive: false } } } },
      ],
      'v1beta1, with null lists and no interactiveMode': () => [
        plugin(
          { apiVersion: `${V1}beta1`, interactiveMode: undefined, args: null, env: null },
          credential({ token: 'abc' }, `${V1}beta1`),
        ),
      ],
      provideClusterInfo: () => [
        plugin({ provideClusterInfo: true }),
        { plugin: { info: { spec: { cluster: { server: origin(), 'certificate-authority-data': btoa(lab.ca) } } } } },
      ],
      'provideClusterInfo with every field': () => {
        const { user, files } = plugin({ provideClusterInfo: true, interactiveMode: 'IfAvailable' });
        const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'a', tries: 2 } }];
        const tls = { ...noAuthority, 'certificate-authority': 'ca', 'tls-server-name': HOST };
        const cluster = { ...tls, 'proxy-url': `http://${proxy()}`, 'disable-compression': true, extensions };
        return [
          { user, cluster, files: { ...files, ca: lab.ca } },
          { plugin: { info: { spec: { cluster: { config: { tries: 2 } } } } } },
        ];
      },
      'a certificate': () => [
        plugin({}, credential({ clientCertificateData: lab.cert, clientKeyData: lab.key })),
        CERTIFIED,
      ],
      'an answer in YAML that has ended already': () => [
        plugin(
          {},
          `apiVersion: ${V1}\nkind: ExecCredential\nstatus:\n  token: abc\n  expirationTimestamp: 2001-01-01T00:00:00.5+01:00\n`,
        ),
      ],
      'not run beside a token': () => [plugin({}, 'unused', { token: 'abc' })],
      'not run beside a certificate': () => [plugin({}, 'unused', keyPair()), CERTIFIED],
    });

    it.each([
      ['it has ended', { token: 'old', expirationTimestamp: '2001-01-01T00:00:00Z' }, 'Bearer abc'],
      ['the server has refused it', { token: 'revoked' }, 'Bearer abc'],
      ['neither has happened', { token: 'old' }, 'Bearer old'],
    ])('renews a token or keeps it when %s', async (_, first, authorization) => {
      const { home, load } = prepare(plugin({}, credential(first)));
      const client = await load();
      await echoOf(client).catch(() => undefined);
      home.write('answer', credential({ token: 'abc' }));
      expect(await echoOf(client)).toMatchObject({ authorization });
    });

    it('runs once for calls that overlap', async () => {
      const script = `echo '${credential({ token: 'PID' }).replace('PID', "'$$'")}'`;
      const client = await prepare(plugin({ command: 'sh', args: ['-c', script] })).load();
      const answers = await Promise.all([1, 2, 3].map(() => echoOf(client)));
      expect(new Set(answers.map(({ authorization }) => authorization)).size).toBe(1);
    });
  });

  describe('proxies', () => {
    const server = `https://${HOST}:6443`;
    const connected = { proxied: `CONNECT ${HOST}:6443` };
    // To kubectl this is no loopback address, yet a connection to it stays on the host.
    const unspecified = () => ({ server: `https://0.0.0.0:${lab.ports.secure}`, 'tls-server-name': HOST });
    const exempting = (NO_PROXY: string): Case => ({ cluster: unspecified(), env: { HTTPS_PROXY: proxy(), NO_PROXY } });
    alike({
      'proxy-url with a password, whatever NO_PROXY says': () => [
        { cluster: { server, 'proxy-url': `http://ada:p%40ss@${proxy()}` }, user: keyPair(), env: { NO_PROXY: '*' } },
        { ...CERTIFIED, serverName: HOST, proxied: `CONNECT ${HOST}:6443 as ada:p@ss` },
      ],
      'an HTTPS proxy': () => [
        { cluster: { server, 'proxy-url': `https://localhost:${lab.ports.secureProxy}` } },
        connected,
      ],
      'a SOCKS proxy, which looks the name up': () => [
        { cluster: { server, 'proxy-url': `socks5://127.0.0.1:${lab.ports.socks}` }, user: keyPair() },
        { ...CERTIFIED, proxied: `SOCKS ${HOST}:6443` },
      ],
      'an IPv6 server': () => [
        { cluster: { server: 'https://[::1]:6443', 'tls-server-name': HOST, 'proxy-url': `http://${proxy()}` } },
        { proxied: 'CONNECT [::1]:6443' },
      ],
      HTTPS_PROXY: () => [{ cluster: { server }, env: { HTTPS_PROXY: `http://${proxy()}` } }, connected],
      'https_proxy without a scheme': () => [{ cluster: { server }, env: { https_proxy: proxy() } }, connected],
      HTTP_PROXY: () => [
        { cluster: { server: `http://${HOST}` }, env: { HTTP_PROXY: proxy() } },
        { proxied: `GET http://${HOST}/echo` },
      ],
      'no HTTP_PROXY for HTTPS': () => [{ cluster: unspecified(), env: { HTTP_PROXY: proxy() } }],
      'no proxy for loopback': () => [{ env: { HTTPS_PROXY: proxy() } }],
      'NO_PROXY with a CIDR': () => [exempting('example.test, 0.0.0.0/8')],
      'NO_PROXY with an address and port': () => [exempting(`0.0.0.0:${lab.ports.secure}`)],
      'NO_PROXY with *': () => [exempting('*')],
      'NO_PROXY with near misses': () => [
        { cluster: { server }, env: { HTTPS_PROXY: proxy(), NO_PROXY: `.${HOST},utler.test,${HOST}:443,10.0.0.0/8,` } },
        connected,
      ],
    });

    it.each([
      ['barred', 'the proxy answered HTTP 404'],
      ['silent', 'no answer in 1 s'],
    ])("does not take a proxy's failure for the API server's: %s", async (name, cause) => {
      const cluster = { server: `https://${name}.butler.test`, 'proxy-url': `http://ada:hunter2@${proxy()}` };
      const client = await prepare({ cluster }).load(name === 'silent' ? 1 : undefined);
      const error = await echoOf(client).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(UnreachableError);
      expect(error.message).toBe(`cannot reach ${cluster.server} through the proxy ${proxy()}: ${cause}`);
    });
  });

  describe('what kubectl refuses is refused with its cause, and without its credentials', () => {
    const cases: Record<string, () => Case> = {
      'two users named u': () => changed({ users: [...config().users, ...config().users] }),
      'its kind is not Config': () => changed({ kind: 'Secret' }),
      'has no context gone': () => ({ context: 'gone' }),
      'without as': () => ({ user: { token: 'hunter2', 'as-groups': ['viewers'] } }),
      'both a token and a password': () => ({ user: { token: 'hunter2', username: 'ada' } }),
      'certificate without its key': () => ({ user: { 'client-certificate-data': btoa(lab.cert) } }),
      'token must be text': () => ({ user: { token: ['hunter2'] } }),
      'correct proxy-url': () => ({ cluster: { 'proxy-url': `ftp://ada:hunter2@${proxy()}` } }),
      'use an exec plugin': () => ({
        user: { 'auth-provider': { name: 'gcp', config: { 'access-token': 'hunter2' } } },
      }),
      'refuses the refresh-token': () => oidc({ 'refresh-token': 'hunter2' }),
      'update the plugin': () => plugin({ apiVersion: `${V1}alpha1` }),
      'correct exec.apiVersion': () => plugin({}, credential({ token: 'hunter2' }, `${V1}beta1`)),
      'did not print an ExecCredential': () => plugin({}, 'hunter2'),
      'neither a token nor a certificate': () => plugin({}, credential({ clientKeyData: 'hunter2' })),
      'needs a terminal': () => plugin({ interactiveMode: 'Always' }),
      'is not installed: Ask the platform team': () =>
        plugin({ command: './absent', installHint: 'Ask the platform team' }),
      'exit code 3: Signed out': () =>
        plugin({ command: 'sh', args: ['-c', 'echo hunter2; echo Signed out >&2; exit 3'] }),
    };
    it.each(Object.entries(cases))('%s', async (cause, make) => {
      const { load, kubectl } = prepare(make());
      expect((await kubectl()).stdout).toBe('');
      const error = await load()
        .then(echoOf)
        .catch((thrown) => thrown);
      expect(error).toBeInstanceOf(KubeConfigError);
      expect(error.message).toContain(cause);
      expect(error.message).not.toContain('hunter2');
    });

    it.each([
      ['an unknown authority', noAuthority],
      ['another name', { 'tls-server-name': 'other.butler.test' }],
      ['another address', { 'tls-server-name': '192.0.2.1' }],
    ])('a server with %s', async (_, cluster) => {
      const { load, kubectl } = prepare({ cluster });
      expect((await kubectl()).stderr).toContain('x509');
      await expect(load().then(echoOf)).rejects.toThrow(KubeError);
    });
  });
}

describeLab('a kubeconfig works as it does in kubectl', suite, { needsUpstreamCrds: false });
