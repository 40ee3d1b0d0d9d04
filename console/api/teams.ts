import type { Role } from '../../crds/fields.js';
import type { Measure, QuotaStatus } from '../../crds/usage.js';

export interface QuotaAmount {
  readonly measure: Measure;
  /** Such as "CPUs", or "nodes on provider lab". */
  readonly label: string;
  /** Memory and storage are in MiB. */
  readonly used: number;
  /** Absent for no limit. */
  readonly limit?: number;
}

export interface Quota {
  readonly team: string;
  readonly status: QuotaStatus;
  readonly amounts: readonly QuotaAmount[];
}

export interface Member {
  readonly kind: 'user' | 'group';
  readonly name: string;
  readonly role: Role;
  /** Where a group comes from, if the team says. */
  readonly identityProvider?: string;
  /** Their role gives them nothing. */
  readonly isDisabled?: boolean;
}

export interface Team {
  readonly name: string;
  readonly displayName?: string;
  readonly description?: string;
  /** The caller's. */
  readonly role: Role;
  readonly members: readonly Member[];
  readonly clusters: number;
  readonly quota: Quota;
}
