// The life of a cluster after its import.
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { withCodeOwners } from '../../gitops/ci/code-owners.js';
import { enableAddon } from '../../gitops/operations/addons.js';
import { createCluster } from '../../gitops/operations/create-cluster.js';
import { deleteCluster } from '../../gitops/operations/delete-cluster.js';
import { findCluster, findLabelled } from '../../gitops/operations/find.js';
import { deleteTeam } from '../../gitops/operations/teams.js';
import { exportClusters } from '../../gitops/export.js';
import { updateTemplates } from '../../gitops/operations/kept-templates.js';
import { addPool, scaleCluster } from '../../gitops/operations/pools.js';
import { releaseCluster } from '../../gitops/operations/release-cluster.js';
import { upgradeCluster } from '../../gitops/operations/upgrade.js';
import { judge, operate } from '../support/change.js';
import { errorsOf, fleetOf, harvesterProvider, load, resource, smallFleet, synth } from '../support/fleet.js';
import { importing } from '../support/importing.js';
import { all, classyCluster, goTenant, kubeadmCluster, OPENSTACK } from '../support/running-clusters.js';
import { setPaused } from '../../gitops/operations/interventions.js';

const FILE = 'fleet/teams/payments/capi_old.yaml';
const ONE = { name: 'old', team: 'payments' };
const old = { name: 'old' };
const counts = ({ plan: { totals } }) => [totals.machinesAdded, totals.machinesRemoved, totals.machinesReplaced];

const { intent } = await importing(smallFleet(), all(kubeadmCluster('old', { provider: OPENSTACK })), ONE);

function edited(edit: (spec: any, metadata: any) => unknown, files = intent) {
  const document = parse(files[FILE]);
  edit(document.spec, document.metadata);
  return { ...files, [FILE]: document };
}
const patch = (path: string, value: string, pool?: string) => ({
  target: { kind: 'OpenStackMachineTemplate', pool },
  operations: [{ op: 'replace', path: `/spec/template/spec/${path}`, value }],
});

describe('a cluster of a provider with no module', () => {
  it('scales with no machine replaced', async () => {
    const change = await operate(intent, scaleCluster({ ...old, replicas: 5 }));
    expect([change.refusals, counts(change)]).toEqual([[], [3, 0, 0]]);
    expect(synth(change.intent).get('MachineDeployment', 'old-md-0').spec.replicas).toBe(5);
  });

  it('is resized by a patch, under a new name for the template', async () => {
    const after = edited((spec) => (spec.patches = [patch('flavor', 'huge', 'md-0')]));
    const change = await judge(intent, after);
    expect([change.refusals, counts(change)]).toEqual([[], [0, 0, 2]]);
    const rendered = synth(after);
    const { name } = rendered.get('MachineDeployment', 'old-md-0').spec.template.spec.infrastructureRef;
    expect(name).toMatch(/^old-md-0-\w+$/);
    expect(rendered.get('OpenStackMachineTemplate', name).spec.template.spec.flavor).toBe('huge');
  });

  it('is not upgraded while its image names the old version, and is once that is patched', async () => {
    const { refusals } = await operate(intent, upgradeCluster(old, 'v1.34.3'));
    expect(refusals).toEqual(Array(2).fill(expect.stringContaining('path: /spec/template/spec/image/filter/name')));
    const change = await judge(
      intent,
      edited((spec) => {
        spec.controlPlane.version = 'v1.34.3';
        spec.patches = [patch('image/filter/name', 'ubuntu-kube-v1.34.3')];
      }),
    );
    expect([change.refusals, counts(change)]).toEqual([[], [0, 0, 5]]);
  });

  it('refuses a field that could not reach its objects, and a pool that nothing could make', async () => {
    const messages = (edit) => errorsOf(edited(edit)).map(({ message }) => message);
    expect(messages((spec) => (spec.machinePools[0].image = 'other'))).toEqual([
      'spec.machinePools[0].image cannot reach the objects that were imported',
    ]);
    expect(messages((spec) => spec.machinePools.push({ name: 'more', replicas: 1 }))).toEqual([
      'Butler cannot make the machines of pool more',
    ]);
  });

  it('takes an addon', async () => {
    const change = await operate(intent, enableAddon(old, 'metrics-server', {}));
    expect(change.refusals).toEqual([]);
    expect(synth(change.intent).get('HelmRelease', 'old-metrics-server')).toMatchObject({
      metadata: { namespace: 'capi' },
      spec: { kubeConfig: { secretRef: { name: 'old-kubeconfig' } } },
    });
  });

  it('takes a platform addon when it is asked for', async () => {
    const change = await operate(intent, enableAddon(old, 'cert-manager', {}));
    expect(change.refusals).toEqual([]);
    expect(synth(change.intent).get('HelmRelease', 'old-cert-manager').metadata.namespace).toBe('capi');
  });

  it('is not upgraded while its machines would install the old minor version', async () => {
    const objects = kubeadmCluster('old', { provider: { ...OPENSTACK, machine: { flavor: 'large' } } });
    objects.bootstrap.spec.template.spec.preKubeadmCommands = ['add-repository https://pkgs.example.com/v1.33/rpm/'];
    const before = (await importing(smallFleet(), all(objects), ONE)).intent;
    expect((await operate(before, upgradeCluster(old, 'v1.33.5'))).refusals).toEqual([]);
    expect((await operate(before, upgradeCluster(old, 'v1.34.3'))).refusals).toEqual([
      expect.stringContaining('still names 1.33 in spec.template.spec.preKubeadmCommands[0]'),
    ]);
  });

  it("is found by its team's name", async () => {
    const loaded = load(intent);
    const names = (clusters) => clusters.map(({ cluster }) => cluster.metadata.name).sort();
    expect(names([findCluster(loaded, { name: 'payments/old' })])).toEqual(['old']);
    expect(names(findLabelled(loaded, {}, 'payments'))).toEqual(['old', 'shop']);
    expect(exportClusters(loaded, { namespace: 'payments' })).toHaveLength(2);
    await expect(operate(intent, deleteTeam('payments'))).rejects.toThrow(/still has .*old/);
  });

  it('is deleted only by a tombstone, which counts its machines', async () => {
    const without = Object.fromEntries(Object.entries(intent).filter(([path]) => path !== FILE));
    expect((await judge(intent, without)).refusals).toEqual([expect.stringContaining('cluster delete')]);
    const change = await operate(intent, deleteCluster(old));
    expect([counts(change), change.plan.rating]).toEqual([[0, 5, 0], 'destructive']);
  });
});

