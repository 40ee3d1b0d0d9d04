import type { Role } from '../../crds/fields.js';

export interface Person {
  readonly email: string;
  readonly displayName?: string;
  readonly isPlatformAdmin: boolean;
  /** Every namespace that they see as a whole. A platform admin is `admin` of each. Operators and admins propose. */
  readonly roles: Readonly<Record<string, Role>>;
}

export interface Session {
  /** `local` is `butleradm console`: it opens `/#token=…`, and the page posts that to /api/session/token. */
  readonly mode: 'local' | 'cluster';
  readonly fleet: string;
  /** Absent until signed in. */
  readonly user?: Person;
  /** Comes with `user`. Every request but a GET or a sign-in carries it, in the header `x-csrf-token`. */
  readonly csrfToken?: string;
  /**
   * Send the browser to `/auth/login/NAME?next=/PATH`. It comes back to PATH, or to `PATH?signInError=CODE` with a
   * `SignInError`.
   */
  readonly providers: readonly { readonly name: string; readonly displayName: string }[];
  /** Whether the fleet has users who sign in with a password. */
  readonly hasPasswords: boolean;
}

/** `expired`: start again. `refused`: this account may not sign in. `issuer`: the identity provider failed. */
export type SignInError = 'expired' | 'refused' | 'issuer';
