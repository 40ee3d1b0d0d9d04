import { describe, expect, it } from 'vitest';
import { sectionsOf } from '../../gitops/plan/describe.js';
import { deleteSecret } from '../../gitops/secrets/delete.js';
import { readEnvFile } from '../../gitops/secrets/env-file.js';
import { secretsOf } from '../../gitops/secrets/inventory.js';
import { sopsEncrypt } from '../../gitops/secrets/sops.js';
import { judge } from '../support/change.js';
import { cluster, errorsOf, harvesterProvider, load, resource, synth } from '../support/fleet.js';
import { fixtures } from '../support/providers/index.js';
import { edited, valuesIn, withSecret } from '../support/secrets.js';

const [PLATFORM, WEB, DATA, SPARE] = [...'pwdq'].map((letter) => `age1${letter.repeat(58)}`);
const CIPHERTEXT = 'ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]';
const ARGOCD = { 'butler.yaml': { engine: 'argocd', repositoryUrl: 'https://git.example.com/fleet.git' } };

/** Has the shape of a SOPS file. The lab's tests use the real program. */
const sealed = (secret, recipients: readonly string[]) => ({
  ...secret,
  data: Object.fromEntries(Object.keys(secret.data).map((key) => [key, CIPHERTEXT])),
  sops: { mac: CIPHERTEXT, age: recipients.map((recipient) => ({ recipient, enc: 'key' })) },
});
const plain = (name, more = {}) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name },
  data: { a: 'aHVudGVyMg==' },
  ...more,
});
const secret = (name, recipients = [WEB], more = {}) => sealed(plain(name, more), recipients);
const keys = (...ageRecipients) => ({ secrets: { ageRecipients } });
const onNutanix = (name, index = 0, spec = {}) =>
  cluster(name, { ...fixtures.nutanix.clusterSpec(false, index), ...spec });

const fleet = ({
  team = [] as object[],
  platform = [] as object[],
  web = keys(WEB) as object,
  providers = [fixtures.nutanix.provider],
} = {}) => ({
  'fleet/platform/platform.yaml': [
    resource('ButlerConfig', 'butler', keys(PLATFORM)),
    resource('Team', 'web', web),
    resource('Team', 'data', keys(DATA)),
    ...providers,
    ...platform,
  ],
  'fleet/teams/web/all.yaml': team,
});
const messages = (files) => errorsOf(files).map(({ message }) => message);
const set = (files, target, values, options = {}) => withSecret(files, target, values, options, sealed);
const LOGIN = { username: 'admin', password: 'hunter2' };
const withLogin = (files) => set(files, { provider: 'nutanix' }, LOGIN);

async function plainTextOf(files, target, values) {
  let seen;
  await withSecret(files, target, values, {}, (given, recipients) => sealed((seen = given), recipients));
  return seen;
}

