// `bootstrap destroy` where the management cluster does not answer, so only the state and the provider can tell.
import { existsSync, mkdirSync } from 'node:fs';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { destroy, type DestroyRequest } from '../../management/bootstrap/destroy.js';
import { stateFile, stateFolder, StateStore } from '../../management/bootstrap/state.js';
import { SEEN_AT, siteOf } from '../../controllers/machines/index.js';
import { generateConfig, generateSecrets } from '../../controllers/talos/talosctl.js';
import { withBootstrapDefaults } from '../../crds/bootstrap-defaults.js';
import { machineRequestsOf } from '../../crds/bootstrap-machines.js';
import { withValue } from '../../lib/data.js';
import { scratch } from '../support/cli.js';
import { describeLab, labEnv } from '../support/lab/index.js';
import { configOf, Journey } from '../support/machines/contract.js';
import { newAuthority } from '../support/machines/front.js';
import { startGcp } from '../support/machines/gcp.js';
import { bootstrapOf, SIZE } from '../support/talos/intent.js';
import { TalosNodes } from '../support/talos/nodes.js';

const ID = '4f1d2c3b';
const ADDRESS = '127.72.0.1';

describeLab('destroying a cluster from its state', () => {
  let site: Awaited<ReturnType<typeof startGcp>>;
  let secrets: string;
  beforeAll(async () => {
    [site, secrets] = await Promise.all([newAuthority().then(startGcp), generateSecrets('v1.6.0', { env: labEnv })]);
  });
  afterAll(() => site.front.stop());

  /** The state knows only the control plane. Of four workers and that, the provider has those that are named. */
  async function cluster(made: string[], { savedProject }: { savedProject?: string } = {}) {
    await site.reset();
    const provider = { kind: 'ProviderConfig', ...configOf('gcp', site) };
    const edits = { provider: 'gcp', 'cluster.controlPlane': { replicas: 1, ...SIZE }, 'cluster.workers.replicas': 4 };
    const bootstrap = bootstrapOf(edits);
    const requests = machineRequestsOf(bootstrap.metadata, withBootstrapDefaults(bootstrap.spec, provider), ID);
    for (const { spec } of requests.filter(({ metadata }) => made.includes(metadata.name)))
      await new Journey('gcp', site, { spec }).provision();

    // The stand-in provider is no API server.
    const kubeconfig = stringify({
      clusters: [{ name: 'c', cluster: { server: site.front.url, 'certificate-authority-data': '' } }],
      users: [{ name: 'u', user: {} }],
      contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
      'current-context': 'x',
    });
    const data = { id: btoa(ID), 'secrets.yaml': btoa(secrets), kubeconfig: btoa(kubeconfig) };
    const saved = savedProject ? withValue(provider, ['spec', 'gcp', 'projectID'], savedProject) : provider;
    const seenAt = await siteOf({ config: saved, credentials: site.credentials });
    const { folder: cwd, env } = scratch();
    const folder = stateFolder(env, 'mgmt');
    mkdirSync(folder, { recursive: true });
    await new StateStore(
      folder,
      {
        ...{ id: '0f8fad5b-d9cb-469f-a165-70867728950e', stage: 'Done', fleet: { repo: cwd }, installsEngine: true },
        resources: [bootstrap, saved],
        credentials: site.credentials,
        objects: [
          { ...withValue(requests[0], ['metadata', 'annotations', SEEN_AT], seenAt), status: { ipAddress: ADDRESS } },
          { kind: 'Secret', metadata: { name: 'mgmt-talos' }, data },
        ],
      },
      env,
    ).save();

    const ticking = setInterval(site.tick, 5);
    onTestFinished(() => clearInterval(ticking));
    const request = { name: 'mgmt', credentialFiles: {}, abandonsClusters: false, dryRun: false, pollSeconds: 0.02 };
    return {
      hasState: () => existsSync(stateFile(folder)),
      provider,
      saved: async () => (await StateStore.open(folder, env))?.state,
      destroy: (more: Partial<DestroyRequest> = {}) =>
        destroy({ ...request, ...more, confirm: async () => {} }, { cwd, env, notify: () => {} }),
    };
  }

  async function survivor() {
    const nodes = new TalosNodes({ validates: false });
    onTestFinished(() => nodes.stop());
    const request = { type: 'controlplane', cluster: 'mgmt', endpoint: `https://${ADDRESS}:6443`, secrets } as const;
    return nodes.boot(ADDRESS, await generateConfig(request, { env: labEnv }));
  }

  it('finds the workers that were added after one that is lost', async () => {
    const made = ['mgmt-cp-0', 'mgmt-worker-0', 'mgmt-worker-3'];
    const { destroy } = await cluster(made);
    expect((await destroy()).map(({ name }) => name)).toEqual(made);
    expect(await site.inventory()).toEqual([]);
  });

  it('follows a ProviderConfig that has changed, also in a rerun without it', async () => {
    const { destroy, provider, hasState } = await cluster(['mgmt-cp-0'], { savedProject: 'before' });
    await expect(destroy({ providers: [] })).rejects.toThrow('--provider-config holds no ProviderConfig');
    const node = await survivor();
    await expect(destroy({ providers: [provider] })).rejects.toThrow('still answers');
    expect(await site.inventory()).toEqual([]);
    node.stop();
    await destroy();
    expect(hasState()).toBe(false);
  });

  it('does not take the absence of its machines at another site for their end, unless it is told to', async () => {
    const { destroy, provider, saved } = await cluster([], { savedProject: 'before' });
    const before = await saved();
    await expect(destroy({ providers: [provider] })).rejects.toThrow(/last seen in \S+projects\/before\//);
    expect(await saved()).toEqual(before);
    await destroy({ providers: [provider], assumesGone: true });
    expect(await saved()).toBeUndefined();
  });

  it('keeps the keys of a node that runs on, although the provider shows none', async () => {
    const node = await survivor();
    const { destroy, hasState } = await cluster([]);
    await expect(destroy()).rejects.toThrow(`still answers at ${ADDRESS}`);
    expect(hasState()).toBe(true);
    node.stop();
    await destroy();
    expect(hasState()).toBe(false);
  });
});
