import { loadAll } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { withValue } from '../../lib/data.js';
import { DEFAULT_SETTINGS, fleetSettings } from '../../crds/fleet-settings.js';
import { resourceSchema, toJsonSchema, type JsonSchema } from '../../crds/json-schema.js';
import { APPLIED_KINDS } from '../../crds/kinds.js';
import { computePlan } from '../../gitops/plan/compute.js';
import { sectionsOf } from '../../gitops/plan/describe.js';
import { KIND_RULES, SETTINGS_RULES } from '../../gitops/plan/kind-rules.js';
import { diffRendered } from '../../gitops/plan/rendered-diff.js';
import type { FieldRules } from '../../gitops/plan/rules.js';
import { judge, snapshotOf, withBase } from '../support/change.js';
import { cluster, fleetOf, harvesterProvider, resource, synth } from '../support/fleet.js';
import { EVERYTHING, installation, withAgeKey } from '../support/installation.js';
import { clusterOn, combinations, fixtures } from '../support/providers/index.js';
import { grant, identityProvider, team, user } from '../support/rights.js';

const fieldsOf = ({ properties, items }: JsonSchema, path: string[] = []): string[] =>
  properties
    ? Object.entries(properties).flatMap(([key, each]) => fieldsOf(each, [...path, key]))
    : items
      ? fieldsOf(items, path)
      : [path.join('.')];

/** A change of one of these makes another resource. */
const IDENTITY = ['apiVersion', 'kind', 'metadata.name', 'metadata.namespace'];

/** A field may inherit its parent's rule only if that never says "safe". */
function withoutRating(schema: JsonSchema, { byField }: FieldRules) {
  const isCovered = (field: string) =>
    byField.has(field) ||
    [...byField].some(
      ([parent, rule]) => field.startsWith(`${parent}.`) && typeof rule !== 'function' && rule.rating !== 'safe',
    );
  return fieldsOf(schema).filter((field) => !IDENTITY.includes(field) && !isCovered(field));
}

describe('every field has a rating', () => {
  const tables = [
    ...APPLIED_KINDS.map((kind) => [kind, toJsonSchema(resourceSchema(kind)), KIND_RULES[kind].fields] as const),
    ['butler.yaml', toJsonSchema(fleetSettings), SETTINGS_RULES] as const,
  ];

  it.each(tables)('in %s, and every rule has a field', (_name, schema, rules) => {
    expect(withoutRating(schema, rules)).toEqual([]);
    const fields = fieldsOf(schema);
    const isUsed = (key: string) => fields.some((field) => field === key || field.startsWith(`${key}.`));
    expect([...rules.byField.keys()].filter((key) => !isUsed(key))).toEqual([]);
  });

  it('but a new one has none, and a change of it is not safe', () => {
    const path = ['spec', 'machinePools', 'rollout', 'force'];
    const inSchema = path.flatMap((step) => ['properties', step, ...(step === 'machinePools' ? ['items'] : [])]);
    const { fields } = KIND_RULES.TenantCluster;
    const grown = withValue(toJsonSchema(resourceSchema('TenantCluster')), inSchema, { type: 'boolean' });
    expect(withoutRating(grown, fields)).toEqual([path.join('.')]);
    const after = { spec: { machinePools: [{ rollout: { force: true } }] } };
    expect(fields.verdicts({ before: { spec: {} }, after })).toEqual([
      { rating: 'disruptive', reason: `no rule says that this is safe: ${path.join('.')}` },
    ]);
  });
});

const pool = (fields = {}) => ({ name: 'default', replicas: 3, ...fields });
const shop = (spec = {}, ...more: object[]) => fleetOf([cluster('shop', spec), ...more]);
const platform = (...documents: object[]) => fleetOf([cluster('shop')], [harvesterProvider(), ...documents]);
const patch = (kind, merge, pool?) => ({ patches: [{ target: { kind, pool }, merge }] });
const gitops = (repository = {}) =>
  shop({ addons: { gitops: { repository: { url: 'https://git.example.com/apps.git', ...repository } } } });
