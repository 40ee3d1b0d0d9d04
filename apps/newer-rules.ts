// A release may refuse what an earlier one accepted. What already runs that way is let be, with a warning.
import lt from 'semver/functions/lt.js';
import { isTombstone, machineGroups, type Cluster } from '../constructs/model/cluster.js';
import { keptBy } from '../constructs/machines/templates.js';
import type { Manifest } from '../constructs/manifest.js';
import type { FleetSettings } from '../crds/fleet-settings.js';
import { identityOf } from '../crds/kinds.js';
import { isError, startsWith, type Problem } from '../lib/problem.js';
import type { Report } from './intent.js';
import { CURRENT_RELEASE } from './releases.js';
import { acceptedEntry, unlessAccepted } from './text.js';

/** The breach of a rule that is newer than what breaks it. */
export interface Excused {
  readonly subject: Manifest;
  readonly problem: Problem;
  /** The fleet's upgrade, or the replacement of the machines that keep their templates. */
  readonly until: 'upgrade' | 'replacement';
}

/** A breach that no upgrade can mend, such as one in an immutable field. The upgrade lists its `entry` in butler.yaml. */
export interface Offence extends Pick<Excused, 'subject' | 'problem'> {
  readonly entry: string;
  readonly amount: number;
}

export interface Breaches {
  readonly excused: Excused[];
  /** Listed or not. */
  readonly offences: Offence[];
}

export const awaitsUpgrade = ({ tool }: FleetSettings): boolean => !!tool && lt(tool.version, CURRENT_RELEASE.version);

/** These fields go into the provider's cluster object, which the control plane's entry keeps. */
export const concernsInfrastructure = ({ path }: Problem): boolean =>
  ['address', 'failureDomain'].includes(String(path.at(-1)));

/** The pools that a fault of the cluster is about: the one that it points into, or else all. */
export function poolsConcerned(cluster: Cluster, problem: Problem): string[] {
  const groups = machineGroups(cluster);
  const own = groups.filter(
    ({ group, path }) =>
      startsWith(problem.path, path) || (group.role === 'control-plane' && concernsInfrastructure(problem)),
  );
  return (own.length > 0 ? own : groups).map(({ group }) => group.name);
}

function keepsOlderTemplates(cluster: Cluster, problem: Problem, since: string): boolean {
  const entries = poolsConcerned(cluster, problem).map((pool) => keptBy(cluster, pool));
  return entries.length > 0 && entries.every((kept) => kept && (!kept.release || lt(kept.release, since)));
}

/** Passes problems on to `report`, turns the excused ones into warnings, and keeps account of them. */
export const excusing =
  (settings: FleetSettings, { excused, offences }: Breaches, report: Report): Report =>
  (subject, problem, cluster) => {
    const { since, offence } = problem;
    if (!since || !isError(problem)) return report(subject, problem);
    // None of its templates is rendered, and nothing may stand in the way of its deletion.
    if (cluster && isTombstone(cluster)) return;
    if (offence) {
      const entry = acceptedEntry(identityOf(subject), offence.of);
      offences.push({ subject, problem, entry, amount: offence.amount });
      const accepted = unlessAccepted(settings, entry, problem);
      if (!isError(accepted)) return report(subject, accepted);
    }
    const isKept = !offence && cluster && keepsOlderTemplates(cluster, problem, since);
    if (!isKept && !awaitsUpgrade(settings)) return report(subject, problem);
    excused.push({ subject, problem, until: isKept ? 'replacement' : 'upgrade' });
    const help = isKept
      ? `the kept templates put this off; before the machines can be replaced, ${problem.help}`
      : `the fleet is pinned to Butler ${settings.tool?.version}, and this is ${CURRENT_RELEASE.version}: run \`butleradm upgrade\``;
    report(subject, { ...problem, severity: 'warning', help });
  };
