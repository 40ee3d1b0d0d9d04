import { join, posix } from 'node:path';
import { load as parseYaml } from 'js-yaml';
import { expect, it } from 'vitest';
import { identityOf } from '../../crds/kinds.js';
import { reviewIntent } from '../../gitops/gate/check.js';
import { snapshotOf } from '../support/change.js';
import { filesIn, load, objectsIn, PROJECT, synth } from '../support/fleet.js';

const stored = filesIn(join(PROJECT, 'test/fixtures/fleet-format-1'));
const where = (files: Record<string, string>, isWanted: (path: string) => boolean) =>
  Object.fromEntries(Object.entries(files).filter(([path]) => isWanted(path)));
const intent = where(stored, (path) => /^(butler\.yaml$|fleet\/)/.test(path));

const today = synth(intent).files;

/** Against the stored rendered/. Today's files stand in for those that the fixture leaves out. */
const reviewOf = (files) => reviewIntent(snapshotOf(files), snapshotOf({ ...today, ...stored }));

it('opens a fleet of format 1, whole', () => {
  const { diagnostics, objects } = load(intent);
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(objects.size).toBe(25);
});

it('plans no change to any of its machines, and the gate agrees', async () => {
  const { plan, diagnostics } = await reviewOf(intent);
  expect(diagnostics).toEqual([]);
  expect(plan.changes.flatMap(({ pools }) => pools)).toEqual([]);
  expect(plan.totals).toEqual({ machinesAdded: 0, machinesRemoved: 0, machinesReplaced: 0 });
});

it('still counts its machines when they do change', async () => {
  const [clusters, management] = ['fleet/teams/web/clusters.yaml', 'fleet/platform/management.yaml'];
  const { plan } = await reviewOf({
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
});

type Units = Record<string, string[]>;

/** The pinned objects that are no longer in their unit. */
const prunedFrom = (files: Record<string, string>, units: Units) =>
  Object.entries(units).flatMap(([unit, pinned]) => {
    const ofUnit = where(files, (path) => posix.dirname(path) === unit && path.endsWith('.yaml'));
    const kept = objectsIn(ofUnit).map(identityOf);
    return pinned.filter((identity) => !kept.includes(identity)).map((identity) => `${unit}: ${identity}`);
  });

const units = parseYaml(stored['objects.yaml']) as Units;

it('keeps each of its objects, under the same name and in the same sync unit', () => {
  expect(prunedFrom(today, units)).toEqual([]);
});

it('keeps its templates, its objects and the Application of each under Argo CD', () => {
  const withoutSecrets = where(intent, (path) => !path.includes('/secrets/'));
  const { files, all } = synth({ ...withoutSecrets, 'butler.yaml': stored['argocd/butler.yaml'] });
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
