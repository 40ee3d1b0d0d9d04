import { describe, expect, it } from 'vitest';
import { neededSecrets } from '../../apps/secrets/needed.js';
import { rotationsAfter } from '../../gitops/operations/leaver-knowledge.js';
import { installAddon, uninstallAddon } from '../../gitops/operations/platform-addons.js';
import { deleteSecret } from '../../gitops/secrets/delete.js';
import { definition, env, inEnv, platformAddon, tenantAddon } from '../support/addons.js';
import { judge, operate } from '../support/change.js';
import { errorsOf, harvesterProvider, load, resource, synth } from '../support/fleet.js';
import { fixtures } from '../support/providers/index.js';

const [PLATFORM, WEB] = [...'pw'].map((letter) => `age1${letter.repeat(58)}`);
const COPY = 'butler-platform.prod';

/** Has the shape of a SOPS file. The real program and the real Flux are in the controllers tier. */
function secret(name: string, recipient = PLATFORM) {
  const sealed = `ENC[AES256_GCM,data:${btoa(name)},iv:AAAA,tag:AAAA,type:str]`;
  const sops = { mac: sealed, age: [{ recipient, enc: 'key' }] };
  const metadata = { name, namespace: recipient === WEB ? 'web' : 'butler-system' };
  return { apiVersion: 'v1', kind: 'Secret', metadata, data: { 'values.yaml': sealed }, sops };
}

const forEnv = (name, more = {}) =>
  platformAddon(`probe-${name}`, { clusterSelector: env(name), valuesFrom: [{ name }], ...more });
const BOTH = [secret('dev'), secret('prod'), forEnv('dev'), forEnv('prod')];

const fleet = (
  team: object[] = [inEnv('prod')],
  platform: object[] = BOTH,
  provider: object = harvesterProvider(),
) => ({
  'fleet/platform/platform.yaml': [
    resource('ButlerConfig', 'butler', { secrets: { ageRecipients: [PLATFORM] } }),
    resource('Team', 'web', {
      secrets: { ageRecipients: [WEB] },
      access: { users: [{ name: 'ada@example.com', role: 'admin' }] },
    }),
    resource('Team', 'data', {}),
    resource('User', 'ada', { email: 'ada@example.com', forgeLogin: 'ada' }),
    resource('User', 'root', { email: 'root@example.com', forgeLogin: 'root', isPlatformAdmin: true }),
    ...[provider, definition(), ...platform],
  ],
  'fleet/teams/web/all.yaml': team,
});
const messages = (files) => errorsOf(files).map(({ message }) => message);
const copiesIn = (files) => Object.keys(synth(files).files).filter((path) => /copies.*\.yaml$/.test(path));

describe("a PlatformAddon's Secret", () => {
  it("is copied, under the platform's key, only to where a living cluster reads it", () => {
    const files = fleet([inEnv('prod'), inEnv('dev', { state: 'Deleted' })]);
    expect(copiesIn(files).sort()).toEqual([
      `rendered/copies/web/secret_web_${COPY}.yaml`,
      'rendered/namespaces/web/copies.yaml',
    ]);
    const { get } = synth(files);
    expect(get('HelmRelease', 'prod-probe').spec.valuesFrom).toEqual([{ kind: 'Secret', name: COPY }]);
    expect(get('Secret', COPY)).toMatchObject({ data: secret('prod').data, sops: secret('prod').sops });
    expect(get('Kustomization', 'copies-web')).toMatchObject({
      metadata: { namespace: 'flux-system' },
      spec: { decryption: { secretRef: { name: 'sops-age' } }, deletionPolicy: 'Delete' },
    });
  });

  it("lies beside the copies of a provider's credentials, which stay when their unit goes", () => {
    const { provider, clusterSpec } = fixtures.nutanix;
    const files = fleet([inEnv('prod', clusterSpec(false, 0))], [...BOTH, secret('nutanix')], provider);
    expect(copiesIn(files).filter((path) => path.includes('/secret_'))).toHaveLength(2);
    expect(synth(files).get('Kustomization', 'copies-web').spec.deletionPolicy).toBe('Orphan');
  });

  it('comes and goes with the commands, which write what a synthesis would', async () => {
    const request = { kind: 'PlatformAddon', addon: 'probe', clusterSelector: env('prod') } as const;
    const bare = fleet(undefined, [secret('prod')]);
    const installed = await operate(bare, installAddon({ ...request, valuesFrom: [{ name: 'prod' }] }));
    expect(installed.plan.rating).toBe('safe');
    expect(installed.changed).toEqual(expect.arrayContaining(copiesIn(installed.intent)));
    const again = await operate(installed.intent, installAddon({ ...request, valuesFrom: [{ name: 'prod' }] }));
    expect(again.changed).toEqual([]);
    const { files, refusals } = await operate(installed.intent, uninstallAddon('PlatformAddon', 'probe'));
    expect(refusals).toEqual([]);
    expect(copiesIn(installed.intent).map((path) => files.get(path))).toEqual([null, null]);
  });

  it('cannot be removed while it is read', async () => {
    await expect(operate(fleet(), deleteSecret({ name: 'prod' }))).rejects.toThrow('used by PlatformAddon probe-prod');
    const { refusals } = await judge(fleet(), fleet(undefined, [forEnv('prod')]));
    expect(refusals).toEqual([expect.stringContaining('is removed, but 1 cluster still uses it')]);
  });

  it('upgrades the releases that have been waiting for it', async () => {
    const { plan } = await judge(
      fleet(undefined, [forEnv('prod')]),
      fleet(undefined, [forEnv('prod'), secret('prod')]),
    );
    expect(JSON.stringify(plan)).toContain('the addons that read it are upgraded: prod-probe');
  });

  it('must be supplied in each namespace if the fleet does not hold it', () => {
    const { fleet: loaded, diagnostics } = load(fleet(undefined, [forEnv('prod')]));
    expect(diagnostics.map(({ message }) => message)).toContainEqual(expect.stringContaining('cannot copy it'));
    expect(neededSecrets(loaded)).toContainEqual(
      expect.objectContaining({ name: COPY, namespace: 'web', source: 'elsewhere' }),
    );
  });

  it.each([
    ['has no entry password', { name: 'prod', valuesKey: 'password', targetPath: 'password' }],
    ['is the credentials of provider lab', { name: 'harvester' }],
    ['too long a name', { name: 'a'.repeat(240) }],
  ])('is refused if it %s', (message, source) => {
    const files = fleet(undefined, [secret('prod'), forEnv('prod', { valuesFrom: [source] })]);
    expect(messages(files)).toEqual([expect.stringContaining(message)]);
  });

  it("is among what a leaver may know, if it reached their team's clusters", () => {
    expect(
      rotationsAfter(load(fleet()).fleet, 'ada@example.com')
        .map(({ command }) => command)
        .filter((each) => each.includes('secret set')),
    ).toEqual(['butleradm secret set prod -n butler-system --from-file KEY=FILE']);
  });
});

