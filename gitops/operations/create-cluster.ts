import { GITOPS_ADDON } from '../../apps/addons/cluster-requests.js';
import { enabledSlots, PLATFORM_SLOTS } from '../../apps/addons/platform-addons.js';
import { leaderFor } from '../../apps/addons/versions.js';
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import { filled, has, leavesOf, machinePaths, POOLS, toSpec, toTree, type Leaf } from '../../apps/profiles/fields.js';
import { effectiveSpec } from '../../apps/profiles/layers.js';
import type { Profile } from '../../apps/profiles/revisions.js';
import { talosVersionOf } from '../../constructs/bootstrap/talos-config.js';
import { machineGroups, type Cluster } from '../../constructs/model/cluster.js';
import { getAt, jsonCopy, unlessEmpty, withValue, type Mapping } from '../../lib/data.js';
import { toYamlInOrder } from '../../lib/yaml.js';
import { API_VERSION } from '../../crds/kind.js';
import { isReleased } from '../../apps/intent.js';
import { identityOf, qualifiedName, type Resource } from '../../crds/kinds.js';
import { suggest } from '../../lib/problem.js';
import { machineShapeOf, type MachinePool, type TenantClusterSpec } from '../../crds/tenant-cluster.js';
import { minorOf } from '../../lib/units.js';
import { clustersAmong, withAssignments } from '../addresses/allocator.js';
import { tenantAddon } from './addons.js';
import { assignAddresses } from './assign-addresses.js';
import { requireValid } from '../diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import { documentsOf } from '../intent/documents.js';
import type { SourceFile } from '../intent/source-file.js';
import { suitableVersion } from './suitable-version.js';
import { clusterFile } from './home-file.js';
import { findProfile, mainPool, pinTo } from './profile-pins.js';
import { aboutCluster, type Operation, type OperationContext } from './operation.js';

const TALOS_IN_IMAGE_NAME = /talos[-_., ]*v?(1\.\d+\.\d+)/i;

export interface CreateClusterRequest {
  readonly name: string;
  /** A team's name, or the namespace of clusters without one. */
  readonly namespace?: string;
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
  /** What the user chose. All else is filled in. */
  readonly spec: TenantClusterSpec;
  /** With a profile: what was chosen for its main pool, whichever name that has. */
  readonly workers?: Omit<MachinePool, 'name'>;
}

function namespaceFor({ resources, tenancy, defaultNamespace, clusters }: Fleet, wanted: string | undefined): string {
  const teams = resources.all('Team').map(({ metadata }) => metadata.name);
  const teamless = [defaultNamespace, 'default', ...clusters.map(({ cluster }) => cluster.metadata.namespace)];
  const whichTeam = suggest(wanted ?? '', teams, 'a platform admin must create a team first');
  if (!wanted && tenancy === 'Enforced')
    throw new ButlerError('every cluster needs a team', `pass --team: ${whichTeam}`);
  if (!wanted || teams.includes(wanted) || teamless.includes(wanted)) return wanted ?? defaultNamespace;
  throw new ButlerError(`there is no team ${wanted}`, whichTeam);
}

/** A pool as it is written into intent: what decides its machines, in the order that people read it. */
export function pinnedPool(pool: MachinePool): MachinePool {
  const { name, replicas, autoscaling, instanceType, image } = pool;
  const first = { name, replicas, autoscaling, instanceType };
  return { ...first, ...machineShapeOf(pool), ...pool, image: image || undefined };
}

/** The oldest among its images, since a newer Talos reads an older format. */
function pinnedTalos(cluster: Cluster): TenantClusterSpec['talos'] {
  const { bootstrap, talos } = cluster.spec;
  if (bootstrap !== 'talos') return talos;
  const versions = machineGroups(cluster).flatMap(
    ({ group }) =>
      talosVersionOf(cluster, group) ?? TALOS_IN_IMAGE_NAME.exec(group.image)?.[1]?.replace(/^/, 'v') ?? [],
  );
  const [version] = versions.sort((a, b) => minorOf(a) - minorOf(b));
  return unlessEmpty({ version, ...talos });
}

