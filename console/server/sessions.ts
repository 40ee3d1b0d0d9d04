// A session is a signed cookie that says who signed in, so any replica can serve it. It holds no role.
import { createHash, createHmac, randomUUID, timingSafeEqual } from 'node:crypto';
import { sign, unsign } from '@fastify/cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Identity } from '../../gitops/gate/signature.js';
import type { Session } from '../api.js';
import type { Caller, Mode } from './context.js';
import type { FleetStore } from './fleet-store.js';
import { Viewer } from './viewer.js';

export interface SessionData extends Identity {
  readonly id: string;
  readonly startedAt: number;
  readonly name?: string;
  /** For a local user: a digest of their password's hash, so that a new password ends the session. */
  readonly password?: string;
}

type CookieName = 'session' | 'sign-in';

export const digestOf = (text: string): string => createHash('sha256').update(text).digest('base64url');

export const isSameSecret = (given: unknown, expected: string): boolean =>
  typeof given === 'string' && timingSafeEqual(Buffer.from(digestOf(given)), Buffer.from(digestOf(expected)));

export class Sessions {
  constructor(
    private readonly mode: Mode,
    private readonly store: FleetStore,
  ) {}

  private keyFor(purpose: string): string {
    return createHmac('sha256', this.mode.cookieKey()).update(`v1 ${purpose}`).digest('base64url');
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

  private admit(session: SessionData | undefined): Caller | undefined {
    if (!session || !this.mode.holds(session, this.store.state.baseline.fleet)) return undefined;
    const viewer = new Viewer(this.mode.authorOf(session), this.store.state.baseline.fleet);
    return viewer.isWelcome || this.mode.name === 'local' ? { session, viewer } : undefined;
  }

  /** By the fleet as it is now, so that a role that is taken away ends with the merge. */
  callerOf(request: FastifyRequest): Caller | undefined {
    return this.admit(this.read<SessionData>(request, 'session'));
  }

  /** `undefined`, and no cookie, for somebody whom the fleet does not let in. */
  start(reply: FastifyReply, person: Omit<SessionData, 'id' | 'startedAt'>): Caller | undefined {
    const caller = this.admit({ ...person, id: randomUUID(), startedAt: Date.now() });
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
