import fc from 'fast-check';
import { load, YAML11_SCHEMA } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { toYaml, toYamlInOrder } from '../../lib/yaml.js';
import { rewrite } from '../../gitops/intent/rewrite.js';
import { AMBIGUOUS_WORDS, anyValue } from '../support/values.js';

const readers = [
  (text) => parse(text, { version: '1.1' }),
  (text) => parse(text, { version: '1.2' }),
  (text) => load(text),
  (text) => load(text, { schema: YAML11_SCHEMA }),
];

function expectToSurvive(value) {
  const text = toYaml({ value });
  for (const read of readers)
    expect(JSON.stringify(read(text).value), text).toBe(JSON.stringify(readers[2](text).value));
  expect(readers[2](text)).toEqual({ value });
}

describe('the YAML writer', () => {
  it.each(AMBIGUOUS_WORDS)('keeps %s a string, as key and value, under YAML 1.1 and 1.2', (text) =>
    expectToSurvive({ [text]: text }),
  );

  it('keeps numbers, long keys and many lines', () => {
    expectToSurvive([1e21, 1e-7, 0.5, -3, { ['k'.repeat(2000)]: 1 }, 'a\n  b\n\nc\n', 'a\n\n', ' a\nb', 'a\n---\nb']);
  });

  it('keeps any value', () => {
    fc.assert(
      fc.property(anyValue, (value) => expectToSurvive(value)),
      { seed: 1, numRuns: 1500 },
    );
  });
});

describe('rewriting YAML in place', () => {
  const text = `# About it.
name: 'shop' # its name
pools:
  # The first.
  - name: a
    size: 1   # tiny
  # The second.
  - name: b
    size: 2

tags: {a: 1}
empty: {}
`;
  const edited = (change) => {
    const wanted = load(text);
    change(wanted);
    return rewrite(text, wanted);
  };

  it.each([
    ['a number', (d) => (d.pools[0].size = 10), 'size: 1 ', 'size: 10 '],
    ['a string in its own quotes', (d) => (d.name = 'blog'), "'shop'", "'blog'"],
    ['a new field', (d) => (d.pools[0].cpu = 4), '# tiny\n', '# tiny\n    cpu: 4\n'],
    ['a new item', (d) => d.pools.push({ name: 'c', size: 3 }), 'size: 2\n', 'size: 2\n  - name: c\n    size: 3\n'],
    ['a removed item', (d) => d.pools.shift(), '  - name: a\n    size: 1   # tiny\n', ''],
    ["an item's first field", (d) => delete d.pools[1].name, '- name: b\n    size', '- size'],
    ['a flow mapping', (d) => (d.tags.a = 2), '{a: 1}', '{a: 2}'],
    ['an empty mapping', (d) => (d.empty.a = { b: 1 }), 'empty: {}', 'empty:\n  a:\n    b: 1'],
  ])('changes nothing but %s', (_, change, from, to) => {
    expect(edited(change)).toBe(text.replace(from, to));
  });

  it('leaves the value alone for those who inherited it through an anchor', () => {
    const anchored = 'pools:\n  - &base\n    name: a\n    size: 1\n  - <<: *base\n    name: b\n';
    const wanted = {
      pools: [
        { name: 'a', size: 5 },
        { name: 'b', size: 1 },
      ],
    };
    expect(parse(rewrite(anchored, wanted), { merge: true })).toEqual(wanted);
  });

  it('keeps a JSON file JSON', () => {
    const wanted = { spec: { size: 2, more: ['x'] } };
    expect(JSON.parse(rewrite(JSON.stringify({ spec: { size: 1 } }, null, 2), wanted))).toEqual(wanted);
  });

  it('reaches any value from any other', () => {
    const reaches = (from, to) => {
      expect(load(rewrite(toYamlInOrder({ root: from }), { root: to }) ?? 'failed')).toEqual({ root: to });
    };
    fc.assert(fc.property(anyValue, anyValue, reaches), { seed: 2, numRuns: 500 });
  });
});