describe('a Secret in plain text', () => {
  const lastApplied = { 'kubectl.kubernetes.io/last-applied-configuration': '{"stringData":{"a":"hunter2"}}' };
  it.each([
    ['wholly', plain('db', { stringData: { password: 'hunter2' } })],
    ['in one entry', { ...secret('db'), stringData: { password: 'hunter2' } }],
    ['in a key that a typo made of a value', { ...secret('db'), stringData: { 'password:hunter2': null } }],
    ['in place of its entries', { ...secret('db'), stringData: 'hunter2' }],
    ["in kubectl's annotation", secret('db', [WEB], { metadata: { name: 'db', annotations: lastApplied } })],
    ['inside a List', { kind: 'List', items: [plain('db')] }],
  ])('is an error that quotes no value: %s', (_how, document) => {
    const errors = errorsOf(fleet({ team: [document] }));
    expect(errors).toMatchObject([{ file: 'fleet/teams/web/all.yaml', source: undefined }]);
    expect(errors[0].help).toContain('secret set');
    expect(JSON.stringify(errors)).not.toMatch(/hunter2|aHVudGVyMg/);
  });

  it('is an error when a TypeScript app wrote it', () => {
    expect(messages({ ...fleet(), 'fleet/generated/app.yaml': plain('db') })).toEqual(['the Secret is in plain text']);
  });

  it.each(['.decrypted~db.yaml', 'db.yaml.dec'])('is an error in %s, which is not read as intent', (name) => {
    expect(messages({ ...fleet(), [`fleet/teams/web/${name}`]: plain('db') })).toEqual([
      'this file holds a Secret in plain text',
    ]);
  });

  it.each(['*hunter2', '!hunter2 a'])('is not quoted by the syntax error that %s causes', (value) => {
    const errors = errorsOf({ ...fleet(), 'fleet/teams/web/db.yaml': `kind: Secret\nstringData:\n  a: ${value}\n` });
    expect(errors).toMatchObject([{ line: 3, message: 'not valid YAML' }]);
    expect(JSON.stringify(errors)).not.toContain('hunter2');
  });

  it('cannot hide under a misspelt field', () => {
    const errors = errorsOf(fleet({ team: [{ ...secret('db'), stringdata: { password: 'hunter2' } }] }));
    expect(errors).toMatchObject([{ message: 'unknown field of a Secret', source: undefined }]);
  });
});

describe('keys', () => {
  it.each([
    [[PLATFORM], 'a Secret of team web cannot be encrypted to the key of the platform'],
    [[WEB, PLATFORM], 'a Secret of team web cannot be encrypted to the key of the platform'],
    [[DATA], 'a Secret of team web cannot be encrypted to the key of team data'],
    [[SPARE], 'the Secret is not encrypted to any age recipient of team web'],
  ])("refuses a team's file that is encrypted to other keys (%#)", (recipients, message) => {
    expect(messages(fleet({ team: [secret('db', recipients)] }))).toEqual([message]);
  });

  it.each([PLATFORM, DATA])('refuses a recipient with two owners (%#)', (recipient) => {
    expect(messages(fleet({ web: keys(WEB, recipient) }))).toEqual([
      expect.stringContaining(`cannot share the age key ${recipient}`),
    ]);
  });

  it("refuses a team's file that would make Flux use its cloud identity", () => {
    const file = secret('db');
    const sops = { ...file.sops, kms: [{ arn: 'arn:aws:kms:eu-west-1:111122223333:key/1' }], pgp: [] };
    expect(messages(fleet({ team: [{ ...file, sops }] }))).toEqual([
      "a team's Secret is encrypted with age alone, not kms",
    ]);
  });

  it('warns of a Secret that a new recipient cannot read yet', () => {
    expect(synth(fleet({ web: keys(WEB, SPARE), team: [secret('db')] })).warnings).toMatchObject([
      { message: 'the age recipients of team web have changed since the Secret was encrypted' },
    ]);
  });

  it("gives the platform's key only folders that no team writes to, and never a cluster's unit", async () => {
    const { all, files } = synth(await withLogin(fleet({ team: [secret('db'), onNutanix('shop')] })));
    const decrypting = all('Kustomization').filter(({ spec }) => spec.decryption);
    const holdsTeamFile = ({ spec }) =>
      Object.keys(files).some((path) => `./${path}` === `${spec.path}/secret_web_db.yaml`);
    expect(new Set(decrypting.map(({ metadata }) => metadata.namespace))).toEqual(new Set(['flux-system']));
    expect(decrypting.filter(holdsTeamFile)).toMatchObject([
      { spec: { serviceAccountName: 'secrets-web', decryption: { secretRef: { name: 'sops-age-web' } } } },
    ]);
    const awaited = all('Kustomization').flatMap(({ spec }) => spec.dependsOn ?? []);
    expect(awaited.filter(({ name }) => !name.startsWith('platform-'))).toEqual([]);
  });
});

