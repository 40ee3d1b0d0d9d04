import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { clusterData, describeCluster } from '../../cli/print/clusters.js';
import { exportCluster } from '../../gitops/export.js';
import { SourceFile } from '../../gitops/intent/source-file.js';
import { inventoryWith } from '../../gitops/inventory.js';
import { apply } from '../../gitops/operations/apply.js';
import { deleteCluster } from '../../gitops/operations/delete-cluster.js';
import { updateTemplates } from '../../gitops/operations/kept-templates.js';
import { scaleCluster } from '../../gitops/operations/pools.js';
import { sectionsOf } from '../../gitops/plan/describe.js';
import { judge, operate } from '../support/change.js';
import { asMerged, fixture, intentIn, machineSpecs, upgraded, type Texts } from '../support/first-release.js';
import { errorsOf, load, objectsIn, PROJECT, resource, synth, toText } from '../support/fleet.js';

const CLUSTERS = 'fleet/teams/web/clusters.yaml';
const PLATFORM = 'fleet/platform/platform.yaml';
const NONE = { machinesAdded: 0, machinesRemoved: 0, machinesReplaced: 0 };

const stored = fixture('clusters-0.1.0');
const upgrade = await upgraded(stored);
const { intent } = upgrade;

const clusterIn = ({ after }, name: string) => after.fleet.clusters.find(({ source }) => source.metadata.name === name);
const behindIn = (change, name: string) => clusterIn(change, name).behind.map(({ pool }) => pool);

/** Replaces the first `from` at or after `anchor`. */
function edit(files: Texts, path: string, anchor: string, from: string | RegExp, to: string): Texts {
  const start = files[path].indexOf(anchor);
  const text = files[path].slice(0, start) + files[path].slice(start).replace(from, () => to);
  if (start < 0 || text === files[path]) throw new Error(`${path} has no ${from} after ${anchor}`);
  return { ...files, [path]: text };
}
const editCluster = (name: string, from: string | RegExp, to: string, files: Texts = intent) =>
  edit(files, CLUSTERS, `name: ${name} }`, from, to);

