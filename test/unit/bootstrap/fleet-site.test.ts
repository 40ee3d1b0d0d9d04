// Real Git. The programs that a preflight looks for are absent, so nothing but loopback is ever dialled.
import { once } from 'node:events';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { bootstrap } from '../../../management/bootstrap/bootstrap.js';
import { Deadline } from '../../../management/bootstrap/deadline.js';
import { openFleetSite } from '../../../gitops/bootstrap/fleet-site.js';
import { addBootstrap } from '../../../gitops/bootstrap/operation.js';
import { initFleet } from '../../../gitops/init/init.js';
import { configOf, resource, RESOURCES } from '../../support/bootstrap/configs.js';
import { scratch } from '../../support/cli.js';
import { smallFleet } from '../../support/small-fleet.js';

// The small fleet's hosted control plane needs an address from the management cluster.
const withAddresses = `${RESOURCES.bootstrap}  network: { loadBalancerPool: { start: 192.0.2.210, end: 192.0.2.219 } }\n`;
const withEndpoint = (address: string) =>
  configOf([withAddresses.replace('192.0.2.10', address), RESOURCES.provider, RESOURCES.secret].join('---\n'));
const config = withEndpoint('hub.example.com');

function machine() {
  const home = scratch();
  mkdirSync(join(home.folder, 'bin'));
  symlinkSync(execFileSync('which', ['git'], { encoding: 'utf8' }).trim(), join(home.folder, 'bin/git'));
  home.git('init', '--quiet', '--bare', '--initial-branch=main', home.remote);
  const said: string[] = [];
  const env = { ...home.env, PATH: join(home.folder, 'bin') };
  const environment = { cwd: home.folder, env, notify: (line: string) => void said.push(line) };
  const request = {
    ...{
      config,
      credentialFiles: {},
      fleet: { remote: home.remote },
      temporary: { type: 'local' as const },
      install: {},
    },
    ...{ waitsForSync: true, skipsCleanup: false, verbose: false, deadline: new Deadline(1, 1), warn: () => undefined },
  };
  return {
    home,
    said,
    environment,
    run: (changes = {}) => bootstrap({ ...request, ...changes }, environment),
    async startFleet(more = {}) {
      // A bootstrap with no image of Butler's runs nothing that would look the class up.
      const providers = `${smallFleet()['fleet/platform/providers.yaml']}    storageClassName: longhorn-rocky-9\n`;
      const files = Object.entries({ ...smallFleet(), 'fleet/platform/providers.yaml': providers, ...more });
      const operation = ({ draft }: any): any => files.forEach(([path, text]) => draft.write(path, text));
      await initFleet({ folder: 'prod', remote: home.remote, operation }, environment);
    },
  };
}

describe('the preflight', () => {
  it('names missing programs, bad credentials and a remote that no cluster could clone, and saves nothing', async () => {
    const { run, said, home } = machine();
    await expect(run()).rejects.toThrow('4 checks of the preflight failed');
    expect(said.filter((line) => line.includes('FAILED'))).toEqual([
      expect.stringContaining('tools: there is no talosctl or helm or sops on PATH'),
      expect.stringContaining('temporary cluster: there is no kube-apiserver or etcd on PATH'),
      expect.stringContaining('credentials: '),
      expect.stringContaining("source: a cluster cannot clone from the fleet's URL"),
    ]);
    expect(said.join()).not.toContain('hunter2');
    expect(existsSync(join(home.folder, '.butler/bootstrap/hub/state.json'))).toBe(false);
  });

  it('refuses a talosctl that would leave the secrets in a file, before it asks for any', async () => {
    const { run, said, home } = machine();
    const asked = join(home.folder, 'asked');
    for (const program of ['talosctl', 'helm', 'sops']) {
      const script = `#!/bin/sh\necho "$1" >>'${asked}'\nprintf 'Client:\\nTalos v1.11.5\\n'\n`;
      writeFileSync(join(home.folder, 'bin', program), script, { mode: 0o755 });
    }
    await expect(run()).rejects.toThrow('preflight failed');
    expect(said).toContainEqual(expect.stringContaining('FAILED  tools: talosctl v1.11.5 is too old'));
    expect(readFileSync(asked, 'utf8')).toBe('version\n');
  });

  it("refuses a Git server on this machine's loopback", async () => {
    const { run, said } = machine();
    await expect(run({ install: { gitUrl: 'http://localhost:1/fleet.git' } })).rejects.toThrow('preflight');
    expect(said).toContainEqual(expect.stringContaining('source: the new cluster cannot reach http://localhost:1/'));
  });

  it('refuses a virtual IP at which something answers', async () => {
    const { run, said } = machine();
    const server = createServer((socket) => socket.destroy()).listen(6443, '127.71.1.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    await expect(run({ config: withEndpoint('127.71.1.1') })).rejects.toThrow('preflight');
    expect(said).toContainEqual(expect.stringContaining('FAILED  endpoint: something answers at 127.71.1.1:6443'));
  });

  it("does not overwrite the talosconfig of another cluster of that name, such as Go Butler's", async () => {
    const { run, home } = machine();
    home.write({ '.butler/hub-talosconfig': 'context: hub' });
    await expect(run()).rejects.toThrow('hub-talosconfig belongs to another cluster named hub');
  });
});

describe('a fleet that exists', () => {
  it('gets one proposal, which keeps its own settings', async () => {
    const { home, environment, startFleet } = machine();
    await startFleet();
    const site = await openFleetSite({ repo: join(home.folder, 'prod') }, { name: 'hub', clone: '' }, environment);
    const operation = addBootstrap(config, { managementCluster: { endpoint: 'https://hub.example.com:6443' } });
    await site.vet(operation);
    expect(home.branches()).toEqual(['main']);
    const proposal = await site.write(operation);
    expect(await site.write(operation)).toMatchObject({ headCommit: proposal!.headCommit });

    const proposed = (path: string) => home.git('--git-dir', home.remote, 'show', `${proposal!.branch}:${path}`);
    expect(parse(proposed('fleet/platform/config.yaml')).spec).toMatchObject({
      clusterDefaults: { kubernetesVersion: 'v1.33.5' },
      managementCluster: { endpoint: 'https://hub.example.com:6443' },
    });
    expect(parse(proposed('fleet/platform/clusterbootstraps/hub.yaml')).spec.providerRef).toEqual({ name: 'lab' });
    expect(home.git('-C', 'prod', 'status', '--porcelain')).toBe('');
  });

  it('refuses an endpoint that one of its clusters holds', async () => {
    const { run, startFleet } = machine();
    await startFleet();
    await expect(run({ config: withEndpoint('192.0.2.17') })).rejects.toMatchObject({
      diagnostics: expect.arrayContaining([
        expect.objectContaining({ severity: 'error', message: expect.stringContaining('management cluster hub') }),
      ]),
    });
  });

  it('is not synced to a second management cluster, unless that is to be restored', async () => {
    const { run, startFleet } = machine();
    const managementCluster = { endpoint: 'https://old.example.com' };
    const settings = { ...parse(smallFleet()['fleet/platform/config.yaml']).spec, managementCluster };
    await startFleet({ 'fleet/platform/config.yaml': resource('ButlerConfig', 'butler', settings) });
    await expect(run()).rejects.toThrow('would build all of its clusters a second time');
    await expect(run({ install: undefined })).rejects.toThrow('preflight');
  });
});
