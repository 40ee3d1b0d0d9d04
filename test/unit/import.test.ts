import { loadAll } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { authored } from '../../gitops/import/authored.js';
import { fleetOf, harvesterProvider, resource, synth } from '../support/fleet.js';
import { importing } from '../support/importing.js';
import { all, classyCluster, goTenant, kubeadmCluster, OPENSTACK, releaseInto } from '../support/running-clusters.js';

const NONE = { machinesAdded: 0, machinesRemoved: 0, machinesReplaced: 0 };
const FLEET = fleetOf([]);
const FILE = 'fleet/teams/web/capi_old.yaml';
const ONE = { name: 'old', team: 'web' };

const specsOf = (objects: any[]) =>
  Object.fromEntries(
    objects
      .filter(({ apiVersion }) => apiVersion.includes('cluster.x-k8s.io/'))
      .map(({ apiVersion, kind, metadata, spec }) => [
        `${apiVersion} ${kind} ${metadata.namespace}/${metadata.name}`,
        spec,
      ]),
  );
const notesOf = ({ notes }) => notes.join('\n');

describe('an imported cluster', () => {
  it.each([
    ['v1beta2', kubeadmCluster('old')],
    ['v1beta1', kubeadmCluster('old', { api: 'v1beta1' })],
    ['a provider with no module', kubeadmCluster('old', { provider: OPENSTACK })],
  ])('is rendered as it came, and touches no machine: %s', async (_, objects) => {
    const { plan, refusals, intent } = await importing(FLEET, all(objects), ONE);
    expect([refusals, plan.totals, plan.rating]).toEqual([[], NONE, 'safe']);
    expect(specsOf(synth(intent).objects)).toEqual(specsOf(all(objects)));
  });

  it("says in Butler's fields what they can say", async () => {
    const objects = kubeadmCluster('old');
    Object.assign(objects.pool.spec, {
      rollout: { strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: 3 } } },
    });
    objects.pool.spec.template.spec.failureDomain = 'east';
    const { intent } = await importing(FLEET, all(objects), ONE);
    const [{ metadata, spec }] = loadAll(intent[FILE]) as any[];
    expect(metadata).toEqual({ name: 'old', namespace: 'capi', labels: { cni: 'calico' } });
    expect(spec).toMatchObject({
      teamRef: { name: 'web' },
      controlPlane: { type: 'standalone', version: 'v1.33.4', replicas: 3, certSANs: ['api.example.com'] },
      machinePools: [
        { name: 'md-0', replicas: 2, cpu: 6, memory: '12Gi', failureDomain: 'east', rollout: { maxSurge: 3 } },
      ],
      networking: { podCIDR: '10.200.0.0/16', serviceCIDR: '10.201.0.0/16' },
    });
    expect([spec.imported.cluster, spec.imported.controlPlane.spec, spec.imported.pools]).toEqual([
      undefined,
      undefined,
      { 'md-0': {} },
    ]);
    expect(specsOf(synth(intent).objects)).toEqual(specsOf(all(objects)));
  });

  it('keeps a pool that is behind, its own selector, and a network that was never stated', async () => {
    const objects = kubeadmCluster('old');
    delete objects.cluster.spec.clusterNetwork;
    objects.pool.spec.template.spec.version = 'v1.32.9';
    objects.pool.spec.selector.matchLabels = objects.pool.spec.template.metadata.labels = { role: 'worker' };
    const { intent, refusals } = await importing(FLEET, all(objects), ONE);
    expect(refusals).toEqual([]);
    expect(specsOf(synth(intent).objects)).toEqual(specsOf(all(objects)));
  });

  it('leaves the count of an autoscaled pool to its own autoscaler', async () => {
    const objects = kubeadmCluster('old');
    const bound = (end: string) => `cluster.x-k8s.io/cluster-api-autoscaler-node-group-${end}-size`;
    objects.pool.metadata.annotations = { [bound('min')]: '1', [bound('max')]: '9' };
    const rendered = synth((await importing(FLEET, all(objects), ONE)).intent);
    expect(rendered.get('MachineDeployment').spec).not.toHaveProperty('replicas');
    expect(rendered.get('MachineDeployment').metadata.annotations).toMatchObject(objects.pool.metadata.annotations);
    expect(rendered.all('Deployment')).toEqual([]);
  });

  it('is only its Cluster, where a ClusterClass makes the rest', async () => {
    const objects = classyCluster('old');
    const { intent, plan, refusals } = await importing(FLEET, all(objects), ONE);
    expect([refusals, plan.totals]).toEqual([[], NONE]);
    expect(specsOf(synth(intent).objects)).toEqual(specsOf([objects.cluster]));
  });

  it.each([false, true])("belongs to the team that Go Butler's label names (Talos: %s)", async (talos) => {
    const objects = goTenant('old', { talos });
    const { intent, results, refusals } = await importing(FLEET, all(objects));
    expect([refusals, results]).toEqual([[], [{ cluster: 'old-1a2b3c4d/old', status: 'imported', team: 'web' }]]);
    // The provider's default.
    objects.controlPlane.spec.replicas = 2;
    expect(specsOf(synth(intent).objects)).toEqual(specsOf(all(objects)));
  });

  it("gets none of the platform's addons, and its namespace is not Butler's", async () => {
    const everywhere = resource('PlatformAddon', 'metrics', { addon: 'metrics-server' });
    const fleet = fleetOf([], [harvesterProvider(), everywhere]);
    const rendered = synth((await importing(fleet, all(kubeadmCluster('old')), ONE)).intent);
    expect(rendered.all('HelmRelease')).toEqual([]);
    expect(rendered.all('Namespace').map(({ metadata }) => metadata.name)).not.toContain('capi');
  });

  it('leaves out of Git a template that another cluster uses too', async () => {
    const [one, other] = [kubeadmCluster('old'), kubeadmCluster('other')];
    other.pool.spec.template.spec.infrastructureRef.name = 'old-md-0';
    const change = await importing(FLEET, all(one, other), ONE);
    expect(notesOf(change)).toContain('shares KubevirtMachineTemplate old-md-0');
    expect(specsOf(synth(change.intent).objects)).toEqual(specsOf(all(one).filter((each) => each !== one.machine)));
  });

  it("keeps a NetworkPool from giving its API server's address to another", async () => {
    const objects = kubeadmCluster('old');
    objects.cluster.spec.controlPlaneEndpoint = { host: '192.0.2.9', port: 6443 };
    const pool = resource('NetworkPool', 'lab', { cidr: '192.0.2.0/24' });
    const { after } = await importing(fleetOf([], [harvesterProvider(), pool]), all(objects), ONE);
    expect(after.fleet.resources.get('NetworkPool', 'lab')!.spec.reserved).toMatchObject([{ cidr: '192.0.2.9/32' }]);
  });
});

