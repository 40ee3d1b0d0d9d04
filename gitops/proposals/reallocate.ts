import { holdingsOf, poolsOf, reservationsOf, type Holding } from '../../apps/addresses/networks.js';
import { contains, formatSpan, meets, spanOf, spanOfCidr } from '../../apps/addresses/spans.js';
import { EXTRA_NODE_ADDRESSES, nodeRangesOf } from '../../constructs/model/node-addresses.js';
import { identityOf, qualifiedName, type Resource } from '../../crds/kinds.js';
import { startsWith, type Problem } from '../../lib/problem.js';
import { fileDiagnostic, type Diagnostic } from '../diagnostic.js';
import { isOutput } from '../intent/app-output.js';
import { isGenerated, loadEdited, type LoadedFleet } from '../intent/load.js';
import type { FileChanges } from '../layout.js';
import { withRoomToGrow } from '../operations/assign-addresses.js';
import { IntentDraft } from '../operations/draft.js';
import { Allocator, assignment, clustersAmong } from '../addresses/allocator.js';

type Proposals = () => Promise<Resource[]>;

interface Reallocated {
  readonly edits: FileChanges;
  /** A warning for each cluster whose addresses are not the ones that were proposed. */
  readonly notes: Diagnostic[];
}

const noteOn = (after: LoadedFleet, source: Resource, problem: Problem): Diagnostic => ({
  ...after.diagnose(source, { ...problem, severity: 'warning' }),
  source: undefined,
});

/** Nothing runs yet on the ranges of a new cluster, nor on a range that the proposal adds for a cluster's machines. */
function unusedHoldings(base: LoadedFleet, after: LoadedFleet): { source: Resource; held: Holding }[] {
  const running = new Map(base.fleet.clusters.map(({ source, cluster }) => [identityOf(source), cluster]));
  const isMovable = (source: Resource): boolean =>
    !isGenerated(after, source) || isOutput(after.objects.get(identityOf(source))?.document.file.text);
  return after.fleet.clusters.flatMap(({ source, cluster }) => {
    const was = running.get(identityOf(source));
    if (was === cluster || (!was && base.objects.has(identityOf(source)))) return [];
    const inUse = was && nodeRangesOf(was).map(spanOf);
    return holdingsOf(cluster, after.fleet.resources)
      .filter((held) => !held.isOnManagementCluster && isMovable(source))
      .filter(
        (held) => !inUse || (startsWith(held.path, EXTRA_NODE_ADDRESSES) && !inUse.some((each) => meets(each, held))),
      )
      .map((held) => ({ source, held }));
  });
}

async function moveTaken(base: LoadedFleet, edits: FileChanges, proposed: Proposals): Promise<Reallocated> {
  const after = loadEdited(base, edits);
  const { resources, clusters } = after.fleet;
  const merged = base.fleet.clusters.map(({ cluster }) => cluster);
  const taken = [...merged.flatMap((each) => holdingsOf(each, resources)), ...reservationsOf(base.fleet.resources)];
  const lost = unusedHoldings(base, after).filter(
    ({ held }) =>
      poolsOf(held.cluster.provider, resources).some(({ spec }) => contains(spanOfCidr(spec.cidr), held)) &&
      taken.some((other) => other.network === held.network && meets(other, held)),
  );
  if (lost.length === 0) return { edits, notes: [] };

  const allocator = new Allocator(after.fleet, {
    merged: clusters.map(({ cluster }) => cluster),
    proposed: clustersAmong(await proposed(), after.fleet),
    changed: [],
  });
  const draft = new IntentDraft(after).reachIntoApps();
  const notes = lost.flatMap(({ source, held }): Diagnostic[] => {
    const span = allocator.replace(held);
    if (!span) return [];
    draft.set(source, held.path, assignment(held.path, span).value);
    const message = `${formatSpan(held)} was taken meanwhile, so cluster ${qualifiedName(source.metadata)} gets ${formatSpan(span)}`;
    return [
      noteOn(after, source, { path: held.path, message, help: 'update whatever you had pointed at the old addresses' }),
    ];
  });
  return { edits: new Map([...edits, ...draft.changes()]), notes };
}

/**
 * Moves the unused ranges that a proposal has from a pool, where the base has taken them since. Every other overlap is
 * left for validation to refuse. A cluster that has grown on the base too may need more addresses than was proposed.
 */
export async function reallocate(base: LoadedFleet, given: FileChanges, proposed: Proposals): Promise<Reallocated> {
  if (base.fleet.resources.all('NetworkPool').length === 0) return { edits: given, notes: [] };
  const moved = await moveTaken(base, given, proposed);
  const edits = await withRoomToGrow(base, moved.edits, proposed);
  const grown = [...edits.keys()].filter((path) => edits.get(path) !== moved.edits.get(path));
  const message = 'a cluster has grown meanwhile, so it gets more addresses for its machines than was proposed';
  const help = 'the plan shows them';
  return { edits, notes: [...moved.notes, ...grown.map((path) => fileDiagnostic(path, message, help, 'warning'))] };
}
