// Who people are, and what they may do inside a cluster.
import * as f from './fields.js';
import { list, object, oneOf, optional, required, text } from './fields.js';
import { defineKind } from './kind.js';
import { caBundle } from './providers/ca-bundle.js';

export const user = defineKind({
  description: 'A person, or an automation account.',
  plural: 'users',
  shortNames: ['usr'],
  scope: 'Global',
  columns: { Email: '.spec.email', Admin: '.spec.isPlatformAdmin', Disabled: '.spec.disabled', State: '.spec.state' },
  spec: object({
    email: required(f.email, 'The address that teams and grants name them by.'),
    displayName: optional(text, 'Their name for people.'),
    forgeLogin: optional(text, 'Their account on the forge, which names the author of a pull request.'),
    groups: optional(list(text), 'Groups whose team roles they hold when their pull requests are judged.'),
    isPlatformAdmin: optional(f.flag, 'Lets them change everything.'),
    disabled: optional(
      f.flag,
      'Takes their roles and grants away, and refuses them at every cluster, whatever their groups.',
    ),
    state: optional(
      oneOf('Active', 'Deleted'),
      'Deleted marks somebody who has left. The User stays, and is `disabled`, so that no group lets them in. Default: Active.',
    ),
    authType: optional(oneOf('sso', 'local'), 'How they sign in. Default: sso.'),
    ssoProvider: optional(f.dnsName, 'The IdentityProvider that they sign in with.'),
  }),
});

export const identityProvider = defineKind({
  description: 'An OpenID Connect issuer that people sign in with.',
  plural: 'identityproviders',
  shortNames: ['idp'],
  scope: 'Global',
  columns: { Type: '.spec.type', Issuer: '.spec.oidc.issuer' },
  spec: object({
    type: required(oneOf('oidc'), 'Always oidc.'),
    displayName: optional(text, 'Its name for people.'),
    primary: optional(
      f.flag,
      'Makes it the one that people sign in to clusters with. Needed only when the fleet has several.',
    ),
    oidc: f.requiredSection('The issuer and client.', {
      issuer: required(f.httpUrl, "The issuer's URL."),
      clientID: required(text, 'The client that tokens are issued to.'),
      caBundle,
      clientSecretRef: optional(f.secretKeyRef, "The console's client secret."),
      redirectURL: optional(f.httpUrl, "The console's callback URL."),
      scopes: optional(list(text), 'Scopes to ask for. Default: openid, email, profile.'),
      emailClaim: optional(text, 'The claim that names the user. Default: email.'),
      groupsClaim: optional(text, 'The claim that lists their groups. Default: groups.'),
      hostedDomain: optional(text, 'The only Google Workspace domain that may sign in.'),
    }),
  }),
});

export const clusterAccess = defineKind({
  description: 'A role inside one tenant cluster, for a user or a group.',
  plural: 'clusteraccesses',
  shortNames: ['ca'],
  scope: 'Team',
  columns: {
    Cluster: '.spec.clusterRef.name',
    User: '.spec.user',
    Group: '.spec.group',
    Role: '.spec.role',
    Expires: '.spec.expiresAt',
  },
  spec: object({
    clusterRef: required(f.nameRef, 'The cluster, in the same namespace.'),
    user: optional(f.email, 'The person who gets the role.'),
    group: optional(text, 'The group that gets the role, instead of `user`.'),
    role: required(f.role, 'What they may do in the cluster.'),
    expiresAt: optional(f.timestamp, 'When it ends. After that, `butleradm sweep` proposes removing it.'),
  }),
});