describe('what stays out of Git', () => {
  it("is a status, a server's field and a Secret", async () => {
    const objects = all(kubeadmCluster('old'));
    const clean = (await importing(FLEET, objects, ONE)).intent[FILE];
    for (const each of objects) {
      const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{}' };
      Object.assign(each.metadata, { uid: 'u', resourceVersion: '7', generation: 3, finalizers: ['x'], annotations });
      each.status = { phase: 'Provisioned' };
    }
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'old-kubeconfig' }, data: { value: 'c2Vj' } };
    const list = { apiVersion: 'v1', kind: 'List', items: [...objects, secret] };
    expect((await importing(FLEET, [list], ONE)).intent[FILE]).toBe(clean);
  });

  it('is what a controller filled in', () => {
    const { infrastructure } = kubeadmCluster('old');
    const { apiVersion, spec } = infrastructure;
    const managedFields = [
      { manager: 'kubectl', apiVersion, fieldsV1: { 'f:spec': { 'f:controlPlaneServiceTemplate': {} } } },
      { manager: 'manager', apiVersion, fieldsV1: { 'f:spec': { 'f:sshKeys': {} } } },
    ];
    const metadata = { ...infrastructure.metadata, managedFields };
    expect(authored({ ...infrastructure, metadata, spec: { ...spec, sshKeys: { name: 'k' } } }).spec).toEqual(spec);
  });

  const file = (content: string, more = {}) => ({ files: [{ path: '/etc/x', content, ...more }] });
  it.each([
    [file('password = correct-horse'), 'files[0].content'],
    [file(btoa('token: correct-horse'), { encoding: 'base64' }), 'files[0].content'],
    [{ preKubeadmCommands: ['register --api-key correct-horse'] }, 'preKubeadmCommands[0]'],
    [{ preKubeadmCommands: ['curl https://me:correct-horse@example.com'] }, 'preKubeadmCommands[0]'],
    [{ users: [{ name: 'me', passwd: 'correct-horse' }] }, 'users[0].passwd'],
  ])('is a template with a credential, which is refused by name: %j', async (spec, place) => {
    const objects = kubeadmCluster('old');
    objects.bootstrap.spec.template.spec = spec;
    const { message, help } = await importing(FLEET, all(objects), ONE).catch((error) => error);
    expect(message).toContain(`KubeadmConfigTemplate old-md-0 holds a credential in spec.template.spec.${place}`);
    expect(message + help).not.toContain('correct-horse');
  });

  it('is not a reference to a credential', async () => {
    const objects = kubeadmCluster('old');
    objects.bootstrap.spec.template.spec = {
      files: [{ path: '/etc/x', contentFrom: { secret: { name: 'login', key: 'password' } } }],
      preKubeadmCommands: ['register --token "$(cat /etc/x)"', 'PASSWORD=${FROM_FILE} login'],
    };
    expect((await importing(FLEET, all(objects), ONE)).refusals).toEqual([]);
  });
});

