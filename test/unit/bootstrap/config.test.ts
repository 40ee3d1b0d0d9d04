import { describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { plannedFleet } from '../../../management/bootstrap/planned.js';
import { readConfig } from '../../../cli/butleradm/bootstrap-config.js';
import { withValue } from '../../../lib/data.js';
import { newFleet } from '../../../gitops/bootstrap/fleet-site.js';
import { configOf, goFile, RESOURCES, stdinOf } from '../../support/bootstrap/configs.js';
import { goButlerFile } from '../../support/manifests.js';
import { preview } from '../../../management/bootstrap/preview.js';

const environment = { cwd: '/', env: {}, notify: () => undefined };

/** As `line: message`, from the reading of the file or from the fleet that it would make. */
async function faultsOf(text: string) {
  try {
    plannedFleet(newFleet('fleet', {}), await readConfig('-', stdinOf(text)));
    return [];
  } catch (error: any) {
    if (!error.diagnostics) throw error;
    return error.diagnostics.filter(({ severity }: any) => severity === 'error') as any[];
  }
}
const messagesOf = async (text: string) => (await faultsOf(text)).map(({ line, message }) => `${line}: ${message}`);
const edited = (path: string, value: unknown, file = goFile('nutanix')) =>
  stringify(withValue(parse(file), path.split('.'), value));
const intentOf = async (text: string) => ((await preview(configOf(text), undefined, environment)).data as any).files;

describe("Go Butler's bootstrap.yaml", () => {
  const withFields = (provider: string, fields: object) =>
    Object.entries(fields).reduce((text, [path, value]) => edited(path, value, text), goFile(provider));
  const UNSUPPORTED = { 'addons.capi.version': 'v1.10.0', 'addons.butlerController.version': 'v0.7.1' };

  it('has all its faults shown at once, a VIP inside the pool among them', async () => {
    const text = withFields('harvester', { ...UNSUPPORTED, 'network.vip': '192.0.2.21' });
    const lineOf = (part: string) => text.split('\n').findIndex((line) => line.includes(part)) + 1;
    expect(await messagesOf(text)).toEqual(
      expect.arrayContaining([
        expect.stringMatching(new RegExp(`^(${lineOf('vip:')}|${lineOf('addressPool:')}): .*192\\.0\\.2\\.21`)),
        `${lineOf('v1.10.0')}: addons.capi.version is a field of Go Butler that Butler cannot honour`,
        `${lineOf('v0.7.1')}: addons.butlerController.version is a field of Go Butler that Butler cannot honour`,
      ]),
    );
  });

  it('advises with keys that the file can have, and following the advice mends it', async () => {
    const [tooOld] = await faultsOf(withFields('harvester', { 'talos.version': 'v1.9.0' }));
    expect(tooOld.help).toContain('use a newer Talos');
    const faulty = withFields('harvester', { 'talos.version': 'v1.11.0', 'cluster.kubernetesVersion': 'v1.30.2' });
    const [{ help }] = await faultsOf(faulty);
    expect(help).toMatch(/(?<!spec\.)cluster\.kubernetesVersion/);
    const mended = withFields('harvester', { 'talos.version': 'v1.11.0', 'cluster.kubernetesVersion': 'v1.33.4' });
    expect(await messagesOf(mended)).toEqual([]);
  });

  it('passes over the settings of a part that is switched off', async () => {
    const fields = {
      'addons.console.enabled': false,
      'addons.console.version': 'v0.3.0',
      'addons.console.ingress.host': '!',
    };
    expect(await messagesOf(withFields('harvester', fields))).toEqual([]);
    expect(await messagesOf(withFields('harvester', { ...fields, 'addons.console.enabled': true }))).not.toEqual([]);
  });

  it('gives its machines, once the keys that the errors name are gone', async () => {
    const fields = { ...UNSUPPORTED, 'providerConfig.nutanix.hostAliases': ['192.0.2.5 prism.example.com'] };
    const sample = withFields('nutanix', fields);
    const keys = (await faultsOf(sample)).map(({ message }) => message.split(' ')[0]);
    expect(keys).toEqual(Object.keys(fields));
    const mended = keys.reduce((text, key) => edited(key, undefined, text), sample);
    const { data } = (await preview(configOf(mended), undefined, environment)) as any;
    expect(data).toMatchObject({ endpoint: 'https://192.0.2.10:6443', versions: { talos: 'v1.12.6' } });
    expect(data.machines).toHaveLength(5);
    expect(data.machines[4]).toEqual({
      ...{ name: 'hub-worker-1', role: 'worker', cpu: 4, memoryMB: 8192, disksGB: [50, 100] },
      image: '3c0f16ab-0000-4000-8000-000000000003',
    });
  });

  it.each([
    ['harvester', 'default/talos', {}, { kubeconfig: '~/harvester' }],
    ['nutanix', '3c0f16ab-0000-4000-8000-000000000003', { username: 'admin', password: 'hunter2' }, {}],
    ['proxmox', '9000', { token: 'butler@pve!bootstrap', secret: 'hunter2' }, {}],
    ['aws', 'ami-0123456789abcdef0', { AccessKeyID: 'AKIAEXAMPLE', SecretAccessKey: 'hunter2' }, {}],
    ['azure', 'siderolabs:talos:talos-x64:1.12.6', { clientSecret: 'hunter2' }, {}],
    ['gcp', 'family/talos', {}, { credentials: 'key.json' }],
  ])(
    'is read for %s, and its credentials stay out of the intent',
    async (type, image, credentials, credentialFiles) => {
      const text = `# password: hunter2\n${goFile(type)}`;
      expect(await messagesOf(text)).toEqual([]);
      const config = configOf(text);
      expect([config.credentials, config.credentialFiles]).toEqual([credentials, credentialFiles]);
      const files = await intentOf(text);
      expect(parse(files['fleet/platform/clusterbootstraps/hub.yaml']).spec.talos.image).toBe(image);
      expect(JSON.stringify([files, config.written.map(({ resource }) => resource)])).not.toMatch(/hunter2|AKIA/);
    },
  );

  it('means the same in any letter case', async () => {
    const shouted = goFile('nutanix').replace(/^[ -]*\w+:/gm, (key) => key.toUpperCase());
    expect(await intentOf(shouted)).toEqual(await intentOf(goFile('nutanix')));
    expect(await messagesOf(shouted.replace('CPU: 4', 'CPU: 0'))).toEqual(['6: CLUSTER.CONTROLPLANE.CPU cannot be 0']);
  });

  it('forces one machine for single-node, and lets loadBalancerPool win over addressPool', () => {
    const pool = { start: '192.0.2.50', end: '192.0.2.59' };
    const { spec } = configOf(
      edited('network.loadBalancerPool', pool, edited('cluster.topology', 'single-node')),
    ).bootstrap;
    expect([spec.cluster.controlPlane?.replicas, spec.cluster.workers, spec.network?.loadBalancerPool]).toEqual([
      1,
      undefined,
      pool,
    ]);
  });

  it('gives its instance type to every machine', () => {
    const { controlPlane, workers } = configOf(goFile('aws')).bootstrap.spec.cluster;
    expect([controlPlane?.instanceType, workers?.instanceType]).toEqual(['m6i.xlarge', 'm6i.xlarge']);
  });

  it.each([
    ['cluster.wrokers', { replicas: 1 }, 'unknown field cluster.wrokers', 'did you mean workers?'],
    ['Talos', { version: 'v1.12.6' }, 'Talos is given twice', 'keep one'],
    ['talos.version', undefined, 'talos.version is missing', 'Talos image'],
    ['providerConfig.nutanix.imageUUID', undefined, 'providerConfig.nutanix.imageUUID is missing', 'add it'],
    ['network.vip', 'https://hub', 'network.vip cannot be', 'no scheme'],
    ['addons.cni.type', 'calico', 'addons.cni.type is a field', 'use cilium'],
    [
      'addons.console.auth.adminPassword',
      'hunter2',
      'addons.console.auth.adminPassword is a field',
      'IdentityProvider',
    ],
    ['providerConfig.nutanix.clusterUUID', undefined, 'providerConfig.nutanix.clusterUUID is missing', 'add it'],
    ['providerConfig.aws.region', 'eu-west-1', 'providerConfig.aws has no effect on nutanix', 'remove it'],
    ['providerConfig.nutanix.password', 12345, 'providerConfig.nutanix.password is not read as text', 'quotes'],
    ['provider', 'nutanx', 'provider is not one of ours', 'did you mean nutanix?'],
  ])('names %s when it is %j', async (key, value, message, help) => {
    expect(await faultsOf(edited(key, value))).toMatchObject([
      { message: expect.stringContaining(message), help: expect.stringContaining(help) },
    ]);
  });

  it("refuses a Proxmox user's password, which the API tokens of our drivers cannot stand for", async () => {
    const [fault] = await faultsOf(edited('providerConfig.proxmox.username', 'root@pam', goFile('proxmox')));
    expect(fault.message).toBe('providerConfig.proxmox.username is not an API token');
  });

  it.each([
    'pasword: hunter2',
    'password: *hunter2',
    'password: !hunter2 x',
    'password: [hunter2]',
    '"password:hunter2":',
  ])('never shows the password of `%s`', async (line) => {
    const faults = await faultsOf(goFile('nutanix').replace('password: hunter2', line));
    expect(faults).toHaveLength(1);
    expect(JSON.stringify(faults)).not.toContain('hunter2');
  });

  it('takes further resources after it, and merges a ButlerInstallation with its addons', async () => {
    const text = `${edited('addons.capi.enabled', false)}---\n${RESOURCES.installation}`;
    const { spec } = parse((await intentOf(text))['fleet/platform/butlerinstallations/butler.yaml']);
    expect(spec).toEqual({
      version: '0.2.0',
      image: 'registry.example.com/butler',
      clusterApi: { enabled: false },
      longhorn: { replicas: 2 },
    });
  });
});

describe('a ClusterBootstrap with its ProviderConfig', () => {
  const { bootstrap, provider, secret, installation, cluster } = RESOURCES;
  const file = (...documents: string[]) => documents.join('---\n');

  it("is read from Go Butler's shapes, whose namespace is default", () => {
    const samples = ['cluster-bootstrap', 'provider'].map((kind) => goButlerFile(`${kind}.yaml`));
    const config = configOf(file(...samples));
    expect(config.faults).toEqual([]);
    expect(config.bootstrap.spec.providerRef).toEqual({ name: 'rack-2' });
    expect(config.provider.metadata.namespace).toBe('butler-system');
  });

  it("takes the provider's Secret for its credentials, and keeps it out of the intent", async () => {
    const text = file(bootstrap, provider, secret);
    expect(configOf(text).credentials).toEqual({ kubeconfig: 'hunter2' });
    expect(JSON.stringify(await intentOf(text))).not.toContain('hunter2');
  });

  it('has its defaults written out, but not a pause', async () => {
    const files = await intentOf(file(edited('spec.paused', true, bootstrap), provider));
    const { spec } = parse(files['fleet/platform/clusterbootstraps/hub.yaml']);
    expect(spec).toMatchObject({ cluster: { kubernetesVersion: 'v1.34.3' }, talos: { version: 'v1.12.6' } });
    expect(spec).not.toHaveProperty('paused');
  });

  it("warns that Butler's controllers will not run without an image", async () => {
    const warnings = async (text: string) =>
      (await preview(configOf(text), undefined, environment)).warnings.map(({ message }) => message);
    expect(await warnings(file(bootstrap, provider))).toContainEqual(expect.stringContaining('will not run'));
    expect(await warnings(file(bootstrap, provider, installation))).not.toContainEqual(
      expect.stringContaining('will not run'),
    );
  });

  it.each([
    ['no ClusterBootstrap', [provider], 'must hold one ClusterBootstrap'],
    ['no ProviderConfig', [bootstrap], 'has no ProviderConfig of type harvester'],
    ['a tenant cluster', [bootstrap, provider, cluster], 'a TenantCluster is no part of a bootstrap'],
    ['another Secret', [bootstrap, provider, secret.replace('lab-login', 'other')], "is not the provider's"],
  ])('is refused with %s', async (_, documents, message) => {
    expect(await messagesOf(file(...documents))).toEqual([expect.stringContaining(message)]);
  });
});