describe("a team's quota", () => {
  it('counts the imported machines', async () => {
    const { refusals } = await operate(intent, scaleCluster({ ...old, replicas: 16 }));
    expect(refusals).toEqual([expect.stringContaining('quota of nodes: 21, where 20')]);
  });

  it('counts the size that the platform states, where the template tells none', async () => {
    const team = resource('Team', 'web', { resourceLimits: { maxCPUCores: 50 } });
    const fleet = { 'fleet/platform/platform.yaml': [team, harvesterProvider()] };
    const objects = all(kubeadmCluster('old', { provider: OPENSTACK }));
    const stated = await importing(fleet, objects, { name: 'old', team: 'web', size: { cpu: 10 } });
    expect(stated.refusals).toEqual([]);
    const { refusals } = await operate(stated.intent, scaleCluster({ ...old, replicas: 6 }));
    expect(refusals).toEqual([expect.stringContaining('quota of CPUs: 90, where 50')]);
    const unstated = await importing(fleet, objects, { name: 'old', team: 'web' });
    expect(unstated.refusals).toEqual([]);
    expect((await operate(unstated.intent, scaleCluster({ ...old, replicas: 3 }))).refusals).toEqual([
      expect.stringContaining('the quota cannot count the cpu of pool md-0'),
    ]);
  });
});

describe('who may change it', () => {
  const refusalsFor = async (login: string, after, before = intent) => (await judge(before, after, { login })).refusals;

  it("lets the team's operator scale it, and not its viewer", async () => {
    const after = edited((spec) => (spec.machinePools[0].replicas = 3));
    expect(await refusalsFor('pay-operator', after)).toEqual([]);
    expect(await refusalsFor('pay-viewer', after)).not.toEqual([]);
  });

  it.each([
    ['its objects', (spec) => (spec.imported.infrastructure.spec.identityRef.name = 'theirs')],
    ['its template', (spec) => (spec.templates['md-0'].machine.labels = { a: 'b' })],
    ['a patch of its template', (spec) => (spec.patches = [patch('flavor', 'huge', 'md-0')])],
    ['its size for quotas', (spec) => (spec.machinePools[0].cpu = 1)],
    ['switching on Cilium', (spec) => (spec.addons = { cni: {} })],
    ["its Cluster's labels", (_, metadata) => (metadata.labels.cni = 'other')],
  ])('leaves %s to a platform admin', async (_, edit) => {
    expect(await refusalsFor('pay-admin', edited(edit))).toContainEqual(expect.stringContaining('platform admin'));
    expect(await refusalsFor('platform-admin', edited(edit))).toEqual([]);
  });

  it('leaves importing and releasing to a platform admin', async () => {
    const released = (await operate(intent, releaseCluster(old))).intent;
    for (const [before, after] of [
      [smallFleet(), intent],
      [intent, released],
    ]) {
      expect(await refusalsFor('pay-admin', after, before)).toContainEqual(expect.stringContaining('platform admin'));
      expect(await refusalsFor('platform-admin', after, before)).toEqual([]);
    }
  });

  it('makes the team a code owner of all that its changes touch', async () => {
    const syntax = { pattern: (path) => path, searched: [] };
    const lines = withCodeOwners('', load(intent).fleet, syntax, []).split('\n');
    const owned = lines.filter((line) => line.includes('@pay-operator')).map((line) => line.split(' ')[0]);
    const { changed } = await operate(intent, setPaused(old, true));
    const ofTeam = owned.filter((path) => /payments|old/.test(path));
    expect(changed.filter((path) => !ofTeam.some((each) => path.startsWith(each)))).toEqual([]);
  });

  it('lets the team read the rest of the namespace only if the import says so, and no other team is there', async () => {
    const readsAll = (files) => {
      const { subjects = [] } = synth(files)
        .all('RoleBinding')
        .find(({ metadata }) => metadata.name === 'butler.members' && metadata.namespace === 'capi');
      return subjects.length > 0;
    };
    const given = edited((spec) => (spec.imported.withNamespace = true));
    const fleet = { ...given, 'fleet/platform/web.yaml': resource('Team', 'web', {}) };
    const shared = (await importing(fleet, all(kubeadmCluster('theirs')), { team: 'web' })).intent;
    expect([intent, given, shared].map(readsAll)).toEqual([false, true, false]);
  });
});

