// All that a restore decides and refuses before its first write.
import type { Fleet } from '../../apps/fleet.js';
import { keyOwners } from '../../apps/secrets/keys.js';
import { SYNC_FOLDER } from '../../apps/units/unit.js';
import { ageKeySecret } from '../../constructs/engines/engine.js';
import { engineOf } from '../../constructs/engines/index.js';
import type { LooseManifest, ObjectMeta } from '../../constructs/manifest.js';
import { FLEET_SOURCE } from '../../constructs/upstream/flux.js';
import { butlerType, CAPI_CLUSTER, groupOf, MACHINE, type KubeClient } from '../../kube/index.js';
import { lastRestore } from '../../kube/live/recovery-records.js';
import { BOOTSTRAP_LABEL } from '../../crds/bootstrap-controller.js';
import { getAt } from '../../lib/data.js';
import { GROUP } from '../../crds/kind.js';
import { identityOf, isKind, kinds } from '../../crds/kinds.js';
import { suggest } from '../../lib/problem.js';
import { ButlerError } from '../../lib/errors.js';
import { viewFleet } from '../../gitops/inventory.js';
import type { Snapshot } from '../../gitops/layout.js';
import { renderedObjects } from '../../gitops/render/read.js';
import { renderedDefinitions } from '../../gitops/upgrade/history.js';
import type { Workspace } from '../../gitops/workspace.js';
import { identitiesIn, keyPairsOf } from '../age-key-file.js';
import { find } from '../install/cluster.js';
import type { GitCredentials } from '../install/git-access.js';
import { checkInstall, planInstall, type InstallInputs, type InstallPlan } from '../install/install.js';
import { listServed } from '../../kube/list-served.js';
import type { StoredObject } from './archive-format.js';
import { DATA_STORE, dataStoresIn, isFromChart, tenantsByDatastore, type Tenant } from './datastore.js';
import type { Archive } from './read-archive.js';
import { trustAdvice } from './restore-datastore.js';
import { shapesMachines, stalenessOf, type Staleness } from './staleness.js';

export const STEPS = ['secrets', 'platform', 'datastores', 'clusters', 'unpause', 'sync'] as const;
export type Step = (typeof STEPS)[number];

export interface RestoreOptions {
  readonly install: InstallInputs;
  /** The contents of key files: one that opens the archive, and any that the fleet has moved to since. */
  readonly ageKeys?: readonly string[];
  /** Datastores that are neither loaded nor checked. */
  readonly trustedDatastores?: readonly string[];
  readonly allowStale?: boolean;
}

export interface RestorePlan extends Staleness {
  readonly archive: Archive;
  readonly install: InstallPlan;
  /** Those that no earlier run has ended. */
  readonly steps: readonly Step[];
  readonly definitions: readonly LooseManifest[];
  readonly platformSyncs: readonly LooseManifest[];
  /** What must be there before any controller runs, and needs none. */
  readonly early: readonly StoredObject[];
  /** What needs the platform's kinds and webhooks. */
  readonly late: readonly StoredObject[];
  readonly datastores: ReadonlyMap<string, readonly Tenant[]>;
  /** The target was bootstrapped on machines of its own, so the archive's are left out. */
  readonly hasOwnMachines: boolean;
}

const EMPTY_CLUSTER = 'choose an empty cluster with --kubeconfig and --context';
const SHOWN_CHANGES = 20;

async function requireEmpty(client: KubeClient, { installer: { root } }: InstallPlan): Promise<void> {
  const telling = [CAPI_CLUSTER, MACHINE, butlerType('TenantCluster'), { ...DATA_STORE, kind: 'TenantControlPlane' }];
  let found = await find(client, root, root);
  for (const type of telling) found ??= (await listServed(client, type))[0];
  if (found) throw new ButlerError(`${client.server} is not empty: it has ${identityOf(found)}`, EMPTY_CLUSTER);
}

async function stepsLeft(client: KubeClient, { manifest }: Archive, install: InstallPlan): Promise<readonly Step[]> {
  const record = await lastRestore(client);
  if (!record) return requireEmpty(client, install).then(() => STEPS);
  if (record.archive !== manifest.id)
    throw new ButlerError(
      `${client.server} is ${record.step === 'done' ? '' : 'partly '}restored from another backup`,
      record.step === 'done' ? EMPTY_CLUSTER : `run this again with that backup, or ${EMPTY_CLUSTER}`,
    );
  const next = [...STEPS, 'done'].indexOf(record.step);
  if (next < 0) throw new ButlerError('another version of Butler began this restore', 'finish it with that version');
  return STEPS.slice(next);
}

