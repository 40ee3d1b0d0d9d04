import { loadAll } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { KubeObject } from '../../constructs/kube-object.js';
import { render } from '../../gitops/render/render.js';
import { cluster, errorsOf, fleetOf, harvesterProvider, resource, smallFleet, synth } from '../support/fleet.js';

const withPool = (pool, spec = {}, metadata = {}) =>
  synth(fleetOf([cluster('shop', { machinePools: [{ name: 'default', replicas: 3, ...pool }], ...spec }, metadata)]));
const templatesOf = ({ objects }) => objects.filter(({ kind }) => kind.endsWith('Template'));
const templateNames = (rendered) => templatesOf(rendered).map(({ metadata }) => metadata.name);
const range = (first: number) => ({
  networking: { loadBalancerPool: { start: `192.0.2.${first}`, end: `192.0.2.${first + 1}` } },
});
const withValues = (values) =>
  synth(
    fleetOf([
      cluster('shop'),
      resource('TenantAddon', 'metrics', { clusterRef: { name: 'shop' }, addon: 'prometheus', values }),
    ]),
  );

describe('a hosted cluster on Harvester', () => {
  const { get, all, valuesOf } = synth(smallFleet());

  it('has what Steward and the KubeVirt provider need in order to boot it', () => {
    expect(get('StewardControlPlane').spec).toMatchObject({
      version: 'v1.33.5',
      dataStoreName: 'default',
      addons: { coreDNS: { dnsServiceIPs: ['10.96.0.10'] }, kubeProxy: {}, konnectivity: {} },
    });
    expect(get('KubevirtCluster').metadata.annotations).toHaveProperty(['cluster.x-k8s.io/managed-by']);
    const machine = get('KubevirtMachineTemplate').spec.template.spec;
    expect(machine.virtualMachineBootstrapCheck.checkStrategy).toBe('none');
    expect(machine.virtualMachineTemplate.spec.dataVolumeTemplates).toMatchObject([
      {
        metadata: { annotations: { 'harvesterhci.io/imageId': 'default/rocky-9' } },
        spec: { pvc: { storageClassName: 'longhorn-rocky-9' } },
      },
    ]);
    expect(JSON.stringify(get('KubeadmConfigTemplate'))).not.toContain('cloud-provider');
    expect(get('KubeadmConfigTemplate').spec.template.spec.preKubeadmCommands.join()).toContain('1.33.5');
  });

  it('has a health check that selects its pool', () => {
    expect(get('MachineDeployment').spec.template.metadata.labels).toMatchObject(
      get('MachineHealthCheck').spec.selector.matchLabels,
    );
  });

  it('gets the platform addons and its own, aimed at the tenant, the CNI first', () => {
    const releases = all('HelmRelease');
    const names = ['cert-manager', 'cilium', 'longhorn', 'metallb', 'metallb-pool', 'prometheus', 'traefik'];
    expect(releases.map(({ metadata }) => metadata.name)).toEqual(names.map((name) => `shop-${name}`));
    expect(new Set(releases.map(({ spec }) => spec.kubeConfig.secretRef.name))).toEqual(new Set(['shop-kubeconfig']));
    expect(releases.filter(({ spec }) => !spec.dependsOn).map(({ metadata }) => metadata.name)).toEqual([
      'shop-cilium',
    ]);
    expect(valuesOf('shop-metallb-pool').objects.pool.spec.addresses).toEqual(['192.0.2.16-192.0.2.23']);
    expect(valuesOf('shop-prometheus').server.retention).toBe('30d');
  });

  it("takes the image's StorageClass from the provider", () => {
    const provider = harvesterProvider({
      images: [{ name: 'default/node', kubernetesVersion: 'v1.34.3', storageClassName: 'lh-1234' }],
    });
    const template = synth(fleetOf([cluster('shop')], [provider])).get('KubevirtMachineTemplate');
    expect(
      template.spec.template.spec.virtualMachineTemplate.spec.dataVolumeTemplates[0].spec.pvc.storageClassName,
    ).toBe('lh-1234');
  });

  it('does not guess a StorageClass where the provider has to name them', () => {
    const provider = harvesterProvider({
      harvester: { ...harvesterProvider().spec.harvester, storageClassName: 'lh-1234' },
    });
    const withImage = (image) =>
      errorsOf(fleetOf([cluster('shop', { machinePools: [{ name: 'a', image }] })], [provider]));
    expect(withImage('rocky-9')).toEqual([]);
    expect(withImage('default/rocky-8')).toMatchObject([{ help: expect.stringContaining('storageClassName') }]);
  });

  it('warns when a kubeadm pool is given what looks like a Talos image', () => {
    expect(withPool({}).warnings).toEqual([]);
    const image = 'default/talos-1.9';
    const provider = harvesterProvider({ images: [{ name: image, storageClassName: 'lh-1234' }] });
    expect(
      synth(fleetOf([cluster('shop', { machinePools: [{ name: 'a', image }] })], [provider])).warnings,
    ).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('Talos'), source: expect.stringContaining('talos-1.9') },
    ]);
  });

  it('emits the pinned API versions, and nothing that a controller fills in', () => {
    const { objects, files } = synth(smallFleet());
    const versions = Object.fromEntries(objects.map(({ kind, apiVersion }) => [kind, apiVersion.split('/').at(-1)]));
    expect(versions).toMatchObject({
      Cluster: 'v1beta2',
      MachineDeployment: 'v1beta2',
      MachineHealthCheck: 'v1beta2',
      KubeadmConfigTemplate: 'v1beta2',
      KubevirtCluster: 'v1alpha1',
      StewardControlPlane: 'v1alpha1',
    });
    const { bootstrap, infrastructureRef } = get('MachineDeployment').spec.template.spec;
    for (const reference of [
      get('Cluster').spec.controlPlaneRef,
      get('Cluster').spec.infrastructureRef,
      bootstrap.configRef,
      infrastructureRef,
    ]) {
      expect(Object.keys(reference).sort()).toEqual(['apiGroup', 'kind', 'name']);
      expect(get(reference.kind, reference.name).apiVersion).toContain(`${reference.apiGroup}/`);
    }
    expect(files['rendered/clusters/payments/shop/cluster.yaml']).not.toMatch(
      /controlPlaneEndpoint|^status:|Timestamp|: null/m,
    );
  });
});

