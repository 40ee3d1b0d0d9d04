import { describe, expect, it } from 'vitest';
import { patchableKinds } from '../../constructs/patches/patch-rules.js';
import { cluster, errorsOf, fleetOf, load, synth, toText } from '../support/fleet.js';
import { clusterOn, combinations, fixtures, fleetOn } from '../support/providers/index.js';
import { recipes } from '../support/recipes.js';
import { accepted, patchedFleet, refusedByButler, refusedByWebhooks } from '../support/refused-patches.js';

const said = (diagnostics) => diagnostics.map(({ message, help }) => `${message}; ${help}`);
const WORKERS = { kind: 'KubeadmConfigTemplate' };
const command = (value, target: object = WORKERS) => ({
  target,
  operations: [{ op: 'add', path: '/spec/template/spec/preKubeadmCommands/-', value }],
});
const pace = (rollingUpdate) => ({
  target: { kind: 'MachineDeployment' },
  merge: { spec: { rollout: { strategy: { rollingUpdate } } } },
});
const workersOf = (files) => synth(files).get('KubeadmConfigTemplate').spec.template.spec;

describe("the manual's recipes", () => {
  const stock = workersOf(patchedFleet('hosted'));
  const [script] = stock.files;
  const [prepare] = stock.preKubeadmCommands;
  const cooked = (title) => {
    const files = patchedFleet('hosted', undefined, recipes[title][0].patches);
    expect(load(files).diagnostics).toEqual([]);
    return workersOf(files);
  };

  const kubeletPatch = { path: expect.stringContaining('kubeletconfiguration') };

  it('add a registry mirror once containerd is installed', () => {
    expect(cooked('A registry mirror')).toMatchObject({
      files: [script, kubeletPatch, { path: '/etc/containerd/certs.d/docker.io/hosts.toml' }],
      preKubeadmCommands: [prepare, expect.stringContaining('systemctl restart containerd')],
    });
  });

  it('trust a private CA before anything is downloaded', () => {
    expect(cooked('A private CA')).toMatchObject({
      files: [script, kubeletPatch, { contentFrom: { secret: { name: 'site-ca', key: 'ca.crt' } } }],
      preKubeadmCommands: ['update-ca-trust', prepare],
    });
  });

  it('add boot commands and nothing else', () => {
    const postKubeadmCommands = ['sysctl -w vm.max_map_count=262144'];
    expect(cooked('Extra boot commands')).toEqual({ ...stock, postKubeadmCommands });
  });

  it('install another CNI, which waits for nothing', () => {
    const [spec, addon] = recipes['Another CNI'];
    const { all, get } = synth(fleetOf([cluster('shop', spec), addon]));
    expect(JSON.stringify(all('HelmRelease'))).not.toContain('cilium');
    const calico = all('HelmRelease').find((release) => release.spec.chart?.spec.chart === 'tigera-operator');
    expect(calico.spec.dependsOn).toBeUndefined();
    expect(get('StewardControlPlane').spec.addons.kubeProxy).toEqual({});
  });
});

