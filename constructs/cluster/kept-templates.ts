// Which of the templates that a cluster keeps still hold, and what is wrong with them.
import { getAt, unlessEmpty, withValue } from '../../lib/data.js';
import type { KeptTemplates } from '../../crds/kept-templates.js';
import { qualifiedName } from '../../crds/kinds.js';
import { isError, type Problem } from '../../lib/problem.js';
import type { Manifest } from '../manifest.js';
import type { Violation } from '../patches/admission-rule.js';
import { violationsOf } from '../patches/admission.js';
import type { PoolObjects } from '../machines/machine-owners.js';
import type { Cluster } from '../model/cluster.js';
import type { OwnTemplates } from './own-templates.js';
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
function violationsIn(kept: KeptTemplates, own: PoolObjects, cluster: Cluster): [part: string, Violation[]][] {
  const compare = (held: Manifest, original: Manifest): Violation[] =>
    violationsOf(held, held.kind === original.kind ? original : held, cluster);
  const misplaced = (message: string): Violation[] => [{ message, help: 'remove it' }];
  const { owner, fields, infrastructure } = own;
  const ofTemplates = (['machine', 'bootstrap'] as const).map((part): [string, Violation[]] => {
    const [template, original] = [kept[part], own[part]];
    if (!template) return [part, []];
    return [
      part,
      original ? compare(inPlaceOf(original, template), original) : misplaced('a control plane has no such template'),
    ];
  });
  const ofWorkers = misplaced('only a control plane has this');
  return [
    ...ofTemplates,
    [
      'config',
      !kept.config ? [] : fields.config ? compare(withValue(owner, fields.config, kept.config), owner) : ofWorkers,
    ],
    [
      'infrastructure',
      !kept.infrastructure
        ? []
        : infrastructure
          ? compare(withValue(infrastructure, ['spec'], kept.infrastructure), infrastructure)
          : ofWorkers,
    ],
  ];
}

const admissionProblems = (pool: string, kept: KeptTemplates, own: PoolObjects, cluster: Cluster): Problem[] =>
  violationsIn(kept, own, cluster).flatMap(([part, violations]) =>
    // The warnings are of lists that differ from Butler's own, as those of a kept template are bound to.
    violations.filter(isError).map(({ message, help }) => ({
      path: at(pool, part),
      message: `in templates.${pool}.${part}, ${message}`,
      help,
    })),
  );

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
  const templates = unlessEmpty(Object.fromEntries(held));
  return {
    cluster: { ...cluster, spec: withValue(cluster.spec, ['templates'], templates) },
    behind: holding.map(({ pool, kept, objects }) => ({
      pool,
      release: kept.release,
      reasons: fixesMissing(kept, objects),
    })),
    lapsed: entries.map(([pool]) => pool).filter((pool) => !getAt(templates, [pool])),
    problems: [
      ...holding.flatMap(({ pool, kept, objects }) => admissionProblems(pool, kept, objects, cluster)),
      ...sharedNames(held),
    ],
  };
}