describe('importing many', () => {
  const FAULTS: Record<string, [(objects: any) => unknown, string]> = {
    managed: [({ cluster }) => (cluster.spec.controlPlaneRef.kind = 'AWSManagedControlPlane'), 'the cloud manages'],
    pooled: [({ pool }) => (pool.kind = 'MachinePool'), 'it has a MachinePool'],
    paused: [({ cluster }) => (cluster.spec.paused = true), 'Cluster paused is paused'],
    dying: [({ pool }) => (pool.metadata.deletionTimestamp = '2026-01-01T00:00:00Z'), 'is being deleted'],
    manual: [({ pool }) => (pool.spec.rollout = { strategy: { type: 'OnDelete' } }), 'OnDelete'],
    lone: [
      (objects) => (objects.set = { ...objects.pool, kind: 'MachineSet' }),
      'MachineSet lone-md-0 belongs to no MachineDeployment',
    ],
    partial: [(objects) => delete objects.machine, 'refers to KubevirtMachineTemplate partial-md-0'],
  };

  it('brings in each whole or not at all, and says why not', async () => {
    const faulty = Object.entries(FAULTS).map(([name, [spoil]]) => {
      const objects = kubeadmCluster(name);
      spoil(objects);
      return objects;
    });
    const { results, changed, refusals } = await importing(FLEET, all(kubeadmCluster('old'), ...faulty), {
      team: 'web',
    });
    expect(refusals).toEqual([]);
    expect(
      Object.fromEntries(results.map(({ cluster, reason, status }) => [cluster.slice(5), reason ?? status])),
    ).toEqual({
      old: 'imported',
      ...Object.fromEntries(Object.entries(FAULTS).map(([name, [, words]]) => [name, expect.stringContaining(words)])),
    });
    expect(changed.filter((path) => Object.keys(FAULTS).some((name) => path.includes(name)))).toEqual([]);
  });

  it('chooses by namespace and label, and passes over what is in Git', async () => {
    const clusters = [kubeadmCluster('old'), kubeadmCluster('plain'), kubeadmCluster('far', { namespace: 'far' })];
    delete clusters[1].cluster.metadata.labels;
    const first = await importing(FLEET, all(...clusters), {
      namespace: 'capi',
      labels: { matchLabels: { cni: 'calico' } },
    });
    expect(first.results.map(({ cluster }) => cluster)).toEqual(['capi/old']);
    const { results } = await importing(first.intent, all(...clusters));
    expect(results.map(({ status }) => status)).toEqual(['already-in-git', 'imported', 'imported']);
  });

  it('suggests the name that was meant', async () => {
    await expect(importing(FLEET, all(kubeadmCluster('old')), { name: 'olt' })).rejects.toMatchObject({
      message: 'there is no Cluster olt in the manifests',
      help: expect.stringContaining('old'),
    });
  });
});