describe('patches', () => {
  it('apply before hashing, so that they reach the machines of the pool they name and no other', () => {
    const machinePools = [{ name: 'a' }, { name: 'b' }];
    const templatesOf = (patches?) => {
      const { all, get } = synth(fleetOf([cluster('shop', { machinePools, patches })]));
      return all('MachineDeployment').map(({ spec }) => get(WORKERS.kind, spec.template.spec.bootstrap.configRef.name));
    };
    const [a, b] = templatesOf();
    const [patchedA, patchedB] = templatesOf([command('true', { ...WORKERS, pool: 'b' })]);
    expect(patchedA).toEqual(a);
    expect(patchedB.metadata.name).not.toBe(b.metadata.name);
    expect(templatesOf([{ target: WORKERS, merge: { metadata: { labels: { site: 'a' } } } }])).toMatchObject([a, b]);
  });

  it("rename a control plane's machine template too", () => {
    const patch = {
      target: { kind: 'KubevirtMachineTemplate', pool: 'control-plane' },
      merge: { spec: { template: { spec: { virtualMachineTemplate: { metadata: { namespace: 'etcd' } } } } } },
    };
    const nameIn = ({ get }) => get('TalosControlPlane').spec.infrastructureTemplate.name;
    const patched = synth(patchedFleet('talos', [patch]));
    expect(nameIn(patched)).not.toBe(nameIn(synth(patchedFleet('talos'))));
    expect(patched.get(patch.target.kind, nameIn(patched))).toMatchObject(patch.merge);
  });

  it("of the provider come before the cluster's", () => {
    const { preKubeadmCommands } = workersOf(patchedFleet('hosted', [command('second')], [command('first')]));
    expect(preKubeadmCommands.slice(-2)).toEqual(['first', 'second']);
  });

  it('cannot make a control plane prunable', () => {
    const merge = { metadata: { annotations: { 'kustomize.toolkit.fluxcd.io/prune': 'enabled' } } };
    const { get } = synth(patchedFleet('kubeadm', [{ target: { kind: 'KubeadmControlPlane' }, merge }]));
    expect(get('KubeadmControlPlane').metadata.annotations['kustomize.toolkit.fluxcd.io/prune']).toBe('disabled');
  });

  it.each([...refusedByWebhooks, ...refusedByButler])('are refused with "%s" (%s, %#)', (reason, base, patch) => {
    expect(said(errorsOf(patchedFleet(base, [patch])))).toContainEqual(expect.stringContaining(reason));
  });

  it.each(combinations)("are not blamed for Butler's own objects on %s with %s", (name, plane) => {
    const { provider } = fixtures[name];
    const merge = { metadata: { annotations: { site: 'a' } } };
    const patches = [...patchableKinds(provider).keys()].map((kind) => ({ target: { kind }, merge }));
    const patched = { ...provider, spec: { ...provider.spec, patches } };
    const { get, warnings } = synth(fleetOf([clusterOn(name, plane)], [patched]));
    expect(warnings).toEqual([]);
    expect(get('Cluster')).toMatchObject(merge);
  });

  it.each(accepted)('may ask for %s', (_title, base, patch) => {
    expect(load(patchedFleet(base, [patch])).diagnostics).toEqual([]);
  });

  it.each([
    ['aws', 'AWSCluster', { identityRef: null }, 'identityRef cannot be removed'],
    ['proxmox', 'ProxmoxCluster', { ipv4Config: { addresses: ['203.0.113.0/24'] } }, 'set networking.nodeAddresses'],
    ['proxmox', 'ProxmoxCluster', { controlPlaneEndpoint: { host: '203.0.113.40' } }, 'set controlPlane.address'],
  ] as const)("cannot break the rules of %s's webhook", (name, kind, spec, reason) => {
    const files = fleetOn(name, 'kubeadm', { patches: [{ target: { kind }, merge: { spec } }] });
    expect(said(errorsOf(files))).toEqual([expect.stringContaining(reason)]);
  });

  it('are judged together, and a fault is reported at the line of the patch that brought it', () => {
    expect(errorsOf(patchedFleet('hosted', [pace({ maxUnavailable: 1 })], [pace({ maxSurge: 0 })]))).toEqual([]);

    const later = { target: { kind: 'MachineDeployment' }, merge: { spec: { paused: true } } };
    const files = patchedFleet('hosted', [later], [command('true'), pace({ maxSurge: 0 })]);
    const [error, ...others] = errorsOf(files);
    expect(others).toEqual([]);
    expect(error.file).toBe('fleet/platform/platform.yaml');
    const lines = String(toText(files[error.file])).split('\n');
    expect(lines.slice(error.line - 1, error.line + 1).join()).toContain('kind: MachineDeployment');
  });

  it('report a fault once, however many pools have it', () => {
    const spec = { machinePools: [{ name: 'a' }, { name: 'b' }], patches: [pace({ maxSurge: 0 })] };
    expect(errorsOf(fleetOf([cluster('shop', spec)]))).toHaveLength(1);
  });

  it("get a warning for replacing Butler's own commands", () => {
    const merge = { spec: { template: { spec: { preKubeadmCommands: ['true'] } } } };
    expect(load(patchedFleet('hosted', [{ target: WORKERS, merge }])).diagnostics).toMatchObject([
      { severity: 'warning', help: expect.stringContaining('append') },
    ]);
  });

  it.each([
    [command('true', { kind: 'KubeadmConfigTemplates' }), 'did you mean KubeadmConfigTemplate?'],
    [{ target: WORKERS }, 'changes nothing'],
    [command(undefined), 'needs a value'],
  ])('that could do nothing are refused, whoever has them (%#)', (patch, reason) => {
    for (const files of [patchedFleet('hosted', [patch]), patchedFleet('hosted', undefined, [patch])]) {
      expect(said(errorsOf(files))).toEqual([expect.stringContaining(reason)]);
    }
  });

  it('of a provider may wait for a cluster that fits, if there can be one', () => {
    const errors = (target) =>
      said(errorsOf(patchedFleet('hosted', undefined, [{ target, merge: { metadata: { labels: { a: 'b' } } } }])));
    expect(errors({ kind: 'TalosControlPlane' })).toEqual([]);
    expect(errors({ ...WORKERS, pool: 'gpu' })).toEqual([]);
    expect(errors({ kind: 'AWSMachineTemplate' })).toEqual([expect.stringContaining('no cluster on harvester has')]);
    expect(errors({ kind: 'Cluster', pool: 'default' })).toEqual([expect.stringContaining('belongs to no pool')]);
  });

  it('of a cluster must name a pool that it has', () => {
    const errors = errorsOf(patchedFleet('hosted', [command('true', { ...WORKERS, pool: 'gpu' })]));
    expect(said(errors)).toEqual([expect.stringContaining('no KubeadmConfigTemplate in pool gpu')]);
  });
});
