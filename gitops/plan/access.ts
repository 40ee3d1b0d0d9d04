// Who gains or loses access, from the bindings that are rendered for the management cluster and for tenants.
import { OIDC_PREFIX } from '../../constructs/identity.js';
import { ADDON_LABEL, type LooseManifest } from '../../constructs/manifest.js';
import { DISABLED_USERS, DISABLED_USERS_POLICY } from '../../constructs/rights/policies.js';
import { ACCESS_LEVEL, ACCESS_TO, outranks, type Subject } from '../../constructs/rights/rbac.js';
import { ACCESS_RELEASE } from '../../constructs/rights/tenant.js';
import { compareText, getAt } from '../../lib/data.js';
import type { Role } from '../../crds/fields.js';
import type { SpecOf } from '../../crds/kinds.js';
import { differsOnlyIn } from './fields.js';
import { isAuthenticationMap } from './issuer.js';
import type { AccessChange, Reason } from './plan.js';
import { objectOf, pairUp, yamlIn, type ObjectDiff, type Pair } from './rendered-diff.js';
import { disruptive, SAFE, type Verdict } from './rules.js';

type Held = Pick<AccessChange, 'to' | 'kind' | 'name'> & { readonly level: Role };

/** The objects themselves, and those that the access release installs in a tenant. */
function withTenantObjects(objects: readonly LooseManifest[]): LooseManifest[] {
  return objects.flatMap((object) => {
    const values = object.metadata.labels?.[ADDON_LABEL] === ACCESS_RELEASE && yamlIn(object, 'values.yaml');
    if (!values) return [object];
    const installed = Object.values(getAt(values, ['objects']) ?? {});
    return installed.filter((each): each is LooseManifest => !!getAt(each, ['metadata']));
  });
}

function heldThrough({ metadata: { annotations = {} }, subjects = [] }: LooseManifest): Held[] {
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

export function accessChanges(objects: ObjectDiff): AccessChange[] {
  const [before, after] = [withTenantObjects(objects.before), withTenantObjects(objects.after)];
  const keyOf = ({ to, kind, name }: Held): string => [to, kind, name].join('\n');
  return [...pairUp(before.flatMap(heldThrough), after.flatMap(heldThrough), keyOf)]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, pair]) => {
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

/** A grant's own object says nothing that its bindings do not, but for when it ends. */
export const expiryNotes = (objects: ObjectDiff): string[] =>
  objects.pairs('ClusterAccess').flatMap((pair) => {
    const [before, after] = [pair.before, pair.after].map((each) => each?.spec as SpecOf<'ClusterAccess'> | undefined);
    if (!after || before?.expiresAt === after.expiresAt) return [];
    const end = after.expiresAt
      ? `expires at ${after.expiresAt}, when \`butleradm sweep\` can propose revoking it`
      : 'no longer expires';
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
  !!objectOf(pair).metadata.annotations?.[ACCESS_TO] && differsOnlyIn('subjects', pair);
