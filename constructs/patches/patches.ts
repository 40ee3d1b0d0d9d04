import { getAt, isMapping, withValue, jsonCopy } from '../../lib/data.js';
import type { Patch } from '../../crds/patch.js';
import { applyOperation } from '../../lib/json-patch.js';
import { suggest, type Problem } from '../../lib/problem.js';
import { IMPORTED_LABEL, type Manifest } from '../manifest.js';
import type { Violation } from './admission-rule.js';
import { violationsOf } from './admission.js';
import type { Cluster } from '../model/cluster.js';
import { emptyPatchProblems } from './patch-rules.js';

/** A fault of the cluster's own patch, or of its provider's. */
export interface PatchProblem extends Problem {
  readonly owner: 'cluster' | 'provider';
  /** The patch, if it does not fit and so has no effect. */
  readonly misfit?: Patch;
}

interface Entry {
  readonly patch: Patch;
  readonly owner: PatchProblem['owner'];
  readonly index: number;
}

/** RFC 7386. */
function mergePatch(target: unknown, patch: unknown): unknown {
  if (!isMapping(patch)) return patch ?? undefined;
  return Object.entries(patch).reduce(
    (merged, [key, value]) => withValue(merged, [key], mergePatch(getAt(merged, [key]), value)),
    isMapping(target) ? target : {},
  );
}

function applyPatch<M extends Manifest>(manifest: M, { merge = {}, operations = [] }: Patch): M {
  const patched = operations.reduce(
    // A fleet may rely on an index past a list's end, and refusing its patch would change its templates.
    (document, operation) => applyOperation(document, operation, { isLenient: true }),
    jsonCopy(mergePatch(manifest, merge)),
  );
  for (const path of [['apiVersion'], ['kind'], ['metadata', 'name'], ['metadata', 'namespace']]) {
    if (getAt(patched, path) !== getAt(manifest, path)) throw new Error(`${path.join('.')} cannot be patched`);
  }
  return patched as M;
}

const SHARED = '; a template that it shares with another cluster is not in Git, so first copy it into spec.templates';

/** Applies a provider's patches and then a cluster's to each object, and keeps account of what went wrong. */
export class Patches {
  private readonly entries: Entry[];
  private readonly used = new Set<Entry>();
  private readonly kindsSeen = new Set<string>();
  private readonly failures: PatchProblem[] = [];

  constructor(private readonly cluster: Cluster) {
    this.entries = [
      ...(cluster.provider.spec.patches ?? []).map((patch, index) => ({ patch, index, owner: 'provider' as const })),
      ...(cluster.spec.patches ?? []).map((patch, index) => ({ patch, index, owner: 'cluster' as const })),
    ];
  }

  apply<M extends Manifest>(manifest: M, pool?: string): M {
    this.kindsSeen.add(manifest.kind);
    const subject = `the ${manifest.kind} of cluster ${this.cluster.metadata.name}`;
    // An imported object runs as it is, whatever Butler's rules say of it. No provider's patch was written for it.
    const isImported = !!manifest.metadata.labels?.[IMPORTED_LABEL];
    const isNew = ({ message }: Violation): boolean =>
      !isImported || !violationsOf(manifest, manifest, this.cluster).some((old) => old.message === message);
    let patched = manifest;
    // A later patch may mend what an earlier one broke. What is left is the fault of the patch that brought it.
    let standing = new Map<string, PatchProblem>();
    for (const entry of this.entries) {
      const { patch, owner, index } = entry;
      if (patch.target.kind !== manifest.kind || (patch.target.pool ?? pool) !== pool) continue;
      if (isImported && owner === 'provider') continue;
      this.used.add(entry);
      const place = { owner, path: ['spec', 'patches', index] };
      try {
        patched = applyPatch(patched, patch);
      } catch (error) {
        this.failures.push({
          ...place,
          misfit: patch,
          message: `this patch does not fit ${subject}: ${(error as Error).message.split('\n')[0]}`,
          help: 'compare it with the object under rendered/clusters/; `merge` creates what is missing',
        });
      }
      standing = new Map(
        violationsOf(patched, manifest, this.cluster)
          .filter(isNew)
          .map(({ message, ...rest }) => [
            message,
            standing.get(message) ?? { ...place, ...rest, message: `in ${subject}, ${message}` },
          ]),
      );
    }
    this.failures.push(...standing.values());
    return patched;
  }

  /** Once every object has been through. A provider's patch may well fit only some of its clusters. */
  problems(): PatchProblem[] {
    const unused = this.entries
      .filter((entry) => entry.owner === 'cluster' && !this.used.has(entry))
      .map(({ patch: { target }, owner, index }): PatchProblem => {
        const wrongPool = this.kindsSeen.has(target.kind);
        return {
          owner,
          path: ['spec', 'patches', index, 'target', wrongPool ? 'pool' : 'kind'],
          message: `this cluster has no ${target.kind}${wrongPool ? ` in pool ${target.pool}` : ''}`,
          help: wrongPool
            ? `name one of its pools, or none${this.cluster.spec.imported ? SHARED : ''}`
            : suggest(target.kind, this.kindsSeen),
        };
      });
    const empty = [...emptyPatchProblems(this.cluster.spec.patches)].map((problem): PatchProblem => ({
      ...problem,
      owner: 'cluster',
    }));
    if (empty.length > 0) return [...empty, ...unused];
    // A patch fails alike in every pool.
    return [...new Map(this.failures.map((problem) => [JSON.stringify(problem), problem])).values(), ...unused];
  }
}
