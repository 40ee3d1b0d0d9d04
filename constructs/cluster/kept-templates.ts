// Which of the templates that a cluster keeps still hold, and what is wrong with them.
import { getAt, unlessEmpty, withValue } from '../../lib/data.js';
import type { KeptTemplates } from '../../crds/kept-templates.js';
import { qualifiedName } from '../../crds/kinds.js';
import { isError, type Problem } from '../../lib/problem.js';
import type { Violation } from '../patches/admission-rule.js';
import { violationsOf } from '../patches/admission.js';
import type { PoolObjects } from '../machines/machine-owners.js';
import type { Cluster } from '../model/cluster.js';
import { importedTemplates, type OwnTemplates } from './own-templates.js';
import { fixesMissing } from './template-fixes.js';
import { inPlaceOf } from '../machines/templates.js';

/** A pool whose machines are made from kept templates. */
export interface PoolBehind {
  readonly pool: string;
  /** The release that rendered them, if one did. */
  readonly release?: string;
  /** What its machines lack, in sentences. */
  readonly reasons: readonly string[];
}

export interface Settled {
  /** With only the entries that hold. */
  readonly cluster: Cluster;
  readonly behind: readonly PoolBehind[];
  /** The pools whose entries no longer hold. */
  readonly lapsed: readonly string[];
  readonly problems: readonly Problem[];
}

const at = (...path: string[]): string[] => ['spec', 'templates', ...path];

/** The rules for patched objects, with each kept part in the place of a patch. */
function* admissionProblems(pool: string, kept: KeptTemplates, own: PoolObjects, cluster: Cluster): Generator<Problem> {
  const { owner, fields, machine, bootstrap, infrastructure } = own;
  const [ofWorkers, ofControlPlanes] = ['a control plane has no such template', 'only a control plane has this'];
  // Each part: Butler's own object, the same with what is kept, and the fault if the pool has no such object.
  const parts = [
    ['machine', machine, machine && kept.machine && inPlaceOf(machine, kept.machine), ofWorkers],
    ['bootstrap', bootstrap, bootstrap && kept.bootstrap && inPlaceOf(bootstrap, kept.bootstrap), ofWorkers],
    ['config', owner, fields.config && withValue(owner, fields.config, kept.config), ofControlPlanes],
    ['infrastructure', infrastructure, withValue(infrastructure, ['spec'], kept.infrastructure), ofControlPlanes],
  ] as const;
  for (const [part, original, held, misplaced] of parts) {
    if (!kept[part]) continue;
    const violations: Violation[] =
      original && held
        ? violationsOf(held, held.kind === original.kind ? original : held, cluster)
        : [{ message: misplaced, help: 'remove it' }];
    // The warnings are of lists that differ from Butler's own, as those of a kept template are bound to.
    for (const { message, help } of violations.filter(isError))
      yield { path: at(pool, part), message: `in templates.${pool}.${part}, ${message}`, help };
  }
}

function* sharedNames(entries: readonly [string, KeptTemplates][]): Generator<Problem> {
  const holders = new Map<string, string>();
  for (const [pool, kept] of entries) {
    for (const part of ['machine', 'bootstrap'] as const) {
      if (!kept[part]) continue;
      const template = `${kept[part].kind} ${kept[part].name}`;
      const other = holders.get(template);
      holders.set(template, pool);
      if (other)
        yield {
          path: at(pool, part, 'name'),
          message: `pool ${other} keeps ${template} too`,
          help: 'give each pool its own',
        };
    }
  }
}

export function lapseWarning({ metadata }: Pick<Cluster, 'metadata'>, pool: string): Problem {
  return {
    severity: 'warning',
    path: at(pool),
    message: `these templates are no longer used: pool ${pool} has changed or gone since they were kept`,
    help: `remove the entry, or run \`butlerctl cluster update-templates ${qualifiedName(metadata)} --pool ${pool}\``,
  };
}

export function settleTemplates(cluster: Cluster, own: OwnTemplates): Settled {
  const entries = Object.entries(cluster.spec.templates ?? {});
  const holding = entries.flatMap(([pool, kept]) => {
    const objects = own.of(pool);
    return objects && kept.insteadOf === own.digest(pool, !!kept.infrastructure) ? [{ pool, kept, objects }] : [];
  });
  const held = holding.map(({ pool, kept }): [string, KeptTemplates] => [pool, kept]);
  const imported = Object.entries(importedTemplates(cluster.spec) ?? {}).filter(([pool]) => own.of(pool));
  const templates = unlessEmpty(Object.fromEntries([...imported, ...held]));
  return {
    cluster: { ...cluster, spec: withValue(cluster.spec, ['templates'], templates) },
    behind: holding.map(({ pool, kept, objects }) => ({
      pool,
      release: kept.release,
      reasons: fixesMissing(kept, objects),
    })),
    lapsed: entries.map(([pool]) => pool).filter((pool) => !getAt(templates, [pool])),
    problems: [
      ...holding.flatMap(({ pool, kept, objects }) => [...admissionProblems(pool, kept, objects, cluster)]),
      ...sharedNames(held),
    ],
  };
}
