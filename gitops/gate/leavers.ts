// Only their User keeps somebody out, since a group at the identity provider may still hold them.
import { identityOf, type Resource } from '../../crds/kinds.js';
import { API_VERSION } from '../../crds/kind.js';
import { fileDiagnostic } from '../diagnostic.js';
import { INTENT_FOLDER } from '../layout.js';
import type { Pair } from '../plan/rendered-diff.js';
import { sameName } from './author-roles.js';
import type { Rule } from './rule.js';

/** It goes by rendered/, which still has a User that was taken out of the base without the gate. */
export const leaverRule: Rule = function* ({ before, after, diff }) {
  for (const { before: old, after: now } of diff.platform.pairs('User') as Pair<Resource<'User'>>[]) {
    if (old?.apiVersion !== API_VERSION || sameName(now?.spec.email, old.spec.email)) continue;
    const { email, disabled } = old.spec;
    if (after.fleet.people.disabled.includes(email.toLowerCase())) continue;
    if (!disabled && after.fleet.resources.all('User').some(({ spec }) => sameName(spec.email, email))) continue;
    const { name } = old.metadata;
    const problem = disabled
      ? ({
          severity: 'error',
          message: `only User ${name} keeps ${email} out, so their groups would let them in again`,
          help: `put it back as it was; to let them in, merge \`butleradm user enable ${name}\` first`,
        } as const)
      : ({
          severity: 'warning',
          message: `the tokens of ${email} are still accepted, with the roles of that address and its groups`,
          help: `if they have left, run \`butleradm user delete ${email}\``,
        } as const);
    if (now) yield after.diagnose(now, { ...problem, path: ['spec', 'email'] });
    else if (before.objects.has(identityOf(old)))
      yield before.diagnose(old, { ...problem, path: ['metadata', 'name'] });
    else yield fileDiagnostic(INTENT_FOLDER, problem.message, problem.help, problem.severity);
  }
};