describe("what a team's intent may name", () => {
  const providers = [
    fixtures.nutanix.provider,
    fixtures.azure.provider,
    harvesterProvider({
      harvester: {
        credentialsRef: { name: 'harvester', namespace: 'web' },
        networkName: 'default/vms',
        imageName: 'default/rocky-9',
      },
    }),
  ];
  const addon = (spec) =>
    resource('TenantAddon', 'shop-app', { clusterRef: { name: 'shop' }, version: '1.0.0', ...spec });
  const helm = { repository: 'https://charts.example.com', chart: 'app' };
  const uses = (name) => [
    [onNutanix('shop'), secret(name)],
    [onNutanix('shop'), addon({ helm, valuesFrom: [{ name }] })],
    [onNutanix('shop'), addon({ helm: { ...helm, secretRef: { name } } })],
    [
      onNutanix('shop', 0, {
        addons: { gitops: { repository: { url: 'https://git.example.com/a.git', secretRef: { name } } } },
      }),
    ],
  ];

  it.each([
    'harvester',
    'shop-nutanix-credentials',
    'swept-nutanix-credentials',
    'shop-kubeconfig',
    'shop-ca',
    'shop-datastore-config',
    'shop-default-x7k2p-9qzrw',
    'other-default-0123456789-azure-json',
  ])('neither sets nor refers to %s', (name) => {
    for (const team of uses(name))
      expect(messages(fleet({ team, providers }))).toEqual([expect.stringContaining(`the Secret web/${name} is `)]);
  });

  it.each(['shop-db', 'shop-https', 'backup-aws-credentials', 'nutanix', 'sops-age'])('has the use of %s', (name) => {
    for (const team of uses(name)) expect(messages(fleet({ team, providers }))).toEqual([]);
  });

  it.each([
    [{ type: 'kubernetes.io/service-account-token' }, 'cannot be of type'],
    [{ type: CIPHERTEXT }, 'type is encrypted'],
    [{ type: 'kubernetes.io/basic-auth' }, 'needs the entry username or password'],
    [
      { metadata: { name: 'db', namespace: 'flux-system' } },
      'the folder of team web cannot declare anything in namespace',
    ],
    [{ metadata: { name: 'db', ownerReferences: [] } }, 'unknown field'],
    [{ metadata: { name: 'db', labels: { 'cluster.x-k8s.io/cluster-name': 'shop' } } }, 'marks generated objects'],
    [{ metadata: { name: '../db' } }, 'cannot name a Secret'],
  ])('refuses %j', (more, message) => {
    expect(messages(fleet({ team: [secret('db', [WEB], more)] }))).toContainEqual(expect.stringContaining(message));
  });
});

describe("a team's Secret", () => {
  const marked = (name, metadata = {}) => secret(name, [WEB], { metadata: { name, ...metadata } });
  const holding = (...team) => fleet({ team });
  const refusals = async (before, after) => (await judge(before, after)).errors.map(({ message }) => message);
  const STEERING = {
    annotations: {
      'kustomize.toolkit.fluxcd.io/prune': 'disabled',
      'argocd.argoproj.io/sync-options': 'Prune=false',
      'helm.sh/resource-policy': 'keep',
      'example.com/owner': 'web',
    },
    labels: { 'kustomize.toolkit.fluxcd.io/reconcile': 'disabled', 'reconcile.fluxcd.io/watch': 'Enabled' },
  };
  const KEPT = { annotations: { 'example.com/owner': 'web' }, labels: { 'reconcile.fluxcd.io/watch': 'Enabled' } };

  it('cannot be given a label or annotation that steers an engine', async () => {
    const found = await refusals(holding(marked('db')), holding(marked('db', STEERING)));
    expect(found.map((message) => message.split(' ')[0])).toEqual([
      ...Object.keys(STEERING.annotations).slice(0, 3),
      'kustomize.toolkit.fluxcd.io/reconcile',
    ]);
  });

  it('is applied without those that it has already, and loses them when it is set again', async () => {
    const old = holding(marked('db', STEERING));
    const expected = { name: 'db', namespace: 'web', ...KEPT };
    expect(synth(old).get('Secret', 'db').metadata).toEqual(expected);
    expect((await plainTextOf(old, { name: 'db', team: 'web' }, LOGIN)).metadata).toEqual(expected);
  });

  it('cannot take a name that a later cluster would trust', async () => {
    const names = ['next-kubeconfig', 'next-ca', 'next-sa', 'next-datastore-config', 'next-cp-bootstrap-data'];
    expect(await refusals(holding(), holding(...[...names, 'next-db'].map((name) => marked(name))))).toEqual(
      names.map((name) => expect.stringContaining(`web/${name} is named like those that Cluster API`)),
    );
  });

  it('may keep such a name, and must be gone before that cluster comes', async () => {
    const old = holding(marked('next-ca'));
    expect(await refusals(old, holding(marked('next-ca', KEPT)))).toEqual([]);
    expect(await refusals(old, holding(onNutanix('next')))).toEqual([
      'Secret web/next-ca may still be there when it should be generated for cluster next',
    ]);
  });

  it('cannot be added for a deleted cluster', async () => {
    const spec = { clusterRef: { name: 'shop' }, addon: 'grafana', valuesFrom: [{ name: 'db' }] };
    const dead = [onNutanix('shop', 0, { state: 'Deleted' }), resource('TenantAddon', 'shop-grafana', spec)];
    expect(await refusals(holding(...dead), holding(...dead, marked('db'), marked('other')))).toEqual([
      'cluster web/shop cannot get Secret web/db: it is deleted',
    ]);
  });
});