const addon = (spec = {}) => resource('TenantAddon', 'own', { clusterRef: { name: 'shop' }, ...spec });
const chart = (repository) => addon({ helm: { repository, chart: 'app' }, version: '1.0.0' });
const conditions = (status, timeoutSeconds = 1) => ({
  spec: { checks: { unhealthyNodeConditions: [{ type: 'Ready', status, timeoutSeconds }] } },
});
const managed = (spec = {}) => platform(resource('ManagementAddon', 'metrics', { addon: 'metrics-server', ...spec }));
const raw = (kind, more = {}) => ({
  ...platform(),
  'fleet/generated/tools.yaml': { apiVersion: 'v1', kind, metadata: { name: 'a', namespace: 'tools' }, ...more },
});
const inGroups = (groups) =>
  fleetOf(
    [],
    [
      identityProvider({}, 'a', { primary: true }),
      identityProvider({}, 'b'),
      resource('Team', 'ops', { access: { groups } }),
    ],
  );
const textOf = (plan) => sectionsOf(plan).flatMap(({ lines }) => lines);

const [KEY, SPARE] = [...'wq'].map((letter) => `age1${letter.repeat(58)}`);
const CIPHERTEXT = 'ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]';
const sealed = (name, keys: string[], recipients = [KEY], more = {}) => ({
  ...{ apiVersion: 'v1', kind: 'Secret', metadata: { name }, ...more },
  data: Object.fromEntries(keys.map((key) => [key, CIPHERTEXT])),
  sops: { mac: CIPHERTEXT, age: recipients.map((recipient) => ({ recipient, enc: 'key' })) },
});
const withKey = (...documents: object[]) => ({
  'fleet/platform/platform.yaml': [resource('Team', 'web', { secrets: { ageRecipients: [KEY] } }), harvesterProvider()],
  'fleet/teams/web/clusters.yaml': [cluster('shop'), ...documents],
});
const values = (recipients?, more?) => sealed('values', ['values.yaml'], recipients, more);
const reader = addon({ addon: 'metrics-server', valuesFrom: [{ name: 'values' }] });

