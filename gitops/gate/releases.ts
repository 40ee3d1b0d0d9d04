// Butler's own version goes down only by the steps of a rollback, and its CRDs never forget a field.
import gt from 'semver/functions/gt.js';
import lt from 'semver/functions/lt.js';
import { versionOf } from '../../apps/releases.js';
import type { InstallationSpec } from '../../crds/butler-installation.js';
import { GROUP } from '../../crds/kind.js';
import type { Path, Problem } from '../../lib/problem.js';
import type { OwnComponent } from '../../crds/release-manifest.js';
import { fileDiagnostic } from '../diagnostic.js';
import { SETTINGS_FILE } from '../layout.js';
import {
  oldestVersion,
  programsOf,
  UPGRADED_FROM,
  UPGRADED_FROM_PATH,
  upgradedFrom,
} from '../releases/installation.js';
import { someOf } from '../../lib/text.js';
import { lostBetween } from '../releases/lost-fields.js';
import type { ChangeUnderReview, Rule } from './rule.js';

type Specs = readonly [before: InstallationSpec, after: InstallationSpec];

interface Move {
  readonly name: string;
  readonly from: string;
  readonly to: string;
  readonly path: Path;
}

const VERSION = ['spec', 'version'];
const BY_ROLLBACK = '`butleradm rollback` undoes the last upgrade, one step at a time';

function* downgrades({ before }: ChangeUnderReview, [old, now]: Specs): Generator<Problem> {
  const moveOf = (name: OwnComponent): Move => ({
    name,
    from: versionOf(old, name),
    to: versionOf(now, name),
    path: now.pins?.[name] ? ['spec', 'pins', name] : VERSION,
  });
  const isDown = ({ from, to }: Move): boolean => lt(to, from);
  const programs = programsOf(before.fleet).map(moveOf).filter(isDown);
  const rest = [{ name: 'Butler', from: old.version, to: now.version, path: VERSION }, moveOf('crds')].filter(isDown);

  const stray = [...rest, ...programs].find(({ to }) => to !== upgradedFrom(before.fleet));
  const steps = [...programs.toReversed(), ...rest.slice(0, 1)];
  if (stray) {
    const { name, from, to, path } = stray;
    yield { path, message: `${name} cannot be downgraded from ${from} to ${to}`, help: `keep ${from}; ${BY_ROLLBACK}` };
  } else if (steps[0] && steps[1]) {
    const message = `${steps[0].name} must be back at ${steps[0].to} first, in a pull request of its own`;
    yield { path: steps[1].path, message, help: BY_ROLLBACK };
  }
}

/** Else two edits could make any downgrade look like a rollback. */
function* falseRecords({ before, after }: ChangeUnderReview, [old, now]: Specs): Generator<Problem> {
  const recorded = upgradedFrom(after.fleet);
  const isUpgrade = gt(now.version, old.version);
  const truth = isUpgrade ? oldestVersion(old) : upgradedFrom(before.fleet);
  const help = truth ? `write \`${UPGRADED_FROM}: ${truth}\`, as \`butleradm upgrade\` does` : 'remove it';
  if (recorded !== undefined && recorded !== truth)
    yield { path: UPGRADED_FROM_PATH, message: `the last upgrade was not from ${recorded}`, help };
  if (recorded === undefined && isUpgrade) {
    const message = '`butleradm rollback` cannot undo this upgrade without an annotation';
    yield { severity: 'warning', path: VERSION, message, help };
  }
}

export const releaseRule: Rule = function* (change) {
  const [old, now] = [change.before.fleet.installation, change.after.fleet.installation];
  if (!old || !now) return;
  const specs: Specs = [old.spec, now.spec];
  for (const problem of [...downgrades(change, specs), ...falseRecords(change, specs)])
    yield change.after.diagnose(now.source, problem);
};

export const definitionRule: Rule = function* ({ diff: { platform }, after }) {
  const ours = platform.before.filter(
    ({ kind, metadata }) => kind === 'CustomResourceDefinition' && metadata.name.endsWith(`.${GROUP}`),
  );
  const lost = lostBetween(ours, platform.after);
  if (lost.length === 0) return;
  const message = `the new CRDs would lose stored fields: ${someOf(lost)}`;
  const help = 'use a release whose CRDs have them, or hold the CRDs where they are with spec.pins.crds';
  const { installation } = after.fleet;
  yield installation
    ? after.diagnose(installation.source, { path: VERSION, message, help })
    : fileDiagnostic(SETTINGS_FILE, message, 'use a Butler whose CRDs have them');
};