describe("a provider's credential", () => {
  const changedFiles = (before, after) =>
    Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);

  it('is copied for each cluster, tombstones too, from one ciphertext, and is pruned only with a tombstone', async () => {
    const team = [onNutanix('shop'), onNutanix('old', 1, { state: 'Deleted' })];
    const { all, get } = synth(await withLogin(fleet({ team })));
    const { data, sops } = get('Secret', 'nutanix');
    const names = all('Secret').map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
    expect(names).toEqual(['butler-system/nutanix', 'web/shop-nutanix-credentials', 'web/old-nutanix-credentials']);
    for (const each of all('Secret')) expect(each).toMatchObject({ data, sops });
    const pruning = all('Secret').map(({ metadata }) => metadata.annotations?.['kustomize.toolkit.fluxcd.io/prune']);
    expect(pruning).toEqual(['disabled', 'disabled', undefined]);
  });

  it("lets a namespace's first cluster add only files of its own", async () => {
    const [before, after] = [await withLogin(fleet()), await withLogin(fleet({ team: [onNutanix('shop')] }))];
    const changed = changedFiles(synth(before).files, synth(after).files);
    expect(changed).toContain('rendered/copies/web/shop/secret_web_shop-nutanix-credentials.yaml');
    expect(changed.filter((path) => !path.includes('shop'))).toEqual([]);
  });

  it("reaches a controller's namespace through a unit apart, as that namespace may not exist yet", async () => {
    const { provider } = fixtures.aws;
    const target = { provider: provider.metadata.name };
    const files = await set(fleet({ providers: [provider] }), target, { AccessKeyID: 'a', SecretAccessKey: 'b' });
    const { get, files: rendered } = synth(files);
    const name = get('AWSClusterStaticIdentity').spec.secretRef;
    expect(get('Kustomization', 'secrets-capa-system').spec.path).toBe('./rendered/secrets/capa-system');
    expect(rendered).toHaveProperty([`rendered/secrets/capa-system/secret_capa-system_${name}.yaml`]);
    await expect(set(files, { name, namespace: 'capa-system' }, { a: 'b' })).rejects.toThrow('is a copy');
  });

  it('gets its derived entries by name as by provider, without a final line break', async () => {
    const given = { ...LOGIN, password: 'hunter2\n', viewerUsername: 'viewer', viewerPassword: 'look' };
    const values = valuesIn(await plainTextOf(fleet(), { name: 'nutanix' }, given));
    expect(JSON.parse(values.credentials)[0].data.prismCentral).toEqual(LOGIN);
    expect(JSON.parse(values['cloud-controller.yaml'])).toEqual({ username: 'viewer', password: 'look' });
  });

  it.each([
    [{ username: 'a' }, 'provider nutanix also needs password'],
    [{ ...LOGIN, viewerUsername: 'a' }, 'provider nutanix also needs viewerPassword'],
    [{ ...LOGIN, pasword: 'a' }, 'provider nutanix takes no entry pasword'],
    [{ ...LOGIN, password: '\n' }, 'the entry password is empty'],
  ])('refuses the entries %j', async (values, message) => {
    await expect(set(fleet(), { provider: 'nutanix' }, values)).rejects.toThrow(message);
  });

  it('gets a warning once the settings in it are out of date', async () => {
    const files = await set(
      fleet({ providers: [fixtures.proxmox.provider] }),
      { provider: 'proxmox' },
      { token: 'a', secret: 'b' },
    );
    const path = 'fleet/platform/platform.yaml';
    expect(synth(files).warnings).toEqual([]);
    expect(synth({ ...files, [path]: files[path].replace('pve.example', 'new.example') }).warnings).toMatchObject([
      { message: 'the Secret proxmox holds settings that have since changed' },
    ]);
  });

  it.each([{}, ARGOCD])('may come by other means, and then nothing is rendered for it (%#)', (engine) => {
    const platform = [resource('Team', 'web', {}), fixtures.nutanix.provider];
    const { files, warnings } = synth({
      ...engine,
      'fleet/platform/a.yaml': platform,
      'fleet/teams/web/a.yaml': onNutanix('shop'),
    });
    expect(Object.keys(files).filter((path) => /\/(secrets|copies)/.test(path))).toEqual([]);
    expect(warnings).toEqual([]);
  });
});