describe('harm is not called safe, and the plan says why', () => {
  const twoPools = { machinePools: [pool(), pool({ name: 'b' })] };
  const labelled = (labels) => shop({ machinePools: [pool({ labels })] });
  const scaling = (min) => shop({ machinePools: [{ name: 'default', autoscaling: { min, max: 5 } }] });
  const hosted = (replicas) => shop({ controlPlane: { version: 'v1.34.3', replicas } });
  const ada = (spec) => platform(user('ada', spec));
  const members = (role) => ({ 'fleet/platform/team.yaml': team('web', { ada: role }) });
  const nutanix = (fields) => {
    const { provider } = fixtures.nutanix;
    return fleetOf([], [withValue(provider, ['spec', 'nutanix'], { ...provider.spec.nutanix, ...fields })]);
  };
  const installed = (spec) => platform(withAgeKey(), installation(spec));
  const backup = (schedule) =>
    installed({ backup: { destinations: EVERYTHING.backup.destinations, etcd: { schedule } } });

  // prettier-ignore
  it.each<[string, any, any, string, string]>([
    ["a new url for a cluster's repository", gitops(), gitops({ url: 'https://git.example.com/b.git' }), 'destructive', 'Flux in the cluster deletes'],
    ['a new branch for it', gitops(), gitops({ branch: 'next' }), 'destructive', 'Flux in the cluster deletes'],
    ['a new path for it', gitops(), gitops({ path: './empty' }), 'destructive', 'Flux in the cluster deletes'],
    ['another repository for a chart', shop({}, chart('https://a.example.com')), shop({}, chart('https://b.example.com')), 'disruptive', 'another repository'],
    ['a patch to no control plane', shop(), shop(patch('StewardControlPlane', { spec: { replicas: 0 } })), 'disruptive', 'every pod of the control plane stops'],
    ['fewer copies of it', hosted(3), hosted(1), 'disruptive', 'some pods of the control plane stop'],
    ['a patch that fails healthy Nodes', shop(), shop(patch('MachineHealthCheck', conditions('True'))), 'destructive', 'takes healthy Nodes for unhealthy'],
    ['the same, in a new check for a running pool', shop(twoPools), shop({ ...twoPools, ...patch('MachineHealthCheck', conditions('True'), 'b') }), 'destructive', 'takes healthy Nodes for unhealthy'],
    ["the same, in a provider's patch", shop(), fleetOf([cluster('shop')], [harvesterProvider(patch('MachineHealthCheck', conditions('True')))]), 'destructive', 'takes healthy Nodes for unhealthy'],
    ["the same, by a Machine's condition", shop(), shop(patch('MachineHealthCheck', { spec: { checks: { unhealthyMachineConditions: [{ type: 'NodeReady', status: 'True', timeoutSeconds: 1 }] } } })), 'destructive', 'takes healthy Nodes for unhealthy'],
    ["the same, by a Machine's annotation", shop(), shop(patch('MachineDeployment', { spec: { template: { metadata: { annotations: { 'cluster.x-k8s.io/remediate-machine': '' } } } } })), 'destructive', 'takes healthy Nodes for unhealthy'],
    ['an impatient health check', shop(), shop(patch('MachineHealthCheck', conditions('Unknown'))), 'disruptive', 'unhealthyNodeConditions of its MachineHealthCheck'],
    ['a check with no limit', shop(), shop(patch('MachineHealthCheck', { spec: { remediation: { triggerIf: { unhealthyLessThanOrEqualTo: '100%' } } } })), 'disruptive', 'no rule says that a patch is safe'],
    ['a patch that pauses a cluster', shop(), shop(patch('Cluster', { spec: { paused: true } })), 'disruptive', 'spec.paused of its Cluster'],
    ['a label taken from Nodes', labelled({ 'node-role.kubernetes.io/web': '' }), labelled(undefined), 'disruptive', 'DaemonSet'],
    ["a lower floor for the autoscaler", scaling(3), scaling(1), 'disruptive', 'down to 1'],
    ['Cilium for a running cluster', shop({ addons: { cni: { enabled: false } } }), shop(), 'disruptive', 'takes over the pod network'],
    ['an expiry', shop(), shop({ expiresAt: '2020-01-01T00:00:00Z' }), 'disruptive', 'can propose deleting'],
    ['deleting a disabled User', ada({ disabled: true }), platform(), 'disruptive', 'accept the tokens of ada@example.com again'],
    ['enabling one', ada({ disabled: true }), ada({}), 'disruptive', 'accept the tokens of ada@example.com again'],
    ['giving one another address', ada({ disabled: true }), ada({ disabled: true, email: 'b@example.com' }), 'disruptive', 'accept the tokens of ada@example.com again'],
    ["another account for a User's roles", ada({ forgeLogin: 'ada' }), ada({ forgeLogin: 'eve' }), 'disruptive', 'another address or account'],
    ['a new User who disables a member', members('admin'), { ...members('admin'), 'fleet/platform/ada.yaml': user('ada', { disabled: true }) }, 'disruptive', 'they lose every role'],
    ['a group that is narrowed to one identity provider', inGroups([{ name: 'sre' }]), inGroups([{ name: 'sre', identityProvider: 'a' }]), 'disruptive', 'loses their role'],
    ['a new platform admin', platform(), ada({ isPlatformAdmin: true }), 'disruptive', 'may change everything'],
    ['a lower role in a team without clusters', members('admin'), members('operator'), 'disruptive', 'gets a lower one'],
    ['another issuer for the console', platform(identityProvider({}, 'a', { primary: true })), platform(identityProvider({}, 'a', { primary: true }), identityProvider({}, 'b')), 'disruptive', 'who can sign in'],
    ["no check of a provider's certificate", nutanix({}), nutanix({ insecure: true }), 'disruptive', 'another account, address or trust'],
    ['resuming an addon', managed({ paused: true }), managed(), 'disruptive', 'while it was paused'],
    ['a values file that an addon waits for', withKey(reader), withKey(reader, values()), 'disruptive', 'are upgraded: shop-metrics-server'],
    ['a Secret that loses a key', withKey(values([KEY, SPARE])), withKey(values()), 'disruptive', 'no longer decrypt'],
    ['a Secret that goes', withKey(values()), withKey(), 'disruptive', 'stops working'],
    ['an object that Butler does not know', platform(), raw('ResourceQuota'), 'disruptive', 'adding this ResourceQuota'],
    ['a change of one', raw('ConfigMap'), raw('ConfigMap', { data: { a: 'b' } }), 'disruptive', 'data of this ConfigMap'],
    ['a volume that goes', raw('PersistentVolumeClaim'), platform(), 'destructive', 'data may be deleted'],
    ["fewer copies of Butler's programs", installed({ replicas: 3 }), installed({ replicas: 2 }), 'disruptive', '3 → 2 replicas'],
    ['rarer backups', backup('0 * * * *'), backup('0 0 1 1 *'), 'disruptive', 'spec.schedule of addon etcd-backup'],
    ['another base branch', shop(), { ...shop(), 'butler.yaml': { baseBranch: 'next' } }, 'disruptive', 'from another place'],
    ['another forge', shop(), { ...shop(), 'butler.yaml': { forge: 'gitea' } }, 'disruptive', 'another forge'],
  ])('%s', async (_what, before, after, rating, words) => {
    const { plan } = await judge(before, after);
    expect(plan.rating).toBe(rating);
    expect(textOf(plan)).toContainEqual(expect.stringContaining(words));
    const reasons = plan.changes.flatMap((change) => change.reasons);
    expect(reasons).toContainEqual({ rating, reason: expect.stringContaining(words) });
  });

  it('says that more replicas restart a hosted control plane, since Steward writes their number into its pods', async () => {
    const { plan } = await judge(hosted(2), hosted(3));
    expect([plan.rating, textOf(plan)]).toEqual([
      'disruptive',
      ['control plane: its pods restart', '  because spec.controlPlane.replicas: 2 → 3'],
    ]);
  });

  it("shows the new source of a cluster's repository", async () => {
    const { plan } = await judge(gitops({ branch: 'main' }), gitops({ branch: 'next' }));
    expect(textOf(plan)).toContain('spec.addons.gitops.repository.branch: main → next');
  });
});

