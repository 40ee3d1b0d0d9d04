// Who gains or loses access, from the management cluster's bindings and the tenants' rosters.
import { OIDC_PREFIX } from '../../constructs/identity.js';
import { ADDON_LABEL, type LooseManifest } from '../../constructs/manifest.js';
import { ROSTER_LABEL } from '../../constructs/rights/credentials.js';
import { CLUSTER_STATUS } from '../../constructs/rights/management.js';
import { DISABLED_USERS, DISABLED_USERS_POLICY } from '../../constructs/rights/policies.js';
import { ACCESS_LEVEL, ACCESS_TO, outranks, type Subject } from '../../constructs/rights/rbac.js';
import { ACCESS_RELEASE, INSIDE } from '../../constructs/rights/tenant.js';
import { compareText, getAt } from '../../lib/data.js';
import { ROLES, ROSTER_FILE, type Roster } from '../../crds/credentials.js';
import type { Role } from '../../crds/fields.js';
import type { SpecOf } from '../../crds/kinds.js';
import { differsOnlyIn } from './fields.js';
import { isAuthenticationMap } from './issuer.js';
import type { AccessChange, Reason } from './plan.js';
import { objectOf, pairUp, yamlIn, type ObjectDiff, type Pair } from './rendered-diff.js';
import { disruptive, SAFE, type Verdict } from './rules.js';

type Held = Pick<AccessChange, 'to' | 'kind' | 'name'> & { readonly level: Role; readonly expiresAt?: string };

/** It has one level, which an operator holds too. */
export const KUBECONFIG = 'the admin kubeconfig';

const isRoster = ({ kind, metadata }: LooseManifest): boolean =>
  kind === 'ConfigMap' && !!metadata.labels?.[ROSTER_LABEL];

function heldOnRoster(object: LooseManifest): Held[] {
  const { roles = [], operators = [], visitors = [] } = (yamlIn(object, ROSTER_FILE) ?? {}) as Roster;
  return [
    // The last entry for someone counts, which must be the highest.
    ...ROLES.flatMap((level) =>
      roles.filter(({ role }) => role === level).map((each) => ({ ...each, to: INSIDE, level })),
    ),
    ...operators.map((each): Held => ({ ...each, to: KUBECONFIG, level: 'admin' })),
    ...visitors.map((each): Held => ({ ...each, to: CLUSTER_STATUS, level: 'viewer' })),
  ];
}

/** The objects themselves, and those of the access release, where a base that 0.1.0 rendered names people. */
function withTenantObjects(objects: readonly LooseManifest[]): LooseManifest[] {
  return objects.flatMap((object) => {
    const values = object.metadata.labels?.[ADDON_LABEL] === ACCESS_RELEASE && yamlIn(object, 'values.yaml');
    if (!values) return [object];
    const installed = Object.values(getAt(values, ['objects']) ?? {});
    return installed.filter((each): each is LooseManifest => !!getAt(each, ['metadata']));
  });
}

function heldThrough(object: LooseManifest): Held[] {
  if (isRoster(object)) return heldOnRoster(object);
  const {
    metadata: { annotations = {} },
    subjects = [],
  } = object;
  const { [ACCESS_TO]: to, [ACCESS_LEVEL]: level } = annotations;
  if (!to || !level) return [];
  return (subjects as Subject[]).map(({ kind, name }) => ({
    to,
    kind: kind === 'User' ? 'user' : 'group',
    name: name.slice(OIDC_PREFIX.length),
    level: level as Role,
  }));
}

const disabledBy = ({ metadata }: LooseManifest): string[] => metadata.annotations?.[DISABLED_USERS]?.split(' ') ?? [];

const keyOf = ({ to, kind, name }: Held): string => [to, kind, name].join('\n');

export function accessChanges(objects: ObjectDiff): AccessChange[] {
  const heldIn = (side: keyof Pair): Held[] => withTenantObjects(objects[side]).flatMap(heldThrough);
  const [before, after] = [heldIn('before'), heldIn('after')];
  const lasts = ({ expiresAt }: Held): boolean => !expiresAt;
  const lasting = pairUp(before.filter(lasts), after.filter(lasts), keyOf);
  return [...pairUp(before, after, keyOf)]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([key, highest]) => {
      // A grant that expires, and may have done so, must not hide a change of the role beneath it.
      const isCovered =
        highest.before?.expiresAt && highest.after?.expiresAt && highest.before.level === highest.after.level;
      const pair = isCovered ? (lasting.get(key) ?? {}) : highest;
      const held = pair.after ?? pair.before;
      if (!held || pair.before?.level === pair.after?.level) return [];
      return [{ to: held.to, kind: held.kind, name: held.name, before: pair.before?.level, after: pair.after?.level }];
    });
}

export function disabledUserReasons(objects: ObjectDiff): Reason[] {
  const users = pairUp(objects.before.flatMap(disabledBy), objects.after.flatMap(disabledBy), (email) => email);
  return [...users].flatMap(([email, { before, after }]) => {
    if (!before) return disruptive(`every API server refuses the tokens of ${email}, who is disabled`);
    return after ? [] : disruptive(`API servers accept the tokens of ${email} again`);
  });
}

/** A grant's own object says nothing that the roster does not, but for when it ends. */
export const expiryNotes = (objects: ObjectDiff): string[] =>
  objects.pairs('ClusterAccess').flatMap((pair) => {
    const [before, after] = [pair.before, pair.after].map((each) => each?.spec as SpecOf<'ClusterAccess'> | undefined);
    if (!after || before?.expiresAt === after.expiresAt) return [];
    const end = after.expiresAt ? `expires at ${after.expiresAt}` : 'no longer expires';
    return `the grant of ${after.role} to ${after.user ?? `group ${after.group}`} ${end}`;
  });

export const accessVerdict = ({ to, kind, name, before, after }: AccessChange): Verdict =>
  outranks(before, after) ? disruptive(`${kind} ${name} loses ${before} access to ${to}`) : SAFE;

/** The objects that say whose tokens API servers accept. */
export const isAboutTrust = (object: LooseManifest): boolean =>
  isAuthenticationMap(object) ||
  (object.metadata.name === DISABLED_USERS_POLICY && object.kind.startsWith('ValidatingAdmissionPolicy'));

/** Whether `accessChanges` says all that there is to say of this object's change. */
export const isToldAsAccess = (pair: Pair): boolean =>
  isRoster(objectOf(pair))
    ? differsOnlyIn('data', pair)
    : !!objectOf(pair).metadata.annotations?.[ACCESS_TO] && differsOnlyIn('subjects', pair);