/** Everything that a later change of defaults could otherwise move. */
export function pinnedSpec(fleet: Fleet, cluster: Cluster, chosen: TenantClusterSpec): TenantClusterSpec {
  // An imported cluster takes no defaults.
  if (chosen.imported) return chosen;
  const { providerConfigRef, bootstrap, machinePools, networking } = cluster.spec;
  const { type, version, replicas, exposure, ...controlPlane } = cluster.spec.controlPlane;
  const versionOf = (addon: string): string | undefined =>
    leaderFor(fleet, cluster.metadata.labels, addon)?.spec.version ?? suitableVersion(fleet.catalog, addon, version);
  const versions = enabledSlots(cluster).map(
    (slot) => [slot, { version: versionOf(PLATFORM_SLOTS[slot]), ...chosen.addons?.[slot] }] as const,
  );
  const gitops = chosen.addons?.gitops;
  const pinned = {
    providerConfigRef,
    bootstrap: bootstrap === 'kubeadm' ? undefined : bootstrap,
    talos: pinnedTalos(cluster),
    controlPlane: {
      type,
      version,
      replicas,
      ...controlPlane,
      exposure: type === 'hosted' ? { mode: 'LoadBalancer' as const, ...exposure } : exposure,
      image: controlPlane.image || undefined,
    },
    machinePools: machinePools.map(pinnedPool),
    networking,
    addons: {
      ...chosen.addons,
      ...Object.fromEntries(versions),
      gitops: gitops && { version: versionOf(GITOPS_ADDON), ...gitops },
    },
  };
  // The first spread only fixes the order of the keys.
  return { ...pinned, ...chosen, ...pinned };
}

/** Pinning these in a running cluster could change it: a PlatformAddon or an image may be what decides them now. */
export const isLeftOpen = ([[field]]: Leaf): boolean => field === 'addons' || field === 'talos';

/** The tree of a running cluster's spec, with the defaults that it has now. */
export function presentValues(fleet: Fleet, { source, cluster }: FleetCluster): Mapping {
  const pinned = leavesOf(toTree(pinnedSpec(fleet, cluster, source.spec))).filter((leaf) => !isLeftOpen(leaf));
  return filled(toTree({ ...source.spec, profile: undefined }), pinned);
}

/** Whether the provider lists the image, and only for other versions of Kubernetes. */
export function isForOtherVersion({ provider, spec }: Cluster, image: unknown): boolean {
  const { version } = spec.controlPlane;
  const listed = provider.spec.images?.filter(({ name }) => name === image) ?? [];
  return listed.length > 0 && listed.every(({ kubernetesVersion = version }) => kubernetesVersion !== version);
}

/** Two lines fewer for each range, in a file that is meant to be read at a glance. */
const withShortRanges = (text: string): string =>
  text.replace(/:\n +start: "([\d.]+)"\n +end: "([\d.]+)"$/gm, ': { start: $1, end: $2 }');

async function addOnProfile(
  context: OperationContext,
  { spec, workers, ...metadata }: CreateClusterRequest & { readonly namespace: string },
  profile: Profile,
): Promise<{ text: string; kubernetes?: string }> {
  const { fleet, draft } = context;
  const as = (tree: Mapping): Resource<'TenantCluster'> => ({
    apiVersion: API_VERSION,
    kind: 'TenantCluster',
    metadata,
    spec: toSpec(tree),
  });
  const main = unlessEmpty(workers) ? leavesOf({ [POOLS]: { [mainPool(profile.spec)]: jsonCopy(workers) } }) : [];
  const chosen = main.reduce((tree, [path, value]) => withValue(tree, path, value), toTree(spec));
  const implied = { machinePools: [{ name: 'default' }], ...profile.spec };
  let stated = toTree({ ...effectiveSpec({ own: toSpec(chosen), profile: implied }), profile: undefined });
  const [first] = clustersAmong([as(stated)], fleet);
  // The profile's images give way where the user has chosen another provider or version.
  const isElsewhere =
    (profile.spec.providerConfigRef ?? first?.provider.metadata)?.name !== first?.provider.metadata.name;
  for (const path of machinePaths(stated).map((at) => [...at, 'image'])) {
    const isUnsuited = first && spec.controlPlane?.version && isForOtherVersion(first, getAt(stated, path));
    if (!has(chosen, path) && (isElsewhere || isUnsuited)) stated = withValue(stated, path, undefined);
  }
  const [resolved] = clustersAmong([as(stated)], fleet);
  const pinned = resolved ? filled(stated, leavesOf(toTree(pinnedSpec(fleet, resolved, toSpec(stated))))) : stated;
  const assigned = (await assignAddresses(context, [as(pinned)])).get(qualifiedName(metadata));
  const { own } = pinTo(draft, fleet, {
    namespace: metadata.namespace,
    profile,
    wanted: toTree(withAssignments(as(pinned), assigned).spec),
    isDefault: ([path]) => has(pinned, path) && !has(chosen, path),
    kept: { profile: spec.profile },
  });
  return {
    text: withShortRanges(toYamlInOrder({ ...as({}), spec: own })),
    kubernetes: resolved?.spec.controlPlane.version,
  };
}

