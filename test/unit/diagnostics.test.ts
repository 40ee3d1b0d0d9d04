import { describe, expect, it } from 'vitest';
import { tally } from '../../cli/print/diagnostics.js';
import { SourceFile } from '../../gitops/intent/source-file.js';
import { cluster, errorsOf, fleetOf, load, resource, smallFleet, synth, toText } from '../support/fleet.js';

const SHOP = 'fleet/teams/payments/shop.yaml';
const shopWith = (...edits: [string, string][]) => ({
  ...smallFleet(),
  [SHOP]: edits.reduce((text, [from, to]) => text.replace(from, to), smallFleet()[SHOP]),
});

describe('a fault in the intent', () => {
  it.each([
    ['"v1.33.5"', '1.30', 13, 14, /number/, /quote/],
    ['memory: 8Gi', 'memory: 8', 18, 15, /memory/, /8Gi/],
    ['memory: 8Gi', 'memory: 8GB', 18, 15, /"8GB"/, /Gi/],
    ['memory: 8Gi', 'memory: 1Gi', 18, 15, /too little/, /at least 2Gi/],
    ['replicas: 5', 'replicas: five', 16, 17, /"five"/, /whole number from 0/],
    ['memory: 8Gi', 'memory:', 18, 7, /has no value/, /^remove it, or give/],
    ['end: 192.0.2.23', 'end:', 23, 7, /has no value/, /^write an IPv4/],
    ['replicas: 5', 'replics: 5', 16, 7, /unknown field/, /did you mean replicas\?/],
    ['harvester-prod', 'harvester-prd', 9, 11, /no ProviderConfig/, /did you mean harvester-prod\?/],
    ['addon: prometheus', 'addon: promethues', 33, 10, /no addon/, /did you mean prometheus\?/],
    ['kind: TenantAddon', 'kind: TenantAdon', 26, 7, /not one of/, /did you mean TenantAddon\?/],
    ['type: hosted', 'type: hostd', 12, 11, /"hostd"/, /did you mean hosted\?/],
    ['"v1.33.5"', 'v1.36.0', 13, 14, /not supported/, /v1\.35/],
    ['end: 192.0.2.23', 'end: 192.0.2.300', 23, 12, /192\.0\.2\.300/, /IPv4/],
    ['end: 192.0.2.23', 'end: 192.0.2.3', 21, 5, /ends before/, /swap/],
    ['      cpu: 4', '\tcpu: 4', 17, expect.any(Number), /tab/, /spaces/],
    ['cpu: 4', 'cpu: 4\n      cpu: 8', 18, 7, /duplicate key cpu/, /keep one/],
    [
      '      cpu: 4',
      '<<<<<<< ours\n      cpu: 4\n=======\n      cpu: 8\n>>>>>>> theirs',
      17,
      1,
      /merge conflict/,
      /remove/,
    ],
    ['cpu: 4', 'autoscaling: {min: 1, max: 3}', 16, 17, /both replicas and autoscaling/, /remove one/],
    ['cpu: 4', 'rollout: {strategy: OnDelete}', 17, 27, /OnDelete/, /RollingUpdate/],
    ['cpu: 4', 'rollout: {maxSurge: 0%}', 17, 27, /both 0/, /raise/],
    ['cpu: 4', 'labels: {kubernetes.io/role: web}', 17, 36, /kubelet/, /node-role/],
  ])('%s → %j is one error, with its place and its fix', (from, to, line, column, message, help) => {
    expect(errorsOf(shopWith([from, to]))).toMatchObject([
      { file: SHOP, line, column, message: expect.stringMatching(message), help: expect.stringMatching(help) },
    ]);
  });

  it('includes a field that would have no effect', () => {
    const elsewhere = { name: 'lab', namespace: 'infra' };
    const harvester = { credentialsRef: { name: 'harvester' }, networkName: 'vms', storageClassName: 'fast' };
    const platform = [
      resource('ProviderConfig', 'lab', { type: 'harvester', harvester }),
      resource('Team', 'data', { providerConfigRef: elsewhere }),
      resource('ButlerConfig', 'butler', { defaultProviderConfigRef: elsewhere }),
    ];
    expect(errorsOf(fleetOf([], platform)).map(({ message }) => message)).toEqual([
      'storageClassName has no effect without imageName',
      ...Array(2).fill('ProviderConfig lab is in butler-system, not infra'),
    ]);
  });

  it('is reported along with every other, in one document or many files', () => {
    const files = shopWith(
      ['memory: 8Gi', 'memory: 8'],
      ['cpu:', 'cpus:'],
      ['disk: 50Gi', 'disk: 5Gi'],
      ['addon: prometheus', 'addon: nope'],
    );
    const errors = errorsOf({ ...files, 'fleet/platform/broken.yaml': 'a: [1\n' });
    expect(errors.map(({ file, line }) => (file === SHOP ? line : file))).toEqual([
      'fleet/platform/broken.yaml',
      17,
      18,
      19,
      33,
    ]);
  });

  it('does not echo in whatever refers to a file that cannot be read', () => {
    const files = smallFleet();
    files['fleet/platform/providers.yaml'] += '  : : [\n';
    expect(errorsOf(files).map(({ file }) => file)).toEqual(['fleet/platform/providers.yaml']);
  });

  it('never repeats a password in a URL', () => {
    const helm = { repository: 'https://user:hunter2@charts.example.com', chart: 'app' };
    const errors = errorsOf(
      fleetOf([
        cluster('shop'),
        resource('TenantAddon', 'app', { clusterRef: { name: 'shop' }, version: '1.0.0', helm }),
      ]),
    );
    expect(errors).toMatchObject([{ help: expect.stringContaining('no password') }]);
    expect(JSON.stringify(errors)).not.toContain('hunter2');
  });

  it('names both places of a resource that is declared twice', () => {
    const errors = errorsOf({ ...fleetOf([cluster('shop')]), 'fleet/teams/web/copy.yaml': cluster('shop') });
    expect(errors).toMatchObject([
      { file: 'fleet/teams/web/copy.yaml', message: expect.stringContaining('fleet/teams/web/clusters.yaml:4') },
    ]);
  });

  it.each([
    ['a platform kind', resource('Team', 'other', {}), /cannot declare a Team/],
    ['another namespace', cluster('shop', {}, { namespace: 'other' }), /namespace other/],
  ])("includes %s in a team's folder", (_, document, message) => {
    expect(errorsOf(fleetOf([document]))).toMatchObject([{ message: expect.stringMatching(message) }]);
  });

  it('includes aliases that expand beyond reason', () => {
    const levels = Array.from({ length: 12 }, (_, n) => `l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`)}]`);
    expect(errorsOf({ 'fleet/a.yaml': ['l0: &l0 x', ...levels].join('\n') })).toMatchObject([
      { message: expect.stringContaining('aliases') },
    ]);
  });

  it('includes a file that looks like intent and is not read', () => {
    expect(load({ 'fleet/shop.yaml.txt': toText(cluster('shop')) }).diagnostics).toMatchObject([
      { file: 'fleet/shop.yaml.txt', severity: 'warning' },
    ]);
  });

  it('includes an emptied butler.yaml', () => {
    expect(errorsOf({ 'butler.yaml': '' })).toMatchObject([{ file: 'butler.yaml', message: 'the file is empty' }]);
  });

  it('includes a fleet that is newer than the tool, by name', () => {
    const settings = 'name: a\nformat: 2\ntool: {version: 9.0.0, source: "./butler-{version}.tgz"}\nnewThing: 1\n';
    expect(() => load({ 'butler.yaml': settings })).toThrow(
      expect.objectContaining({
        diagnostics: [
          expect.objectContaining({
            message: expect.stringContaining('9.0.0'),
            help: expect.stringContaining('./butler-9.0.0.tgz'),
          }),
        ],
      }),
    );
  });
});

describe('intent as people save it', () => {
  const text = smallFleet()[SHOP];
  it.each([
    ['CRLF and a byte-order mark', `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['empty documents', `---\n---\n${text}---\n# nothing\n`],
    ['other spellings', text.replace('"v1.33.5"', '1.33.5').replace('hosted', 'Hosted').replace('8Gi', '8192Mi')],
    [
      'what kubectl adds',
      text.replace(
        'spec:',
        '  uid: abc\n  labels: {kustomize.toolkit.fluxcd.io/name: shop}\nstatus: {phase: Running}\nspec:',
      ),
    ],
  ])('renders the same with %s', (_, saved) => {
    expect(synth({ ...smallFleet(), [SHOP]: saved }).files).toEqual(synth(smallFleet()).files);
  });
});

