import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { contentHash } from '../../constructs/hash.js';
import { cluster, errorsOf, fleetOf, harvesterProvider, load, resource, synth } from '../support/fleet.js';
import { clusterOn, fleetOn } from '../support/providers/index.js';

const shop = (controlPlane, spec = {}) =>
  cluster('shop', { controlPlane: { version: 'v1.34.3', ...controlPlane }, ...spec });
const fleet = (controlPlane, config = {}) =>
  fleetOf([shop(controlPlane)], [harvesterProvider(), resource('ButlerConfig', 'butler', config)]);
const said = (diagnostics) => diagnostics.map(({ message, help }) => `${message}; ${help}`);

const ingress = { mode: 'Ingress', hostname: '*.k8s.example.com', address: '192.0.2.1' };
const gateway = { ...ingress, mode: 'Gateway', gatewayRef: { name: 'edge' } };
const host = 'shop.web.k8s.example.com';

describe('a hosted control plane', () => {
  const specOf = (files) => synth(files).get('StewardControlPlane').spec;

  it.each([30, 31, 32, 33, 34])("takes Steward's newer defaults from a kubelet of 1.%i", (minor) => {
    const { get } = synth(fleet({ version: `v1.${minor}.0` }));
    const { files, joinConfiguration } = get('KubeadmConfigTemplate').spec.template.spec;
    const patches = files.filter(({ path }) => dirname(path) === joinConfiguration.patches.directory);
    expect(patches.map(({ path, content }) => [basename(path), JSON.parse(content)])).toEqual([
      [
        expect.stringMatching(/^kubeletconfiguration[^.+]*\+merge\.json$/),
        { crashLoopBackOff: null, imagePullCredentialsVerificationPolicy: null, failCgroupV1: null },
      ],
    ]);
  });

  it("leaves them to a kubelet of Steward's own version", () => {
    const { get } = synth(fleet({ version: 'v1.35.0' }));
    expect(JSON.stringify(get('KubeadmConfigTemplate'))).not.toContain('patches');
  });

  it('has its fixed address both advertised and given to its Service', () => {
    expect(specOf(fleet({ address: '192.0.2.5', certSANs: ['api.example.com'] })).network).toEqual({
      serviceType: 'LoadBalancer',
      serviceAddress: '192.0.2.5',
      serviceAnnotations: { 'metallb.io/loadBalancerIPs': '192.0.2.5' },
      certSANs: ['api.example.com'],
    });
  });

  it('requests CPU and memory for each component that its intent does not size', () => {
    const scheduler = { limits: { memory: '1Gi' } };
    expect(specOf(fleet({ resources: { scheduler } }))).toMatchObject({
      apiServer: { resources: { requests: { cpu: '200m', memory: '512Mi' } } },
      controllerManager: { resources: { requests: { cpu: '50m', memory: '128Mi' } } },
    });
    expect(specOf(fleet({ resources: { scheduler } })).scheduler.resources).toEqual(scheduler);
  });

  it('keeps its data in the chosen datastore', () => {
    expect(specOf(fleet({})).dataStoreName).toBe('default');
    expect(specOf(fleet({ dataStoreRef: { name: 'gold' } })).dataStoreName).toBe('gold');
  });

  it("is reached through the platform's Ingress by kubectl, pods and Cilium", () => {
    const { get, all, valuesOf, warnings } = synth(fleet({}, { controlPlaneExposure: ingress }));
    const { network, addons } = get('StewardControlPlane').spec;
    expect(network).toEqual({ serviceType: 'ClusterIP', ingress: { hostname: host, controllerType: 'traefik' } });
    expect(addons.tcpProxy).toEqual({ hostAliases: [{ ip: '192.0.2.1', hostnames: [host] }] });
    expect(valuesOf('shop-cilium')).toMatchObject({ k8sServiceHost: host, k8sServicePort: 443 });
    expect([...all('Ingress'), ...warnings]).toEqual([]);
  });

  it('is reached through a Gateway on port 6443', () => {
    const { get, valuesOf } = synth(fleet({ exposure: gateway }));
    expect(get('StewardControlPlane').spec.network).toEqual({
      serviceType: 'ClusterIP',
      gateway: { hostname: host, parentRefs: [{ name: 'edge', namespace: 'butler-system' }] },
    });
    expect(valuesOf('shop-cilium')).toMatchObject({ k8sServiceHost: host, k8sServicePort: 6443 });
  });

  it("gets a route for the Nodes' tunnel where Steward makes none", () => {
    const { get } = synth(fleet({ exposure: { ...ingress, controllerType: 'haproxy', ingressClassName: 'edge' } }));
    expect(get('Ingress')).toMatchObject({
      metadata: { namespace: 'web', annotations: { 'haproxy.org/ssl-passthrough': 'true' } },
      spec: {
        ingressClassName: 'edge',
        rules: [
          {
            host: 'shop.web.konnectivity.example.com',
            http: { paths: [{ backend: { service: { name: 'shop', port: { number: 8132 } } } }] },
          },
        ],
      },
    });
  });

  it("lets a cloud controller start before the pods' proxy, which waits for it", () => {
    const envOf = (name) => [
      { name: 'KUBERNETES_SERVICE_HOST', value: `${name}-gateway.web.k8s.example.com` },
      { name: 'KUBERNETES_SERVICE_PORT', value: '6443' },
    ];
    const on = (name) => synth(fleetOn(name, 'gateway'));
    expect(on('aws').valuesOf('aws-gateway-cloud-controller').env).toEqual(envOf('aws'));
    expect(on('nutanix').valuesOf('nutanix-gateway-cloud-controller').extraEnv).toEqual(envOf('nutanix'));
    const [{ kustomize }] = on('azure').get('HelmRelease', 'azure-gateway-cloud-controller').spec.postRenderers;
    expect(kustomize.patches.flatMap(({ patch }) => parse(patch).spec.template.spec.containers)).toEqual([
      { name: 'cloud-controller-manager', env: envOf('azure') },
      { name: 'cloud-node-manager', env: envOf('azure') },
    ]);
  });

  it("completes its exposure from the platform's, unless it chooses another mode", () => {
    const config = { controlPlaneExposure: { ...ingress, ingressClassName: 'edge' } };
    expect(specOf(fleet({ exposure: { hostname: 'shop.k8s.example.org' } }, config)).network.ingress).toMatchObject({
      hostname: 'shop.k8s.example.org',
      className: 'edge',
    });
    const own = specOf(fleet({ exposure: { mode: 'LoadBalancer' } }, config));
    expect(own.network).toEqual({ serviceType: 'LoadBalancer' });
    expect(own.addons.tcpProxy).toBeUndefined();
  });

  it('shares its host name with no other cluster', () => {
    const two = (hostname) => {
      const controlPlane = { exposure: { ...ingress, hostname } };
      return fleetOf([shop(controlPlane), cluster('blog', { controlPlane, networking: {} })]);
    };
    expect(errorsOf(two('*.k8s.example.com'))).toEqual([]);
    expect(said(errorsOf(two('api.k8s.example.com')))).toEqual([
      expect.stringMatching(/both need the host name api.k8s.example.com; .*wildcard/),
    ]);
  });

  it("warns that pods need the shared proxy's address", () => {
    const { diagnostics } = load(fleet({ exposure: { ...ingress, address: undefined } }));
    expect(diagnostics).toMatchObject([{ severity: 'warning', message: expect.stringContaining('exposure.address') }]);
  });

  it.each([
    [{ exposure: { mode: 'Ingress' } }, 'mode Ingress needs exposure.hostname'],
    [{ exposure: { ...gateway, gatewayRef: undefined } }, 'mode Gateway needs exposure.gatewayRef'],
    [{ exposure: { hostname: 'a.k8s.example.com' } }, 'exposure.hostname has no effect in mode LoadBalancer'],
    [{ exposure: { ...gateway, mode: 'Ingress' } }, 'exposure.gatewayRef has no effect in mode Ingress'],
    [{ exposure: { ...gateway, controllerType: 'nginx' } }, 'exposure.controllerType has no effect in mode Gateway'],
    [{ exposure: { ...ingress, hostname: '*.example.com' } }, 'lacks ".k8s."'],
    [{ exposure: { ...gateway, hostname: '192.0.2.9' } }, 'is not a DNS name'],
    [{ exposure: { ...gateway, hostname: 'API.example.com' } }, 'is not a DNS name'],
    [{ exposure: ingress, address: '192.0.2.5' }, 'has no address of its own'],
    [{ memory: '8Gi' }, 'controlPlane.memory has no effect'],
    [{ version: 'v1.36.0' }, 'not supported by a hosted control plane'],
  ])('refuses %j', (controlPlane, reason) => {
    expect(said(errorsOf(fleet(controlPlane)))).toEqual([expect.stringContaining(reason)]);
  });
});

