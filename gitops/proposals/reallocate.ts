import { holdingsOf, poolsOf, reservationsOf } from '../../apps/addresses/networks.js';
import { contains, formatSpan, meets, spanOfCidr } from '../../apps/addresses/spans.js';
import { identityOf, qualifiedName, type Resource } from '../../crds/kinds.js';
import type { Diagnostic } from '../diagnostic.js';
import { loadFleet, type LoadedFleet } from '../intent/load.js';
import { GENERATED_FOLDER, isUnder, withChanges, type FileChanges } from '../layout.js';
import { IntentDraft } from '../operations/draft.js';
import { Allocator, assignment, clustersAmong } from '../addresses/allocator.js';

/**
 * Moves the ranges that a proposal's new clusters have from a pool, where the base has taken them since.
 * Nothing runs on them yet. Each move gives a warning. Every other overlap is left for validation to refuse.
 */
export async function reallocate(
  base: LoadedFleet,
  edits: FileChanges,
  proposed: () => Promise<Resource[]>,
): Promise<{ edits: FileChanges; notes: Diagnostic[] }> {
  if (base.fleet.resources.all('NetworkPool').length === 0) return { edits, notes: [] };
  const after = loadFleet({ ...base.source, files: withChanges(base.source.files, edits) }, base);
  const { resources, clusters } = after.fleet;
  const arrivals = clusters.filter(({ source }) => {
    const identity = identityOf(source);
    return (
      !base.objects.has(identity) && !isUnder(after.objects.get(identity)?.document.file.path ?? '', GENERATED_FOLDER)
    );
  });
  if (arrivals.length === 0) return { edits, notes: [] };
  const merged = base.fleet.clusters.map(({ cluster }) => cluster);
  const taken = [...merged.flatMap((each) => holdingsOf(each, resources)), ...reservationsOf(base.fleet.resources)];
  const lost = arrivals.flatMap(({ source, cluster }) =>
    holdingsOf(cluster, resources)
      .filter((held) => !held.isOnManagementCluster)
      .filter((held) => poolsOf(cluster.provider, resources).some(({ spec }) => contains(spanOfCidr(spec.cidr), held)))
      .filter((held) => taken.some((other) => other.network === held.network && meets(other, held)))
      .map((held) => ({ source, held })),
  );
  if (lost.length === 0) return { edits, notes: [] };

  const allocator = new Allocator(after.fleet, {
    merged: clusters.map(({ cluster }) => cluster),
    proposed: clustersAmong(await proposed(), after.fleet),
    changed: [],
  });
  const draft = new IntentDraft(after);
  const notes = lost.flatMap(({ source, held }): Diagnostic[] => {
    const span = allocator.replace(held);
    if (!span) return [];
    draft.set(source, held.path, assignment(held.path, span).value);
    const message = `${formatSpan(held)} was taken meanwhile, so cluster ${qualifiedName(source.metadata)} gets ${formatSpan(span)}`;
    const help = 'update whatever you had pointed at the old addresses';
    return [{ ...after.diagnose(source, { severity: 'warning', path: held.path, message, help }), source: undefined }];
  });
  return { edits: new Map([...edits, ...draft.changes()]), notes };
}