describe('what no intent explains', () => {
  const files = fleetOf(
    [
      clusterOn('aws', 'kubeadm'),
      clusterOn('aws', 'hosted', {}, 1),
      grant('a', { clusterRef: { name: 'aws-hosted' }, user: 'a@example.com' }),
    ],
    [
      fixtures.aws.provider,
      identityProvider(),
      user('ada', { disabled: true }),
      withAgeKey(),
      installation(EVERYTHING),
    ],
  );
  const rendered = synth(files).files;

  it('is not safe in any object that is rendered', async () => {
    const safe: string[] = [];
    for (const [path, text] of Object.entries(rendered)) {
      if (!path.endsWith('.yaml') || /charts\/objects|customresourcedefinition_(?!teams)/.test(path)) continue;
      const objects = loadAll(text) as any[];
      for (const [index, { kind, metadata }] of objects.entries()) {
        const after = objects.with(index, withValue(objects[index], ['spec', 'unheardOf'], true));
        const changes = new Map([[path, after.map((each) => JSON.stringify(each)).join('\n---\n')]]);
        const diff = await diffRendered(snapshotOf({ [path]: text }), changes);
        const plan = computePlan(diff, { before: DEFAULT_SETTINGS, after: DEFAULT_SETTINGS });
        if (plan.rating === 'safe') safe.push(`${kind} ${metadata.name}`);
      }
    }
    expect(safe).toEqual([]);
  });

  const CLUSTER = 'rendered/clusters/web/shop/cluster.yaml';
  // prettier-ignore
  it.each<[string, string, (text: string) => string | undefined, string]>([
    ['the chart of plain objects', 'rendered/charts/objects/templates/objects.yaml', (text) => `${text}# older\n`, 'a file that the engine reads'],
    ['a health check', CLUSTER, (text) => text.replace('timeoutSeconds: 300', 'timeoutSeconds: 3000'), 'of its MachineHealthCheck'],
    ['a sync object', 'rendered/namespaces/web/cluster-shop.yaml', (text) => text.replace('prune: true', 'prune: false'), 'spec.prune of its Kustomization'],
    ['a policy that was not there', 'rendered/platform/rights/validatingadmissionpolicybinding_butler-tenant-releases.yaml', () => undefined, 'adding this ValidatingAdmissionPolicyBinding'],
    ['a cluster whose manifests cannot be read', CLUSTER, (text) => `${text}\n: [`, 'missing or unreadable'],
  ])('is not safe in %s', async (_what, path, edit, words) => {
    const { [path]: text, ...others } = synth(shop()).files;
    const edited = edit(text!);
    const base = snapshotOf({ ...shop(), ...others, ...(edited && { [path]: edited }) });
    const { plan } = await judge(withBase(shop(), base), shop());
    expect(plan.rating).toBe('disruptive');
    expect(textOf(plan)).toContainEqual(expect.stringContaining(words));
  });
});

