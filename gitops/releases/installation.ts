// What upgrade, rollback and the gate read of a ButlerInstallation.
import compare from 'semver/functions/compare.js';
import type { Fleet } from '../../apps/fleet.js';
import { versionOf } from '../../apps/releases.js';
import type { InstallationSpec } from '../../crds/butler-installation.js';
import { GROUP } from '../../crds/kind.js';
import { UPGRADE_ORDER, type OwnComponent } from '../../crds/release-manifest.js';

/** The release that ran before the last upgrade: the only one that the gate lets a component go back to. */
export const UPGRADED_FROM = `${GROUP}/upgraded-from`;
export const UPGRADED_FROM_PATH = ['metadata', 'annotations', UPGRADED_FROM];

export const upgradedFrom = ({ installation }: Fleet): string | undefined =>
  installation?.source.metadata.annotations?.[UPGRADED_FROM];

/** Below `spec.version` while a rollback is under way. */
export const oldestVersion = (spec: InstallationSpec): string =>
  [spec.version, ...UPGRADE_ORDER.map((each) => versionOf(spec, each))].sort(compare)[0] ?? spec.version;

/** Those that have a Deployment in this fleet, in the order of an upgrade. */
export const programsOf = ({ installation }: Fleet): OwnComponent[] =>
  UPGRADE_ORDER.filter((each) => installation?.layers.some(({ name, programs }) => name === each && programs?.length));
