// What the console needs from the fleet: a key that the gate trusts, and local users' passwords.
import { generateKeyPairSync } from 'node:crypto';
import { CONSOLE, CONSOLE_ENTRIES, PASSWORD_ENTRY, passwordSecretOf } from '../../crds/console.js';
import { ButlerError } from '../../lib/errors.js';
import { sameName } from '../gate/author-roles.js';
import { publicKeyOf } from '../gate/signature.js';
import type { Operation, OperationContext } from './operation.js';
import { addResource, editSpec } from './spec-edits.js';
import { findUser } from './users.js';

/** Puts a Secret into the fleet, encrypted, or anywhere else that it reaches the management cluster from. */
export type StoreSecret = (
  context: OperationContext,
  place: { readonly name: string; readonly namespace: string },
  entries: Readonly<Record<string, string>>,
) => Promise<unknown>;

export interface ConsoleSetup {
  readonly repositoryUrl: string;
  readonly forgeLogin?: string;
  readonly token?: string;
  /** Lets proposals that are open stay valid. */
  readonly keepsKeys?: boolean;
  readonly readsKubeconfigs?: boolean;
}

export const setUpConsole =
  ({ repositoryUrl, token, keepsKeys, ...wanted }: ConsoleSetup, store: StoreSecret): Operation =>
  async (context) => {
    const { resources, config, intent } = context.fleet;
    const forgeLogin = wanted.forgeLogin ?? config.console?.forgeLogin;
    const readsKubeconfigs = wanted.readsKubeconfigs ?? config.console?.readsKubeconfigs;
    if (intent.settings.forge !== 'git' && !(forgeLogin && token)) {
      const help = 'make one that may push branches and open pull requests, and pass --forge-login and --token-file';
      throw new ButlerError('the console needs an account of its own on the forge', help);
    }
    const owner = resources.all('User').find(({ spec }) => forgeLogin && sameName(spec.forgeLogin, forgeLogin));
    if (owner) {
      const message = `${forgeLogin} is the login of User ${owner.metadata.name}, whose own pull requests would be refused`;
      throw new ButlerError(message, 'give the console an account of its own');
    }
    const { privateKey } = generateKeyPairSync('ed25519');
    const signingKeys = [...((keepsKeys && config.console?.signingKeys) || []), publicKeyOf(privateKey)];
    const settings = { forgeLogin, signingKeys, readsKubeconfigs: readsKubeconfigs || undefined };
    const existing = resources.get('ButlerConfig', 'butler');
    if (existing) editSpec(context, existing, [[['console'], JSON.parse(JSON.stringify(settings))]]);
    else addResource(context, 'ButlerConfig', 'butler', { console: settings });
    await store(context, CONSOLE, {
      [CONSOLE_ENTRIES.signingKey]: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
      [CONSOLE_ENTRIES.repositoryUrl]: repositoryUrl,
      ...(token && { [CONSOLE_ENTRIES.token]: token }),
    });
    return { title: config.console ? 'Give the console a new key' : 'Set up the console', topic: ['console'] };
  };

/** Makes them a local user too, whom no IdentityProvider can then sign in to the console. */
export const setPassword =
  (name: string, hash: string, store: StoreSecret): Operation =>
  async (context) => {
    const user = findUser(context.fleet, name);
    if (user.spec.authType !== 'local') editSpec(context, user, [[['authType'], 'local']]);
    if (user.spec.ssoProvider) editSpec(context, user, [[['ssoProvider'], undefined]]);
    await store(context, passwordSecretOf(user), { [PASSWORD_ENTRY]: hash });
    return { title: `Set the password of user ${user.spec.email}`, topic: ['password', user.metadata.name] };
  };
