import { App, Chart } from 'cdk8s';
import fc from 'fast-check';
import { load as parseYaml } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { textFaults } from '../../apps/text.js';
import { printDiagnostics } from '../../cli/print/diagnostics.js';
import { Printer } from '../../cli/print/printer.js';
import { ClusterApiResources } from '../../constructs/index.js';
import { jsonLogger } from '../../controllers/runtime/log.js';
import { getAt, withValue } from '../../lib/data.js';
import { resourceSchema, toJsonSchema } from '../../crds/json-schema.js';
import { KINDS } from '../../crds/kinds.js';
import { formatPath } from '../../lib/problem.js';
import { textProblems } from '../../crds/text-rules.js';
import { inertTitle } from '../../gitops/forges/inert.js';
import { manifestDiff } from '../../gitops/plan/manifest-diff.js';
import { code, fenced, planMarkdown } from '../../gitops/plan/markdown.js';
import { judge } from '../support/change.js';
import { asMerged, fixture, intentIn, machineSpecs, upgraded } from '../support/first-release.js';
import { cluster, errorsOf, fleetOf, harvesterProvider, load, objectsIn, resource, synth } from '../support/fleet.js';
import { withGate } from '../support/forges/gate-files.js';
import { leaked, PRIVATE_KEYS, PUBLIC_KEY } from '../support/keys.js';
import { clusterOn, fixtures, providerNames } from '../support/providers/index.js';

const SEED = Number(process.env.BUTLER_TEST_SEED ?? 1);

const ISSUER = resource('IdentityProvider', 'sso', {
  type: 'oidc',
  oidc: { issuer: 'https://id.example', clientID: 'k' },
});

/** Every place in a schema that takes text, with `key` for any key of a map. */
function* textFields(schema, path: (string | number)[] = []): Generator<{ path: (string | number)[]; schema: any }> {
  if (schema['x-kubernetes-preserve-unknown-fields']) yield { path: [...path, 'key'], schema: { isFreeform: true } };
  if (schema.type === 'string' && !schema.enum) yield { path, schema };
  for (const [name, each] of Object.entries(schema.properties ?? {})) yield* textFields(each, [...path, name]);
  for (const each of schema.anyOf ?? []) yield* textFields(each, path);
  if (schema.items) yield* textFields(schema.items, [...path, 0]);
  if (schema.additionalProperties) yield* textFields(schema.additionalProperties, [...path, 'key']);
}

const FIELDS = KINDS.flatMap((kind) =>
  [...textFields(toJsonSchema(resourceSchema(kind)))].map((field) => ({ kind, ...field })),
);

function takes({ kind, path, schema }: (typeof FIELDS)[number], text: string) {
  const forms = [text, `https://example.com/${text}`, `a@example.com${text}`, `/dev/${text}`, `${PUBLIC_KEY} ${text}`];
  return forms.some(
    (each) => new RegExp(schema.pattern ?? '').test(each) && textProblems(withValue({ kind }, path, each)).length === 0,
  );
}

