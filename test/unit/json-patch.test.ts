import { ApiObject, App, Chart, JsonPatch } from 'cdk8s';
import { describe, expect, it } from 'vitest';
import { unitsOf } from '../../apps/units/index.js';
import type { Unit } from '../../apps/units/unit.js';
import { ClusterApiResources } from '../../constructs/index.js';
import { render } from '../../gitops/render/render.js';
import { applyOperation } from '../../lib/json-patch.js';
import { cluster, fleetOf, harvesterProvider, load, objectsIn, synth } from '../support/fleet.js';
import { installation } from '../support/installation.js';

describe('one operation', () => {
  const shared = { n: 1 };
  const document = { list: ['a', 'b'], 'x/y': 1, text: 'hi', one: shared, two: shared, unset: undefined };

  it.each([
    ['add', '/list/-', { list: ['a', 'b', null] }],
    ['add', '/list/0', { list: [null, 'a', 'b'] }],
    ['add', '/list/2', { list: ['a', 'b', null] }],
    ['remove', '/list/0', { list: ['b'] }],
    ['replace', '/x~1y', { 'x/y': null }],
    ['replace', '/one/n', { one: { n: null } }],
  ] as const)('%s %s changes that place alone, in a copy', (op, path, changed) => {
    const before = structuredClone(document);
    expect(applyOperation(document, { op, path, value: null })).toEqual({ ...before, ...changed });
    expect(document).toEqual(before);
  });

  it.each([
    ['add', '/no/such/key', 'there is no /no'],
    ['add', '/list/3', 'there is no /list/3'],
    ['add', '/list/last', 'there is no /list/last'],
    ['add', '/text/key', '/text is neither a mapping nor a list'],
    ['replace', '/list/length', 'there is no /list/length'],
    ['replace', '/unset', 'there is no /unset'],
    ['remove', '/one/toString', 'there is no /one/toString'],
  ] as const)('%s %s is refused with the step that is missing', (op, path, message) => {
    expect(() => applyOperation(document, { op, path, value: 1 })).toThrow(new Error(message));
  });
});

it("appends where a cluster's patch adds past the end of a list", () => {
  const operations = [{ op: 'add', path: '/spec/template/spec/preKubeadmCommands/9', value: 'date' }];
  const patches = [{ target: { kind: 'KubeadmConfigTemplate' }, operations }];
  const { spec } = synth(fleetOf([cluster('shop', { patches })])).get('KubeadmConfigTemplate');
  expect(spec.template.spec.preKubeadmCommands).toEqual([expect.stringContaining('prepare-node'), 'date']);
});

describe('addJsonPatch', () => {
  it('reaches every object of a fleet', () => {
    const { fleet } = load(fleetOf([cluster('shop')], [harvesterProvider(), installation()]));
    const patched = unitsOf(fleet).map((unit): Unit => ({
      ...unit,
      build(app) {
        unit.build(app);
        for (const each of app.node.findAll())
          if (ApiObject.isApiObject(each)) each.addJsonPatch(JsonPatch.add('/patched', true));
      },
    }));
    const objects = objectsIn(Object.fromEntries(render(patched)));
    expect(objects.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['Cluster', 'HelmRelease', 'Deployment']));
    expect(objects.filter((each) => !each.patched)).toEqual([]);
  });

  it('reaches the Cluster of ClusterApiResources as its default child', () => {
    const chart = new Chart(new App(), 'app');
    const shop = new ClusterApiResources(chart, 'shop', { spec: {}, provider: harvesterProvider() });
    ApiObject.of(shop).addJsonPatch(JsonPatch.add('/spec/paused', true));
    expect(chart.toJson().filter(({ spec }) => spec.paused)).toMatchObject([{ kind: 'Cluster' }]);
  });
});