describe('an earlier owner', () => {
  it.each([
    [{ 'kustomize.toolkit.fluxcd.io/name': 'clusters' }, /Kustomization clusters[^]*1\..*prune: disabled[^]*3\. Merge/],
    [{ 'argocd.argoproj.io/tracking-id': 'clusters:x' }, /Application clusters[^]*1\..*Prune=false[^]*3\. Merge/],
    [{ 'meta.helm.sh/release-name': 'clusters' }, /Helm release clusters[^]*1\..*resource-policy: keep[^]*3\. Merge/],
  ])('is named, with the steps in order, and its marks stay out of Git: %j', async (marks, steps) => {
    const objects = all(kubeadmCluster('old'));
    for (const { metadata } of objects) metadata.annotations = marks;
    const change = await importing(FLEET, objects, ONE);
    expect(notesOf(change)).toMatch(steps);
    expect(change.intent[FILE]).not.toContain(Object.keys(marks)[0]);
  });
});

describe('labels', () => {
  it("stay on the Cluster, where others may select by them, unless they are a tool's", async () => {
    const labelsAfter = async (managedBy: string, manager: string) => {
      const objects = kubeadmCluster('old');
      const labels = { 'app.kubernetes.io/instance': 'prod', 'app.kubernetes.io/managed-by': managedBy };
      Object.assign(objects.cluster.metadata, { labels, managedFields: [{ manager, fieldsV1: {} }] });
      const { metadata } = synth((await importing(FLEET, all(objects), ONE)).intent).get('Cluster');
      return Object.keys(labels).map((key) => metadata.labels[key]);
    };
    expect(await labelsAfter('ops', 'kubectl')).toEqual(['prod', 'ops']);
    expect(await labelsAfter('Helm', 'argocd-controller')).toEqual([undefined, undefined]);
  });
});

describe("a Kustomization with the cluster's name", () => {
  it("stops the import, since Butler's would prune what that one holds", async () => {
    const objects = kubeadmCluster('old');
    objects.pool.metadata.labels = {
      'kustomize.toolkit.fluxcd.io/name': 'old',
      'kustomize.toolkit.fluxcd.io/namespace': 'capi',
    };
    await expect(importing(FLEET, all(objects), ONE)).rejects.toThrow("Butler's would have that name too");
  });
});

describe('a HelmRelease of the cluster', () => {
  const withRelease = (spec = {}) => [
    ...all(kubeadmCluster('old')),
    ...releaseInto('old', 'https://charts.example.com', spec),
  ];
  const TAKING = { ...ONE, helmReleases: ['own-probe'] };

  it('is left alone unless it is asked for', async () => {
    const change = await importing(FLEET, withRelease(), ONE);
    expect(synth(change.intent).all('HelmRelease')).toEqual([]);
    expect(notesOf(change)).toContain('own-probe');
  });

  it('is taken over under the names by which Helm knows it', async () => {
    const rendered = synth((await importing(FLEET, withRelease(), TAKING)).intent);
    const { metadata, spec } = rendered.get('HelmRelease');
    expect(spec).toMatchObject({
      releaseName: 'default-own-probe',
      targetNamespace: 'default',
      storageNamespace: 'capi',
    });
    expect(rendered.valuesOf(metadata.name)).toEqual({ greeting: 'hello' });
  });

  it.each([
    [{ values: { password: 'correct-horse' } }, 'holds a credential in values.password'],
    [{ postRenderers: [{ kustomize: {} }] }, 'postRenderers'],
    [{ valuesFrom: [{ kind: 'ConfigMap', name: 'more' }] }, 'ConfigMap'],
  ])('is refused with %j', async (spec, words) => {
    await expect(importing(FLEET, withRelease(spec), TAKING)).rejects.toThrow(words);
  });
});