function archivedSecret({ objects }: Archive, { namespace, name }: ObjectMeta): Map<string, string> {
  const secret = objects.find((each) => identityOf(each) === `Secret ${namespace}/${name}`);
  const entries = Object.entries((getAt(secret, ['data']) ?? {}) as Record<string, string>);
  return new Map(entries.map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
}

/** After a rotation, Git's Secrets are encrypted to keys that an earlier archive does not hold. */
async function keysNewerThan(archive: Archive, fleet: Fleet, files: readonly string[]): Promise<string[]> {
  if (!engineOf(fleet.intent.settings).decryptsSops) return [];
  const given = await keyPairsOf(files.flatMap(identitiesIn));
  return keyOwners(fleet).flatMap(({ team, recipients }) => {
    const archived = [...archivedSecret(archive, ageKeySecret(team)).values()].join('\n');
    return given
      .filter(({ recipient, identity }) => recipients.includes(recipient) && !archived.includes(identity))
      .map(({ identity }) => identity);
  });
}

/** Those that the lost cluster used. */
function archivedGitCredentials(archive: Archive): GitCredentials {
  const secret = archivedSecret(archive, FLEET_SOURCE);
  const entry = (key: string): string | undefined => secret.get(key) || undefined;
  if (entry('identity')) return { sshKey: entry('identity'), knownHosts: entry('known_hosts') };
  return { token: entry('password'), username: entry('password') && entry('username'), ca: entry('ca.crt') };
}

/** The layers, and the platform's own Secrets. Whatever could make a machine is left to the root. */
async function platformSyncsIn(snapshot: Snapshot, teams: readonly string[]): Promise<LooseManifest[]> {
  const held = new Set(teams.map((team) => `secrets-${team}`));
  const plainObjects = await renderedObjects(snapshot, (path) => path.startsWith('rendered/platform/objects/'));
  if (plainObjects.some(shapesMachines)) held.add('platform-objects');
  return renderedObjects(snapshot, (path) => {
    const name = path.startsWith(`${SYNC_FOLDER}/`) ? path.slice(SYNC_FOLDER.length + 1, -'.yaml'.length) : '';
    return /^(platform|secrets)\b/.test(name) && !held.has(name);
  });
}

function datastoresToLoad({ objects }: Archive, trusted: readonly string[]): Map<string, Tenant[]> {
  const all = tenantsByDatastore(objects);
  for (const name of trusted) {
    if (!all.has(name))
      throw new ButlerError(
        `no cluster in the backup uses a datastore ${name}`,
        suggest(name, [...all.keys()], 'leave out --trust-datastore'),
      );
  }
  const checked = new Map([...all].filter(([name]) => !trusted.includes(name)));
  for (const { metadata, spec } of dataStoresIn(objects)) {
    if (checked.has(metadata.name) && spec?.driver !== 'etcd')
      throw new ButlerError(
        `datastore ${metadata.name} is ${spec?.driver}, which Butler can neither load nor check`,
        trustAdvice(metadata.name),
      );
  }
  return checked;
}

function requireCurrent(changes: readonly string[], takenAt: string): void {
  if (changes.length === 0) return;
  const more = changes.length > SHOWN_CHANGES ? [`and ${changes.length - SHOWN_CHANGES} more`] : [];
  throw new ButlerError(
    [`Git has changed machines since the backup of ${takenAt}:`, ...changes.slice(0, SHOWN_CHANGES), ...more].join(
      '\n  ',
    ),
    'use a newer backup; or remove the machines made since at their provider, and pass --allow-stale',
  );
}

const isOfManagementMachines = ({ kind, metadata }: StoredObject): boolean =>
  ['ClusterBootstrap', 'MachineRequest'].includes(kind) || metadata.labels?.[BOOTSTRAP_LABEL] !== undefined;

async function hasOwnMachines(client: KubeClient, { objects }: Archive): Promise<boolean> {
  const markOf = (request: object): unknown => getAt(request, ['spec', 'id']);
  const archived = new Set(objects.filter(({ kind }) => kind === 'MachineRequest').map(markOf));
  return (await listServed(client, butlerType('MachineRequest'))).some((each) => !archived.has(markOf(each)));
}

/** A TenantCluster waits for its Cluster, or a tombstone's status would say that the Cluster is gone. */
const isEarly = (object: StoredObject): boolean =>
  groupOf(object) === '' || (groupOf(object) === GROUP && isKind(object.kind) && kinds[object.kind].scope !== 'Team');

export async function planRestore(
  client: KubeClient,
  workspace: Workspace,
  archive: Archive,
  options: RestoreOptions,
): Promise<RestorePlan> {
  const { manifest, objects } = archive;
  const { loaded, snapshot } = await viewFleet(workspace, { withForge: false });
  const { settings } = loaded.fleet.intent;
  if (manifest.fleet !== settings.name)
    throw new ButlerError(
      `this is a backup of the fleet ${manifest.fleet}, not ${settings.name}`,
      'name that fleet with --repo',
    );

  const { token, sshKey, gitUrl = settings.repositoryUrl ?? manifest.gitUrl } = options.install;
  const given = Object.fromEntries(Object.entries(options.install).filter(([, value]) => value !== undefined));
  const install = await planInstall(workspace, {
    ...(!token && !sshKey && archivedGitCredentials(archive)),
    ...given,
    gitUrl,
    ageKeys: await keysNewerThan(archive, loaded.fleet, options.ageKeys ?? []),
  });
  const steps = await stepsLeft(client, archive, install);
  const datastores = datastoresToLoad(archive, options.trustedDatastores ?? []);
  const rendered = await renderedObjects(snapshot, (path) => /^rendered\/(platform\/objects|clusters)\//.test(path));
  const staleness = stalenessOf(objects, rendered);
  if (steps.length > 0 && !options.allowStale) requireCurrent(staleness.changes, manifest.takenAt);
  if (steps.includes('platform')) await checkInstall(client, install);

  const hasOwn = steps.includes('secrets') && (await hasOwnMachines(client, archive));
  const wanted = objects.filter((each) => !isFromChart(each) && !(hasOwn && isOfManagementMachines(each)));
  const teams = loaded.fleet.resources.all('Team').map(({ metadata }) => metadata.name);
  return {
    ...staleness,
    archive,
    install,
    steps,
    definitions: steps.includes('secrets') ? await renderedDefinitions(snapshot) : [],
    platformSyncs: await platformSyncsIn(snapshot, teams),
    early: wanted.filter(isEarly),
    late: wanted.filter((each) => !isEarly(each)),
    datastores,
    hasOwnMachines: hasOwn,
  };
}