describe('every field of every kind', () => {
  const isAnnotation = (path) => /^(metadata|spec.(imported|templates).+).annotations.key$/.test(path.join('.'));
  const taking = (text: string) =>
    FIELDS.filter((field) => !field.schema.isFreeform && !isAnnotation(field.path) && takes(field, text))
      .map(({ kind, path }) => `${kind} ${formatPath(path.slice(1))}`)
      .sort();
  const PROSE = [
    ...['AddonDefinition description', 'AddonDefinition displayName', 'IdentityProvider displayName'],
    ...['NetworkPool reserved[0].description', 'Team description', 'Team displayName', 'User displayName'],
  ];
  const GROUPS = ['ClusterAccess group', 'Team access.groups[0].name', 'User groups[0]'];

  it.each(['a\nbootcmd: [id]', 'a\rb', 'a\x1b[2J', 'a\x9b2J', 'a\u2028b', 'a\u202eb', 'a\u2067b'])(
    'refuses %j, unless it is prose',
    (text) => expect(taking(text)).toEqual(PROSE),
  );

  it.each(['{{x}}', '{%x%}', '{#x', '$(X)'])('refuses %s, unless it is prose or the name of a group', (text) => {
    const inScripts =
      text === '$(X)'
        ? ['ButlerConfig', 'ClusterProfile', 'ClusterProfileRevision', 'TenantCluster'].map(
            (kind) => `${kind} sshAuthorizedKey`,
          )
        : [];
    expect(taking(text)).toEqual([...PROSE, ...GROUPS, ...inScripts].sort());
  });

  it.each(Object.entries(PRIVATE_KEYS))('refuses a private key: %s', (_, key) => {
    expect(FIELDS.length).toBeGreaterThan(400);
    expect(FIELDS.filter((field) => takes(field, key))).toEqual([]);
  });

  it("leaves Helm values and patches their templates and lines, and a key's marker with no key", () => {
    const text = '{{ .Release.Name }}\n$(POD) -----BEGIN RSA PRIVATE KEY-----\n...';
    expect(FIELDS.filter((field) => field.schema.isFreeform && !takes(field, text))).toEqual([]);
  });

  it.each(providerNames)("is kept out of the boot scripts on %s, if it takes a shell's characters", (name) => {
    const TEXT = 'a;`marker`';
    const documents = [
      clusterOn(name, 'kubeadm'),
      fixtures[name].provider,
      resource('ButlerConfig', 'butler', {}),
      ISSUER,
    ];
    const fleetWith = ([own, ...platform]) => fleetOf([own], platform);
    const open = FIELDS.filter((field) => !field.schema.isFreeform && !field.schema.pattern && takes(field, TEXT));
    let marked = documents;
    for (const { kind, path } of open.filter(({ kind }) => documents.some((each) => each.kind === kind))) {
      const next = marked.map((each) => (each.kind === kind ? withValue(each, path, TEXT) : each));
      if (errorsOf(fleetWith(next)).length === 0) marked = next;
    }

    expect(JSON.stringify(marked).match(/marker/g)!.length).toBeGreaterThan(5);
    const { all } = synth(fleetWith(marked));
    const specs = [...all('KubeadmConfigTemplate'), ...all('KubeadmControlPlane')].map(({ spec }) => spec);
    expect(specs).toHaveLength(3);
    expect(JSON.stringify(specs.map((spec) => spec.kubeadmConfigSpec ?? spec))).not.toContain('marker');
  });
});

