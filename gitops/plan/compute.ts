import { engineOf } from '../../constructs/engines/index.js';
import { compareText, unlessEmpty } from '../../lib/data.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { identityOf } from '../../crds/kinds.js';
import { SETTINGS_FILE } from '../layout.js';
import { clusterChange } from './cluster-change.js';
import { fieldChanges } from './fields.js';
import { installationChanges } from './installation.js';
import { SETTINGS_RULES } from './kind-rules.js';
import { NO_EFFECTS, RATINGS, totalOf, worst, type Change, type Plan } from './plan.js';
import { platformChanges } from './platform.js';
import type { RenderedDiff } from './rendered-diff.js';
import { rated, unrated } from './rules.js';
import { idleInInstallation } from './trial.js';
import { despitePause, type Held } from './pause.js';
import type { Fleet } from '../../apps/fleet.js';
import { costChanges } from './cost.js';
import { profileChanges } from './profiles.js';
import { quotaChanges } from './quota.js';

/** A new fleet has none before. */
export interface SettingsChange {
  readonly before?: FleetSettings;
  readonly after: FleetSettings;
}

const FILE = { ...NO_EFFECTS, kind: 'File', action: 'update' } as const;

function settingsChanges(settings: SettingsChange): Change[] {
  const fields = settings.before ? fieldChanges(settings, []) : [];
  if (fields.length === 0) return [];
  return [rated({ ...FILE, name: SETTINGS_FILE, fields }, [], SETTINGS_RULES.verdicts(settings))];
}

const isCluster = (change: Change): number => Number(change.kind === 'TenantCluster');
const nameOf = ({ kind, ...metadata }: Change): string => identityOf({ kind, metadata });

const byImportance = (a: Change, b: Change): number =>
  RATINGS.indexOf(a.rating) - RATINGS.indexOf(b.rating) ||
  Number(b.action === 'delete') - Number(a.action === 'delete') ||
  isCluster(b) - isCluster(a) ||
  compareText(nameOf(a), nameOf(b));

/**
 * From rendered manifests and butler.yaml alone, so that it cannot disagree with what the engine applies. Only
 * the intent tells which of the clusters that leave were `released`, and which were lost. Only history tells
 * what a cluster that is resumed has `held` back.
 */
export function computePlan(
  diff: RenderedDiff,
  settings: SettingsChange,
  released: readonly string[] = [],
  held?: ReadonlyMap<string, Held>,
): Plan {
  const { clusters, platform, otherFiles } = diff;
  const engine = engineOf(settings.after);
  const installation = installationChanges(platform, (paths) => idleInInstallation(paths, diff, settings.after));
  const changes = [
    ...settingsChanges(settings),
    ...otherFiles.map((name) => rated({ ...FILE, name }, [], unrated(['a change of a file that the engine reads']))),
    ...installation.changes,
    ...[...clusters].map(([name, objects]) =>
      despitePause(objects(), held?.get(name), (each) =>
        clusterChange(name, each, diff, engine, released.includes(name)),
      ),
    ),
    ...platformChanges(installation.rest, diff, !settings.before),
  ];
  return {
    rating: worst(changes.map(({ rating }) => rating)),
    totals: totalOf(changes.flatMap(({ pools }) => pools)),
    changes: changes.sort(byImportance),
  };
}

/** The parts of a plan that only the whole intent can tell. */
export const intentChanges = (before: Fleet, after: Fleet): Pick<Plan, 'quotas' | 'profiles' | 'costs'> => ({
  quotas: quotaChanges(before, after),
  profiles: profileChanges(before, after),
  costs: unlessEmpty(costChanges(before, after)),
});
