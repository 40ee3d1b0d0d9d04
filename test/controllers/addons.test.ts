import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { installAddon } from '../../gitops/operations/platform-addons.js';
import { cluster, fleetOf, harvesterProvider, resource, synth } from '../support/fleet.js';
import { EVERYTHING, installed as withInstallation } from '../support/installation.js';
import {
  describeControllers,
  eventually,
  fluxBinaries,
  labProgram,
  output,
  startApiServer,
  startFlux,
  startGitea,
} from '../support/lab/index.js';
import { controllerFile } from '../support/lab/locations.js';
import { Sandbox } from '../support/lab/sandbox.js';
import { edited, newAgeKey, withSecret } from '../support/secrets.js';

/** All that `helm --set` would take for syntax. */
const AWKWARD = '"a,b=c\\d[0]{e}\nf"';

const PROBE_CHART = {
  'Chart.yaml': 'apiVersion: v2\nname: probe\nversion: 1.0.0\n',
  'values.yaml': 'limits: { cpu: 1, memory: 1Gi }\nargs: [a, b]\n',
  'templates/seen.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: seen }\ndata: { values: {{ toJson .Values | quote }} }\n',
};

function writeFiles(folder: string, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

const requested: string[] = [];

async function serveProbeChart(sandbox: Sandbox) {
  const server = createServer(({ url = '' }, response) => {
    requested.push(url);
    const file = sandbox.path(`served/${basename(url)}`);
    if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const $ref = `http://127.0.0.1:${(server.address() as AddressInfo).port}/chosen-by-the-chart.json`;
  writeFiles(sandbox.path('probe'), PROBE_CHART);
  writeFiles(sandbox.path('referring'), {
    'Chart.yaml': PROBE_CHART['Chart.yaml'].replace('probe', 'referring'),
    'values.schema.json': JSON.stringify({ $ref }),
  });
  const helm = (...args: string[]) => output(labProgram('helm'), args, { cwd: sandbox.folder, env: sandbox.env });
  await helm('package', 'probe', 'referring', '--destination=served');
  await helm('repo', 'index', 'served');
  return server;
}

async function push(sandbox: Sandbox, files: Record<string, string>, url: string) {
  const cwd = sandbox.path('checkout');
  writeFiles(join(cwd, 'prod'), files);
  const git = (...args: string[]) => output('git', args, { cwd, env: sandbox.env });
  await git('init', '--initial-branch=main');
  await git('add', '.');
  await git('-c', 'user.name=lab', '-c', 'user.email=lab@lab.example', 'commit', '--message=Render');
  await git('push', url, 'main');
}

const secret = (name, namespace, stringData) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, namespace },
  stringData,
});

