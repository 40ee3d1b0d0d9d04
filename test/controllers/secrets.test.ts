import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { deleteSecret } from '../../gitops/secrets/delete.js';
import { rotateKey } from '../../gitops/secrets/rotate-key.js';
import { sopsRotate } from '../../gitops/secrets/sops.js';
import { keysOfFlux } from '../../management/live/flux-keys.js';
import { cluster, fleetOf, resource, synth } from '../support/fleet.js';
import {
  describeControllers,
  eventually,
  fluxBinaries,
  labEnv,
  output,
  startApiServer,
  startFlux,
  startGitea,
} from '../support/lab/index.js';
import { unitsAt } from '../support/lab/flux-progress.js';
import { Sandbox } from '../support/lab/sandbox.js';
import { fixtures } from '../support/providers/index.js';
import { edited, newAgeKey, valuesIn, withSecret } from '../support/secrets.js';

const PASSWORD = 'a,b "${HOME}"\\';
const COPY = 'rendered/copies/web/shop/secret_web_shop-nutanix-credentials.yaml';

/** The built-in catalog's repositories and the clusters' own objects are left out, so nothing is fetched. */
const IN_TEST = /^rendered\/(sync\/(namespace|secrets)-|namespaces\/[^/]+\/(?!cluster-)|secrets\/|copies\/)/;

