// A session is a signed cookie that says who signed in, so any replica can serve it. It holds no role.
import { createHash, createHmac, randomUUID, timingSafeEqual } from 'node:crypto';
import { sign, unsign } from '@fastify/cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Fleet } from '../../apps/fleet.js';
import type { Identity } from '../../gitops/gate/signature.js';
import { getAt } from '../../lib/data.js';
import type { Session } from '../api.js';
import type { Caller, Mode } from './context.js';
import type { FleetStore } from './fleet-store.js';
import { PastFleets } from './past-fleets.js';
import { Viewer } from './viewer.js';

export interface SessionData extends Identity {
  readonly id: string;
  readonly startedAt: number;
  /** The base's, when it began. */
  readonly commit: string;
  readonly name?: string;
  /** For a local user: a digest of the Secret with their password's hash, so that a new password ends the session. */
  readonly password?: string;
}

export type Person = Omit<SessionData, 'id' | 'startedAt' | 'commit'>;

type CookieName = 'session' | 'sign-in' | 'device';

export const digestOf = (text: string): string => createHash('sha256').update(text).digest('base64url');

export const isSameSecret = (given: unknown, expected: string): boolean =>
  typeof given === 'string' && timingSafeEqual(Buffer.from(digestOf(given)), Buffer.from(digestOf(expected)));

export class Sessions {
  /** Absent on loopback, where the fleet ends no session. */
  private readonly past?: PastFleets;

  constructor(
    private readonly mode: Mode,
    private readonly store: FleetStore,
  ) {
    if (mode.name === 'cluster') this.past = new PastFleets(store, mode.sessionHours);
  }

  private keyFor(purpose: string): string {
    return createHmac('sha256', this.mode.cookieKey()).update(`v2 ${purpose}`).digest('base64url');
  }

  /** `__Host-` keeps other hosts of the domain from setting it. On loopback, several consoles share one host. */
  private cookie(name: CookieName): [name: string, { path: '/'; httpOnly: true; sameSite: 'lax'; secure: boolean }] {
    const { protocol, port } = this.mode.url;
    const secure = protocol === 'https:';
    const options = { path: '/', httpOnly: true, sameSite: 'lax', secure } as const;
    return [secure ? `__Host-butler-${name}` : `butler-${name}-${port}`, options];
  }

  write(reply: FastifyReply, name: CookieName, value: object, maxAge: number): void {
    const payload = Buffer.from(JSON.stringify({ value, endsAt: Date.now() + maxAge * 1000 })).toString('base64url');
    const [cookie, options] = this.cookie(name);
    reply.setCookie(cookie, sign(payload, this.keyFor(name)), { ...options, maxAge });
  }

  read<T>(request: FastifyRequest, name: CookieName): T | undefined {
    const { value: payload } = unsign(request.cookies[this.cookie(name)[0]] ?? '', this.keyFor(name));
    if (!payload) return undefined;
    const { value, endsAt } = JSON.parse(Buffer.from(payload, 'base64url').toString()) as { value: T; endsAt: number };
    return Date.now() < endsAt ? value : undefined;
  }

  clear(reply: FastifyReply, name: CookieName): void {
    reply.clearCookie(...this.cookie(name));
  }

  private admit(session: SessionData, fleet: Fleet = this.store.state.baseline.fleet): Caller | undefined {
    if (!this.mode.holds(session, fleet)) return undefined;
    const viewer = new Viewer(this.mode.authorOf(session), fleet);
    return viewer.isWelcome || this.mode.name === 'local' ? { session, viewer } : undefined;
  }

  /** By the fleet as it is now, so that a role that is taken away ends with the merge. */
  async callerOf(request: FastifyRequest): Promise<Caller | undefined> {
    const session = this.read<SessionData>(request, 'session');
    if (!session) return undefined;
    if (!this.past) {
      // Browsers send a loopback cookie to every port, but only the console's own pages have the token.
      const token = request.headers['x-csrf-token'] ?? getAt(request.query, ['token']);
      return isSameSecret(token, this.csrfTokenOf(session)) ? this.admit(session) : undefined;
    }
    const { base } = this.store.state;
    // The present comes first, so that a replica that is behind on a password does not end the session for good.
    const caller = this.admit(session);
    if (!caller || !(await this.past.allAdmit(session, (fleet) => !!this.admit(session, fleet)))) return undefined;
    return base === this.store.state.base ? caller : this.callerOf(request);
  }

  /** `undefined`, and no cookie, for somebody whom the fleet does not let in. */
  start(reply: FastifyReply, person: Person): Caller | undefined {
    const { commit } = this.store.state.base;
    const caller = this.admit({ ...person, id: randomUUID(), startedAt: Date.now(), commit });
    if (caller) this.write(reply, 'session', caller.session, this.mode.sessionHours * 3600);
    return caller;
  }

  csrfTokenOf({ id }: SessionData): string {
    return this.keyFor(`csrf ${id}`);
  }

  describe(caller: Caller | undefined): Session {
    const { resources, intent } = this.store.state.baseline.fleet;
    const isShared = this.mode.name === 'cluster';
    return {
      mode: this.mode.name,
      fleet: intent.settings.name,
      providers: (isShared ? resources.all('IdentityProvider') : []).map(({ metadata: { name }, spec }) => ({
        name,
        displayName: spec.displayName ?? name,
      })),
      hasPasswords: isShared && resources.all('User').some(({ spec }) => spec.authType === 'local'),
      ...(caller && {
        csrfToken: this.csrfTokenOf(caller.session),
        user: {
          email: caller.session.email,
          displayName: caller.session.name,
          isPlatformAdmin: caller.viewer.isPlatformAdmin,
          roles: Object.fromEntries(caller.viewer.roles),
        },
      }),
    };
  }
}
