// Local users. The fleet says who they are, and a Secret for each holds their password's hash.
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Fleet } from '../../../apps/fleet.js';
import { PASSWORD_ENTRY, passwordSecretOf } from '../../../crds/console.js';
import { getAt } from '../../../lib/data.js';
import type { Resource } from '../../../crds/kinds.js';
import { sameName } from '../../../gitops/gate/author-roles.js';
import { isPasswordOf } from '../../../gitops/secrets/password.js';
import type { Context } from '../context.js';
import { HttpError } from '../failure.js';
import { throttle } from '../guards.js';
import { digestOf, type SessionData } from '../sessions.js';
import type { SharedState } from '../shared-state.js';

const localUsers = ({ resources }: Fleet): Resource<'User'>[] =>
  resources.all('User').filter(({ spec }) => spec.authType === 'local');

function fieldOf({ body }: FastifyRequest, name: string): string {
  const value = getAt(body, [name]);
  if (typeof value === 'string' && value.length <= 1024) return value;
  throw new HttpError(400, 'give an email address and a password');
}

export class Passwords {
  /** By the User's name. They are read ahead, so that no answer takes longer for an address that exists. */
  private readonly hashes = new Map<string, string | undefined>();

  constructor(private readonly shared: SharedState) {}

  async read(fleet: Fleet): Promise<void> {
    for (const user of localUsers(fleet))
      this.hashes.set(user.metadata.name, (await this.shared.secret(passwordSecretOf(user)))?.[PASSWORD_ENTRY]);
  }

  private find(email: string, fleet: Fleet): { user?: Resource<'User'>; hash?: string } {
    const user = localUsers(fleet).find(({ spec }) => sameName(spec.email, email));
    return { user, hash: user && this.hashes.get(user.metadata.name) };
  }

  holds({ email, password }: SessionData, fleet: Fleet): boolean {
    const { hash } = this.find(email, fleet);
    return !!hash && digestOf(hash) === password;
  }

  addRoute(app: FastifyInstance, { sessions, store, log }: Context): void {
    const emailOf = (request: FastifyRequest): string => fieldOf(request, 'email').trim().toLowerCase();
    const byAddress = throttle(app, { max: 30, minutes: 5 });
    const byAccount = throttle(app, { max: 5, minutes: 5, keyOf: emailOf });
    app.post('/api/session/password', { config: { rule: 'anyone' } }, async (request, reply) => {
      const attempts = [await byAddress(request, reply), await byAccount(request, reply)];
      const { user, hash } = this.find(emailOf(request), store.state.baseline.fleet);
      const isRight = await isPasswordOf(hash, fieldOf(request, 'password'));
      const person = user && { email: user.spec.email, name: user.spec.displayName, groups: [] };
      const caller = isRight && hash && person && sessions.start(reply, { ...person, password: digestOf(hash) });
      // What was typed for an address that does not exist may be a password.
      log.info(caller ? 'signed in' : 'refused a password', { user: person?.email, address: request.ip });
      if (!caller) throw new HttpError(401, 'the address or the password is wrong');
      await Promise.all(attempts.map((attempt) => attempt.refund()));
      return sessions.describe(caller);
    });
  }
}