describe('everyday changes are safe', () => {
  async function expectSafe(before, after) {
    const { plan } = await judge(before, after);
    expect(plan.changes.flatMap(({ reasons }) => reasons)).toEqual([]);
    expect(plan.changes).not.toEqual([]);
    expect(plan.rating).toBe('safe');
  }
  const ARGOCD = { 'butler.yaml': { engine: 'argocd', repositoryUrl: 'https://git.example.com/fleet.git' } };

  it.each(combinations.filter(([name, plane]) => plane === 'hosted' || name === 'gcp'))(
    'a new cluster, more machines, a new pool and a new addon on %s, %s',
    async (name, plane) => {
      const fleet = (...documents) => fleetOf(documents, [fixtures[name].provider, identityProvider()]);
      const small = fleet(clusterOn(name, plane, { machinePools: [pool({ replicas: 1 })] }));
      const grown = clusterOn(name, plane, { machinePools: [pool({ name: 'first', replicas: 1 }), pool()] });
      await expectSafe(fleet(), small);
      await expectSafe(small, fleet(grown, addon({ clusterRef: { name: grown.metadata.name }, addon: 'prometheus' })));
    },
  );

  const described = (description) => ({ 'fleet/platform/team.yaml': resource('Team', 'web', { description }) });
  const proxmox = (end) =>
    fleetOf(
      [
        withValue(clusterOn('proxmox', 'hosted', { machinePools: [pool()] }), ['spec', 'networking', 'nodeAddresses'], {
          start: '203.0.113.3',
          end,
        }),
      ],
      [fixtures.proxmox.provider],
    );
  const withCopies = (...clusters) =>
    fleetOf(clusters, [
      fixtures.nutanix.provider,
      resource('ButlerConfig', 'butler', { secrets: { ageRecipients: [KEY] } }),
      sealed(fixtures.nutanix.provider.spec.nutanix.credentialsRef.name, ['credentials']),
    ]);
  const tombstone = clusterOn('nutanix', 'hosted', { state: 'Deleted' });
  const running = (...documents) =>
    fleetOf(
      [cluster('shop', { providerConfigRef: { name: 'lab' } })],
      [harvesterProvider(), installation({ console: {} }), identityProvider(), ...documents],
    );

  // prettier-ignore
  it.each<[string, any, any]>([
    ['a label', shop(), fleetOf([cluster('shop', {}, { labels: { tier: 'gold' } })])],
    ['a description', described('Old'), described('New')],
    ['a new group of one identity provider', inGroups([]), inGroups([{ name: 'sre', identityProvider: 'b' }])],
    ['a later expiry', shop({ expiresAt: '2030-01-01T00:00:00Z' }), shop({ expiresAt: '2031-01-01T00:00:00Z' })],
    ['more addresses for machines', proxmox('203.0.113.9'), proxmox('203.0.113.19')],
    ["a cluster's first repository", shop(), gitops()],
    ['a new pool under a patch that was there', shop(patch('MachineHealthCheck', conditions('Unknown', 600))), shop({ ...patch('MachineHealthCheck', conditions('Unknown', 600)), machinePools: [pool({ name: 'b' }), pool()] })],
    ['a new Secret', withKey(), withKey(values())],
    ['a new addon with its values file', withKey(), withKey(reader, values())],
    ['a new team', running(), running(team('data', { ada: 'admin' }))],
    ['a new team under Argo CD', { ...running(), ...ARGOCD }, { ...running(team('data', { ada: 'admin' })), ...ARGOCD }],
    ['a new local user', running(), running(user('ada', { authType: 'local' }))],
    ['a new provider', running(), running(fixtures.aws.provider)],
    ['a new part of the installation', platform(installation()), platform(installation({ logging: {} }))],
    ['the first cluster of an installation', fleetOf([], [harvesterProvider(), installation()]), platform(installation())],
    ['a new cluster with its copy of the credentials', withCopies(), withCopies(clusterOn('nutanix', 'hosted'))],
    ['the sweep of a tombstone with its copy', withCopies(tombstone), withCopies()],
    ['the sweep of a tombstone under Argo CD', { ...shop({ state: 'Deleted' }), ...ARGOCD }, { ...fleetOf([]), ...ARGOCD }],
  ])('%s', (_what, before, after) => expectSafe(before, after));
});

