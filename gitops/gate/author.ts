// Roles are read from the base, so that a change cannot grant the right to make it.
import type { Resource } from '../../crds/kinds.js';
import { fileDiagnostic, type Diagnostic } from '../diagnostic.js';
import type { LoadedFleet } from '../intent/load.js';
import { isUnder, RENDERED_FOLDER } from '../layout.js';
import { changedFiles, differsOnlyInTeams, needOfFile } from './author-files.js';
import { actsOn, changedObjects, type Need } from './author-objects.js';
import { isAtLeast, standingOf, type Standing } from './author-roles.js';
import type { ChangeUnderReview, Rule } from './rule.js';

const ARTICLES = { viewer: 'a viewer', operator: 'an operator', admin: 'an admin' };

const platformAdmins = ({ fleet }: LoadedFleet): Resource<'User'>[] =>
  fleet.resources.all('User').filter(({ spec }) => spec.isPlatformAdmin && !spec.disabled);

const meets = ({ roles }: Standing, { team, role }: Need): boolean =>
  !!team && !!role && isAtLeast(roles.get(team), role);

function describe({ status, roles }: Standing, team: string | undefined): string {
  if (status === 'unknown') return 'who is no User of this fleet and has no role';
  if (status === 'disabled') return 'whose User is disabled and has no role';
  const held = [...roles].filter(([name]) => !team || name === team).slice(0, 3);
  const titles = held.map(([name, role]) => `${ARTICLES[role]} of team ${name}`);
  return titles.join(' and ') || `who has no role in ${team ? `team ${team}` : 'any team'}`;
}

function whoCan({ team, role }: Need): string {
  if (!role) return 'only a platform admin can';
  return `${role === 'operator' ? 'an operator or admin' : 'an admin'} of team ${team} can, or a platform admin`;
}

function refusal(
  standing: Standing,
  action: string,
  need: Need,
  { before }: ChangeUnderReview,
): Pick<Diagnostic, 'message' | 'help' | 'severity'> {
  const { name, status, isVouchedFor } = standing;
  const enrolment = platformAdmins(before).some(({ spec }) => spec.forgeLogin)
    ? 'they can add you with `butleradm user create --email ADDRESS --forge-login LOGIN`'
    : 'no platform admin has a spec.forgeLogin yet, so push one straight to the base branch';
  const notes = [
    whoCan(need),
    ...(status === 'unknown' ? [enrolment] : []),
    ...(isVouchedFor ? [] : ['with no forge to vouch for authors, roles are only advice']),
  ];
  return {
    message: `${name}, ${describe(standing, need.team)}, may not ${action}`,
    help: notes.join('; '),
    severity: isVouchedFor ? 'error' : 'warning',
  };
}

function* beyondRights(standing: Standing, change: ChangeUnderReview): Generator<Diagnostic> {
  const explained = new Set<string | undefined>();
  for (const changed of changedObjects(change)) {
    const loaded = changed.objects.after ? change.after : change.before;
    for (const act of actsOn(changed, change)) {
      if (meets(standing, act)) continue;
      explained.add(changed.files.before).add(changed.files.after);
      yield loaded.diagnose(changed.object, { path: act.path, ...refusal(standing, act.action, act, change) });
    }
  }
  const administered = [...standing.roles].filter(([, role]) => role === 'admin').map(([team]) => team);
  for (const path of changedFiles(change)) {
    const need = needOfFile(path);
    if (explained.has(path) || meets(standing, need) || differsOnlyInTeams(path, administered, change)) continue;
    const { message, help, severity } = refusal(standing, `change the file ${path}`, need, change);
    yield fileDiagnostic(path, message, help, severity);
  }
}

/** Bringing a stale rendered/ up to date changes no intent, but it does change clusters. */
function* synthesisAlone(standing: Standing, change: ChangeUnderReview): Generator<Diagnostic> {
  const path = change.touchedFiles?.find((each) => isUnder(each, RENDERED_FOLDER));
  if (!path || [...standing.roles.values()].some((role) => isAtLeast(role, 'operator'))) return;
  const { message, help, severity } = refusal(standing, `change the file ${path}`, {}, change);
  yield fileDiagnostic(path, message, help, severity);
}

/** Nobody could put it right afterwards. Where logins name authors, an admin without one is as good as none. */
function* lockOut({ before, after, author }: ChangeUnderReview): Generator<Diagnostic> {
  const needsLogin = author?.login !== undefined;
  const canAct = ({ spec }: Resource<'User'>): boolean => !needsLogin || !!spec.forgeLogin;
  const [last] = platformAdmins(before).filter(canAct);
  if (!last || platformAdmins(after).some(canAct)) return;
  const now = after.fleet.resources.get('User', last.metadata.name);
  yield (now ? after : before).diagnose(last, {
    path: ['metadata', 'name'],
    message: `without User ${last.metadata.name}, the fleet would have no platform admin${needsLogin ? ' with a forge login' : ''}`,
    help: 'add another first: `butleradm user create --email ADDRESS --forge-login LOGIN --admin`',
  });
}

/** Whether they could have made the change themselves. */
export const mayMake = (standing: Standing, change: ChangeUnderReview): boolean =>
  standing.status === 'platform-admin' ||
  (standing.status === 'member' &&
    [beyondRights, synthesisAlone].every((refusals) => refusals(standing, change).next().done));

export const authorRule: Rule = function* (change) {
  yield* lockOut(change);
  // The change that founds a fleet has no roles to be judged by.
  if (!change.author || change.before.source.files.size === 0) return;
  const standing = standingOf(change.author, change.before.fleet.resources);
  if (standing.status === 'platform-admin' || (standing.status === 'unknown' && !standing.isVouchedFor)) return;
  const refusals = [...beyondRights(standing, change)];
  yield* refusals.length > 0 ? refusals : synthesisAlone(standing, change);
};