describe('a fleet of an earlier release', () => {
  it('opens with no error, and is told to upgrade by any other change', async () => {
    const { diagnostics } = load(intentIn(stored));
    expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
    expect(diagnostics.find(({ message }) => message.includes('controlPlane.address'))?.help).toContain(
      'run `butleradm upgrade`',
    );
    await expect(operate(asMerged(stored), scaleCluster({ name: 'aws-talos', replicas: 3 }))).rejects.toMatchObject({
      help: expect.stringContaining('`butleradm upgrade`'),
    });
  });

  it.each(['flux', 'argocd'])('upgrades under %s with nothing changed that machines are made from', async (engine) => {
    const settings = `${stored['butler.yaml']}engine: ${engine}\nrepositoryUrl: https://git.example.com/fleet.git\n`;
    const { refusals, plan, all } =
      engine === 'flux' ? upgrade : await upgraded({ ...stored, 'butler.yaml': settings });
    expect(refusals).toEqual([]);
    expect(plan.totals).toEqual(NONE);
    expect(Object.keys(machineSpecs(objectsIn(stored)))).toHaveLength(52);
    expect(machineSpecs(objectsIn(all))).toEqual(machineSpecs(objectsIn(stored)));
  });

  it('is told what changes in place on its machines', () => {
    const fields = upgrade.plan.changes.find(({ name }) => name === 'aws-hosted')!.fields.map(({ field }) => field);
    expect(fields).toContain('MachineDeployment aws-hosted-default: spec.template.spec.deletion');
    expect(fields).not.toContainEqual(expect.stringContaining('substitute'));
  });

  it('keeps the endpoint that Harvester gave a standalone cluster', () => {
    const specs = (files) =>
      objectsIn(files)
        .filter(({ kind }) => kind === 'KubevirtCluster')
        .map(({ spec }) => spec);
    expect(specs(upgrade.all)).toEqual(specs(stored));
  });

  it('keeps the failure domain that a Talos pool on Nutanix is in', () => {
    const cluster = objectsIn(upgrade.all).find(
      ({ kind, metadata }) => kind === 'NutanixCluster' && metadata.name === 'nutanix-talos',
    );
    expect(cluster.spec.failureDomains).toMatchObject([{ name: 'annex' }]);
  });

  it('keeps only what differs, and leaves every line of the intent where it was', () => {
    expect(behindIn(upgrade, 'aws-talos')).toEqual([]);
    expect(Object.keys(clusterIn(upgrade, 'aws-hosted').source.spec.templates.default)).toEqual([
      'release',
      'insteadOf',
      'bootstrap',
    ]);
    expect(intent[CLUSTERS].replace(/^ {2}templates:\n( {4}.*\n|\n)+/gm, '')).toBe(stored[CLUSTERS]);
  });

  it('writes down the Proxmox node that templates were taken from, so that a pool can still be resized', async () => {
    const unnamed = Object.entries(stored).map(([path, text]) => [path, text.replace('    templateNode: pve1\n', '')]);
    const change = await upgraded(Object.fromEntries(unnamed));
    expect(change.after.fleet.providers.get('proxmox')?.spec.proxmox?.templateNode).toBe('pve1');
    expect(change.plan.totals).toEqual(NONE);
    expect((await operate(change.intent, scaleCluster({ name: 'proxmox-kubeadm', cpu: 8 }))).refusals).toEqual([]);
  });

  it('has nothing more to write the second time', async () => {
    expect((await upgraded(upgrade.all)).changed).toEqual([]);
  });

  it('keeps the same templates through a further release, whose own are others again', async () => {
    const older = (text: string) =>
      text
        .replace(/insteadOf: .*/g, `insteadOf: a${'0'.repeat(31)}`)
        .replace(/^ {2}version: "?\d.*/m, '  version: 0.1.5');
    const paths = ['butler.yaml', CLUSTERS, 'fleet/generated/edge.yaml'];
    const files = { ...upgrade.all, ...Object.fromEntries(paths.map((path) => [path, older(intent[path])])) };
    expect(load(intentIn(files)).fleet.excused).toContainEqual(
      expect.objectContaining({
        until: 'upgrade',
        subject: expect.objectContaining({ metadata: { name: 'edge', namespace: 'web' } }),
      }),
    );
    const again = await upgraded(files);
    expect(again.refusals).toEqual([]);
    expect(again.rendered.size).toBe(0);
    expect(clusterIn(again, 'edge').behind).toMatchObject([{ release: '0.1.0' }]);
  });

  it.each([
    [
      'spec.machinePools[default].cpu of cluster web/proxmox-hosted',
      editCluster('proxmox-hosted', 'replicas: 2', 'replicas: 2, cpu: 8', stored),
    ],
    ['ProviderConfig proxmox', edit(stored, PLATFORM, 'proxmox', 'storage: ceph', 'storage: local')],
  ])('does not hide an edit that was never rendered: %s', async (what, files) => {
    await expect(upgraded(files)).rejects.toThrow(`rendered/ is behind the intent in ${what}`);
  });

  const withPatch = (kind: string, path: string) => {
    const patches = [{ target: { kind }, operations: [{ op: 'replace', path, value: 60 }] }];
    const rendered = 'rendered/clusters/web/azure-kubeadm/cluster.yaml';
    const line = `spec:\n  patches: ${JSON.stringify(patches)}\n`;
    return edit(
      editCluster('azure-kubeadm', 'spec:\n', line, stored),
      rendered,
      'kind: TenantCluster',
      'spec:\n',
      line,
    );
  };

  it.each([
    ['MachineDeployment', '/spec/template/spec/deletion/nodeDrainTimeoutSeconds'],
    ['KubeadmControlPlane', '/spec/machineTemplate/spec/deletion/nodeDrainTimeoutSeconds'],
  ])('does not drop a patch of a %s that no kept template could stand for', async (kind, path) => {
    await expect(upgraded(withPatch(kind, path))).rejects.toThrow(
      'would lose spec.patches[0] of cluster web/azure-kubeadm',
    );
  });

  it("lets a patch be that the control plane's kept configuration stands for", async () => {
    const { refusals, plan } = await upgraded(withPatch('KubeadmControlPlane', '/spec/kubeadmConfigSpec/verbosity'));
    expect(refusals).toEqual([]);
    expect(plan.totals).toEqual(NONE);
  });
});

describe('a pool that keeps its templates', () => {
  it('is told of in the plan and by `cluster get`, with what it lacks', () => {
    const lacks = expect.stringContaining('the kubelet of a new worker does not start');
    const behind = [{ pool: 'default', release: '0.1.0', reasons: expect.arrayContaining([lacks]) }];
    expect(upgrade.plan.changes.find(({ name }) => name === 'edge')?.behind).toEqual(behind);
    expect(sectionsOf(upgrade.plan).find(({ heading }) => heading.endsWith('web/edge'))?.lines).toEqual(
      expect.arrayContaining(['pool default is behind, and keeps the templates of Butler 0.1.0:', lacks]),
    );
    const entry = inventoryWith(upgrade.after, []).find(({ source }) => source.metadata.name === 'edge')!;
    expect(clusterData(entry)).toMatchObject({ behind });
    expect(describeCluster({ ...entry, live: { state: 'Absent' } })).toContain('cluster update-templates edge -n web');
    expect(clusterIn(upgrade, 'azure-kubeadm').behind.flatMap(({ reasons }) => reasons)).not.toContainEqual(lacks);
  });

  it.each(['aws-hosted', 'harvester-kubeadm'])('goes on keeping them as it grows: %s', async (name) => {
    const change = await operate(intent, scaleCluster({ name, replicas: 4 }));
    expect(change.refusals).toEqual([]);
    expect(change.plan.totals.machinesReplaced).toBe(0);
    expect(behindIn(change, name)).toContain('default');
  });

  it('gives them up when a command resizes it, and no other pool does', async () => {
    const change = await operate(intent, scaleCluster({ name: 'proxmox-kubeadm', cpu: 8 }));
    expect(change.refusals).toEqual([]);
    expect(change.plan.totals).toEqual({ ...NONE, machinesReplaced: 2 });
    expect(Object.keys(clusterIn(change, 'proxmox-kubeadm').source.spec.templates)).toEqual(['control-plane']);
  });

  it('does not go back to them when a command undoes a resize by hand', async () => {
    const resized = editCluster('proxmox-kubeadm', 'replicas: 2', 'replicas: 2, cpu: 8');
    const change = await operate(resized, scaleCluster({ name: 'proxmox-kubeadm', cpu: 4 }));
    expect(change.plan.totals).toEqual({ ...NONE, machinesReplaced: 2 });
    expect(behindIn(change, 'proxmox-kubeadm')).toEqual(['control-plane']);
  });

  const withMirror = resource('ButlerInstallation', 'butler', {
    version: '0.1.0',
    image: 'example.com/butler',
    imageMirror: 'mirror.example.com',
  });
  const onlyProxmox = (files: Texts) => ({
    ...files,
    [CLUSTERS]: files[CLUSTERS].split(/^---\n/m).find((text) => text.includes('name: proxmox-kubeadm }'))!,
    'fleet/generated/edge.yaml': '',
  });
  const alone = onlyProxmox(intent);
  const inCluster = (from: string, to: string) => editCluster('proxmox-kubeadm', from, to, alone);

  it.each([
    ['its size', inCluster('replicas: 2', 'replicas: 2, memory: 16Gi'), ['default']],
    [
      'its taints',
      inCluster('replicas: 2', 'replicas: 2, taints: [{ key: a, effect: PreferNoSchedule }]'),
      ['default'],
    ],
    ['certSANs', inCluster('type: standalone', 'type: standalone, certSANs: [api.example.com]'), ['control-plane']],
    ['a patch', inCluster('/etc/motd', '/etc/issue'), ['control-plane']],
    [
      'the ProviderConfig',
      edit(alone, PLATFORM, 'proxmox', 'storage: ceph', 'storage: local'),
      ['control-plane', 'default'],
    ],
    [
      'the ButlerConfig',
      edit(alone, PLATFORM, 'ButlerConfig', 'spec:\n', 'spec:\n  defaultTimeServers: [ntp.example.com]\n'),
      ['control-plane', 'default'],
    ],
    ['the installation', { ...alone, 'fleet/platform/butler.yaml': withMirror }, ['control-plane', 'default']],
    ['its rollout', inCluster('replicas: 2', 'replicas: 2, rollout: { maxSurge: 2 }'), []],
    ["the provider's endpoint", edit(alone, PLATFORM, 'proxmox', 'pve.example.com', 'pve2.example.com'), []],
  ])('gives them up after a hand edit of %s only if that replaces machines', async (_what, files, pools) => {
    const change = await judge(alone, files);
    const replaced = change.plan.changes.flatMap((each) => each.pools.filter((pool) => pool.machinesReplaced > 0));
    expect(replaced.map(({ name }) => name).sort()).toEqual(pools);
    expect(clusterIn(change, 'proxmox-kubeadm').lapsed).toEqual(pools);
    expect(change.after.diagnostics.filter(({ message }) => message.includes('no longer used'))).toHaveLength(
      pools.length,
    );
  });

  it('gives them up for a new Kubernetes version, which Talos templates do not hold', () => {
    expect(behindIn(upgrade, 'harvester-talos')).toContain('default');
    const next = load(editCluster('harvester-talos', 'v1.34.3', 'v1.34.4'));
    expect(behindIn({ after: next }, 'harvester-talos')).toEqual([]);
  });

  it.each([
    ['azure-kubeadm', undefined, 5],
    ['azure-kubeadm', 'control-plane', 3],
    ['edge', undefined, 1],
    ['aws-talos', undefined, 0],
  ])('gives them up when asked: %s, pool %s', async (name, pool, machinesReplaced) => {
    const change = await operate(intent, updateTemplates({ name }, pool));
    expect(change.refusals).toEqual([]);
    expect(change.plan.totals).toEqual({ ...NONE, machinesReplaced });
    expect(behindIn(change, name)).toEqual(pool ? ['default'] : []);
    for (const { name: replaced, replacedBy } of change.plan.changes.flatMap(({ pools }) => pools))
      expect(replacedBy).toEqual([{ field: `spec.templates.${replaced}`, before: 'kept', after: 'current' }]);
  });

  it('names the pools when asked for one that is not there', async () => {
    await expect(operate(intent, updateTemplates({ name: 'edge' }, 'defualt'))).rejects.toMatchObject({
      help: 'did you mean default?',
    });
  });

  it.each(['aws-hosted', 'harvester-kubeadm'])(
    'keeps them when its original file is applied again: %s',
    async (name) => {
      const original = stored[CLUSTERS].split(/^---\n/m).find((text) => text.includes(`name: ${name} }`))!;
      const again = await operate(
        intent,
        apply({ files: [new SourceFile('mine.yaml', Buffer.from(original))], namespace: 'web' }),
      );
      expect(again.changed).toEqual([]);
    },
  );

  it('does not hand them to a copy', async () => {
    const [copy] = exportCluster(upgrade.after.fleet, clusterIn(upgrade, 'aws-hosted'), 'copy');
    expect(copy.spec).not.toHaveProperty('templates');

    const [whole] = exportCluster(upgrade.after.fleet, clusterIn(upgrade, 'aws-hosted'));
    const renamed = toText({ ...whole, metadata: { name: 'copy', namespace: 'web' } });
    const created = await operate(intent, apply({ files: [new SourceFile('copy.yaml', Buffer.from(renamed))] }));
    expect(clusterIn(created, 'copy').source.spec).not.toHaveProperty('templates');
  });

  it('may keep a template of any name and kind', async () => {
    const machine =
      '      machine: { apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: VSphereMachineTemplate, name: theirs, spec: { template: {} } }\n';
    const { files } = await operate(
      editCluster('aws-hosted', '      bootstrap:\n', `${machine}      bootstrap:\n`),
      scaleCluster({ name: 'aws-hosted', replicas: 2 }),
    );
    const objects = objectsIn({
      'rendered/cluster.yaml': String(files.get('rendered/clusters/web/aws-hosted/cluster.yaml')),
    });
    expect(objects.filter(({ kind }) => kind.endsWith('MachineTemplate'))).toMatchObject([
      { kind: 'VSphereMachineTemplate', metadata: { name: 'theirs', namespace: 'web' } },
    ]);
    expect(objects.find(({ kind }) => kind === 'MachineDeployment').spec.template.spec.infrastructureRef).toMatchObject(
      { kind: 'VSphereMachineTemplate', name: 'theirs' },
    );
  });
});

describe('intent that only an earlier release accepts', () => {
  it.each([
    ['harvester-kubeadm', 'needs controlPlane.address'],
    ['proxmox-hosted', 'two files have the path'],
    ['nutanix-hosted', 'every worker is tainted'],
    ['nutanix-talos', 'annex'],
  ])('has to be mended before the machines are replaced: %s', async (name, message) => {
    await expect(operate(intent, updateTemplates({ name }))).rejects.toMatchObject({
      diagnostics: expect.arrayContaining([
        expect.objectContaining({ severity: 'error', message: expect.stringContaining(message) }),
      ]),
    });
  });

  it.each(['harvester-kubeadm', 'harvester-talos'])(
    'can take a new version once a patch states its endpoint: %s',
    async (name) => {
      const next = editCluster(name, 'v1.34.3', 'v1.34.4');
      expect(errorsOf(next)).toMatchObject([{ help: expect.stringContaining('state its present endpoint') }]);
      const addressed = editCluster(name, 'type: standalone', 'type: standalone, address: 192.0.2.99');
      expect((await judge(intent, addressed)).refusals).toEqual([
        expect.stringContaining('state its present endpoint'),
      ]);
      const [, patch] = /```yaml\n(patches:\n[^`]*)```/.exec(
        readFileSync(join(PROJECT, 'docs/guides/upgrading.md'), 'utf8'),
      )!;
      const patched = editCluster(name, 'spec:\n', `spec:\n${patch.replace(/^(?=.)/gm, '  ')}`, next);
      const { refusals, plan } = await judge(intent, patched);
      expect(refusals).toEqual([]);
      expect(plan.totals).toEqual({ ...NONE, machinesReplaced: 5 });
      const endpointIn = (files: Texts) =>
        objectsIn(files).find(({ kind, metadata }) => kind === 'KubevirtCluster' && metadata.name === name).spec;
      expect(endpointIn(synth(patched).files)).toEqual(endpointIn(stored));
    },
  );

  it('does not keep its cluster from being deleted', async () => {
    const { refusals, plan } = await operate(intent, deleteCluster({ name: 'harvester-kubeadm' }));
    expect(refusals).toEqual([]);
    expect(plan.totals.machinesRemoved).toBe(5);
  });

  it('cannot be brought back once it is mended, though the templates are still kept', async () => {
    const mended = editCluster(
      'nutanix-hosted',
      '  machinePools:\n',
      '  machinePools:\n    - { name: open, replicas: 2 }\n',
    );
    const { refusals, plan } = await judge(intent, mended);
    expect(refusals).toEqual([]);
    expect(plan.totals).toEqual({ ...NONE, machinesAdded: 2 });
    expect((await judge(mended, intent)).refusals).toContainEqual(expect.stringContaining('every worker is tainted'));
  });

  it('does not cover a new patch that does not fit', () => {
    const patch =
      '  patches: [{ target: { kind: KubeadmConfigTemplate }, operations: [{ op: remove, path: /spec/nothing }] }]\n';
    expect(errorsOf(editCluster('aws-hosted', 'spec:\n', `spec:\n${patch}`))).toMatchObject([
      { message: expect.stringContaining('does not fit') },
    ]);
  });
});

describe('the gate', () => {
  const people = toText([
    resource('User', 'platform', { email: 'platform@example.com', forgeLogin: 'platform', isPlatformAdmin: true }),
    resource('User', 'member', { email: 'member@example.com', forgeLogin: 'member' }),
  ]) as string;
  const base = {
    ...edit(
      intent,
      PLATFORM,
      'kind: Team',
      'spec: {}',
      'spec: { access: { users: [{ name: member@example.com, role: admin }] } }',
    ),
    'fleet/platform/people.yaml': people,
  };
  const member = { login: 'member' };

  it('lets only a platform admin write templates, since quotas count the stated size', async () => {
    const larger = editCluster('harvester-kubeadm', 'cores: 4', 'cores: 64', base);
    const renamed = editCluster('harvester-kubeadm', /name: harvester-kubeadm-default-\w+/, 'name: larger', larger);
    expect((await judge(base, renamed, member)).refusals).toContainEqual(
      expect.stringContaining('may not write the templates of pool default'),
    );
    const admin = { login: 'platform' };
    expect((await judge(base, renamed, admin)).refusals).toEqual([expect.stringContaining('--replace-machines')]);
    expect((await judge(base, larger, admin)).refusals).toEqual([
      expect.stringContaining('cannot change while it keeps its name'),
    ]);
  });

  it('lets a team give them up', async () => {
    const change = await operate(base, updateTemplates({ name: 'aws-hosted' }), { author: member });
    expect(change.refusals).toEqual([]);
  });

  it('still wants a word for machines that a change of the platform replaces', async () => {
    const change = await judge(
      base,
      edit(base, PLATFORM, 'azure', 'userAssignedIdentities/machines', 'userAssignedIdentities/others'),
    );
    expect(change.refusals).toEqual([expect.stringContaining('whose own intent does not change')]);
  });

  it.each([
    [
      'aws-hosted',
      /^ {14}files:/m,
      '              format: ignition\n              files:',
      'Ignition needs a feature gate',
    ],
    [
      'azure-kubeadm',
      /^ {8}files:/m,
      '        format: ignition\n        files:',
      'in templates.control-plane.config, Ignition',
    ],
    [
      'aws-hosted',
      'apiVersion: bootstrap.cluster.x-k8s.io/v1beta2',
      'apiVersion: rbac.authorization.k8s.io/v1',
      'apiVersion',
    ],
    [
      'aws-hosted',
      '      bootstrap:\n',
      '      config: { files: [] }\n      bootstrap:\n',
      'only a control plane has this',
    ],
  ])('holds kept templates to the rules for patches: %#', (name, from, to, message) => {
    expect(errorsOf(editCluster(name, from, to))).toMatchObject([
      { file: CLUSTERS, message: expect.stringContaining(message) },
    ]);
  });
});
