// The fleet's clusters, as Git and the open proposals have them.
import type { Fleet, FleetCluster } from '../apps/fleet.js';
import { Resources } from '../apps/intent.js';
import type { Layers } from '../apps/profiles/layers.js';
import { layersOf, withProfile } from '../apps/profiles/revisions.js';
import { resolveFleet } from '../apps/resolve-fleet.js';
import { compareText, groupBy } from '../lib/data.js';
import { clusterOf, identityOf, qualifiedName } from '../crds/kinds.js';
import { hasErrors } from './diagnostic.js';
import { ButlerError } from '../lib/errors.js';
import { loadAround } from './excerpt/excerpt.js';
import { SurveyStore } from './excerpt/survey.js';
import type { PullRequest } from './forges/forge.js';
import { loadFleet, readSource, type LoadedFleet } from './intent/load.js';
import type { Snapshot } from './layout.js';
import { standingOf, type ProfileStanding } from './profile-use.js';
import { proposedResources, type ProposedResource } from './proposals/proposed.js';
import type { Connection, Workspace } from './workspace.js';

export interface FleetView {
  readonly loaded: LoadedFleet;
  /** Where it was read from. */
  readonly snapshot: Snapshot;
  readonly connection?: Connection;
  /** Of the clusters that `loaded` lacks, in a view around one. */
  readonly otherNamespaces?: readonly string[];
}

export interface ViewOptions {
  readonly local?: boolean;
  /** Without it there is no `connection`, and no need for a token of the forge. @default true */
  readonly withForge?: boolean;
  /** Only the clusters of this name matter, so other teams may be left out. `build` names the running build. */
  readonly around?: { readonly name: string; readonly build: string };
}

/** The merged fleet, freshly fetched where that can be done; with `local` or outside Git, the working tree. */
export async function viewFleet(
  workspace: Workspace,
  { local, withForge = true, around }: ViewOptions = {},
): Promise<FleetView> {
  const { notify } = workspace.environment;
  const repository = local ? undefined : await workspace.findRepository();
  let connection: Connection | undefined;
  try {
    if (repository && (await repository.findBase())) {
      await repository.fetch();
      if (withForge) connection = await workspace.connect({ fetch: false });
    }
  } catch (error) {
    if (!(error instanceof ButlerError)) throw error;
    notify(`Showing ${repository?.baseBranch} as last fetched, without proposals: ${error.message}`);
  }
  const base = connection?.base ?? (await repository?.findBase());
  const snapshot = base ?? workspace.tree;
  const { loaded, leftOut } =
    around && base && repository
      ? await loadAround(base, around.name, new SurveyStore(repository, around.build))
      : { loaded: loadFleet(await readSource(snapshot)), leftOut: [] };
  if (hasErrors(loaded.diagnostics))
    notify('The fleet has errors, so something may be missing here. Run `butlerctl validate`.');
  const namespaces = leftOut.flatMap(({ clusters }) => clusters.map(({ namespace }) => namespace));
  return { loaded, snapshot, connection, otherNamespaces: [...new Set(namespaces)] };
}

export interface InventoryEntry extends FleetCluster {
  readonly state: 'Proposed' | 'Active' | 'Deleted';
  /** Absent while it is only proposed. */
  readonly file?: string;
  /** Open proposals that change it or its addons. */
  readonly proposals: readonly PullRequest[];
  readonly profile?: ProfileStanding;
  /** What its spec is made of, if it has a profile. */
  readonly layers?: Layers;
}

export async function inventoryOf({ loaded, connection }: Omit<FleetView, 'snapshot'>): Promise<InventoryEntry[]> {
  return inventoryWith(loaded, connection ? await proposedResources(connection, loaded.fleet.defaultNamespace) : []);
}

export function inventoryWith(loaded: LoadedFleet, proposed: readonly ProposedResource[]): InventoryEntry[] {
  const { intent } = loaded.fleet;
  const byCluster = groupBy(proposed, ({ resource }) => clusterOf(resource));
  const merged = new Set(loaded.fleet.clusters.map(({ source }) => clusterOf(source)));
  const arrivals = proposed
    .map(({ resource }) => resource)
    .filter((each) => !loaded.objects.has(identityOf(each)) && !merged.has(clusterOf(each)));
  const known = new Resources({ ...intent, resources: [...intent.resources, ...arrivals] });
  const whole = arrivals.map((each) => (each.kind === 'TenantCluster' ? withProfile(each, known) : each));
  const { clusters } =
    arrivals.length > 0
      ? resolveFleet({ ...intent, resources: [...intent.resources, ...whole] }, () => undefined)
      : loaded.fleet;
  const proposedLayers = new Map(
    arrivals.flatMap((each) => (each.kind === 'TenantCluster' ? [[identityOf(each), layersOf(each, known)]] : [])),
  );
  return clusters
    .map((each): InventoryEntry => {
      const identity = identityOf(each.source);
      const { document, layers = proposedLayers.get(identity) } = loaded.objects.get(identity) ?? {};
      const file = document?.file.path;
      const proposals = [
        ...new Set(byCluster.get(qualifiedName(each.cluster.metadata))?.map(({ pullRequest }) => pullRequest)),
      ];
      return {
        ...each,
        file,
        proposals,
        profile: standingOf(loaded, each),
        layers,
        state: !file ? 'Proposed' : each.cluster.spec.state === 'Deleted' ? 'Deleted' : 'Active',
      };
    })
    .sort((a, b) => compareText(qualifiedName(a.cluster.metadata), qualifiedName(b.cluster.metadata)));
}

/** The cluster for each name that objects in the namespace are named after. */
export function nameStemsIn({ clusters }: Fleet, namespace: string): Map<string, string> {
  const neighbours = clusters.filter(({ cluster }) => cluster.metadata.namespace === namespace);
  const stems = neighbours.flatMap(({ cluster: { metadata, spec }, releases, addons }) => {
    const { name } = metadata;
    const parts = [...spec.machinePools, ...releases].map((part) => `${name}-${part.name}`);
    return [name, ...parts, ...addons.map((addon) => addon.metadata.name)].map((stem) => [stem, name] as const);
  });
  return new Map(stems);
}
