import { matchesSelector } from '../../apps/addons/selector.js';
import { MAIN_NETWORK, reservationsOf } from '../../apps/addresses/networks.js';
import { meets, spanOfAddress } from '../../apps/addresses/spans.js';
import type { Fleet } from '../../apps/fleet.js';
import { isReleased } from '../../apps/intent.js';
import { TEAM_LABEL } from '../../apps/tenancy.js';
import { scratchChart } from '../../apps/units/unit.js';
import { ClusterResources } from '../../constructs/cluster/cluster-resources.js';
import { inSpec } from '../../constructs/imported/bindings.js';
import { manifestsIn } from '../../constructs/kube-object.js';
import type { LooseManifest, Manifest } from '../../constructs/manifest.js';
import type { LabelSelector } from '../../crds/addons.js';
import { address } from '../../crds/fields.js';
import { GROUP } from '../../crds/kind.js';
import { identityOf, qualifiedName, type Resource } from '../../crds/kinds.js';
import { compareText, groupBy, jsonCopy } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { isError, suggest } from '../../lib/problem.js';
import { count, someOf } from '../../lib/text.js';
import { requireValid } from '../diagnostic.js';
import { CORE_GROUP, gather, objectsOf, requireWhole, textAt, titleOf, type Found } from '../import/gather.js';
import { addonFrom, releasesInto, takeOverNote } from '../import/helm-releases.js';
import { intentOf } from '../import/intent.js';
import { handOverNotes, oldOwnersOf, requireOtherUnit } from '../import/old-owners.js';
import type { Size } from '../import/sizes.js';
import type { ObjectSource } from '../import/source.js';
import { loadEdited } from '../intent/load.js';
import { IntentDraft } from './draft.js';
import { findResource, selectOne, type ClusterSelector } from './find.js';
import { clusterFile, importedFile } from './home-file.js';
import type { Operation, OperationContext, Summary } from './operation.js';
import { reserveAddresses, type InUse } from './reserve-addresses.js';
import { shortHash } from './wording.js';

export interface ImportRequest {
  /** @default all that the namespace and the labels select */
  readonly name?: string;
  readonly namespace?: string;
  readonly labels?: LabelSelector;
  /** @default the team that the namespace, or Go Butler's label, names */
  readonly team?: string;
  readonly provider?: string;
  /** The team may read all of the namespace. @default only where Go Butler made it for the cluster */
  readonly withNamespace?: boolean;
  /** Of the machines whose templates tell none. */
  readonly size?: Size;
  /** The names of HelmReleases to take over. */
  readonly helmReleases?: readonly string[];
}

export interface ImportSite {
  readonly source: ObjectSource;
  /** Where `source` is manifests: what runs, which they must hold whole. */
  readonly live?: ObjectSource;
  /** Throws unless these objects could be applied with no change to a live spec. */
  readonly tryOut?: (cluster: Required<ClusterSelector>, objects: readonly Manifest[]) => Promise<void>;
  readonly onProgress?: (done: number, total: number) => void;
}

export interface ImportResult {
  /** As `namespace/name`. */
  readonly cluster: string;
  readonly status: 'imported' | 'already-in-git' | 'refused';
  readonly team?: string;
  readonly reason?: string;
  readonly help?: string;
}

interface Candidate {
  readonly key: string;
  readonly found: Found;
  readonly file: string;
  readonly team?: string;
  readonly documents: readonly [Resource<'TenantCluster'>, ...Resource<'TenantAddon'>[]];
  readonly notes: readonly string[];
}