describe('a file of KEY=value lines', () => {
  const TEXT = '# The registry\nUSER=zoë\n\nPASSWORD=p#ss=word\n';
  const read = (content: string | Buffer) => {
    const { entries, warnings } = readEnvFile('a.env', Buffer.from(content));
    return { values: entries.map(([key, value]) => `${key}: ${value}`), warnings };
  };

  it.each([TEXT, TEXT.replaceAll('\n', '\r'), Buffer.from(`\ufeff${TEXT.replaceAll('\n', '\r\n')}`, 'utf16le')])(
    'is read however it was saved (%#)',
    (content) => expect(read(content)).toEqual({ values: ['USER: zoë', 'PASSWORD: p#ss=word'], warnings: [] }),
  );

  it.each([
    ['"hunter2"', 'the quotes around its value'],
    ['hunter2 # old', 'its # and what follows'],
    ['hunter2 ', 'the spaces around its value'],
  ])('keeps %j whole, and warns of it', (value, what) => {
    expect(read(`A=${value}`)).toEqual({
      values: [`A: ${value}`],
      warnings: [`On line 1 of a.env, ${what} are kept in the Secret.`],
    });
  });

  it.each([
    ['A=b\nhunter2', /^line 2 of a.env is not KEY=value$/],
    ['aHVudGVyMjI=', /^line 1 of a.env has no value$/],
    [Buffer.from(TEXT, 'latin1'), /not UTF-8/],
  ])('is refused without being quoted (%#)', (content, message) => expect(() => read(content)).toThrow(message));
});