describe('a file with very many faults', () => {
  const unknown = (amount: number, indent = '  ') =>
    Array.from({ length: amount }, (_, index) => `${indent}field${index}: 1\n`).join('');

  it('shows the first hundred, counts the rest, and is still checked further', () => {
    const faults = errorsOf(shopWith(['spec:\n', `spec:\n${unknown(10_000)}`], ['harvester-prod', 'harvester-prd']));
    expect(faults.slice(99)).toMatchObject([
      { line: 107, message: 'unknown field spec.field99', help: expect.stringContaining('use one of') },
      { line: 108, message: 'the file has 9900 more faults, the first of them here', standsFor: 9900 },
      { line: 10_009, help: 'did you mean harvester-prod?' },
    ]);
    expect(tally(faults)).toBe('10001 errors');
  });

  it.each([60, 100])('counts across its documents, when the first has %d', (amount) => {
    const faults = errorsOf(shopWith(['spec:\n', `spec:\n${unknown(amount)}`], ['  addon:', `${unknown(70)}  addon:`]));
    expect(faults).toHaveLength(101);
    expect(faults.at(-1)?.standsFor).toBe(amount - 30);
  });
});

it.each([
  [['quoted'], '"a b"'],
  [['block'], '|- # a | b'],
  [['flow', 1], '{a: 1}'],
  [['flow', 1, 'a'], '1'],
  [['items', 1], '3:3'],
  [['items', 2, 'missing'], 'b: 2'],
  [['alias', 0], 'alias'],
  [['empty'], 'empty'],
])('points at %j as it is written', (path, expected) => {
  const text =
    'items:\n - a\n -\n - b: 2\nquoted: "a b"\nblock: |- # a | b\n  c\nflow: &f [0, {a: 1}]\nalias: *f\nempty:\n';
  const file = new SourceFile('file.yaml', Buffer.from(text));
  const { source = '', line, column, length = 0 } = file.diagnose(0, { path, message: '', help: '' });
  expect(source.slice(column - 1, column - 1 + length) || `${line}:${column}`).toBe(expected);
});
