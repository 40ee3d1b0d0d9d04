import { hash } from 'node:crypto';
import { generateKeyPairSync } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { apply, CONFIG_MAP, CRD, DEPLOYMENT, find } from '../../management/install/cluster.js';
import { installEngine, planInstall, startSync, waitForSync } from '../../management/install/install.js';
import { argumentsOf, imageOf } from '../../management/install/workloads.js';
import { checkReadiness, LIVE_CHECKS } from '../../management/upgrade/readiness.js';
import { verifyUpgrade } from '../../management/upgrade/verify.js';
import { butlerType, KubeClient, SECRET } from '../../kube/index.js';
import { recordBackup } from '../../kube/live/recovery-records.js';
import { customResourceDefinition } from '../../crds/custom-resource-definition.js';
import { Workspace } from '../../gitops/workspace.js';
import { merged } from '../support/change.js';
import { Scratch } from '../support/cli.js';
import { writeArgoManifests, writeFluxManifests } from '../support/engine-manifests.js';
import { cluster, harvesterProvider, fleetOf, load, resource, synth } from '../support/fleet.js';
import { installation } from '../support/installation.js';
import { describeLab, eventually, startApiServer } from '../support/lab/index.js';
import { NEXT, NOW, release, teamCrd } from '../support/releases.js';
import { newAgeKey, valuesIn, withSecret } from '../support/secrets.js';