describe('templates', () => {
  it('get a new name and reference for each change, and no name ever gets another spec', () => {
    const steps = [
      withPool({}),
      withPool({ memory: '16Gi' }),
      withPool({ memory: '16Gi' }, { timeServers: ['ntp.example.com'] }),
    ];
    const references = steps.map(({ get }) => get('MachineDeployment').spec.template.spec);
    expect(references[1].infrastructureRef).not.toEqual(references[0].infrastructureRef);
    expect(references[2].bootstrap).not.toEqual(references[1].bootstrap);
    const specs = new Map();
    for (const { metadata, spec } of steps.flatMap(templatesOf)) {
      expect(specs.get(metadata.name) ?? spec).toEqual(spec);
      specs.set(metadata.name, spec);
    }
    expect(specs.size).toBe(4);
    expect(templatesOf(steps[2])).toHaveLength(2);
  });

  it('keep their names through key order, labels, replicas and spelling', () => {
    const names = templateNames(withPool({ memory: '8Gi', labels: { a: '1', b: '2' } }));
    const respelt = withPool(
      {
        labels: { b: '2', a: '1', 'node-role.kubernetes.io/web': '' },
        replicas: 9,
        memory: '8192Mi',
        rollout: { maxSurge: 2 },
      },
      { controlPlane: { version: '1.34.3' } },
      { labels: { env: 'prod' } },
    );
    expect(templateNames(respelt)).toEqual(names);
  });

  // If this fails, the change replaces every such machine of every user.
  it('have the names that released versions gave them', () => {
    expect(templateNames(synth(smallFleet()))).toEqual(['shop-default-c45a68b654', 'shop-default-83eee5790d']);
  });
});

describe('names', () => {
  const named = (name, pool) => fleetOf([cluster(name, { machinePools: [{ name: pool }] })]);

  it('fit in 63 characters for the longest legal pair, and one more character fails', () => {
    const { objects, get } = synth(named('c'.repeat(30), 'p'.repeat(15)));
    const disk = `${get('MachineDeployment').metadata.name}-abcde-fghij-root`;
    const own = objects.filter(({ metadata }) => metadata.namespace === 'web' && !metadata.name.includes('-values-'));
    expect(Math.max(disk.length, ...own.map(({ metadata }) => metadata.name.length))).toBe(63);
    expect(errorsOf(named('c'.repeat(30), 'p'.repeat(16)))).toMatchObject([{ help: expect.stringContaining('by 1') }]);
    expect(errorsOf(named('c'.repeat(45), 'p'))).toMatchObject([{ help: expect.stringContaining('at most 44') }]);
  });

  it.each([
    [
      'a pool',
      [
        cluster('a-b', { machinePools: [{ name: 'c' }] }),
        cluster('a', { machinePools: [{ name: 'b-c' }], ...range(40) }),
      ],
      'a-b-c',
    ],
    ["Steward's Secrets", [cluster('a'), cluster('a-admin', range(40))], 'a-admin-kubeconfig'],
  ])('that collide in %s name both clusters', (_, clusters, name) => {
    const [{ message }, ...others] = errorsOf(fleetOf(clusters));
    for (const part of [name, ...clusters.map(({ metadata }) => `web/${metadata.name}`)])
      expect(message).toContain(part);
    expect(others).toEqual([]);
  });

  it("that collide across namespaces, as in Steward's datastore, are refused", () => {
    const files = {
      ...fleetOf([cluster('a-b')]),
      'fleet/clusters/b.yaml': cluster('b', range(40), { namespace: 'web-a' }),
    };
    expect(errorsOf(files)).toMatchObject([{ message: expect.stringContaining('web-a/b and web/a-b') }]);
  });
});

