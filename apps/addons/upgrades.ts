// Which changes of version a chart's makers allow.
import parse from 'semver/functions/parse.js';
import type { RemoteChart } from '../../constructs/addons/release.js';
import type { UpgradeRules } from '../../crds/addon-definition.js';
import type { Problem } from '../../lib/problem.js';
import { withoutV } from '../../lib/units.js';
import { builtInCatalog } from '../catalog/index.js';
import type { Platform } from '../fleet.js';
import { definitionOf } from './catalog.js';

/** The rules follow the chart, so neither another name for it nor an entry that replaces ours lifts them unasked. */
function rulesFor({ catalog }: Platform, addon: string, chart: RemoteChart): UpgradeRules | undefined {
  const entries = [catalog, builtInCatalog].flatMap((each) => Object.values(each));
  const own = chart.ownSource ? undefined : definitionOf(catalog, addon)?.chart.upgrades;
  return own ?? entries.find((each) => each.chart.name === chart.name && each.chart.upgrades)?.chart.upgrades;
}

export interface Move {
  readonly addon: string;
  /** With the version that it is to have. */
  readonly chart: RemoteChart;
  readonly from: string;
  /** Flux installs only the last of the versions that are merged meanwhile. */
  readonly isPaused?: boolean;
}

export function moveProblem(platform: Platform, move: Move): Omit<Problem, 'path'> | undefined {
  const { addon, chart, from, isPaused } = move;
  const to = chart.version;
  const rules = rulesFor(platform, addon, chart);
  // Loosely, since a chart may be numbered by date, as 2026.01.5.
  const [old, now] = [from, to].map((version) => parse(version, { loose: true }));
  const isExcepted = platform.config.addonUpgradeExceptions?.some(
    (each) => each.addon === addon && withoutV(each.from) === withoutV(from) && withoutV(each.to) === withoutV(to),
  );
  if (!rules || !old || !now || isExcepted) return undefined;

  const isDown = now.compare(old) < 0;
  if (isDown && rules.downgrades === false) {
    const exception = `{addon: ${addon}, from: ${from}, to: ${to}}`;
    return {
      message: `${addon} cannot be downgraded from ${from} to ${to}`,
      help: `use ${from} or later. If ${from} never ran, a platform admin can add ${exception} to the ButlerConfig's addonUpgradeExceptions`,
    };
  }
  if (rules.skipMinors !== false || (old.major === now.major && old.minor === now.minor)) return undefined;
  if (isPaused) {
    const message = `${addon} moves one minor version at a time, so it cannot go from ${from} to ${to} while it is paused`;
    return { message, help: 'resume it too' };
  }
  const [low, high] = isDown ? [now, old] : [old, now];
  // No number tells which minor version was a major version's last.
  const isNext =
    high.major === low.major ? high.minor === low.minor + 1 : high.major === low.major + 1 && high.minor === 0;
  if (isNext) return undefined;
  const next = `${old.major}.${old.minor + 1}.x${high.major > low.major ? ` or ${old.major + 1}.0.x` : ''}`;
  const previous = old.minor > 0 ? `${old.major}.${old.minor - 1}.x` : `the last ${old.major - 1}.x`;
  return {
    message: `${addon} moves one minor version at a time, so ${from} cannot go to ${to}`,
    help: `go to ${isDown ? previous : next} first, and let it finish`,
  };
}
