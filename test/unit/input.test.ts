// Intent as people save it: each form gives the clean file's result, or a message that names the cause.
import { loadAll } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../gitops/intent/parse.js';
import { errorsOf, harvesterProvider, load, resource, synth } from '../support/fleet.js';

const CLEAN = `apiVersion: butler.butlerlabs.dev/v1alpha1
kind: TenantCluster
metadata:
  name: shop
  namespace: web
spec:
  controlPlane:
    type: hosted
    version: v1.34.3
  machinePools:
    - name: default
      replicas: 3
      memory: 8Gi
    - name: batch
      replicas: 3
      memory: 8Gi
  networking:
    loadBalancerPool: { start: 192.0.2.16, end: 192.0.2.23 }
---
apiVersion: butler.butlerlabs.dev/v1alpha1
kind: TenantAddon
metadata:
  name: shop-grafana
  namespace: web
spec:
  clusterRef: { name: shop }
  addon: grafana
  values:
    motd: |
      Café
      ouvert
    enabled: true
`;
const DOCUMENTS: any[] = loadAll(CLEAN);
const SHOP = 'fleet/teams/web/shop.yaml';

const fleetWith = (content: string | Buffer, path = SHOP) => ({
  'fleet/platform/platform.yaml': [resource('Team', 'web', {}), harvesterProvider()],
  [path]: content,
});

function edited(from: string | RegExp, to: string) {
  expect(CLEAN).toMatch(from);
  return CLEAN.replace(from, to);
}