describe('Helm values', () => {
  it('keep ${…} byte for byte, and opt out of substitution', () => {
    const { valuesOf, objects } = withValues({ a: '${HOME}', b: '$${x}' });
    expect(valuesOf('shop-prometheus')).toMatchObject({ a: '${HOME}', b: '$${x}' });
    const holders = objects.filter((object) => JSON.stringify(object).includes('${'));
    expect(holders.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['ConfigMap', 'TenantAddon']));
    for (const { metadata } of holders)
      expect(metadata.annotations['kustomize.toolkit.fluxcd.io/substitute']).toBe('disabled');
    expect(objects.filter(({ spec }) => spec?.postBuild)).toEqual([]);
  });

  it('keep a null, and a key that cdk8s chokes on', () => {
    const values = { server: { resources: { limits: { cpu: null } } }, constructor: { a: 1 } };
    expect(withValues(values).valuesOf('shop-prometheus')).toMatchObject(values);
  });

  it('change what the release refers to when they change', () => {
    const [one, two] = [1, 2].map((a) => withValues({ a }).get('HelmRelease', 'shop-prometheus').spec.valuesFrom);
    expect(one).not.toEqual(two);
  });
});

describe('autoscaling', () => {
  it('gives each pool either replicas or both bounds, and can describe a Node when there is none', () => {
    const batch = {
      name: 'batch',
      autoscaling: { min: 0, max: 5 },
      cpu: 8,
      labels: { job: 'batch' },
      taints: [{ key: 'job', value: 'batch', effect: 'NoSchedule' }],
    };
    const { get } = synth(fleetOf([cluster('shop', { machinePools: [{ name: 'default', replicas: 2 }, batch] })]));
    expect(get('MachineDeployment', 'shop-default').spec.replicas).toBe(2);
    expect(get('MachineDeployment', 'shop-default').metadata.annotations).toBeUndefined();
    expect(get('MachineDeployment', 'shop-batch').spec).not.toHaveProperty('replicas');
    expect(get('MachineDeployment', 'shop-batch').metadata.annotations).toMatchObject({
      'cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size': '0',
      'cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size': '5',
      'capacity.cluster-autoscaler.kubernetes.io/cpu': '8',
      'capacity.cluster-autoscaler.kubernetes.io/memory': '8Gi',
      'capacity.cluster-autoscaler.kubernetes.io/labels': 'job=batch',
      'capacity.cluster-autoscaler.kubernetes.io/taints': 'job=batch:NoSchedule',
    });
    const pod = get('Deployment', 'shop-autoscaler').spec.template.spec;
    expect(pod.containers[0].args).toContain('--node-group-auto-discovery=clusterapi:namespace=web,clusterName=shop');
    expect(pod.volumes[0].secret.secretName).toBe('shop-kubeconfig');
    expect(withPool({}).all('Deployment')).toEqual([]);
  });
});

describe('the rendered tree', () => {
  it('holds two objects of one name in two namespaces', () => {
    const { all } = synth({
      ...fleetOf([cluster('shop')]),
      'fleet/clusters/shop.yaml': cluster('shop', range(40), { namespace: undefined }),
    });
    expect(
      all('Cluster')
        .map(({ metadata }) => metadata.namespace)
        .sort(),
    ).toEqual(['butler-tenants', 'web']);
  });

  it('refuses an object or a path that two units would write', () => {
    const unit = (path, name) => ({
      folder: '',
      input: null,
      build: (app) =>
        void new KubeObject(app.file(path), 'A', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } }),
    });
    expect([...render([unit('a.yaml', 'a'), unit('b.yaml', 'b')])]).toHaveLength(2);
    expect(() => [...render([unit('a.yaml', 'a'), unit('b.yaml', 'a')])]).toThrow('both a.yaml and b.yaml');
    expect(() => [...render([unit('a.yaml', 'a'), unit('a.yaml', 'b')])]).toThrow('a.yaml');
  });

  it("gains only the new cluster's files when one is added", () => {
    const [before, after] = [[cluster('shop')], [cluster('blog', range(40)), cluster('shop')]].map(
      (each) => synth(fleetOf(each)).files,
    );
    expect(after).toMatchObject(before);
    const added = Object.keys(after).filter((path) => !(path in before));
    expect(added.length).toBeGreaterThan(0);
    for (const path of added)
      expect(path).toMatch(/^rendered\/(clusters\/web\/blog\/|namespaces\/web\/cluster-blog\.yaml$)/);
  });

  it('does not depend on the names or order of files and documents', () => {
    const documents = (Object.values(smallFleet()).flatMap((text) => loadAll(text)) as object[]).reverse();
    expect(synth({ 'fleet/platform/everything.yml': documents }).files).toEqual(synth(smallFleet()).files);
  });
});
