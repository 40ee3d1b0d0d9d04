// What a change of the IdentityProvider does, read from what is rendered for the management cluster.
import type { LooseManifest } from '../../constructs/manifest.js';
import { AUTHENTICATION_FILE } from '../../constructs/rights/authentication.js';
import { HOSTED_AUTHENTICATION, MANAGEMENT_AUTHENTICATION } from '../../constructs/rights/authentication.js';
import { getAt } from '../../lib/data.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { identityOf } from '../../crds/kinds.js';
import { toFieldChange } from './fields.js';
import type { FieldChange } from './plan.js';
import { objectOf, yamlIn, type ObjectDiff } from './rendered-diff.js';

/** Each field of `spec.oidc`, and its place in the authentication file. */
const FIELDS = {
  issuer: ['issuer', 'url'],
  clientID: ['issuer', 'audiences', 0],
  caBundle: ['issuer', 'certificateAuthority'],
  emailClaim: ['claimMappings', 'username', 'claim'],
  groupsClaim: ['claimMappings', 'groups', 'claim'],
  hostedDomain: ['claimValidationRules', 0, 'requiredValue'],
};

export const isAuthenticationMap = ({ kind, metadata }: LooseManifest): boolean =>
  kind === 'ConfigMap' && [MANAGEMENT_AUTHENTICATION, HOSTED_AUTHENTICATION].includes(metadata.name);

const issuerIn = (map: LooseManifest | undefined): unknown => getAt(yamlIn(map, AUTHENTICATION_FILE), ['jwt', 0]);

export function issuerFields(objects: ObjectDiff): FieldChange[] {
  const wanted = `ConfigMap ${SYSTEM_NAMESPACE}/${MANAGEMENT_AUTHENTICATION}`;
  const pair = objects.pairs('ConfigMap').find((each) => identityOf(objectOf(each)) === wanted);
  const [before, after] = [issuerIn(pair?.before), issuerIn(pair?.after)];
  const changes = Object.entries(FIELDS)
    .map(([field, path]) => ({ path: [field], before: getAt(before, path), after: getAt(after, path) }))
    .filter((each) => each.before !== each.after)
    .map((each) => toFieldChange(each, `IdentityProvider: spec.oidc.${each.path.join()}`));
  // When trust begins or ends, the issuer says it all.
  return before && after ? changes : changes.slice(0, 1);
}

/** What those changes mean for the people who sign in. Nothing, when trust begins. */
export function signInWarning([first]: readonly FieldChange[]): string | undefined {
  const isIssuer = first?.field.endsWith('.issuer');
  if (!first || (isIssuer && !first.before && first.after)) return undefined;
  return isIssuer && first.before && !first.after
    ? 'nobody can sign in to a cluster any more'
    : 'the management cluster takes this up without a restart, and refuses the tokens that do not fit it';
}
