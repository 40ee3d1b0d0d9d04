// test/lab/other-tools.test.ts holds the readings themselves to helm and kubectl.
import { describe, expect, it } from 'vitest';
import { rewrite } from '../../gitops/intent/rewrite.js';
import { fixture, intentIn, machineSpecs, upgraded } from '../support/first-release.js';
import { cluster, errorsOf, fleetOf, load, objectsIn, synth, toText } from '../support/fleet.js';

const CLUSTERS = 'fleet/teams/web/clusters.yaml';
const PINNED = { 'butler.yaml': { name: 'fleet', tool: { version: '0.2.0' } } };

describe('what Go and YAML 1.2 read differently', () => {
  const patch = {
    target: { kind: 'KubeadmConfigTemplate' },
    merge: { spec: { template: { spec: { verbosity: 77 } } } },
  };
  const patched = (written: string) => ({
    ...fleetOf([]),
    [CLUSTERS]: String(toText(cluster('shop', { patches: [patch] }))).replace('77', written),
  });

  it.each(['011', '0b1001', '0X9', '0_9'])('is read in a patch as kubectl reads it: %s', (written) => {
    expect(synth({ ...patched(written), ...PINNED }).get('KubeadmConfigTemplate').spec.template.spec.verbosity).toBe(9);
  });

  it('is refused in a fleet without a pin only if release 0.1.0 took it for text', () => {
    expect(errorsOf(patched('011'))).toEqual([]);
    expect(errorsOf(patched('0X9'))).toContainEqual(
      expect.objectContaining({ source: expect.stringContaining('0X9'), help: expect.stringContaining('upgrade') }),
    );
  });

  it('keeps its spelling through an edit', () => {
    const text = 'spec:\n  version: 1\n  values:\n    mode: 0755\n    debug: no\n';
    expect(rewrite(text, { spec: { version: 2, values: { mode: 493, debug: false } } })).toBe(text.replace('1', '2'));
  });
});

describe('text that release 0.1.0 stored, and that Go takes for a number', () => {
  const original = fixture('fleet-format-1');
  const COMMAND = 'sysctl -w vm.max_map_count=262144';
  // The fixture with other text in one patch, both in its intent and in what was rendered from that.
  const stored = Object.fromEntries(
    Object.entries(original).map(([path, text]) => [
      path,
      text.replaceAll(COMMAND, path === CLUSTERS ? '0X1F' : '"0X1F"'),
    ]),
  );
  const patchIn = (files) =>
    JSON.stringify(load(intentIn(files)).fleet.intent.resources).match(/"postKubeadmCommands":(.*?\])/)[1];

  it('stays text until the upgrade, with a warning', () => {
    expect(patchIn(stored)).toBe('["0X1F"]');
    const found = load(intentIn(stored)).diagnostics.filter(({ message }) => message.includes('otherwise than'));
    expect(found).toMatchObject([{ severity: 'warning', file: CLUSTERS, line: 20 }]);
  });

  it('is quoted by the upgrade, which replaces no machine', async () => {
    const { all, plan, errors } = await upgraded(stored);
    expect([errors, plan.totals.machinesReplaced]).toEqual([[], 0]);
    expect(all[CLUSTERS]).toContain('postKubeadmCommands: ["0X1F"]');
    expect(patchIn(all)).toBe('["0X1F"]');
    expect(machineSpecs(objectsIn(all))).toEqual(machineSpecs(objectsIn(stored)));
  });
});