describe('a standalone kubeadm control plane', () => {
  const standalone = (controlPlane = {}, config = {}) =>
    fleet({ type: 'standalone', address: '192.0.2.9', ...controlPlane }, config);
  const specOf = (controlPlane = {}) => synth(standalone(controlPlane)).get('KubeadmControlPlane').spec;

  it('runs on three machines that are checked, renewed and never pruned', () => {
    const { get, all } = synth(standalone({ certSANs: ['api.example.com'] }));
    const { metadata, spec } = get('KubeadmControlPlane', get('Cluster').spec.controlPlaneRef.name);
    expect(metadata.annotations['kustomize.toolkit.fluxcd.io/prune']).toBe('disabled');
    expect(spec).toMatchObject({
      replicas: 3,
      version: 'v1.34.3',
      rollout: { before: { certificatesExpiryDays: 30 } },
    });
    expect(spec.kubeadmConfigSpec.clusterConfiguration.apiServer).toEqual({ certSANs: ['api.example.com'] });
    const { kind, name } = spec.machineTemplate.spec.infrastructureRef;
    expect(get(kind, name).metadata.name).toMatch(/^shop-control-plane-[0-9a-f]{10}$/);
    expect(get('MachineHealthCheck', 'shop-control-plane').spec.selector.matchLabels).toEqual({
      'cluster.x-k8s.io/cluster-name': 'shop',
      'cluster.x-k8s.io/control-plane': '',
    });
    expect(all('StewardControlPlane')).toEqual([]);
  });

  it("registers its first machine like the others, with kubeadm's own taint", () => {
    const { initConfiguration, joinConfiguration } = specOf().kubeadmConfigSpec;
    expect(initConfiguration).toEqual(joinConfiguration);
    expect(initConfiguration.nodeRegistration.name).toBe('{{ v1.local_hostname }}');
    expect(initConfiguration.nodeRegistration.taints).toBeUndefined();
  });

  it.each(['harvester', 'nutanix', 'proxmox'] as const)(
    'announces its address on %s, and cannot do without one',
    (name) => {
      const { address, ...rest } = clusterOn(name, 'kubeadm').spec.controlPlane;
      const { files } = synth(fleetOn(name, 'kubeadm')).get('KubeadmControlPlane').spec.kubeadmConfigSpec;
      const pod = parse(files.find(({ path }) => path === '/etc/kubernetes/manifests/kube-vip.yaml').content);
      expect(pod.spec.containers[0].env).toContainEqual({ name: 'address', value: address });
      expect(said(errorsOf(fleetOn(name, 'kubeadm', { controlPlane: rest })))).toEqual([
        expect.stringContaining('needs controlPlane.address'),
      ]);
    },
  );

  it('leaves the address to a cloud', () => {
    expect(JSON.stringify(synth(fleetOn('aws', 'kubeadm')).get('KubeadmControlPlane'))).not.toContain('kube-vip');
    const controlPlane = { ...clusterOn('aws', 'kubeadm').spec.controlPlane, address: '192.0.2.5' };
    expect(said(errorsOf(fleetOn('aws', 'kubeadm', { controlPlane })))).toEqual([
      expect.stringContaining('controlPlane.address has no effect'),
    ]);
  });

  it('lets kube-vip find its own API server before the Node has an address', () => {
    const { files } = synth(fleetOn('nutanix', 'kubeadm')).get('KubeadmControlPlane').spec.kubeadmConfigSpec;
    const contentAt = (wanted) => files.find(({ path }) => path === wanted).content;
    const { containers, volumes } = parse(contentAt('/etc/kubernetes/manifests/kube-vip.yaml')).spec;
    const mount = containers[0].volumeMounts.find(({ mountPath }) => mountPath === '/etc/hosts');
    const { hostPath } = volumes.find(({ name }) => name === mount.name);
    expect(contentAt(hostPath.path)).toMatch(/^127\.0\.0\.1 .*\bkubernetes$/m);
  });

  it('lends kube-vip super-admin.conf on the first machine only, and only during kubeadm init', () => {
    const config = synth(fleetOn('proxmox', 'kubeadm')).get('KubeadmControlPlane').spec.kubeadmConfigSpec;
    const folder = mkdtempSync(join(tmpdir(), 'butler-kube-vip-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const manifest = join(folder, 'kube-vip.yaml');
    writeFileSync(manifest, config.files.find(({ path }) => path.endsWith('/kube-vip.yaml')).content);
    const pathsAfter = (command) => {
      execFileSync('sh', ['-c', command.replace(/\/(run\/kubeadm|etc\/kubernetes\/manifests)\//g, '')], {
        cwd: folder,
      });
      const { volumes, containers } = parse(readFileSync(manifest, 'utf8')).spec;
      return [volumes[0].hostPath.path, containers[0].volumeMounts[0].mountPath].map((path) => basename(path));
    };
    expect(pathsAfter(config.preKubeadmCommands.at(-1))).toEqual(['admin.conf', 'admin.conf']);
    writeFileSync(join(folder, 'kubeadm.yaml'), '');
    expect(pathsAfter(config.preKubeadmCommands.at(-1))).toEqual(['super-admin.conf', 'admin.conf']);
    expect(pathsAfter(config.postKubeadmCommands[0])).toEqual(['admin.conf', 'admin.conf']);
  });

  it("gives a cloud's load balancer twenty minutes", () => {
    const config = synth(fleetOn('azure', 'kubeadm')).get('KubeadmControlPlane').spec.kubeadmConfigSpec;
    expect([config.initConfiguration.timeouts, config.joinConfiguration.timeouts]).toEqual(
      Array(2).fill({ controlPlaneComponentHealthCheckSeconds: 1200 }),
    );
  });

  it('leaves Nodes to the cloud controller where there is one', () => {
    const config = synth(fleetOn('aws', 'kubeadm')).get('KubeadmControlPlane').spec.kubeadmConfigSpec;
    const external = [{ name: 'cloud-provider', value: 'external' }];
    expect(config.initConfiguration.nodeRegistration.kubeletExtraArgs).toEqual(external);
    expect(config.clusterConfiguration.controllerManager.extraArgs).toContainEqual(external[0]);
  });

  it('keeps its configuration from release to release, since any change replaces machines', () => {
    const hashOn = (name) =>
      contentHash(synth(fleetOn(name, 'kubeadm')).get('KubeadmControlPlane').spec.kubeadmConfigSpec);
    expect(['harvester', 'nutanix'].map(hashOn)).toMatchInlineSnapshot(`
      [
        "cd7d8552ad",
        "c3063faef8",
      ]
    `);
  });

  it('replaces machines for a new size, but not for a new count', () => {
    expect(specOf({ replicas: 5 })).toEqual({ ...specOf(), replicas: 5 });
    expect(specOf({ memory: '8Gi' }).machineTemplate).not.toEqual(specOf().machineTemplate);
  });

  it("ignores the platform's settings for hosted control planes", () => {
    const config = { controlPlaneExposure: ingress, defaultControlPlaneResources: { apiServer: {} } };
    expect(synth(standalone({}, config)).get('KubeadmControlPlane').spec).toEqual(specOf());
  });

  it.each([
    [{ replicas: 4 }, 'must be odd; use 3 or 5'],
    [{ cpu: 1 }, 'use at least 2'],
    [{ exposure: ingress }, 'controlPlane.exposure has no effect'],
    [{ dataStoreRef: { name: 'gold' } }, 'controlPlane.dataStoreRef has no effect'],
    [{ resources: { apiServer: {} } }, 'controlPlane.resources has no effect'],
  ])('refuses %j', (controlPlane, reason) => {
    expect(said(errorsOf(standalone(controlPlane)))).toEqual([expect.stringContaining(reason)]);
  });
});
