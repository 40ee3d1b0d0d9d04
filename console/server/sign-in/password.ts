// Local users. The fleet says who they are, and a Secret for each holds their password's hash.
import { randomUUID } from 'node:crypto';
import { normalizeIP } from '@fastify/rate-limit';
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

const DEVICE_SECONDS = 90 * 24 * 3600;

interface Password {
  readonly hash?: string;
  /** For a session to carry. An old password that is put back gets another. */
  readonly digest?: string;
}

export class Passwords {
  /** By the User's name. They are read ahead, so that no answer takes longer for an address that exists. */
  private readonly hashes = new Map<string, Password>();

  constructor(private readonly shared: SharedState) {}

  async read(fleet: Fleet): Promise<void> {
    for (const user of localUsers(fleet)) {
      const secret = await this.shared.secret(passwordSecretOf(user));
      const hash = secret?.entries[PASSWORD_ENTRY];
      this.hashes.set(user.metadata.name, hash ? { hash, digest: digestOf(`${secret.version} ${hash}`) } : {});
    }
  }

  private find(email: string, fleet: Fleet): Password & { user?: Resource<'User'> } {
    const user = localUsers(fleet).find(({ spec }) => sameName(spec.email, email));
    return { user, ...(user && this.hashes.get(user.metadata.name)) };
  }

  holds({ email, password }: SessionData, fleet: Fleet): boolean {
    const { digest } = this.find(email, fleet);
    return !!digest && digest === password;
  }

  addRoute(app: FastifyInstance, { sessions, store, log }: Context): void {
    const emailOf = (request: FastifyRequest): string => fieldOf(request, 'email').trim().toLowerCase();
    // A load balancer may give everybody one address, so a browser that has signed in to the account counts alone.
    function sourceOf(request: FastifyRequest): string {
      const device = sessions.read<{ id: string; email: string }>(request, 'device');
      return device?.email === emailOf(request) ? device.id : normalizeIP(request.ip);
    }
    const bySource = throttle(app, { max: 30, minutes: 5, keyOf: sourceOf });
    const byAccount = throttle(app, { max: 5, minutes: 5, keyOf: (each) => `${sourceOf(each)} ${emailOf(each)}` });
    app.post('/api/session/password', { config: { rule: 'anyone' } }, async (request, reply) => {
      const attempts = [await bySource(request, reply), await byAccount(request, reply)];
      const { user, hash, digest } = this.find(emailOf(request), store.state.baseline.fleet);
      const isRight = await isPasswordOf(hash, fieldOf(request, 'password'));
      const person = user && { email: user.spec.email, name: user.spec.displayName, groups: [] };
      const caller = isRight && digest && person && sessions.start(reply, { ...person, password: digest });
      // What was typed for an address that does not exist may be a password.
      log.info(caller ? 'signed in' : 'refused a password', { user: person?.email, address: request.ip });
      if (!caller) throw new HttpError(401, 'the address or the password is wrong');
      await Promise.all(attempts.map((attempt) => attempt.refund()));
      sessions.write(reply, 'device', { id: randomUUID(), email: emailOf(request) }, DEVICE_SECONDS);
      return sessions.describe(caller);
    });
  }
}