const utf16 = (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
const list = (items: object[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', metadata: {}, items }, null, '\t');
const asTheServerHasIt = (document) => ({
  ...document,
  metadata: {
    ...document.metadata,
    uid: '0d6c2f0e',
    resourceVersion: '812',
    generation: 4,
    creationTimestamp: '2026-01-01T00:00:00Z',
    managedFields: [{ manager: 'kustomize-controller' }],
    labels: { 'kustomize.toolkit.fluxcd.io/name': 'shop' },
    annotations: { 'kubectl.kubernetes.io/last-applied-configuration': '{}', 'butler.butlerlabs.dev/parts': 'a=1' },
  },
  status: { phase: 'Running' },
});

describe('the same fleet', () => {
  const clean = synth(fleetWith(CLEAN)).files;

  it.each<[string, () => string | Buffer, string?]>([
    ['CRLF', () => CLEAN.replaceAll('\n', '\r\n')],
    ['a byte-order mark', () => `\ufeff${CLEAN}`],
    ['byte-order marks of files that were joined', () => `\ufeff${edited('---\n', '---\n\ufeff')}`],
    ['UTF-16 from PowerShell', () => utf16(CLEAN)],
    ['big-endian UTF-16', () => utf16(CLEAN).swap16()],
    ['.yml', () => CLEAN, 'fleet/teams/web/shop.yml'],
    ['.YAML', () => CLEAN, 'fleet/teams/web/SHOP.YAML'],
    ['accents in its path', () => CLEAN, 'fleet/teams/web/Équipe de Zoë/boutique à l’essai.yaml'],
    ['a List in JSON', () => list(DOCUMENTS), 'fleet/teams/web/shop.json'],
    ['what kubectl prints', () => list(DOCUMENTS.map(asTheServerHasIt))],
    ['empty documents', () => `---\n# Nothing\n---\n${CLEAN}---\n...\n`],
    [
      'an anchor and a merge key',
      () =>
        edited(
          /- name: default[^]*(?=\n {2}networking)/,
          '- &pool { name: default, replicas: 3, memory: 8Gi }\n    - { <<: *pool, name: batch }',
        ),
    ],
    ['a version without its v', () => edited('v1.34.3', '1.34.3')],
    ['a word in capitals', () => edited('hosted', 'HOSTED')],
    ['another unit', () => edited('8Gi', '8192Mi')],
  ])('comes from %s', (_, content, path) => {
    expect(synth(fleetWith(content(), path)).files).toEqual(clean);
  });

  it("keeps the accents of people's names, composed or not", () => {
    for (const displayName of ['Zoë Ñandú', 'Zoë Ñandú'.normalize('NFD')]) {
      const user = resource('User', 'zoe', { email: 'zoë@example.com', displayName });
      expect(synth({ ...fleetWith(CLEAN), 'fleet/platform/zoë.yaml': user }).get('User').spec).toEqual(user.spec);
    }
  });
});

describe('the cause is named, at its line,', () => {
  it.each([
    ['v1.34.3', '1.30', 9, /number 1.3.*quote it/],
    ['8Gi', '8', 13, /number 8.*binary unit/],
    ['8Gi', '8GB', 13, /"8GB".*binary unit/],
    ['replicas: 3', 'replicas: 3\n      replicas: 4', 13, /duplicate key replicas/],
    ['replicas: 3', 'replicas: 3\n      "replicas": 4', 13, /duplicate key replicas:/],
    ['    type', '\ttype', 8, /indented with a tab/],
    [
      '      replicas: 3\n',
      '<<<<<<< HEAD\n      replicas: 3\n=======\n      replicas: 4\n>>>>>>> main\n',
      12,
      /merge conflict/,
    ],
    ['      ouvert\n', '      ouvert\n<<<<<<< HEAD\n', 32, /merge conflict/],
    ['    version', '\u00a0\u00a0\u00a0\u00a0version', 9, /non-breaking/],
    ['enabled: true', '\u00a0enabled: true', 32, /non-breaking/],
    ['name: shop', 'name:\u00a0shop', 4, /non-breaking/],
    ['apiVersion', '```yaml\napiVersion', 1, /Markdown/],
    ['v1.34.3', '“v1.34.3”', 9, /typographic quotes/],
    ['name: batch', 'name: no', 14, /true or false/],
    ['replicas: 3', 'replicas: 010 # machines', 12, /leading zero.*write 8, as kubectl reads it, or 10/],
    ['replicas: 3', 'replicas: 1_000', 12, /underscores/],
    ['enabled: true', 'account: 12345678901234567890', 32, /lose its last digits/],
    ['name: batch', 'name: 123e456', 14, /cannot store/],
    ['enabled: true', 'limit: .inf', 32, /cannot store/],
  ])('when %j is written as %j', (from, to, line, cause) => {
    const errors = errorsOf(fleetWith(edited(from, to)));
    expect(errors.map((each) => [each.file, each.line, `${each.message}: ${each.help}`])).toEqual([
      [SHOP, line, expect.stringMatching(cause)],
    ]);
  });

  it('but not for such words in quotes, in keys or in longer text', () => {
    const values = '"no": "0644"\n    on: say no\n    y: !!str off\n    script: |\n      mode: 0644\n      \u00a0no';
    expect(synth(fleetWith(edited('enabled: true', values))).valuesOf('shop-grafana')).toMatchObject({
      no: '0644',
      on: 'say no',
      y: 'off',
      script: 'mode: 0644\n\u00a0no\n',
    });
  });
});

describe('a file that looks like intent is not passed over in silence', () => {
  it.each([
    ['shop.yaml.txt', CLEAN],
    ['shop', CLEAN],
    ['.shop.yaml', CLEAN],
    ['shop.yaml.orig', CLEAN],
    ['shop.txt', utf16(CLEAN)],
    ['unmarked.txt', Buffer.from(CLEAN, 'utf16le')],
    ['shop.md', `# The shop\n${CLEAN}`],
    ['shop.jsonc', JSON.stringify({ kind: 'TenantCluster', ...DOCUMENTS[0] })],
    ['shop.ts', "import { TenantCluster } from 'butler-gitops';"],
  ])('when it is called %s', (name, content) => {
    const file = `fleet/teams/web/${name}`;
    expect(load(fleetWith(content, file)).diagnostics).toMatchObject([{ file, severity: 'warning' }]);
  });
});

describe('a file beyond the limits is refused', () => {
  const laughs = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);

  it.each([
    ['size', () => Buffer.alloc(LIMITS.bytes + 1, '#'), /larger than 16 MiB/],
    ['nesting', () => `a: ${'['.repeat(100_000)}${']'.repeat(100_000)}`, /nested more than 64 levels/],
    ['aliases of aliases', () => ['a0: &a0 x', ...laughs].join('\n'), /aliases expand/],
    ['aliases of long text', () => `a: &a ${'x'.repeat(1e6)}\nb: [${Array(1000).fill('*a')}]`, /aliases expand/],
    [
      'merge keys',
      () => `a: &a {${Array.from({ length: 500 }, (_, n) => `k${n}: 1`)}}\nb: [${Array(401).fill('{<<: *a}')}]`,
      /merge keys copy/,
    ],
    ['an alias inside itself', () => 'a: &a [*a]', /alias/],
  ])('for its %s', (_, content, cause) => {
    expect(errorsOf(fleetWith(content())).map(({ message }) => message)).toEqual([expect.stringMatching(cause)]);
  });
});
