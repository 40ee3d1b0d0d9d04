import type { InstallationSpec, Parts } from '../../crds/butler-installation.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import type { Path } from '../../lib/problem.js';
import type { Platform } from '../fleet.js';

/** What each layer is worked out from. */
export interface Context {
  readonly spec: InstallationSpec;
  readonly parts: Parts;
  readonly platform: Platform;
  readonly settings: FleetSettings;
  /** The release's version of a chart, provider or image. */
  readonly versionOf: (component: string) => string;
  /** Notes an error at a path of the spec. */
  readonly refuse: (path: Path, message: string, help: string, since?: string) => void;
}