describeControllers('addons, through the real Flux controllers', [...fluxBinaries, 'helm-controller'], () => {
  let sandbox, management, tenant, gitea, flux, charts, repository;

  /** Argo CD's rendering, since that has the GitRepository. The probe chart stands in for MetalLB's and Flux's. */
  function fleet(loadBalancerPool = { start: '192.0.2.16', end: '192.0.2.23' }) {
    const url = `http://127.0.0.1:${(charts.address() as AddressInfo).port}`;
    const standIn = (name, namespace) =>
      resource('AddonDefinition', name, {
        chart: { repository: url, name: 'probe', defaultVersion: '1.0.0' },
        defaults: { namespace },
      });
    const off = { enabled: false };
    const gitops = { repository: { url: `${gitea.url}/web/apps.git`, secretRef: { name: 'login' } } };
    const addons = { cni: off, certManager: off, storage: off, ingress: off, gitops };
    const probe = {
      clusterRef: { name: 'shop' },
      helm: { repository: url, chart: 'probe', namespace: 'apps' },
      version: '1.0.0',
      values: { limits: { cpu: null }, args: ['c'], home: '${HOME}', region: 'from Git' },
      valuesFrom: [{ name: 'login' }, { name: 'login', valuesKey: 'password', targetPath: 'auth.password' }],
    };
    const referring = { clusterRef: probe.clusterRef, helm: { repository: url, chart: 'referring' }, version: '1.0.0' };
    const own = [resource('TenantAddon', 'shop-probe', probe), resource('TenantAddon', 'shop-referring', referring)];
    return synth({
      ...fleetOf(
        [cluster('shop', { addons, networking: { loadBalancerPool } }), ...own],
        [harvesterProvider(), standIn('metallb', 'metallb-system'), standIn('flux', 'flux-system')],
      ),
      'butler.yaml': { engine: 'argocd', repositoryUrl: repository.url, path: 'prod' },
    });
  }

  /** Never the built-in catalog's repositories. */
  function applyAddons({ all }) {
    const sources = [...all('GitRepository'), ...all('HelmRepository')];
    const onLoopback = sources.filter(({ spec }) => spec.url.startsWith('http://127.0.0.1:'));
    const values = all('ConfigMap').filter(({ metadata }) => metadata.namespace === 'web');
    return management.apply([...onLoopback, ...values, ...all('HelmRelease')]);
  }

  const installed = (addon: string) => flux.ready('helmrelease', `shop-${addon}`, 'web');
  const pool = () => tenant.get('ipaddresspool', 'default-pool', 'metallb-system');

  beforeAll(async () => {
    sandbox = new Sandbox('addons');
    [management, tenant, gitea, charts] = await Promise.all([
      startApiServer(),
      startApiServer({ crds: ['metallb', controllerFile('crds')] }),
      startGitea(),
      serveProbeChart(sandbox),
    ]);
    flux = await startFlux(management, { helm: true });
    const token = await gitea.createUser('platform');
    repository = await gitea.createRepository('platform', 'fleet', { isPrivate: true });
    await push(sandbox, fleet().files, repository.pushUrl);
    await management.apply([
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'web' } },
      secret('flux-system', 'flux-system', { username: 'platform', password: token }),
      secret('shop-kubeconfig', 'web', { value: tenant.kubeconfigText }),
      secret('login', 'web', { 'values.yaml': 'region: from the Secret', username: '12345', password: AWKWARD }),
    ]);
    await applyAddons(fleet());
  });

  afterAll(async () => {
    charts?.close();
    await Promise.all([flux?.stop(), management?.stop(), tenant?.stop(), gitea?.stop(), sandbox?.close()]);
  });

  it("installs in the tenant, where null has removed the chart's default and secret values have arrived", async () => {
    await installed('probe');
    expect(JSON.parse((await tenant.get('configmap', 'seen', 'apps')).data.values)).toEqual({
      limits: { memory: '1Gi' },
      args: ['c'],
      home: '${HOME}',
      region: 'from the Secret',
      auth: { password: AWKWARD },
    });
    expect(await management.get('namespace', 'apps')).toBeUndefined();
  });

  it("calls no address that a team's chart names in its schema", async () => {
    await installed('referring');
    expect(requested).not.toContain('/chosen-by-the-chart.json');
  });

  it("gives the job of snapshots the credentials of Butler's image", async () => {
    const backup = { destinations: EVERYTHING.backup.destinations, etcd: {} };
    const { all } = synth({
      ...withInstallation({ backup, imagePullSecretRef: { name: 'pull' } }),
      'butler.yaml': { path: 'prod' },
    });
    const [release, values] = ['HelmRelease', 'ConfigMap'].map((kind) =>
      all(kind).find(({ metadata }) => metadata.name.startsWith('etcd-backup')),
    );
    const login = JSON.stringify({ auths: { 'registry.example.com': { username: 'a', password: AWKWARD } } });
    await management.apply([
      ...['butler-system', 'steward-system'].map((name) => ({
        apiVersion: 'v1',
        kind: 'Namespace',
        metadata: { name },
      })),
      secret('offsite', 'butler-system', { accessKeyID: 'a', secretAccessKey: 'b' }),
      secret('pull', 'butler-system', { '.dockerconfigjson': login }),
      values,
      { ...release, spec: { ...release.spec, dependsOn: undefined } },
    ]);
    await flux.ready('helmrelease', 'etcd-backup', 'butler-system');
    const { spec } = await management.get('cronjob', 'etcd-backup-offsite', 'steward-system');
    const [{ name }] = spec.jobTemplate.spec.template.spec.imagePullSecrets;
    expect(await management.get('secret', name, 'steward-system')).toMatchObject({
      type: 'kubernetes.io/dockerconfigjson',
      data: { '.dockerconfigjson': btoa(login) },
    });
  });

  it("gives a release a PlatformAddon's Secret, which the team reads only in its tenant, and takes the copy away", async () => {
    const url = `http://127.0.0.1:${(charts.address() as AddressInfo).port}`;
    const [key, off] = [await newAgeKey(), { enabled: false }];
    let intent: any = {
      'butler.yaml': { path: 'prod' },
      'fleet/teams/web/shop.yaml': cluster('shop', { addons: { cni: off } }, { labels: { env: 'prod' } }),
      'fleet/platform/platform.yaml': [
        harvesterProvider(),
        resource('Team', 'web', { access: { users: [{ name: 'ada@example.com', role: 'admin' }] } }),
        resource('IdentityProvider', 'sso', {
          type: 'oidc',
          oidc: { issuer: 'https://sso.example.com', clientID: 'butler' },
        }),
        resource('AddonDefinition', 'agent', { chart: { repository: url, name: 'probe', defaultVersion: '1.0.0' } }),
      ],
    };
    const valuesFrom = [{ name: 'agent', valuesKey: 'token', targetPath: 'token' }];
    const clusterSelector = { matchLabels: { env: 'prod' } };
    intent = await withSecret(
      intent,
      { name: 'agent' },
      { token: AWKWARD, other: 'unread' },
      { recipients: [key.recipient] },
    );
    intent = await edited(intent, installAddon({ kind: 'PlatformAddon', addon: 'agent', clusterSelector, valuesFrom }));
    const { files, get, all } = synth(intent);
    const copies = Object.entries<string>(files).filter(([path]) => /^rendered\/(copies|namespaces)\//.test(path));
    await push(sandbox, Object.fromEntries(copies), repository.pushUrl);
    // Under Argo CD the source fetches nothing but the chart.
    const whole = ['--type=merge', '--patch={"spec":{"sparseCheckout":null}}'];
    await management.kubectlOrThrow(['patch', 'gitrepository', 'flux-system', '--namespace=flux-system', ...whole]);
    await flux.reconcile();
    const unit = get('Kustomization', 'copies-web');
    const members = all('RoleBinding').find(({ roleRef }) => roleRef.name === 'butler-members-web');
    await management.apply([
      secret('sops-age', 'flux-system', { 'age.agekey': key.identity }),
      ...[get('ClusterRole', 'butler-members-web'), members],
      get('ArtifactGenerator', 'butler-namespaces'),
      // The units that it waits for are not applied here.
      { ...unit, spec: { ...unit.spec, dependsOn: undefined } },
      ...all('HelmRepository').filter(({ spec }) => spec.url === url),
      get('HelmRelease', 'shop-agent'),
    ]);
    await installed('agent');
    expect(JSON.parse((await tenant.get('configmap', 'seen', 'agent')).data.values).token).toBe(AWKWARD);

    const asAda = (...args) =>
      management.kubectl(['get', ...args, '--namespace=web', `--as=${members.subjects[0].name}`]);
    expect((await asAda('helmrelease', 'shop-agent')).stdout).toContain('shop-agent');
    expect((await asAda('secret', 'butler-platform.agent')).stderr).toContain('Forbidden');
    const env = { ...sandbox.env, KUBECONFIG: tenant.kubeconfig };
    const stored = await output(labProgram('helm'), ['get', 'values', 'agent', '--namespace=agent', '--output=json'], {
      env,
    });
    expect(JSON.parse(stored)).toEqual({ token: AWKWARD });

    await management.kubectlOrThrow(['delete', 'kustomization', 'copies-web', '--namespace=flux-system']);
    await eventually(async () =>
      expect(await management.get('secret', 'butler-platform.agent', 'web')).toBeUndefined(),
    );
  });

  it("hands the tenant's Flux its repository, with the credentials byte for byte", async () => {
    await installed('applications');
    const { spec } = await tenant.get('gitrepository', 'applications', 'flux-system');
    const { data } = await tenant.get('secret', spec.secretRef.name, 'flux-system');
    expect(data).toEqual({ username: btoa('12345'), password: btoa(AWKWARD) });
  });

  it("installs MetalLB's pool from the fleet's own chart, changes it, and removes it again", async () => {
    await installed('metallb-pool');
    expect((await pool()).spec.addresses).toEqual(['192.0.2.16-192.0.2.23']);
    expect(await tenant.list('l2advertisement')).toMatchObject([{ spec: { ipAddressPools: ['default-pool'] } }]);

    await applyAddons(fleet({ start: '192.0.2.16', end: '192.0.2.31' }));
    await installed('metallb-pool');
    expect((await pool()).spec.addresses).toEqual(['192.0.2.16-192.0.2.31']);

    await management.kubectlOrThrow(['delete', 'helmrelease', 'shop-metallb-pool', '--namespace=web', '--wait=false']);
    const left = async () => [...(await tenant.list('ipaddresspool')), ...(await tenant.list('l2advertisement'))];
    await eventually(async () => expect(await left()).toEqual([]), { logs: flux.logs });
  });
});