const URL = 'https://git.example.com/acme/fleet.git';
const SSH_URL = 'git@git.example.com:acme/fleet.git';
const TOKEN = 'token-that-must-not-be-printed';
const HOST_KEY = 'git.example.com ssh-ed25519 AAAAfleet';
const sshKey = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
const inFlux = (name) => ({ name, namespace: 'flux-system' });
const ROOT = { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization' };
const SOURCE = { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'GitRepository' };

describeLab('installing a fleet, and checking its upgrade', () => {
  const scratch = new Scratch();
  let server, client: KubeClient, platform, web, flux, prod, notices: string[];

  const fluxAt = (minor: number) => writeFluxManifests(scratch.folder, minor, { whole: false });

  /** A repository whose main branch holds these files, rendered. */
  function fleetIn(name: string, files) {
    const cwd = (scratch.cwd = join(scratch.folder, name));
    scratch.write({ ...files, ...synth(files).files });
    for (const args of ['init -q -b main', 'add -A', 'commit -qm Start']) scratch.git(...args.split(' '));
    return cwd;
  }

  function plan(inputs = {}, fleet = 'prod') {
    notices = [];
    const environment = { cwd: scratch.folder, env: scratch.env, notify: (text) => notices.push(text) };
    return planInstall(new Workspace(join(scratch.folder, fleet), environment), { gitUrl: URL, ...inputs });
  }

  async function install(inputs = {}, fleet = 'prod', through = client) {
    const planned = await plan(inputs, fleet);
    const engine = await installEngine(through, planned);
    await startSync(through, planned);
    return engine;
  }

  /** Stands for a process that is killed once it has made this many writes. */
  const dyingAfter = (writes: number) =>
    Object.assign(Object.create(client), {
      request: (call) => (call.method && writes-- <= 0 ? Promise.reject(new Error('killed')) : client.request(call)),
    });

  /** A write would end in `killed` instead of the refusal. */
  const refused = (inputs, fleet = 'prod') => install(inputs, fleet, dyingAfter(0));
  const secret = async (name, namespace = 'flux-system') =>
    valuesIn((await client.get(SECRET, { name, namespace })) as any);
  const deployment = (name): Promise<any> => client.get(DEPLOYMENT, inFlux(name));
  const argsOf = async (name) => (await deployment(name)).spec.template.spec.containers[0].args;

  beforeAll(async () => {
    [server, platform, web, flux] = await Promise.all([startApiServer(), newAgeKey(), newAgeKey(), fluxAt(9)]);
    client = await KubeClient.load({ path: server.kubeconfig });
    const files = fleetOf(
      [],
      [harvesterProvider({ images: [{ name: 'kube', kubernetesVersion: 'v1.34.3', storageClassName: 'lh-kube' }] })],
    );
    fleetIn('other', { ...files, 'butler.yaml': 'name: other\n' });
    fleetIn('argo', { ...files, 'butler.yaml': `name: prod\nengine: argocd\nrepositoryUrl: ${SSH_URL}\n` });
    let intent = await withSecret(files, { name: 'a' }, { a: 'b' }, { recipients: [platform.recipient] });
    intent = await withSecret(intent, { team: 'web', name: 'db' }, { a: 'b' }, { recipients: [web.recipient] });
    const platformFile = installation({ imageMirror: 'mirror.example.com' });
    const shop = { 'fleet/teams/web/clusters.yaml': cluster('shop'), 'fleet/platform/installation.yaml': platformFile };
    prod = { ...intent, ...shop, 'butler.yaml': 'name: prod\n' };
    fleetIn('prod', prod);
  });

  afterAll(async () => {
    await server?.stop();
    scratch.remove();
  });

  it.each([
    [{ gitUrl: undefined }, 'has no remote'],
    [{ gitUrl: '/srv/fleet.git' }, 'must be HTTP(S) or SSH'],
    [{ gitUrl: SSH_URL }, 'needs a key to read ssh://git@git.example.com/acme/fleet.git'],
    [{ gitUrl: SSH_URL, token: TOKEN }, 'is reached by SSH'],
    [{ gitUrl: SSH_URL, sshKey }, 'go together'],
    [{ gitUrl: SSH_URL, sshKey: 'ssh-ed25519 AAAA', knownHosts: HOST_KEY }, 'holds no private key'],
    [{ gitUrl: 'ssh://git@git.example.com:2222/a/b', sshKey, knownHosts: HOST_KEY }, 'no key of git.example.com:2222'],
    [{ sshKey, knownHosts: HOST_KEY }, 'is not an SSH URL'],
    [{ token: '\n' }, 'does not hold one token'],
    [{ ageKeys: ['AGE-SECRET-KEY-1NOT'] }, 'no usable age private key'],
    [{ engineManifests: 'missing.yaml' }, 'cannot read missing.yaml: there is no such file'],
  ])('refuses bad input before it writes: %#', async (inputs, message) => {
    await expect(refused(inputs)).rejects.toThrow(message);
  });

  it("refuses an age key that is nobody's, and a Flux that is too old or locked down", async () => {
    const stranger = await newAgeKey();
    await expect(refused({ ageKeys: [stranger.identity] })).rejects.toThrow(`${stranger.recipient} is neither`);
    const old = await fluxAt(8);
    await expect(refused({ engineManifests: old })).rejects.toThrow('is 2.8, and a fleet needs 2.9.0 or later');
    const locked = join(scratch.folder, 'locked.yaml');
    writeFileSync(locked, readFileSync(flux, 'utf8').replaceAll('--log-level=info', '--no-cross-namespace-refs=true'));
    await expect(refused({ engineManifests: locked })).rejects.toThrow('with --no-cross-namespace-refs=true');
  });

  it('refuses a Kubernetes that is older than the release supports', async () => {
    const old = Object.assign(Object.create(client), { request: async () => ({ gitVersion: 'v1.29.4-eks-1' }) });
    await expect(install({}, 'prod', old)).rejects.toThrow('runs Kubernetes v1.29.4-eks-1, and Butler');
  });

  it('refuses to build the clusters of an earlier management cluster again, unless told to', async () => {
    const managementCluster = { endpoint: 'https://old.example.com:6443' };
    const { cwd } = scratch;
    onTestFinished(() => void (scratch.cwd = cwd));
    const config = resource('ButlerConfig', 'butler', { managementCluster });
    fleetIn('again', { ...fleetOf([cluster('shop')]), 'fleet/platform/config.yaml': config });
    const line = `butleradm install --dry-run --git-url ${URL} --kubeconfig ${server.kubeconfig} --context lab --engine-manifests ${flux}`;
    expect(await scratch.attempt(line)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('butleradm restore'),
    });
    expect((await scratch.ok(`${line} --build-clusters`)).stdout).toContain('Dry run');
  });

  it("refuses a cluster with Go Butler's CRDs, but not one with its own", async () => {
    const crd: any = customResourceDefinition('TenantCluster');
    const go = structuredClone(crd);
    go.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.workers = { type: 'object' };
    await client.create(go);
    await expect(refused({ engineManifests: flux })).rejects.toThrow('runs Go Butler');
    await client.delete(CRD, crd.metadata);
    await eventually(() => client.create(crd));
    await expect(refused({ engineManifests: flux })).rejects.toThrow('killed');
  });

  it('finishes an installation that was cut short, and keeps other fleets out meanwhile', async () => {
    const files = createServer((_, response) => response.end(readFileSync(flux))).listen(0, '127.0.0.1');
    onTestFinished(() => void files.close());
    await new Promise((resolve) => files.once('listening', resolve));
    const engineManifests = `http://127.0.0.1:${(files.address() as any).port}/install.yaml`;
    const engineSha256 = hash('sha256', readFileSync(flux));
    await expect(refused({ engineManifests })).rejects.toThrow(`has the SHA-256 ${engineSha256}, and not 9eb86c5f`);
    const inputs = { engineManifests, engineSha256, token: `${TOKEN}\n`, ageKeys: [platform.identity] };
    const planned = await plan(inputs);
    const attempt = async (writes: number) => {
      const dying = dyingAfter(writes);
      const engine = await installEngine(dying, planned);
      return startSync(dying, planned).then(() => engine);
    };
    // After the claim and among the CRDs; then at every write from the last Deployment on.
    for (const writes of [2, 15]) await expect(attempt(writes)).rejects.toThrow('killed');
    await expect(refused(inputs, 'other')).rejects.toThrow('belongs to the fleet prod, not other');
    let engine;
    for (let writes = (await planned.manifests()).objects.length + 2; !engine; writes++) {
      expect(await find(client, ROOT, inFlux('butler'))).toBeUndefined();
      engine = await attempt(writes).catch((error) => {
        if (error.message !== 'killed') throw error;
      });
    }

    expect(engine).toEqual({ action: 'applied', version: '2.9', missingKeys: ['sops-age-web'] });
    expect(await secret('flux-system')).toEqual({ username: 'git', password: TOKEN });
    expect(Object.values(await secret('sops-age'))).toEqual([`${/AGE-SECRET-KEY-\w+/.exec(platform.identity)}\n`]);
    expect(imageOf(await deployment('helm-controller'))).toMatch(/^mirror.example.com\/fluxcd\/helm-controller:/);
    expect(await argsOf('helm-controller')).toContain('--concurrent=20');
    expect((await client.get(SOURCE, inFlux('flux-system')))?.spec).toMatchObject({
      url: URL,
      ref: { branch: 'main' },
    });
    const root = await client.get(ROOT, inFlux('butler'));
    expect(root?.spec).toMatchObject({ path: './rendered/sync', deletionPolicy: 'Orphan', prune: true });
  });

  it('keeps the engine and all keys when run again with none, and adds one that is given', async () => {
    const before = await deployment('kustomize-controller');
    writeFileSync(join(scratch.folder, 'web.agekey'), web.identity);
    const line = `butleradm install --no-wait --git-url ${URL} --age-key-file ../web.agekey --kubeconfig`;
    expect(await scratch.json(line, server.kubeconfig)).toMatchObject({
      status: 'installed',
      engine: { type: 'flux', action: 'kept' },
      missingKeys: [],
    });
    expect(await deployment('kustomize-controller')).toEqual(before);
    expect((await secret('flux-system')).password).toBe(TOKEN);
    expect(Object.keys(await secret('sops-age-web'))).toEqual([`${web.recipient}.agekey`]);
    expect(Object.keys(await secret('sops-age'))).toEqual([`${platform.recipient}.agekey`]);
  });

  it('moves from a token to an SSH key, taking only this host from known_hosts', async () => {
    const pasted = sshKey.trim().replaceAll('\n', ' \n  ');
    await install({ gitUrl: SSH_URL, sshKey: pasted, knownHosts: `laptop.example ssh-rsa AAAA\n${HOST_KEY}\n` });
    expect(await secret('flux-system')).toEqual({ identity: sshKey, known_hosts: `${HOST_KEY}\n` });
    expect((await client.get<any>(SOURCE, inFlux('flux-system'))).spec.url).toBe(
      'ssh://git@git.example.com/acme/fleet.git',
    );
  });

  it("keeps the cluster's URL when a checkout has another, and a source that `flux bootstrap` manages", async () => {
    const source = () => client.get<any>(SOURCE, inFlux('flux-system'));
    await install();
    expect((await source()).spec.url).toMatch(/^ssh:/);
    const label = (name) =>
      client.patch(SOURCE, inFlux('flux-system'), {
        metadata: { labels: { 'kustomize.toolkit.fluxcd.io/name': name } },
      });
    await label('flux-system');
    await expect(refused({ token: TOKEN })).rejects.toThrow('is itself kept in Git');
    await label(null);
  });

  it('refuses another repository with a fleet of the same name, unless it has moved', async () => {
    const inputs = { gitUrl: 'https://git.example.com/acme/new.git', token: TOKEN };
    await expect(refused(inputs)).rejects.toThrow(
      'follows rendered/sync on main of ssh://git@git.example.com/acme/fleet',
    );
    await install({ ...inputs, hasMoved: true });
    expect((await client.get<any>(SOURCE, inFlux('flux-system'))).spec.url).toBe(inputs.gitUrl);
    await client.patch(SOURCE, inFlux('flux-system'), { spec: { url: URL } });
  });

  it('adds source-watcher to the Flux of the first release, and holds an upgrade back until then', async () => {
    const skipped = LIVE_CHECKS.filter((name) => name !== 'engine');
    const check = async () => failures(await checkReadiness(async () => client, load(prod).fleet, release(), skipped));
    const { spec } = await deployment('helm-controller');
    spec.template.spec.containers[0].args = ['--concurrent=20'];
    await client.patch(DEPLOYMENT, inFlux('helm-controller'), { spec });
    expect(await check()).toEqual({
      engine: 'Flux runs helm-controller without --feature-gates=ExternalArtifact=true',
    });
    await client.delete(DEPLOYMENT, inFlux('source-watcher'));
    expect(await check()).toEqual({ engine: 'Flux has no source-watcher' });

    // Upstream's file has source-watcher, but not the flag.
    const upstream = join(scratch.folder, 'upstream.yaml');
    writeFileSync(upstream, readFileSync(flux, 'utf8').replace(/^.*ExternalArtifact=true\n/gm, ''));
    const planned = { ...(await plan({ engineManifests: upstream })), hasOwnManifests: false };
    expect(await installEngine(client, planned)).toMatchObject({ action: 'applied' });
    expect(await check()).toEqual({});
    expect(imageOf(await deployment('source-watcher'))).toMatch(/^mirror.example.com\/fluxcd\/source-watcher:/);
  });

  it('runs as many shards as the installation asks for, and gives their work back to the main controllers', async () => {
    const { cwd } = scratch;
    onTestFinished(() => void (scratch.cwd = cwd));
    const selectors = async () =>
      Object.fromEntries(
        (await client.list(DEPLOYMENT, { namespace: 'flux-system' })).items.flatMap((each) => {
          const flag = argumentsOf(each).find((flag) => flag.startsWith('--watch-label-selector='));
          return flag ? [[each.metadata.name, flag.replace(/.*\/key/, '')]] : [];
        }),
      );
    fleetIn('sharded', { ...prod, 'fleet/platform/installation.yaml': installation({ syncShards: 2 }) });
    await install({}, 'sharded');
    expect(await selectors()).toEqual({
      'helm-controller': ' notin (shard1,shard2)',
      'helm-controller-shard1': '=shard1',
      'helm-controller-shard2': '=shard2',
      'kustomize-controller': ' notin (shard1,shard2)',
      'kustomize-controller-shard1': '=shard1',
      'kustomize-controller-shard2': '=shard2',
    });
    await install();
    expect(await selectors()).toEqual({});
  });

  it('upgrades its own engine but never downgrades it, and leaves alone one that it did not install', async () => {
    expect(await install({ engineManifests: await fluxAt(10) })).toMatchObject({
      version: '2.10',
    });
    await expect(refused({ engineManifests: flux })).rejects.toThrow('runs Flux 2.10, which cannot go back to 2.9');
    const annotations = { 'butler.butlerlabs.dev/installed-by': null };
    await client.patch(DEPLOYMENT, inFlux('kustomize-controller'), { metadata: { annotations } });
    expect(await install({ engineManifests: flux })).toMatchObject({ action: 'kept', version: '2.10' });
    expect(notices.join()).toContain('--engine-manifests is not applied');
  });

  it('says what it waited for when the engine does not sync', async () => {
    await expect(waitForSync(client, await plan(), { timeoutSeconds: 0 })).rejects.toThrow(
      'has not synced the fleet in 0 s. GitRepository flux-system: Flux has not looked at it yet',
    );
  });

  it('installs Argo CD, but not beside a root of Flux', async () => {
    const engineManifests = writeArgoManifests(scratch.folder);
    const inputs = { gitUrl: undefined, engineManifests, sshKey, knownHosts: HOST_KEY };
    await expect(refused(inputs, 'argo')).rejects.toThrow('Flux syncs a fleet');
    await client.delete(ROOT, inFlux('butler'));
    const tooOld = { ...inputs, engineManifests: writeArgoManifests(scratch.folder, '3.1.9') };
    await expect(refused(tooOld, 'argo')).rejects.toThrow('is 3.1.9, and a fleet needs 3.2.0');

    await install(inputs, 'argo');
    await install({ gitUrl: undefined, engineManifests }, 'argo');
    expect(await secret('butler-repository', 'argocd')).toEqual({ type: 'git', url: SSH_URL, sshPrivateKey: sshKey });
    const hosts = await client.get<any>(CONFIG_MAP, { name: 'argocd-ssh-known-hosts-cm', namespace: 'argocd' });
    expect(hosts.data.ssh_known_hosts).toBe(`forge.example.org ssh-ed25519 AAAAupstream\n${HOST_KEY}\n`);
    const root = await client.get<any>(
      { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' },
      { name: 'butler', namespace: 'argocd' },
    );
    expect(root.spec.source).toEqual({ repoURL: SSH_URL, targetRevision: 'main', path: 'rendered/sync' });
    expect(root.metadata.finalizers).toBeUndefined();
    const project = await client.get<any>(
      { apiVersion: root.apiVersion, kind: 'AppProject' },
      { name: root.spec.project, namespace: 'argocd' },
    );
    expect(project.spec.sourceRepos).toEqual([SSH_URL]);
    expect(root.metadata.annotations['argocd.argoproj.io/manifest-generate-paths']).toBe('.');
  });

  const ready = (status = 'True') => [
    {
      type: 'Ready',
      status,
      reason: 'Test',
      message: 'Blocked by steward',
      lastTransitionTime: new Date().toISOString(),
    },
  ];
  const SHOP = { name: 'shop', namespace: 'web' };
  const setPhase = (phase: string) =>
    client.patchStatus(butlerType('TenantCluster'), SHOP, { phase, observedGeneration: 1, conditions: ready() });
  const report = (status: object) => client.patchStatus(butlerType('ButlerInstallation'), { name: 'butler' }, status);
  const failures = (checks) =>
    Object.fromEntries(
      checks.filter(({ state }) => state === 'failed').map(({ subject, message }) => [subject, message]),
    );

  it('holds an upgrade back until the platform is ready, no cluster is being made, and there is a backup', async () => {
    const { fleet } = load(prod);
    const check = async (target = release(), skipped: string[] = []) =>
      failures(await checkReadiness(async () => client, fleet, target, skipped));
    expect(await check()).toEqual({
      platform: 'ButlerInstallation butler: no status yet',
      provisioning: 'web/shop is merged but not synced',
      backup: 'there is no complete one',
    });

    const { all, get } = synth(prod);
    const objects = [get('ButlerInstallation'), get('TenantCluster'), get('Deployment', 'butler-controller')];
    for (const each of [...all('CustomResourceDefinition'), ...all('Namespace'), ...objects]) await apply(client, each);
    const backup = { file: 'a.age', sha256: '0', missing: [] };
    await Promise.all([setPhase('Provisioning'), report({ conditions: ready('False') })]);
    await recordBackup(client, { ...backup, takenAt: '2020-01-01T00:00:00Z' });
    await recordBackup(client, { ...backup, takenAt: new Date().toISOString(), missing: ['etcd'] });
    expect(await check(release(), ['platform'])).toEqual({
      provisioning: 'web/shop is Provisioning',
      backup: 'the last complete one is from 2020-01-01T00:00:00Z; the newest lacks etcd',
    });

    await Promise.all([setPhase('Running'), report({ conditions: ready() })]);
    await recordBackup(client, { ...backup, takenAt: new Date().toISOString() });
    expect(await check()).toEqual({});
    const kubernetes = { management: { min: '1.90', max: '1.92' } };
    expect(Object.keys(await check(release({ kubernetes })))).toEqual(['management-version']);
  });

  it('verifies an upgrade only once all that is merged runs', async () => {
    const check = async (files = prod) => failures(await verifyUpgrade(client, load(files).fleet, merged(files)));
    expect(await check()).toEqual({
      'butler-controller': 'its rollout has not finished: of 2 pods, 0 are new and 0 available',
      components: expect.stringContaining('has no status for'),
    });
    const controller = { name: 'butler-controller', namespace: 'butler-system' };
    const counts = { replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2 };
    await client.patchStatus(DEPLOYMENT, controller, { observedGeneration: 1, ...counts });
    const wanted = load(prod).fleet.installation!.components;
    await report({ components: wanted.map(({ name, layer, version }) => ({ name, layer, version, state: 'Ready' })) });
    expect(await check()).toEqual({});

    const crds = [teamCrd((fields) => (fields.costCentre = { type: 'string' }))];
    const next = installation({ version: NEXT, releases: [release({ crds })] });
    expect(await check({ ...prod, 'fleet/platform/installation.yaml': next })).toMatchObject({
      crds: expect.stringContaining('differs from Git'),
      'butler-controller': expect.stringMatching(`^it has the image .*, not .*:${NEXT}$`),
    });

    const { metadata, spec } = (await client.get<any>(DEPLOYMENT, controller)).spec.template;
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, ...controller }, spec };
    await apply(client, { apiVersion: 'v1', kind: 'ServiceAccount', metadata: controller });
    await eventually(() => client.create(pod));
    const { name, image } = spec.containers[0];
    const state = { waiting: { reason: 'CrashLoopBackOff' } };
    await client.patchStatus(pod, controller, { containerStatuses: [{ name, image, imageID: '', state }] });
    await setPhase('Failed');
    const { status, stdout } = await scratch.attempt('butleradm upgrade verify --kubeconfig', server.kubeconfig);
    const data = await scratch.attempt('butleradm upgrade verify -o json --kubeconfig', server.kubeconfig);
    expect(JSON.parse(data.stdout)).toEqual({
      version: NOW,
      healthy: false,
      checks: expect.arrayContaining([
        { subject: 'clusters', state: 'failed', message: 'web/shop is Failed', remedy: expect.any(String) },
      ]),
    });
    expect(stdout).toMatch(/failed +butler-controller +pod butler-controller: CrashLoopBackOff/);
    expect(stdout).toMatch(/failed +clusters +web\/shop is Failed/);
    expect(status).toBe(1);
  });
});
