import { X509Certificate } from 'node:crypto';
import { isTrustable, OIDC_PREFIX, primaryProvider } from '../../constructs/identity.js';
import { groupBy } from '../../lib/data.js';
import type { Resource } from '../../crds/kinds.js';
import { suggest, type Path } from '../../lib/problem.js';
import type { Fleet } from '../fleet.js';
import type { Report } from '../intent.js';
import { checkBoundaries } from './boundaries.js';

function isWhole(bundle: string): boolean {
  try {
    return bundle.split(/(?=-----BEGIN)/).every((block) => !block.trim() || new X509Certificate(block));
  } catch {
    return false;
  }
}

function checkIdentityProviders({ resources }: Fleet, report: Report): void {
  const providers = resources.all('IdentityProvider');
  const primary = primaryProvider(providers);
  if (primary && !isTrustable(primary)) {
    report(primary, {
      severity: 'warning',
      path: ['spec', 'oidc', 'issuer'],
      message: `no API server can trust ${primary.spec.oidc.issuer}, so nobody can sign in to a cluster`,
      help: 'write an https:// URL without a user name, ? or #',
    });
  }
  for (const provider of providers.filter(({ spec }) => !isWhole(spec.oidc.caBundle ?? ''))) {
    report(provider, {
      path: ['spec', 'oidc', 'caBundle'],
      message: 'a certificate here is damaged, and no API server would start with it',
      help: 'paste it again, whole, after `caBundle: |`',
    });
  }
  const marked = providers.filter(({ spec }) => spec.primary);
  // Guessing could move every API server to another issuer, or take it from them.
  if (primary || providers.every(({ spec }) => spec.primary === false)) return;
  const names = providers.map(({ metadata }) => metadata.name).join(', ');
  for (const provider of (marked.length > 0 ? marked : providers).slice(1)) {
    report(provider, {
      path: ['spec', 'primary'],
      message: `API servers trust one IdentityProvider, and ${marked.length > 0 ? 'several are' : 'none is'} primary`,
      help: `set spec.primary to true on exactly one of: ${names}`,
    });
  }
}

function checkUsers({ resources }: Fleet, report: Report): void {
  const users = resources.all('User');
  for (const [login, [first, ...others]] of groupBy(users, ({ spec }) => spec.forgeLogin?.toLowerCase())) {
    for (const user of login ? others : []) {
      report(user, {
        path: ['spec', 'forgeLogin'],
        message: `User ${first?.metadata.name} has the forge login ${login} too`,
        help: "give it to one of them: it decides whose rights a pull request's author has",
      });
    }
  }
  // Whatever reads a User, here or in the management cluster, need only ask whether it is disabled.
  for (const user of users.filter(({ spec }) => spec.state === 'Deleted' && !spec.disabled)) {
    report(user, {
      path: ['spec', 'state'],
      message: 'a deleted User must be disabled too',
      help: 'add `disabled: true`; or, to let them back in, remove `state`',
    });
  }
  const providers = resources.all('IdentityProvider').map(({ metadata }) => metadata.name);
  for (const user of users) {
    const { ssoProvider, authType } = user.spec;
    const warn = (message: string, help: string): void =>
      report(user, { severity: 'warning', path: ['spec', 'ssoProvider'], message, help });
    if (!ssoProvider) continue;
    if (authType === 'local') warn('a local user signs in with no IdentityProvider', 'remove it, or change authType');
    else if (!providers.includes(ssoProvider) && !resources.mayBeUnreadable('IdentityProvider', ssoProvider)) {
      warn(`there is no IdentityProvider named ${ssoProvider}`, suggest(ssoProvider, providers, 'declare it'));
    }
  }
}

function checkUnprefixed(name: string, subject: Resource, path: Path, report: Report): void {
  if (!name.startsWith(OIDC_PREFIX)) return;
  report(subject, {
    severity: 'warning',
    path,
    message: `API servers put ${OIDC_PREFIX} before each name themselves, so this binds ${OIDC_PREFIX}${name}`,
    help: `write the name as the identity provider gives it: ${name.slice(OIDC_PREFIX.length)}`,
  });
}

function checkMembers({ resources }: Fleet, report: Report): void {
  for (const team of resources.all('Team')) {
    const { users = [], groups = [] } = team.spec.access ?? {};
    for (const [index, { name }] of users.entries()) {
      checkUnprefixed(name, team, ['spec', 'access', 'users', index, 'name'], report);
    }
    for (const [index, { name, identityProvider }] of groups.entries()) {
      const path = ['spec', 'access', 'groups', index];
      checkUnprefixed(name, team, [...path, 'name'], report);
      if (identityProvider)
        resources.follow('IdentityProvider', identityProvider, team, [...path, 'identityProvider'], report);
    }
  }
}

function checkGrants({ resources, issuer }: Fleet, report: Report): void {
  for (const grant of resources.all('ClusterAccess')) {
    const { user, group } = grant.spec;
    const path = ['spec', group ? 'group' : 'user'];
    checkUnprefixed(group ?? user ?? '', grant, path, report);
    if (!user === !group) {
      const help = user ? 'keep one, and write another ClusterAccess for the other' : 'say who gets the role';
      report(grant, { path, message: 'a ClusterAccess has either spec.user or spec.group', help });
    } else if (!issuer && !resources.mayBeUnreadable('IdentityProvider')) {
      report(grant, {
        severity: 'warning',
        path,
        message: 'API servers trust no IdentityProvider, so nobody can sign in to use this grant',
        help: 'ask a platform admin to add one',
      });
    }
  }
}

function checkSigner({ issuer, installation }: Fleet, report: Report): void {
  if (!issuer || !installation || installation.parts.controller) return;
  report(installation.source, {
    severity: 'warning',
    path: ['spec', 'controller', 'enabled'],
    message: 'butler-controller signs the certificates that people sign in to clusters with, and it is off',
    help: 'switch it on, unless you run it yourself',
  });
}

export function checkRights(fleet: Fleet, report: Report): void {
  for (const check of [checkIdentityProviders, checkUsers, checkMembers, checkGrants, checkSigner, checkBoundaries])
    check(fleet, report);
}
