import fc from 'fast-check';
import { loadAll } from 'js-yaml';
import { expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { unitsOf } from '../../apps/units/index.js';
import { withValue } from '../../lib/data.js';
import { hasErrors } from '../../gitops/diagnostic.js';
import { render } from '../../gitops/render/render.js';
import { cluster, filesIn, fleetOf, load, PROJECT, resource, synth } from '../support/fleet.js';
import { anyText, anyValue } from '../support/values.js';

const SEED = Number(process.env.BUTLER_TEST_SEED ?? 1);

it('carries any value from intent to what Helm and the API server read, under YAML 1.1 and 1.2', () => {
  const survives = (values: unknown[], note: string) => {
    const addon = resource('TenantAddon', 'own', {
      clusterRef: { name: 'shop' },
      addon: 'grafana',
      values: { values },
    });
    const { files } = synth({
      ...fleetOf([]),
      'fleet/teams/web/shop.json': JSON.stringify(cluster('shop', {}, { annotations: { note } })),
      'fleet/teams/web/addon.json': JSON.stringify(addon),
    });
    const text = ['cluster', 'addons'].map((name) => files[`rendered/clusters/web/shop/${name}.yaml`]).join('---\n');
    for (const version of ['1.1', '1.2'] as const) {
      const objects = parseAllDocuments(text, { version })
        .map((each) => each.toJS())
        .filter(Boolean);
      const map = objects.find(({ kind, metadata }) => kind === 'ConfigMap' && metadata.name.includes('grafana'));
      expect(objects[0].metadata.annotations.note).toBe(note);
      expect(objects.find(({ kind }) => kind === 'TenantAddon').spec.values.values).toEqual(values);
      expect(parse(map.data['values.yaml'], { version }).values).toEqual(values);
    }
  };
  fc.assert(fc.property(fc.array(anyValue, { minLength: 30, maxLength: 30 }), anyText, survives), {
    seed: SEED,
    numRuns: 25,
  });
});

const EXAMPLE = Object.fromEntries(
  Object.entries(filesIn(`${PROJECT}/gitops/example`)).filter(([path]) => /^(butler.yaml|fleet\/.*\.yaml)$/.test(path)),
);
const PATHS = Object.keys(EXAMPLE);

/** Throws only what a user would see as a stack trace. */
function expectDiagnosticsOrManifests(path: string, text: string) {
  const { fleet, diagnostics } = load({ ...EXAMPLE, [path]: text });
  for (const { file, line, message, help } of diagnostics)
    expect([file in EXAMPLE, line >= 1, message !== '', help !== ''], message).toEqual([true, true, true, true]);
  if (!hasErrors(diagnostics)) expect([...render(unitsOf(fleet))].length).toBeGreaterThan(0);
}

const placesIn = (value: unknown, path: (string | number)[] = []): (string | number)[][] =>
  typeof value !== 'object' || value === null
    ? []
    : Object.entries(value).flatMap(([key, each]) => {
        const place = [...path, Array.isArray(value) ? Number(key) : key];
        return [place, ...placesIn(each, place)];
      });

it('gives diagnostics, never a crash, for any value in any field', () => {
  const fields = PATHS.flatMap((path) => placesIn(loadAll(EXAMPLE[path])).map((place) => ({ path, place })));
  const near = fc.constantFrom(
    undefined,
    null,
    '',
    [],
    {},
    [null],
    [{}],
    0,
    -1,
    2 ** 31,
    'constructor',
    '__proto__',
    '../..',
    '-x',
  );
  const mutate = ({ path, place }, value) => {
    const documents = withValue(loadAll(EXAMPLE[path]), place, value) as unknown[];
    expectDiagnosticsOrManifests(path, documents.map((each) => JSON.stringify(each ?? null)).join('\n---\n'));
  };
  const numRuns = Number(process.env.BUTLER_TEST_RUNS ?? 250);
  fc.assert(fc.property(fc.constantFrom(...fields), fc.oneof(near, anyValue), mutate), { seed: SEED, numRuns });
});

it('gives diagnostics, never a crash, for any slip in the text', () => {
  const slip = (path: string, where: number, length: number, inserted: string) => {
    const at = where % EXAMPLE[path].length;
    expectDiagnosticsOrManifests(path, EXAMPLE[path].slice(0, at) + inserted + EXAMPLE[path].slice(at + length));
  };
  const numRuns = Number(process.env.BUTLER_TEST_RUNS ?? 250);
  fc.assert(fc.property(fc.constantFrom(...PATHS), fc.nat(), fc.nat(40), anyText, slip), { seed: SEED, numRuns });
});