/** Adds the cluster with its defaults and addresses written out. Gives its file and its Kubernetes version. */
export async function addCluster(
  context: OperationContext,
  { spec, workers, ...metadata }: CreateClusterRequest & { readonly namespace: string },
): Promise<{ file: string; kubernetes?: string }> {
  const { fleet, draft } = context;
  const file = clusterFile(fleet, metadata.namespace, metadata.name);
  if (spec.profile) {
    const profile = findProfile(fleet, spec.profile.name, metadata.namespace);
    const { text, kubernetes } = await addOnProfile(context, { ...metadata, spec, workers }, profile);
    draft.add(file, text);
    return { file, kubernetes };
  }
  const wanted: Resource<'TenantCluster'> = { apiVersion: API_VERSION, kind: 'TenantCluster', metadata, spec };
  // Without a provider nothing can be filled in. Validation then says why, along with every other fault.
  const [resolved] = clustersAmong([wanted], fleet);
  const cluster = resolved ? { ...wanted, spec: pinnedSpec(fleet, resolved, spec) } : wanted;
  const addresses = await assignAddresses(context, [cluster]);
  draft.add(file, withAssignments(cluster, addresses.get(qualifiedName(metadata))));
  return { file, kubernetes: cluster.spec.controlPlane?.version };
}

export const createCluster =
  ({ name, namespace: wantedNamespace, labels, annotations, ...chosen }: CreateClusterRequest): Operation =>
  async (context) => {
    const { fleet, draft } = context;
    const namespace = namespaceFor(fleet, wantedNamespace ?? chosen.spec.teamRef?.name);
    const metadata = { name, namespace, labels: unlessEmpty(labels), annotations: unlessEmpty(annotations) };
    const existing = fleet.clusters.find(({ source }) => qualifiedName(source.metadata) === qualifiedName(metadata));
    if (existing) {
      const help =
        existing.cluster.spec.state === 'Deleted'
          ? 'it was deleted, and its name is free again once `butleradm sweep` has removed its tombstone'
          : 'change it with `butlerctl cluster scale`, `upgrade` or `edit`, or choose another name';
      throw new ButlerError(`cluster ${qualifiedName(metadata)} already exists`, help);
    }
    const record = context.objects.get(identityOf({ kind: 'TenantCluster', metadata }));
    if (record && isReleased(record.object))
      throw new ButlerError(
        `cluster ${qualifiedName(metadata)} was released, and may still be running`,
        `take it back with \`butlerctl cluster import\`; or, once it is gone, remove ${record.document.file.path}`,
      );

    const { file, kubernetes } = await addCluster(context, { ...metadata, ...chosen });
    for (const addon of fleet.resources.get('Team', namespace)?.spec.clusterDefaults?.defaultAddons ?? []) {
      // A pin would hold it back from the platform's upgrades.
      const version = leaderFor(fleet, labels, addon) ? undefined : suitableVersion(fleet.catalog, addon, kubernetes);
      draft.add(file, tenantAddon(metadata, addon, { version }));
    }
    return aboutCluster(metadata, `Create cluster ${qualifiedName(metadata)}`, ['create']);
  };

/** The request that a file with one TenantCluster stands for. */
export function clusterInFile(files: readonly SourceFile[]): CreateClusterRequest {
  const documents = files.flatMap(documentsOf);
  requireValid([
    ...files.flatMap(({ syntaxError }) => syntaxError ?? []),
    ...documents.flatMap((document) => document.faults()),
  ]);
  const { content } = documents[0] ?? {};
  if (documents.length === 1 && content?.type === 'resource' && content.object.kind === 'TenantCluster') {
    return { ...content.object.metadata, spec: content.object.spec };
  }
  throw new ButlerError(
    'the file must hold one TenantCluster and nothing else',
    'propose anything more with `butlerctl apply -f`',
  );
}
