// Reads what Git does not hold, all as of one instant.
import {
  groupOf,
  pathOf,
  SECRET,
  type KubeClient,
  type LiveObject,
  type ObjectName,
  type ResourceType,
} from '../../kube/index.js';
import { SERVICE } from '../../kube/resource-types.js';
import { mapFewAtOnce } from '../../kube/live/reads.js';
import { FLUX_NAMESPACE } from '../../constructs/upstream/flux.js';
import { getAt } from '../../lib/data.js';
import { GROUP, SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { qualifiedName } from '../../crds/kinds.js';
import { CONFIG_MAP, CRD } from '../install/cluster.js';
import { holdsAddress } from './addresses.js';
import type { StoredObject } from './archive-format.js';
import { isDataStore, isFromChart, secretsNamedIn, STEWARD_GROUP } from './datastore.js';

type Definition = LiveObject<{
  group: string;
  names: { kind: string; plural: string };
  versions: { name: string; storage: boolean; served: boolean }[];
}>;

const NAMESPACE = { apiVersion: 'v1', kind: 'Namespace' };

/** Marks the kinds that a provider brings along, such as those of Azure's service operator. */
const PROVIDERS_LABEL = 'clusterctl.cluster.x-k8s.io';
/** These belong to the cluster that made them. */
const LOCAL_SECRETS = ['kubernetes.io/service-account-token', 'bootstrap.kubernetes.io/token', 'helm.sh/release.v1'];

/** The operator's and clusterctl's groups describe installed software, which comes from Git. */
const holdsState = (group: string): boolean =>
  [GROUP, STEWARD_GROUP].includes(group) ||
  (/(^|\.)cluster\.x-k8s\.io$/.test(group) && !/^(operator|clusterctl|runtime)\./.test(group));

async function customTypes(client: KubeClient): Promise<ResourceType[]> {
  const types: ResourceType[] = [];
  for await (const { items } of client.pages<Definition>(CRD, { pageSize: 20 })) {
    for (const { metadata, spec } of items) {
      if (!spec || !(holdsState(spec.group) || metadata.labels?.[PROVIDERS_LABEL] !== undefined)) continue;
      // The stored version loses nothing, and needs no conversion webhook.
      const served = spec.versions.filter((each) => each.served);
      const version = served.find(({ storage }) => storage) ?? served.at(-1);
      const { kind, plural } = spec.names;
      if (version) types.push({ apiVersion: `${spec.group}/${version.name}`, kind, plural });
    }
  }
  return types;
}

/** Lists made one after another could hold a Machine without its VM's object. One revision for all cannot. */
async function listAt(
  client: KubeClient,
  type: ResourceType,
  resourceVersion: string,
  fieldSelector?: string,
): Promise<StoredObject[]> {
  const objects: StoredObject[] = [];
  let position: Record<string, string> | undefined = { resourceVersion, resourceVersionMatch: 'Exact' };
  while (position) {
    const page: { items: object[] | null; metadata: { continue?: string } } = await client.request({
      path: pathOf(type),
      query: { ...position, fieldSelector, limit: 250 },
    });
    for (const item of page.items ?? [])
      objects.push({ apiVersion: type.apiVersion, kind: type.kind, ...item } as StoredObject);
    position = page.metadata.continue ? { continue: page.metadata.continue } : undefined;
  }
  return objects;
}

function withDependents(roots: readonly StoredObject[], candidates: readonly StoredObject[]): StoredObject[] {
  const kept = new Map(roots.map((each) => [each.metadata.uid, each]));
  for (let before = 0; before < kept.size;) {
    before = kept.size;
    for (const each of candidates)
      if (each.metadata.ownerReferences?.some(({ uid }) => kept.has(uid))) kept.set(each.metadata.uid, each);
  }
  return [...kept.values()];
}

export interface Collection {
  readonly types: readonly ResourceType[];
  readonly objects: readonly StoredObject[];
}

/** `namedSecrets` are kept wherever they are. */
export async function collectObjects(client: KubeClient, namedSecrets: readonly ObjectName[]): Promise<Collection> {
  const types = [...(await customTypes(client)), CONFIG_MAP, SERVICE];
  const { items: namespaces, resourceVersion } = await client.list<StoredObject>(NAMESPACE);
  const secrets = await listAt(client, SECRET, resourceVersion, LOCAL_SECRETS.map((type) => `type!=${type}`).join());
  const lists = await mapFewAtOnce(types, (type) => listAt(client, type, resourceVersion));
  const others = lists.flat().filter((each) => each.kind !== SERVICE.kind || holdsAddress(each));

  const state = others.filter((each) => holdsState(groupOf(each)));
  const homes = new Set([SYSTEM_NAMESPACE, FLUX_NAMESPACE, 'cert-manager']);
  for (const { kind, metadata } of state) homes.add(kind === 'Team' ? metadata.name : (metadata.namespace ?? ''));
  const ofDatastores = state.filter((each) => isDataStore(each) && !isFromChart(each)).map(({ spec }) => spec);
  const named = new Set([...namedSecrets, ...ofDatastores.flatMap(secretsNamedIn)].map(qualifiedName));
  const isWanted = ({ metadata }: StoredObject): boolean =>
    homes.has(metadata.namespace ?? '') ||
    named.has(qualifiedName(metadata)) ||
    getAt(metadata.labels, ['argocd.argoproj.io/secret-type']) !== undefined;

  const kept = withDependents([...secrets.filter(isWanted), ...state], [...secrets, ...others]);
  const used = new Set(kept.map(({ metadata }) => metadata.namespace));
  return { types, objects: [...namespaces.filter(({ metadata }) => used.has(metadata.name)), ...kept] };
}
