import { posix } from 'node:path';
import { load as parseYaml } from 'js-yaml';
import { expect, it } from 'vitest';
import { AUTHENTICATION_FOLDER, TRUSTING_NOBODY } from '../../crds/authentication.js';
import { identityOf } from '../../crds/kinds.js';
import { deleteCluster } from '../../gitops/operations/delete-cluster.js';
import { updateTemplates } from '../../gitops/operations/kept-templates.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { judge, operate } from '../support/change.js';
import { fixture, intentIn, machineSpecs, upgraded, where } from '../support/first-release.js';
import { load, objectsIn, synth } from '../support/fleet.js';

const stored = fixture('fleet-format-1');
const upgrade = await upgraded(stored);
const { intent, all: today } = upgrade;

it('opens a fleet of format 1, whole', () => {
  const { diagnostics, objects } = load(intentIn(stored));
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(objects.size).toBe(25);
});

it('upgrades it with no change to any of its machines, and the gate agrees', () => {
  const { plan, refusals } = upgrade;
  expect(refusals).toEqual([]);
  expect(plan.changes.flatMap(({ pools }) => pools)).toEqual([]);
  expect(plan.totals).toEqual({ machinesAdded: 0, machinesRemoved: 0, machinesReplaced: 0 });
});

it('upgrades with pools whose image the provider had withdrawn', async () => {
  const path = 'fleet/platform/providers.yaml';
  const providers = stored[path].replace(
    'imageName: default/rocky-9',
    'imageName: default/next, storageClassName: next',
  );
  const naming = (text: string) =>
    text
      .replace('replicas: 3 }', 'replicas: 3, image: default/rocky-9 }')
      .replace('      cpu: 8\n', '$&      image: default/rocky-9\n')
      .replace(
        '  workers: { replicas: 2 }\n',
        '$&  infrastructureOverride: { harvester: { imageName: default/rocky-9 } }\n',
      );
  const clusters = Object.entries(where(stored, (each) => /^fleet\/(teams|clusters)\//.test(each)));
  const pinned = Object.fromEntries(clusters.map(([file, text]) => [file, naming(text)]));
  const { refusals, plan } = await upgraded({ ...stored, ...pinned, [path]: providers });
  expect([refusals, plan.totals.machinesReplaced]).toEqual([[], 0]);
});

it("leaves Steward's etcd the quota that its database may have grown to", () => {
  expect(synth(intent).valuesOf('steward')['steward-etcd'].quotaBackendBytes).toBe(String(8 * 1024 ** 3));
});

it('is not upgraded to a lower quota where only an app could keep the present one', async () => {
  const { 'fleet/platform/management.yaml': management, ...rest } = stored;
  const declared = (more: string) => ({
    ...rest,
    'fleet/generated/management.yaml': management.replace('version: 0.1.0', 'version: 0.2.0') + more,
  });
  await expect(upgraded(declared(''))).rejects.toThrow("would lower the quota of Steward's etcd");
  const stated = declared("  steward: { values: { steward-etcd: { quotaBackendBytes: '8589934592' } } }\n");
  expect((await upgraded(stated)).refusals).toEqual([]);
});

it('still counts its machines when they do change', async () => {
  const [clusters, management] = ['fleet/teams/web/clusters.yaml', 'fleet/platform/management.yaml'];
  const { plan } = await judge(intent, {
    ...intent,
    [clusters]: intent[clusters].replace('replicas: 3 }', 'replicas: 3, memory: 32Gi }'),
    [management]: intent[management].replace('replicas: 2', 'replicas: 3'),
  });
  expect(plan.totals).toEqual({ machinesAdded: 1, machinesRemoved: 0, machinesReplaced: 3 });
});

const templatesIn = (files) =>
  Object.fromEntries(
    objectsIn(files)
      .filter(({ kind }) => kind.endsWith('Template'))
      .map((template) => [identityOf(template), template.spec]),
  );

it('gives each of its templates the same hash and the same content', () => {
  expect(Object.keys(templatesIn(stored))).toHaveLength(20);
  expect(templatesIn(today)).toEqual(templatesIn(stored));
  expect(machineSpecs(objectsIn(today))).toEqual(machineSpecs(objectsIn(stored)));
});

type Units = Record<string, string[]>;

/** A binding cannot change its role, so `butler.members` has taken the place of this one. */
const REPLACED = /^RoleBinding [\w-]+\/butler-members$/;
/** These let members read a lasting admin certificate, and must go. */
const READS_KUBECONFIG = /^Role(Binding)? .*-kubeconfig$/;

/** The pinned objects that are no longer in their unit. */
const prunedFrom = (files: Record<string, string>, units: Units) =>
  Object.entries(units).flatMap(([unit, pinned]) => {
    const ofUnit = where(files, (path) => posix.dirname(path) === unit && path.endsWith('.yaml'));
    const kept = objectsIn(ofUnit).map(identityOf);
    return pinned
      .filter((identity) => !kept.includes(identity) && !REPLACED.test(identity) && !READS_KUBECONFIG.test(identity))
      .map((identity) => `${unit}: ${identity}`);
  });

const units = parseYaml(stored['objects.yaml']) as Units;

it('keeps each of its objects, under the same name and in the same sync unit', () => {
  expect(prunedFrom(today, units)).toEqual([]);
});

it("has its tenants accept no more tokens, and its members read no cluster's kubeconfig", () => {
  const { all, valuesOf, objects } = synth(intent);
  const standalone = [...all('KubeadmControlPlane'), ...all('TalosControlPlane')];
  expect(standalone).toHaveLength(4);
  // Their machines stay, and so go on reading the file.
  for (const { metadata } of standalone)
    expect(valuesOf(`${metadata.name}-authentication`).objects.file.data['config.yaml']).toBe(TRUSTING_NOBODY);
  const mounted = all('ConfigMap').filter(({ metadata }) => metadata.name === 'butler.authentication');
  expect(mounted.map(({ data }) => data['config.yaml'])).toEqual([TRUSTING_NOBODY, TRUSTING_NOBODY]);
  expect(JSON.stringify(all('StewardControlPlane'))).not.toContain('authentication');
  expect(objects.map(identityOf).filter((identity) => READS_KUBECONFIG.test(identity))).toEqual([]);
});

it.each(['KubeadmControlPlane', 'TalosControlPlane'])(
  'tells the machines of a %s to refuse tokens until they are replaced or deleted',
  async (kind) => {
    const [{ metadata }] = synth(intent).all(kind);
    const { name } = metadata;
    async function after(operation: Operation) {
      const { refusals, files } = await operate(intent, operation);
      expect(refusals).toEqual([]);
      const { all, get } = synth(
        intentIn({ ...intent, ...Object.fromEntries([...files].map(([path, text]) => [path, String(text)])) }),
      );
      const release = all('HelmRelease').find((each) => each.metadata.name === `${name}-authentication`);
      return { release, controlPlane: () => JSON.stringify(get(kind, name).spec) };
    }
    const updated = await after(updateTemplates({ name }));
    expect(updated.release).toBeUndefined();
    expect(updated.controlPlane()).not.toContain(AUTHENTICATION_FOLDER);
    // Were it pruned along with the cluster, its uninstall would wait for ever.
    expect((await after(deleteCluster({ name }))).release.spec.suspend).toBe(true);
  },
);

it('keeps its templates, its objects and the Application of each under Argo CD', async () => {
  const withoutSecrets = where(stored, (path) => !path.includes('/secrets/'));
  const moved = await upgraded({ ...withoutSecrets, 'butler.yaml': stored['argocd/butler.yaml'] });
  expect(moved.refusals).toEqual([]);
  const { files, all } = synth(moved.intent);
  expect(machineSpecs(objectsIn(files))).toEqual(machineSpecs(objectsIn(stored)));
  expect(templatesIn(files)).toEqual(templatesIn(stored));
  const common = Object.entries(units).filter(([unit]) => /^rendered\/(clusters|platform)\//.test(unit));
  const own = parseYaml(stored['argocd/objects.yaml']) as Units;
  expect(prunedFrom(files, { ...Object.fromEntries(common), ...own })).toEqual([]);

  const owners = all('Application').flatMap(({ metadata, spec: { source } }) => {
    const layers: string[] = source.directory?.include.match(/[\w-]+/g) ?? ['.'];
    return layers.map((layer) => [posix.join(source.path, layer), metadata.name]);
  });
  expect(Object.fromEntries(owners)).toMatchObject(parseYaml(stored['argocd/applications.yaml']) as object);
});
