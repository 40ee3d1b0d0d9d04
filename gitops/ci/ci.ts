import type { FleetSettings } from '../../crds/fleet-settings.js';
import type { Snapshot } from '../layout.js';

/** Paths here are from the repository's root, and a folder's ends with a slash. */
export interface OwnersSyntax {
  /** Where the forge looks for CODEOWNERS. It reads only the first that exists. */
  readonly searched: readonly string[];
  /** Where a new one goes. */
  readonly home: string;
  pattern(path: string): string;
  /** The forge ignores a larger file. */
  readonly mostBytes?: number;
  /** Opens a fleet's rules. */
  heading?(fleet: string): string;
}

export interface Pipeline {
  /** By path from the repository's root. */
  readonly files: ReadonlyMap<string, string>;
  /** Files that it had for other settings. */
  readonly obsolete?: readonly string[];
  /** The folder whose every file the forge runs. */
  readonly folder?: string;
}

/** How one forge runs the gate and finds reviewers. */
export interface ForgeCi {
  readonly owners: OwnersSyntax;
  /** With `approves`, it has the job of the platform's approving account. */
  pipeline(settings: FleetSettings, repository: Snapshot, approves?: boolean): Promise<Pipeline>;
  /** The statuses that the pipeline reports. */
  checks(fleet: string): string[];
  /** Those that an earlier release required, and that these files do not report. */
  retired?(fleet: string): string[];
}

export const gateStatus = (fleet: string): string => `butler/${fleet}`;

/** Where a forge can keep secrets from other jobs and branches. */
export const ROLLOUT_ENVIRONMENT = 'butler-rollout';
export const APPROVER_ENVIRONMENT = 'butler-approver';

export const SYNCED_MARK = '# Written by `butleradm repo sync`, which replaces edits.';