describe('what has no effect is not shown as one', () => {
  const annotated = (annotations, spec = {}) => fleetOf([cluster('shop', spec, { annotations })]);
  const PAUSED = { 'cluster.x-k8s.io/paused': 'true' };

  it("refuses Cluster API's pause annotation on a TenantCluster", async () => {
    const { plan, refusals } = await judge(shop(), annotated(PAUSED));
    expect(refusals).toEqual([expect.stringContaining('cluster.x-k8s.io/paused has no effect on cluster web/shop')]);
    expect(plan.changes).toMatchObject([{ fields: [], notes: [expect.stringMatching(/^no effect.*paused/)] }]);
  });

  it('lets one stay that is already there, and does not take it for a pause', async () => {
    const { plan, refusals } = await judge(annotated(PAUSED), annotated(PAUSED, { machinePools: [pool({ cpu: 8 })] }));
    expect([refusals, plan.totals.machinesReplaced]).toEqual([[], 3]);
  });

  const team = (annotations) => ({ 'fleet/platform/team.yaml': resource('Team', 'web', {}, { annotations }) });
  // prettier-ignore
  it.each<[string, any, any, RegExp]>([
    ["a team's annotation", team(undefined), team({ owner: 'a' }), /^no effect.*metadata.annotations.owner/],
    ['a size of a range that is already taken', shop(), shop({ networking: { ...cluster('shop').spec.networking, lbPoolSize: 20 } }), /^no effect.*lbPoolSize/],
    ['a patch to what is there', shop(), shop(patch('MachineDeployment', { spec: { replicas: 3 } })), /^no effect.*spec.patches/],
    ['a new default for a deleted cluster', shop({ state: 'Deleted' }), fleetOf([cluster('shop', { state: 'Deleted' })], [harvesterProvider({ network: { timeServers: ['ntp.example.com'] } })]), /deleted, so this has no effect/],
    ['an addon that starts paused', platform(), managed({ paused: true }), /not installed yet/],
  ])('says so of %s', async (_what, before, after, words) => {
    const { plan } = await judge(before, after);
    expect(plan.rating).toBe('safe');
    expect(plan.changes).toContainEqual(
      expect.objectContaining({ fields: [], addons: [], notes: [expect.stringMatching(words)] }),
    );
  });

  it('says so beside a change that does have one', async () => {
    const networking = { ...cluster('shop').spec.networking, lbPoolSize: 20 };
    const grant = (annotations) =>
      resource(
        'ClusterAccess',
        'guest',
        { clusterRef: { name: 'shop' }, group: 'guests', role: 'viewer' },
        { namespace: 'web', annotations },
      );
    const { plan } = await judge(
      fleetOf([cluster('shop'), grant(undefined)]),
      fleetOf([cluster('shop', { networking, machinePools: [pool({ replicas: 4 })] }), grant({ ticket: '7' })]),
    );
    const notes = [/^no effect.*lbPoolSize/, /^no effect.*ClusterAccess guest.*ticket/].map((each) =>
      expect.stringMatching(each),
    );
    expect(plan).toMatchObject({ totals: { machinesAdded: 1 }, changes: [{ fields: [], notes }] });
  });

  const scaled = (spec = {}, fields = {}) => shop({ machinePools: [pool({ replicas: 4, ...fields })], ...spec });
  const sameLimit = patch('MachineHealthCheck', { spec: { checks: { nodeStartupTimeoutSeconds: 1200 } } });
  const planeWith = (fields) => ({ controlPlane: { version: 'v1.34.3', ...fields } });
  const images = [{ name: 'default/k8s', kubernetesVersion: 'v1.34.3', storageClassName: 'k8s' }];
  const signingIn = (spec, provider?) =>
    fleetOf(
      [cluster('shop', spec)],
      [
        harvesterProvider({ images, ...provider }),
        identityProvider(),
        installation({ imageMirror: 'mirror.example.com/hub' }),
      ],
    );
  const four = { machinePools: [pool({ replicas: 4 })] };
  // prettier-ignore
  it.each<[string, any, any, string?]>([
    ['a patch to what is there', shop(), scaled(sameLimit), 'spec.patches'],
    ['taking such a patch away', shop(sameLimit), scaled(), 'spec.patches'],
    ['such a patch under an issuer and a mirror', signingIn({}), signingIn({ ...four, ...sameLimit }), 'spec.patches'],
    ['the default rollout', shop(), scaled({}, { rollout: { maxSurge: 1 } }), 'spec.machinePools[default].rollout'],
    ['the default exposure', shop(), scaled(planeWith({ exposure: { mode: 'LoadBalancer' } })), 'spec.controlPlane.exposure'],
    ['the default DataStore', shop(), scaled(planeWith({ dataStoreRef: { name: 'default' } })), 'spec.controlPlane.dataStoreRef'],
    ['an empty list', shop(), scaled({}, { taints: [] }), 'spec.machinePools[default].taints'],
    ['the default state', shop(), scaled({ state: 'Active' }), 'spec.state'],
    ['no protection', shop(), scaled({ deletionProtection: false }), 'spec.deletionProtection'],
    ["a provider's patch to what is there", signingIn({}), signingIn(four, sameLimit)],
  ])('lists only the scale beside %s', async (_what, before, after, field) => {
    const { plan } = await judge(before, after);
    expect(plan.changes.find(({ kind }) => kind === 'TenantCluster')).toMatchObject({
      rating: 'safe',
      pools: [{ machinesAdded: 1, replacedBy: [] }],
      fields: [],
      notes: field ? [expect.stringContaining(`: ${field}`)] : [],
    });
  });

  it('does not blame an idle patch for a replacement', async () => {
    const { plan } = await judge(shop(), shop({ machinePools: [pool({ cpu: 8 })], ...sameLimit }));
    const replacedBy = [{ field: 'spec.machinePools[default].cpu' }];
    expect(plan.changes).toMatchObject([{ rating: 'disruptive', pools: [{ replacedBy }], fields: [] }]);
  });

  it("tells an idle field from one that only an addon's values show", async () => {
    const repository = { url: 'https://git.example.com/apps.git', branch: 'main', path: './next' };
    const { plan } = await judge(gitops(), gitops(repository));
    expect(plan.changes).toMatchObject([
      { rating: 'destructive', fields: [{ field: 'spec.addons.gitops.repository.path' }] },
    ]);
    expect(textOf(plan)).toContainEqual(expect.stringMatching(/^no effect.*repository.branch/));
  });

  const lenient = patch('MachineHealthCheck', {
    spec: { remediation: { triggerIf: { unhealthyLessThanOrEqualTo: 9 } } },
  });
  const patched = (...all) => ({ patches: all.flatMap(({ patches }) => patches) });
  // prettier-ignore
  it.each<[string, any, any]>([
    ['beside an idle one', shop(sameLimit), scaled(patched(sameLimit, lenient, sameLimit))],
    ['that is given twice, so that neither is needed', shop(sameLimit), scaled(patched(sameLimit, lenient, lenient))],
    ['that is taken away', shop(lenient), scaled()],
    ['of the provider', signingIn({}), signingIn(four, lenient)],
  ])('still rates and shows a real patch %s', async (_what, before, after) => {
    const { plan } = await judge(before, after);
    expect(plan.rating).toBe('disruptive');
    expect(textOf(plan)).toContainEqual(expect.stringMatching(/^MachineHealthCheck .*unhealthyLessThanOrEqualTo/));
  });

  it('calls nothing idle in manifests that this tool would not have rendered', async () => {
    const path = 'rendered/clusters/web/shop/cluster.yaml';
    const edited = synth(scaled(sameLimit)).files[path]!.replace('LessThanOrEqualTo: 1', 'LessThanOrEqualTo: 9');
    const diff = await diffRendered(snapshotOf(synth(shop()).files), new Map([[path, edited]]));
    const plan = computePlan(diff, { before: DEFAULT_SETTINGS, after: DEFAULT_SETTINGS });
    expect([plan.rating, textOf(plan)]).toEqual(['disruptive', expect.arrayContaining(['spec.patches changes'])]);
  });

  it("says so of a default that is written into one of the platform's resources", async () => {
    const ada = (spec) => platform(user('ada', { displayName: 'Ada', ...spec }));
    const { plan } = await judge(ada({}), ada({ displayName: 'A.', disabled: false, authType: 'sso' }));
    const notes = ['authType', 'disabled'].map((field) => expect.stringMatching(`^no effect.*spec.${field}`));
    expect(plan.changes).toMatchObject([{ rating: 'safe', fields: [{ field: 'spec.displayName' }], notes }]);
  });

  it('rates a patch that the provider and the cluster both get, though each makes the other needless', async () => {
    const back = patch('MachineDeployment', { spec: { replicas: 3 } });
    const edits = { machinePools: [pool({ replicas: 4, labels: { 'node-role.kubernetes.io/web': '' } })], ...back };
    const { plan } = await judge(signingIn({}), signingIn(edits, back));
    const change = plan.changes.find(({ kind }) => kind === 'TenantCluster')!;
    expect([change.rating, change.notes.filter((note) => /^no effect.*patches/.test(note))]).toEqual([
      'disruptive',
      [],
    ]);
  });

  // prettier-ignore
  it.each<[string, unknown, boolean]>([
    ['nutanix.port', 9440, true], ['nutanix.port', 443, false], ['nutanix.bootType', 'legacy', true],
    ['nutanix.bootType', 'uefi', false], ['nutanix.project', 'none', false], ['nutanix.insecure', false, true],
    ['nutanix.credentialsRef.namespace', 'butler-system', true], ['scope.type', 'platform', true],
  ])("tells whether a provider's %s: %s is its default", async (field, value, isIdle) => {
    const provider = fixtures.nutanix.provider;
    const { plan } = await judge(fleetOf([], [provider]), fleetOf([], [withValue(provider, ['spec', ...field.split('.')], value)]));
    const idle = { rating: 'safe', fields: [], notes: [expect.stringMatching(/^no effect/)] };
    expect(plan.changes).toMatchObject([isIdle ? idle : { fields: [{ field: `spec.${field}` }] }]);
  });

  it("lists only those of the installation's edits that change something", async () => {
    const edits = { replicas: 2, certManager: { enabled: true }, dex: { enabled: false }, controller: { replicas: 3 } };
    const { plan } = await judge(platform(installation()), platform(installation(edits)));
    expect(plan.changes).toMatchObject([{ fields: [{ field: 'spec.controller' }] }]);
    expect(plan.changes[0]!.notes.filter((note) => note.startsWith('no effect'))).toHaveLength(3);
  });

  it('does not say that a paused addon is uninstalled', async () => {
    const { plan } = await judge(managed({ paused: true }), platform());
    expect(plan.changes.flatMap(({ addons }) => addons)).toEqual([]);
    expect(textOf(plan)).toContain('addon metrics-server is paused, so it stays, but is not managed');
  });
});