async function clustersAskedFor(
  { name, namespace, labels = {} }: ImportRequest,
  source: ObjectSource,
): Promise<LooseManifest[]> {
  const all = await source.list(CORE_GROUP, 'Cluster');
  const [bare, within = namespace] = name?.split('/').reverse() ?? [];
  const chosen = all.filter(
    ({ metadata }) =>
      (!within || metadata.namespace === within) &&
      (!bare || metadata.name === bare) &&
      matchesSelector(labels, metadata.labels),
  );
  if (chosen.length === 0) {
    const names = all.map(({ metadata }) => (within ? qualifiedName(metadata) : metadata.name));
    const wanted = bare && qualifiedName({ namespace: within, name: bare });
    throw new ButlerError(
      `there is no ${wanted ? `Cluster ${wanted}` : 'such Cluster'} ${source.where}`,
      suggest(wanted ?? '', names, 'Cluster API has none there'),
    );
  }
  if (name) return [selectOne(chosen, ({ metadata }) => metadata, { name })];
  return chosen.toSorted((a, b) => compareText(qualifiedName(a.metadata), qualifiedName(b.metadata)));
}

async function candidateOf(
  fleet: Fleet,
  request: ImportRequest,
  { source, live }: ImportSite,
  cluster: LooseManifest,
): Promise<Candidate> {
  const { name, namespace = '', labels } = cluster.metadata;
  const key = qualifiedName(cluster.metadata);
  const found = await gather(source, cluster);
  if (live) await requireWhole(found, live);
  requireOtherUnit(key, objectsOf(found));
  const team =
    request.team ?? [namespace, labels?.[TEAM_LABEL] ?? ''].find((each) => fleet.resources.get('Team', each));
  const isElsewhere = !!team && team !== namespace;
  const chosen = {
    teamRef: isElsewhere ? { name: team } : undefined,
    providerConfigRef: request.provider ? { name: request.provider } : undefined,
  };
  const isGoButlers = labels?.[`${GROUP}/source-name`] === name && namespace.startsWith(`${name}-`);
  const withNamespace = (isElsewhere && (request.withNamespace ?? isGoButlers)) || undefined;
  const intent = intentOf(found, { ...chosen, imported: { withNamespace } }, request.size ?? {});

  const releases = await releasesInto(source, { name, namespace });
  const taken = (request.helmReleases ?? []).map((wanted) => {
    const release = releases.find(({ metadata }) => metadata.name === wanted);
    if (release) return release;
    const help = suggest(
      wanted,
      releases.map(({ metadata }) => metadata.name),
      'leave out --helm-release',
    );
    throw new ButlerError(`no HelmRelease ${wanted} ${source.where} installs into it`, help);
  });
  const addons = await Promise.all(taken.map((each) => addonFrom(each, source, { name, namespace })));
  const left = releases.filter((each) => !taken.includes(each)).map(({ metadata }) => metadata.name);
  const notes = [
    ...taken.map(takeOverNote),
    ...(left.length > 0
      ? [`${key} keeps HelmReleases of its own, which --helm-release would take over: ${someOf(left)}`]
      : []),
    ...found.shared.map((each) => `${key} shares ${titleOf(each)} with another cluster, so that stays out of Git.`),
    ...(found.controlPlaneKind
      ? []
      : [`The ClusterClass of ${key} is not ${source.where}, so its control plane is taken to run on machines.`]),
  ];
  const file = isElsewhere ? importedFile(team, cluster.metadata) : clusterFile(fleet, namespace, name);
  return { key, found, file, team, notes, documents: [intent, ...addons] };
}

/** In place of the record that a release has left. */
function write(draft: IntentDraft, { objects }: OperationContext, { file, documents }: Candidate): void {
  const record = objects.get(identityOf(documents[0]))?.object;
  if (record) draft.remove(record);
  for (const document of documents) draft.add(file, document);
}

/** An API server's address that a NetworkPool would give to a new cluster. */
function endpointsOf(candidates: readonly Candidate[], { resources }: Fleet): InUse[] {
  const reserved = reservationsOf(resources);
  return candidates.flatMap(({ key, found: { cluster, infrastructure } }) => {
    const hosts = [cluster, infrastructure].map((each) => textAt(each, inSpec('controlPlaneEndpoint.host')));
    const host = address.safeParse(hosts.find(Boolean)).data;
    if (!host || reserved.some((each) => meets(each, spanOfAddress(host)))) return [];
    return { ...spanOfAddress(host), network: MAIN_NETWORK, description: `API server of ${key}` };
  });
}

