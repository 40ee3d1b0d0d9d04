import type { Diagnostic } from './common.js';
import type { Finding, Area } from '../../management/health/finding.js';

export type { Area, Finding };

export interface PlatformHealth {
  readonly isConnected: boolean;
  readonly version: string;
  readonly repository: {
    readonly forge: string;
    readonly engine: string;
    readonly branch: string;
    readonly commit: string;
    readonly fetchedAt?: string;
  };
  /** The console's own, and then those of `butleradm status`. Each has its worst findings first, and not all of the rest. */
  readonly areas: readonly Area[];
  readonly providers: readonly { readonly name: string; readonly type: string; readonly clusters: number }[];
  /** What `butlerctl validate` says of the base branch. */
  readonly diagnostics: readonly Diagnostic[];
}