describe('a cluster of a ClusterClass', async () => {
  const classy = (await importing(smallFleet(), all(classyCluster('old')), ONE)).intent;
  const topologyIn = (files) => synth(files).get('Cluster', 'old').spec.topology;

  it('is scaled and upgraded through its topology', async () => {
    const scaled = await operate(classy, scaleCluster({ ...old, replicas: 3 }));
    expect([scaled.refusals, counts(scaled), scaled.plan.rating]).toEqual([[], [1, 0, 0], 'safe']);
    const upgraded = await operate(scaled.intent, upgradeCluster(old, 'v1.34.3'));
    expect([upgraded.refusals, counts(upgraded)]).toEqual([[], [0, 0, 4]]);
    expect(topologyIn(upgraded.intent)).toMatchObject({
      version: 'v1.34.3',
      workers: { machineDeployments: [{ name: 'md-0', class: 'worker', replicas: 3 }] },
    });
  });

  it('counts a new variable as replacing every machine', async () => {
    const after = edited((spec) => (spec.imported.cluster.spec.topology.variables = [{ name: 'a', value: 1 }]), classy);
    expect(counts(await judge(classy, after))).toEqual([0, 0, 3]);
  });
});

describe("a Go Butler tenant with Butler's provider", () => {
  it.each([false, true])("moves to Butler's templates as a replacement (Talos: %s)", async (talos) => {
    const before = await importing(fleetOf([]), all(goTenant('old', { talos })), { ...old, provider: 'lab' });
    const change = await operate(before.intent, updateTemplates(old));
    expect([change.refusals, counts(change)]).toEqual([[], [0, 0, 2]]);
    const rendered = synth(change.intent);
    const { selector, template } = rendered.get('MachineDeployment', 'old-workers').spec;
    expect(selector).toEqual(goTenant('old').pool.spec.selector);
    expect(template.spec.infrastructureRef.name).toBe(rendered.get('KubevirtMachineTemplate').metadata.name);
    expect(Object.keys(template.spec.bootstrap)).toEqual(['configRef']);
  });

  it('takes a new pool', async () => {
    const before = await importing(fleetOf([]), all(goTenant('old')), { ...old, provider: 'lab' });
    const change = await operate(before.intent, addPool(old, { name: 'more', replicas: 1 }));
    expect([change.refusals, counts(change)]).toEqual([[], [1, 0, 0]]);
  });
});

describe('a released cluster', async () => {
  const change = await operate(intent, releaseCluster(old));

  it('loses no machine, and nothing is rendered for it', () => {
    expect([change.refusals, counts(change)]).toEqual([[], [0, 0, 0]]);
    expect(synth(change.intent).files).toEqual(synth(smallFleet()).files);
  });

  it('keeps its name from a new cluster, and can be imported again', async () => {
    const withTeam = { ...change.intent, 'fleet/platform/capi.yaml': resource('Team', 'capi', {}) };
    const create = createCluster({ ...old, namespace: 'capi', spec: {} });
    await expect(operate(withTeam, create)).rejects.toMatchObject({ help: expect.stringContaining('import') });
    const again = await importing(change.intent, all(kubeadmCluster('old', { provider: OPENSTACK })), ONE);
    expect([again.refusals, counts(again), again.intent]).toEqual([[], [0, 0, 0], intent]);
  });
});