function summaryOf(imported: readonly Candidate[], { name, namespace, labels, team }: ImportRequest): Summary {
  const clusters = imported.map(({ key }) => key);
  const notes = [
    ...handOverNotes(imported.flatMap(({ found }) => oldOwnersOf(objectsOf(found)))),
    ...imported.flatMap((each) => each.notes),
  ];
  const [only] = name ? clusters : [];
  return {
    title: `Import ${clusters.length === 1 ? `cluster ${clusters.join()}` : count(clusters.length, 'cluster')}`,
    topic: ['import', ...(only?.split('/') ?? [shortHash([name, namespace, labels, team])])],
    clusters,
    notes,
  };
}

/** Each cluster comes in whole or not at all. Where one was named, its refusal is thrown. */
export const importClusters =
  (
    request: ImportRequest,
    open: (fleet: Fleet) => Promise<ImportSite>,
    report: (results: ImportResult[]) => void,
  ): Operation =>
  async (context) => {
    const { fleet, objects } = context;
    requireValid(context.diagnostics);
    if (request.team) findResource(fleet, 'Team', request.team);
    if (request.provider) findResource(fleet, 'ProviderConfig', request.provider);
    const site = await open(fleet);
    const { source, tryOut, onProgress } = site;
    const wanted = await clustersAskedFor(request, source);
    const results = new Map<string, ImportResult>();
    function end(result: ImportResult): void {
      results.set(result.cluster, result);
      onProgress?.(results.size, wanted.length);
    }
    const refusing =
      (cluster: string) =>
      (error: unknown): undefined => {
        if (!(error instanceof ButlerError)) throw error;
        if (request.name) throw new ButlerError(`cluster ${cluster} cannot be imported: ${error.message}`, error.help);
        end({ cluster, status: 'refused', reason: error.message, help: error.help });
      };

    const candidates: Candidate[] = [];
    for (const cluster of wanted) {
      const key = qualifiedName(cluster.metadata);
      const known = objects.get(identityOf({ ...cluster, kind: 'TenantCluster' }))?.object;
      if (known && !isReleased(known)) end({ cluster: key, status: 'already-in-git' });
      else candidates.push(...[(await candidateOf(fleet, request, site, cluster).catch(refusing(key))) ?? []].flat());
    }

    const trial = new IntentDraft(context);
    for (const each of candidates) write(trial, context, each);
    const loaded = loadEdited(context, trial.changes());
    const faults = groupBy(loaded.diagnostics.filter(isError), ({ file }) => file);
    const resolved = new Map(loaded.fleet.clusters.map(({ cluster }) => [qualifiedName(cluster.metadata), cluster]));
    async function check({ key, file, team, documents }: Candidate): Promise<void> {
      // What its schema refuses is dropped, and other faults follow from that.
      const ofSchema = documents.flatMap((each) => loaded.objects.get(identityOf(each))?.document.faults() ?? []);
      const [[fault], cluster] = [[...ofSchema, ...(faults.get(file) ?? [])], resolved.get(key)];
      if (fault || !cluster) throw new ButlerError(fault?.message ?? 'it is not valid in this fleet', fault?.help);
      await tryOut?.(cluster.metadata, jsonCopy(manifestsIn(new ClusterResources(scratchChart(), 'Cluster', cluster))));
      end({ cluster: key, status: 'imported', team });
    }
    for (const each of candidates) await check(each).catch(refusing(each.key));

    const imported = candidates.filter(({ key }) => results.get(key)?.status === 'imported');
    for (const each of imported) write(context.draft, context, each);
    reserveAddresses(context.draft, fleet, endpointsOf(imported, fleet));
    report([...results.values()].sort((a, b) => compareText(a.cluster, b.cluster)));
    return summaryOf(imported, request);
  };