describe('a cloud-config', () => {
  const withKey = (sshAuthorizedKey: string) => fleetOf([cluster('shop', { sshAuthorizedKey })]);

  it.each([
    PUBLIC_KEY,
    `${PUBLIC_KEY} ada@laptop\n`,
    `${PUBLIC_KEY} CORP\\Åsa's laptop #2 (2027-01-31T12:00)`,
    `from="10.0.0.0/8,::1",no-pty ${PUBLIC_KEY}`,
    'sk-ssh-ed25519@openssh.com AAAAGnNr',
    'ecdsa-sha2-nistp256 AAAAE2Vj==',
  ])('gets the key %j as it was written', (key) => {
    const { users } = synth(withKey(key)).get('KubeadmConfigTemplate').spec.template.spec;
    expect(users[0].sshAuthorizedKeys).toEqual([key]);
  });

  it.each([
    [`${PUBLIC_KEY}\nbootcmd: [id]`, /is not one SSH public key/],
    [`${PUBLIC_KEY}\n${PUBLIC_KEY}`, /is not one SSH public key/],
    ['~/.ssh/id_ed25519.pub', /is not one SSH public key/],
    [`${PUBLIC_KEY} {{ ds }}`, /holds "{{"/],
    [`${PUBLIC_KEY} work: laptop`, /holds ": "/],
    [`command="a #b" ${PUBLIC_KEY}`, /holds " #"/],
  ])('never gets %j, from a cluster, the platform or the library', (sshAuthorizedKey, message) => {
    const platform = fleetOf([], [resource('ButlerConfig', 'butler', { sshAuthorizedKey })]);
    for (const files of [withKey(sshAuthorizedKey), platform])
      expect(errorsOf(files)).toMatchObject([{ message: expect.stringMatching(message), source: undefined }]);
    const props = { spec: { sshAuthorizedKey }, provider: { spec: harvesterProvider().spec } };
    expect(() => new ClusterApiResources(new Chart(new App(), 'chart'), 'shop', props)).toThrow(message);
  });

  it('reads whatever is accepted back as one string, though Cluster API writes it unquoted', () => {
    const piece = fc.constantFrom(...' :#{}%[],"\'\\\n\r\t-&*!|>a1é\u0085\u00a0\u2028'.split(''), ': ', 'no-pty');
    const around = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join(''));
    const keys = fc
      .sample(fc.tuple(around, around), { seed: SEED, numRuns: 20_000 })
      .flatMap(([before, after]) => [`${before} ${PUBLIC_KEY}`, `${PUBLIC_KEY} ${after}`]);
    const accepted = [...new Set(keys)].filter((key) => !textProblems(cluster('a', { sshAuthorizedKey: key })).length);

    expect(accepted.length).toBeGreaterThan(1000);
    for (const key of accepted) {
      expect(key).not.toMatch(/\{[{%#]/);
      expect(parseYaml(`keys:\n  - ${key}\nnext: 1\n`), key).toEqual({
        keys: [expect.stringContaining(PUBLIC_KEY)],
        next: 1,
      });
    }
  });

  it.each(['*.pool.ntp.org', 'no', '10.1', '123', '2027-01-31', 'null'])('never gets %s as a time server', (server) => {
    expect(() => expect(parse(`- ${server}`, { version: '1.1' })).toEqual([server])).toThrow();
    const platform = [
      harvesterProvider({ network: { timeServers: [server] } }),
      resource('ButlerConfig', 'butler', { defaultTimeServers: ['0.pool.ntp.org', '192.0.2.1', 'ntp', server] }),
    ];
    const errors = errorsOf(fleetOf([cluster('shop', { timeServers: [server] })], platform));
    expect(errors.map(({ message }) => message.replace(' is not one server', ''))).toEqual([
      'spec.network.timeServers[0]',
      'spec.defaultTimeServers[3]',
      'spec.timeServers[0]',
    ]);
  });
});

it("gives a group's name to the signer as it is, past Flux's substitution and Helm's templates", () => {
  const group = '${HOME} {{ .Values }} $(id) "x": y';
  const grant = resource('ClusterAccess', 'odd', { clusterRef: { name: 'shop' }, group, role: 'viewer' });
  const { objects, get, files } = synth(fleetOf([cluster('shop'), grant], [harvesterProvider(), ISSUER]));

  expect(parse(get('ConfigMap', 'shop-roster').data['roster.yaml']).roles).toMatchObject([{ name: group }]);
  const holders = objects.filter((each) => JSON.stringify(each).includes('HOME'));
  expect(new Set(holders.map((each) => each.metadata.annotations['kustomize.toolkit.fluxcd.io/substitute']))).toEqual(
    new Set(['disabled']),
  );
  expect(Object.entries(files).filter(([path, text]) => path.includes('/charts/') && /tpl/.test(text))).toEqual([]);
});

function terminal(format?: string, env = {}) {
  let written = '';
  const stream = { isTTY: true, write: (text: string) => (written += text) };
  return { printer: new Printer({ env, stdout: stream, stderr: stream } as any, format), written: () => written };
}

describe('a private key', () => {
  it.each(Object.entries(PRIVATE_KEYS))('is refused and never quoted, wherever it is put: %s', (_, key) => {
    const indented = (margin: string) => key.trimEnd().replace(/^/gm, margin);
    const head = 'apiVersion: butler.butlerlabs.dev/v1alpha1\nkind: Team\nmetadata: { name: ops }\nspec:\n';
    const fleets = [
      fleetOf([cluster('shop', { sshAuthorizedKey: key })]),
      fleetOf([cluster('shop', { sshAuthorizedKey: key, bootstrap: 'talos' })]),
      fleetOf([cluster('shop', { expiresAt: key, [key]: 1 })]),
      fleetOf([cluster('shop', { machinePools: [{ name: 'a', image: key }] })]),
      fleetOf([cluster('shop', { addons: { ingress: { values: { tls: [key] } } } })]),
      fleetOf([cluster('shop', {}, { annotations: { note: key } })]),
      { 'fleet/platform/ops.yaml': `${head}  description: |\n${indented('')}\n` },
      { 'fleet/platform/ops.yaml': `${head}${indented('  # ')}\n  description: Ops\n` },
      { 'fleet/platform/id_ed25519': key },
    ];
    for (const files of fleets) {
      const { diagnostics } = load(files);
      expect(diagnostics.map(({ severity }) => severity)).toContain('error');
      expect(leaked(key, JSON.stringify(diagnostics))).toEqual([]);
    }
  });

  it.each(Object.entries(PRIVATE_KEYS))('is left out of text, data and comments: %s', async (_, key) => {
    for (const format of [undefined, 'json', 'yaml']) {
      const { printer, written } = terminal(format);
      await printer.result({ key, after: 'kept' }, () => `${key}\nafter: kept`);
      expect(leaked(key, written())).toEqual([]);
      expect(format ? getAt(parseYaml(written()), ['after']) : written()).toContain('kept');
    }
    expect(leaked(key, fenced([key]) + inertTitle(key))).toEqual([]);
  });

  it.each(Object.entries(PRIVATE_KEYS))('is left out of a log, which stays harmless JSON: %s', (_, key) => {
    let log = '';
    jsonLogger({ write: (line) => (log += line) }).error(`refused ${key}`, { key, after: 'a\x1b\x9b\u202e\nb' });
    expect(leaked(key, log)).toEqual([]);
    expect(log).toMatch(/^[ -~]+\n$/);
    expect(JSON.parse(log)).toMatchObject({ level: 'error', after: 'a\x1b\x9b\u202e\nb' });
  });

  it.each(['json', 'yaml'])('is not seen in a marker with no data, so %s reads back whole', async (format) => {
    const { printer, written } = terminal(format);
    const [begin, end] = ['BEGIN', 'END'].map((word) => `-----${word} RSA PRIVATE KEY-----`);
    const values = { mask: `${begin}.*`, example: `${begin}\n...\n${end}\n`, both: [begin, end] };
    await printer.result(values, () => '');
    expect(parseYaml(written())).toEqual(values);
  });

  it('is found in a file of any size', () => {
    const huge = PRIVATE_KEYS.pkcs8.replace('\n', `\n${'A'.repeat(64)}`.repeat(200_000));
    expect(errorsOf({ 'fleet/huge.pem': huge })).toMatchObject([{ message: 'this file holds a private key' }]);
  });

  it('is printed where it is the result, as in a kubeconfig', async () => {
    const { printer, written } = terminal('json');
    await printer.withKeys().result(PRIVATE_KEYS, () => '');
    expect(JSON.parse(written())).toEqual(PRIVATE_KEYS);
  });

  it('cannot be feigned to hide the lines between two markers', () => {
    const { printer, written } = terminal();
    printer.text('a: -----BEGIN PRIVATE KEY-----\nremoved pool default\nb: -----END PRIVATE KEY-----');
    expect(written()).toContain('\nremoved pool default\n');
  });
});

describe('a fleet of 0.1.0 with such text', () => {
  const [PLATFORM, key] = ['fleet/platform/odd.yaml', PRIVATE_KEYS.pkcs8];
  const first = fixture('clusters-0.1.0');
  const users = (sshKey: string) => [
    { name: 'butler', sudo: 'ALL=(ALL) NOPASSWD:ALL', shell: '/bin/bash', sshAuthorizedKeys: [sshKey] },
  ];
  /** As 0.1.0 rendered the key of an app's cluster, whose intent no command can edit. */
  function withKey(text: string) {
    const edited = objectsIn({ 'rendered/any': text }).map((each) =>
      each?.kind === 'TenantCluster'
        ? withValue(each, ['spec', 'sshAuthorizedKey'], key)
        : each?.kind === 'KubeadmConfigTemplate'
          ? withValue(each, ['spec', 'template', 'spec', 'users'], users(key))
          : each,
    );
    return `${text.split('\n')[0]}\n${edited.map((each) => `---\n${JSON.stringify(each)}\n`).join('')}`;
  }
  const stored = {
    ...Object.fromEntries(
      Object.entries(first).map(([path, text]) => [path, /\/edge(\.|\/.*\.)yaml$/.test(path) ? withKey(text) : text]),
    ),
    [PLATFORM]: JSON.stringify(resource('User', 'ada', { email: 'ada@example.com', groups: ['sre\n'] })),
    'fleet/platform/old.agekey': PRIVATE_KEYS.age,
  };

  it('opens, upgrades with no machine replaced, and takes no more of it', async () => {
    expect(errorsOf(asMerged(stored))).toEqual([]);
    const { all, plan, diagnostics, refusals, intent } = await upgraded(stored);

    expect(refusals).toEqual([]);
    expect(plan.totals.machinesReplaced).toBe(0);
    expect(machineSpecs(objectsIn(all))).toMatchObject(machineSpecs(objectsIn(stored).filter(Boolean)));
    const accepted = load(intentIn(all)).diagnostics.filter(({ help }) => help.includes('acceptedText'));
    expect(new Set(accepted.map(({ file }) => file))).toEqual(
      new Set(['fleet/generated/edge.yaml', PLATFORM, 'fleet/platform/old.agekey']),
    );
    expect(leaked(key, JSON.stringify([plan, diagnostics]) + all['butler.yaml'])).toEqual([]);

    for (const more of [{ [PLATFORM]: stored[PLATFORM].replace('sre', 'dev') }, { 'fleet/new.pem': key }])
      expect(errorsOf({ ...intent, ...more })).toHaveLength(1);
  });

  it('does not print the key in the plan or the diff that removes it', async () => {
    const short = PRIVATE_KEYS.age;
    const config = (spec) => fleetOf([], [resource('ButlerConfig', 'butler', spec)]);
    for (const sshAuthorizedKey of [key, short]) {
      const pin = { 'butler.yaml': { tool: { version: '0.1.0' } } };
      const { plan, base, rendered } = await judge(
        { ...config({ sshAuthorizedKey }), ...pin },
        { ...config({ sshAuthorizedKey: PUBLIC_KEY }), ...pin },
      );
      const shown = JSON.stringify(plan) + planMarkdown(plan, 9000) + (await manifestDiff(base, rendered));
      expect(shown).toContain(PUBLIC_KEY);
      expect(leaked(sshAuthorizedKey, shown)).toEqual([]);
    }
  });
});

describe('acceptedText', () => {
  const sshAuthorizedKey = `${PUBLIC_KEY}\nbootcmd: [id]`;
  const accepting = (files) => ({
    'butler.yaml': { acceptedText: [...textFaults(load(files).fleet.intent)].map(({ entry }) => entry) },
  });
  const other = (spec = {}) =>
    cluster('till', { networking: { loadBalancerPool: { start: '192.0.2.200', end: '192.0.2.201' } }, ...spec });

  it.each([
    ['sshAuthorizedKey', { sshAuthorizedKey }, { sshAuthorizedKey: PUBLIC_KEY }],
    ['timeServers', { defaultTimeServers: ['*.ntp.example'] }, { timeServers: ['ntp.example'] }],
  ])("keeps the platform's %s for the clusters that have it, and gives it to no other", async (field, config, own) => {
    const platform = [harvesterProvider(), resource('ButlerConfig', 'butler', config)];
    const fleet = (...clusters) => ({ ...fleetOf(clusters, platform), ...accepting(fleetOf([], platform)) });
    const refusalsOf = async (before, after) => (await judge(fleet(...before), fleet(...after))).refusals;
    const shop = cluster('shop');
    const refused = [expect.stringMatching(new RegExp(`web/till would take from the platform.*own spec.${field}`))];

    const scaled = cluster('shop', { machinePools: [{ name: 'default', replicas: 9 }] });
    expect(await refusalsOf([shop], [scaled, other(own)])).toEqual([]);
    expect(await refusalsOf([shop], [shop, other()])).toEqual(refused);
    expect(await refusalsOf([other(own)], [other()])).toEqual(refused);
  });

  it('does not let mended text come back under an entry that was left behind', async () => {
    const faulty = fleetOf([cluster('shop', { sshAuthorizedKey })]);
    const [before, after] = [fleetOf([cluster('shop')]), faulty].map((each) => ({ ...each, ...accepting(faulty) }));
    expect((await judge(after, before)).refusals).toEqual([]);
    expect((await judge(before, after)).refusals).toEqual([expect.stringContaining('is not one SSH public key')]);
  });

  it("is not a team's to write", async () => {
    const team = resource('Team', 'web', { access: { users: [{ name: 'ada@example.com', role: 'admin' }] } });
    const fleet = (spec) => ({
      ...fleetOf([cluster('shop', spec)]),
      'fleet/platform/platform.yaml': [team, harvesterProvider()],
    });
    const faulty = fleet({ sshAuthorizedKey });
    const { refusals } = await judge(
      fleet({}),
      { ...faulty, ...accepting(faulty) },
      { verifiedEmail: 'ada@example.com' },
    );
    expect(refusals).toEqual([expect.stringContaining('may not change the file butler.yaml')]);
  });
});

describe('a terminal', () => {
  const STEERING = 'a\x1b[31m\x1b]0;b\x07\r\x08\x7f\x9b2J\u202e\u2066\u200f\u2028z';

  it("gets Butler's colours and nobody else's", () => {
    const { printer, written } = terminal();
    printer.notice(printer.errorColours.red(STEERING));
    expect(written()).toBe(
      '\x1b[31ma\\u001b[31m\\u001b]0;b\\u0007\\u000d\\u0008\\u007f\\u009b2J\\u202e\\u2066\\u200f\\u2028z\x1b[39m\n',
    );
  });

  it.each(['json', 'yaml'])('gets %s that is harmless and reads back whole', async (format) => {
    const { printer, written } = terminal(format);
    const data = { [STEERING]: [STEERING, 'two\r\nlines', 'עברית 👩‍💻'] };
    await printer.result(data, () => '');
    expect(written()).not.toMatch(/[^\P{Cc}\n]|[\p{Bidi_Control}\u2028]/u);
    expect(parseYaml(written())).toEqual(data);
  });

  it("gets no forged row or diagnostic, and a runner's log no command", async () => {
    const { printer, written } = terminal(undefined, { NO_COLOR: '1', GITHUB_ACTIONS: 'true' });
    await printer.list(['a\nb'], { NAME: (name) => name });
    const message = 'bad\nfleet/b.yaml:1:1: error\n::add-mask::x ##[error]y';
    printDiagnostics(printer, [
      { severity: 'error', file: 'f', line: 1, column: 4, message, help: 'fix', source: '\u202e: value', length: 5 },
    ]);
    expect(written().split('\n')).toEqual([
      ...['NAME', 'a b', 'f:1:4: error: bad', '  fleet/b.yaml:1:1: error', '  :\\u003aadd-mask::x #\\u0023[error]y'],
      ...['  1 | \\u202e: value', '    |         ^^^^^', '  fix: fix', '', ''],
    ]);
  });
});

describe('a forge', () => {
  it.each([
    ['@all fixes #1 [skip ci]', '＠all fixes ＃1 ［skip ci］'],
    ['(@org/team) Closes: org/repo#2, !3', '(＠org/team) Closes: org/repo＃2, ！3'],
    ['resolves https://git.example/o/r/issues/4', 'resolves https：//git.example/o/r/issues/4'],
    ['fixed issue GH-5 [CI SKIP] [no ci]', 'fixed issue GH－5 ［CI SKIP］ ［no ci］'],
    ['a\n\nCo-authored-by: b\x1b[0m', 'a  Co-authored-by: b\\u001b[0m'],
  ])('does not act on %j in a title', (text, inert) => {
    expect([inertTitle(text), inertTitle(inert)]).toEqual([inert, inert]);
  });

  it.each(['Create user ada@example.com', 'Set access.users[0] of renovate[bot]', 'Scale fix/web-1 to 3'])(
    'gets the title %j as it is',
    (title) => expect(inertTitle(title)).toBe(title),
  );

  it('finds no quick action, trailer or closing words in a code block, and no way out of it', () => {
    const lines = ['/merge', 'a\n/close', 'Signed-off-by: b', 'Butler-Tree: c', '```', '@all fixes', '#1 [skip ci]'];
    expect(fenced(lines).split('\n')).toEqual([
      ...['````text', ' /merge', 'a /close', ' Signed-off-by: b', ' Butler-Tree: c', '```'],
      ...['@all fixes', '＃1 ［skip ci］', '````', ''],
    ]);
    expect(code('`@all`\n@b')).toBe('`` `@all` @b ``');
  });

  it.each([
    ['github', '.github', "a${{ '${{' }} github.token }}$B @c\n* @d"],
    ['gitea', '.gitea', "a${{ '${{' }} github.token }}$B @c\n* @d"],
    ['gitlab', '.gitlab', 'a$${{ github.token }}$$B @c\n* @d'],
  ])("takes the fleet's folder as a name, in the jobs and CODEOWNERS of %s", async (forge, home, escaped) => {
    const [plain, odd] = await Promise.all(
      ['a', 'a${{ github.token }}$B @c\n* @d'].map((path) => withGate({}, { forge, path })),
    );
    const folders = Object.entries(odd)
      .filter(([path]) => /butler-prod.*\.yml$/.test(path))
      .flatMap(([, text]) =>
        JSON.stringify(parseYaml(text))
          .match(/(?<="FLEET":)".*?"/g)!
          .map((value) => JSON.parse(value)),
      );
    expect(folders).toEqual(Array(forge === 'gitlab' ? 2 : 3).fill(escaped));
    const ownersByLine = (files) => files[`${home}/CODEOWNERS`].split('\n').map((line) => line.match(/(?<!\\) @\w+/g));
    expect(ownersByLine(odd)).toEqual(ownersByLine(plain));
  });
});