describe('setting and deleting', () => {
  it('plans the entries that a Secret loses and gains, and nothing of its ciphertext', async () => {
    const target = { team: 'web', name: 'registry' };
    const before = await set(fleet({}), target, { user: 'a', password: 'b' });
    const after = await set(before, target, { user: 'a', token: 'c' });
    expect(sectionsOf((await judge(before, after)).plan)).toMatchObject([
      {
        rating: 'disruptive',
        lines: [
          'entry password is removed',
          'entry token is added',
          'encrypted again, perhaps with new values: user',
          'any addon that reads it is upgraded',
        ],
      },
    ]);
  });

  it.each([
    ['disruptive', 'a value', { ...secret('db'), data: { a: CIPHERTEXT.replace('AAAA', 'BBBB') } }],
    ['safe', 'a recipient', secret('db', [WEB, SPARE])],
  ])('is %s when a Secret gets %s', async (rating, _what, changed) => {
    const { plan } = await judge(fleet({ team: [secret('db')] }), fleet({ team: [changed] }));
    expect(plan.changes).toMatchObject([{ kind: 'Secret', rating }]);
  });

  const db = { team: 'web', name: 'db' };

  it('records recipients the first time, and never replaces them', async () => {
    const bare = { 'fleet/platform/team.yaml': resource('Team', 'web', {}) };
    await expect(set(bare, db, LOGIN)).rejects.toThrow('team web has no age recipient yet');
    const once = await set(bare, { name: 'backup' }, LOGIN, { recipients: [PLATFORM, SPARE] });
    const twice = await set(once, db, LOGIN, { recipients: [WEB] });
    const { get, warnings } = synth(await set(twice, db, LOGIN));
    expect([get('ButlerConfig').spec, get('Team').spec, warnings]).toMatchObject([
      keys(PLATFORM, SPARE),
      keys(WEB),
      [],
    ]);
    await expect(set(twice, db, LOGIN, { recipients: [DATA] })).rejects.toThrow('already has other age recipients');
  });

  it('moves a Secret out of a shared file, and keeps its labels and type', async () => {
    const type = 'kubernetes.io/basic-auth';
    const old = secret('db', [WEB], {
      type,
      data: { username: '' },
      metadata: { name: 'db', labels: { tier: 'gold' } },
    });
    const files = await set(fleet({ team: [onNutanix('shop'), old] }), db, LOGIN);
    expect(files['fleet/teams/web/all.yaml']).not.toContain('Secret');
    expect(synth(files).get('Secret')).toMatchObject({
      type,
      metadata: { labels: { tier: 'gold' } },
      data: { password: CIPHERTEXT },
    });
    await expect(set(files, db, LOGIN, { type: 'Opaque' })).rejects.toThrow('cannot change the type');
  });

  it("keeps the platform out of a team's namespace, and its own key out of Git", async () => {
    await expect(set(fleet(), { name: 'db', namespace: 'web' }, LOGIN)).rejects.toThrow("are that team's");
    await expect(set(fleet(), { name: 'sops-age', namespace: 'flux-system' }, LOGIN)).rejects.toThrow('age key');
  });

  it('deletes only a Secret that nothing uses, and keeps the unit that prunes it', async () => {
    const files = await withLogin(await set(fleet(), db, LOGIN));
    expect(secretsOf(load(files).fleet)).toMatchObject([
      { name: 'nutanix', usedBy: ['ProviderConfig nutanix'] },
      { name: 'db', team: 'web', entries: ['password', 'username'], usedBy: [] },
    ]);
    await expect(edited(files, deleteSecret({ name: 'nutanix' }))).rejects.toThrow('used by ProviderConfig nutanix');
    const rendered = Object.keys(synth(await edited(files, deleteSecret(db))).files);
    expect(rendered.filter((path) => /secrets\/web|web\/secrets/.test(path))).toEqual([
      'rendered/namespaces/web/secrets.yaml',
      'rendered/secrets/web/README.txt',
    ]);
  });

  it('says so when sops is not installed', async () => {
    const encrypt = sopsEncrypt({ PATH: import.meta.dirname });
    await expect(withSecret(fleet(), db, LOGIN, {}, encrypt)).rejects.toThrow('the sops program was not found');
  });

  it('is refused under Argo CD, as is a file that is already there', async () => {
    const message = 'the engine argocd does not decrypt SOPS files, so the fleet cannot hold a Secret';
    await expect(set({ ...fleet(), ...ARGOCD }, db, LOGIN)).rejects.toThrow(message);
    expect(messages({ ...fleet({ team: [secret('db')] }), ...ARGOCD })).toEqual([message]);
  });
});