describeControllers('Secrets, through the real kustomize-controller', fluxBinaries, () => {
  let sandbox, server, gitea, flux, repository, intent, platform, web, data;

  async function push(files: Record<string, string>) {
    const cwd = sandbox.path('checkout');
    rmSync(join(cwd, 'rendered'), { recursive: true, force: true });
    for (const [path, text] of Object.entries(files).filter(([path]) => IN_TEST.test(path))) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    }
    const git = (...args: string[]) => output('git', args, { cwd, env: sandbox.env });
    await git('init', '--initial-branch=main');
    await git('add', '--all');
    await git('-c', 'user.name=lab', '-c', 'user.email=lab@lab.example', 'commit', '--message=Render');
    await git('push', repository.pushUrl, 'main');
  }

  const key = (name: string, { identity }) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name, namespace: 'flux-system' },
    stringData: { 'age.agekey': identity },
  });

  const failure = (name: string, pattern: RegExp) =>
    eventually(async () => {
      const { status } = await server.get('kustomization', name, 'flux-system');
      const ready = status.conditions.find(({ type }) => type === 'Ready');
      if (ready.status !== 'False' || !pattern.test(ready.message)) throw new Error(`${name}: ${ready.message}`);
      return ready.reason;
    });

  async function applied(name: string, commit: string) {
    await eventually(async () => {
      const unit = (await unitsAt(server, commit)).find(({ metadata }) => metadata.name === name);
      if (!unit?.isCurrent) throw new Error(`${name} has not applied ${commit}`);
    });
  }

  const live = async (name: string, namespace: string) => valuesIn(await server.get('secret', name, namespace));

  beforeAll(async () => {
    sandbox = new Sandbox('secrets');
    [server, gitea, platform, web, data] = await Promise.all([
      startApiServer(),
      startGitea(),
      newAgeKey(),
      newAgeKey(),
      newAgeKey(),
    ]);
    flux = await startFlux(server);
    await gitea.createUser('platform');
    repository = await gitea.createRepository('platform', 'fleet');

    const shop = cluster('shop', fixtures.nutanix.clusterSpec(false, 0));
    intent = fleetOf([shop], [fixtures.nutanix.provider, resource('Team', 'data', {})]);
    const login = { username: 'admin', password: PASSWORD };
    intent = await withSecret(intent, { provider: 'nutanix' }, login, { recipients: [platform.recipient] });
    intent = await withSecret(intent, { name: 'early', namespace: 'not-yet' }, login);
    intent = await withSecret(
      intent,
      { team: 'web', name: 'db' },
      { password: 'of web' },
      { recipients: [web.recipient] },
    );
    intent = await withSecret(
      intent,
      { team: 'data', name: 'db' },
      { password: 'of data' },
      { recipients: [data.recipient] },
    );
    await push(synth(intent).files);
    await server.apply([
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'butler-system' } },
      key('sops-age', platform),
      key('sops-age-web', web),
    ]);
    // With the base layer left out, these stand for the role that namespaces bind, and give them their artifacts.
    const { get } = synth(intent);
    await server.apply([get('ClusterRole', 'butler-sync'), get('ArtifactGenerator', 'butler-namespaces')]);
    await flux.syncFrom({ url: repository.url, path: './rendered/sync' });
  });

  afterAll(() => Promise.all([flux?.stop(), server?.stop(), gitea?.stop(), sandbox?.close()]));

  it("decrypts the platform's Secret, a cluster's copy and a team's, while another key and a namespace are missing", async () => {
    for (const name of ['secrets-butler-system', 'copies-web', 'secrets-web', 'copies-data', 'namespace-data'])
      await flux.ready('kustomization', name);
    await failure('secrets-data', /sops-age-data/);
    await failure('secrets-not-yet', /not-yet.* not found/);

    expect(await live('nutanix', 'butler-system')).toMatchObject({ password: PASSWORD });
    expect(await live('shop-nutanix-credentials', 'web')).toEqual(await live('nutanix', 'butler-system'));
    expect(await live('db', 'web')).toEqual({ password: 'of web' });
    expect(await server.get('secret', 'db', 'data')).toBeUndefined();
  });

  it("applies a team's folder with the team's key only, and in its namespace only", async () => {
    await server.apply(key('sops-age-data', data));
    const { files } = synth(intent);
    await push({
      ...files,
      'rendered/secrets/web/misplaced.yaml': files[COPY].replace('name: shop-nutanix-credentials', 'name: misplaced'),
      'rendered/secrets/data/misplaced.yaml': files['rendered/secrets/data/secret_data_db.yaml'].replace(
        'namespace: data',
        'namespace: butler-system',
      ),
    });
    await flux.reconcile();
    await failure('secrets-web', /cannot get sops data key/);
    await failure('secrets-data', /forbidden/i);
    expect(await server.get('secret', 'misplaced', 'web')).toBeUndefined();
    expect(await server.get('secret', 'db', 'butler-system')).toBeUndefined();
  });

  it("prunes a team's last Secret, but not the copy of a cluster that has left Git", async () => {
    const without = { ...intent, 'fleet/teams/web/clusters.yaml': '' };
    await push(synth(await edited(without, deleteSecret({ team: 'web', name: 'db' }))).files);
    const commit = await flux.reconcile();
    for (const name of ['secrets-web', 'copies-web', 'secrets-data']) await applied(name, commit);

    expect(await server.get('secret', 'db', 'web')).toBeUndefined();
    expect(await live('shop-nutanix-credentials', 'web')).toMatchObject({ password: PASSWORD });
    expect(await live('db', 'data')).toEqual({ password: 'of data' });
  });

  it("decrypts every commit of a key's rotation, and in the end needs only the new key", async () => {
    const fresh = await newAgeKey();
    await server.apply(synth(intent).get('ConfigMap', 'butler-fleet'));
    const held = keysOfFlux({ cwd: sandbox.path('checkout'), env: sandbox.env, kubeconfig: server.kubeconfig });
    const step = () =>
      edited(intent, rotateKey({ recipients: [fresh.recipient], keysOfFlux: held }, sopsRotate(labEnv)));
    async function merge(files) {
      intent = files;
      await server.kubectlOrThrow(['delete', 'secret', 'shop-nutanix-credentials', '--namespace=web']);
      await push(synth(intent).files);
      const commit = await flux.reconcile();
      for (const name of ['secrets-butler-system', 'copies-web']) await applied(name, commit);
      expect(await live('shop-nutanix-credentials', 'web')).toMatchObject({ password: PASSWORD });
    }

    await merge(await step());
    await expect(step()).rejects.toThrow('Flux does not hold the new key');
    await server.apply(key('sops-age', fresh));
    await merge(await step());
    expect(JSON.stringify(intent)).not.toContain(platform.recipient);
  });
});