describe('a team cannot get at it', () => {
  const helm = { repository: 'oci://ghcr.io/web', chart: 'own' };
  const own = (spec) => [inEnv('prod'), tenantAddon('prod', { version: '1.0.0', ...spec })];
  const gitops = { repository: { url: 'https://git.example.com/web.git', secretRef: { name: COPY } } };
  const [NAMED, SEALED] = [
    "named like the copies of a PlatformAddon's Secrets",
    'only PlatformAddons may give it others',
  ];

  it.each([
    ['by naming the copy for a chart of its own', own({ helm, valuesFrom: [{ name: COPY }] }), NAMED],
    ['by naming a copy that has left Git', own({ helm, valuesFrom: [{ name: 'butler-platform.old' }] }), NAMED],
    ["as a chart repository's login", own({ helm: { ...helm, secretRef: { name: COPY } } }), NAMED],
    ["as a Git repository's login", [inEnv('prod', { addons: { gitops } })], NAMED],
    ['by setting a Secret in its place', [inEnv('prod'), secret(COPY, WEB)], NAMED],
    [
      "by putting a chart in the addon's place",
      own({ helm: { ...helm, releaseName: 'probe' } }),
      'cannot take its place',
    ],
    ["through the addon's values", own({ values: { url: 'https://web.example.com' } }), SEALED],
    ['through secret values of its own', own({ valuesFrom: [{ name: 'mine' }] }), SEALED],
  ])('%s', (_, documents, message) => {
    expect(messages(fleet(documents))).toEqual([expect.stringContaining(message)]);
  });

  it("through the values of a platform addon in its cluster's spec", () => {
    const tuned = inEnv('prod', { addons: { ingress: { values: { a: 1 } } } });
    const files = fleet([tuned], [secret('prod'), forEnv('prod', { addon: 'traefik' })]);
    expect(messages(files)).toEqual([expect.stringContaining(SEALED)]);
  });

  it('by naming the original, which gives it a Secret of its own namespace', () => {
    const { get, all } = synth(fleet(own({ helm, valuesFrom: [{ name: 'prod' }] })));
    expect(get('HelmRelease', 'prod-own').metadata.namespace).toBe('web');
    const inWeb = all('Secret').filter(({ metadata }) => metadata.namespace === 'web');
    expect(inWeb.map(({ metadata }) => metadata.name)).toEqual([COPY]);
  });

  it('though it may pin the version, and tune the addon where it has no secret values', () => {
    expect(messages(fleet([...own({}), inEnv('qa'), tenantAddon('qa', { values: { a: 1 } })]))).toEqual([]);
  });

  const everywhere = [secret('prod'), forEnv('prod', { clusterSelector: undefined })];
  it.each([
    ['ada', [inEnv('dev')], [inEnv('dev'), inEnv('prod')], BOTH, true],
    ['ada', [inEnv('qa')], [inEnv('qa', {}, 'prod')], BOTH, true],
    ['root', [inEnv('dev')], [inEnv('dev'), inEnv('prod')], BOTH, false],
    ['ada', [inEnv('prod')], [inEnv('prod'), inEnv('second', {}, 'prod')], BOTH, false],
    ['ada', [], [inEnv('prod')], everywhere, false],
  ])('by a label, as %s (%#)', async (login, before, after, platform, isRefused) => {
    const { refusals } = await judge(fleet(before, platform), fleet(after, platform), { login });
    const refusal = expect.stringContaining('first gets the secret values of PlatformAddon probe-prod');
    expect(refusals).toEqual(isRefused ? [refusal] : []);
  });
});
