// What this tool tells a fleet that is pinned to an older one.
import type { Fleet } from '../../apps/fleet.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { ButlerError } from '../../lib/errors.js';
import { installCommand, TOOL_VERSION } from '../tool.js';

export const needsUpgrade = (tool: NonNullable<FleetSettings['tool']>): ButlerError =>
  new ButlerError(
    `this fleet is pinned to Butler ${tool.version}, and ${TOOL_VERSION} would render it differently`,
    `a platform admin moves it on with \`butleradm upgrade\`. Use ${tool.version} until then; ${installCommand(tool)}`,
  );

/** Intent that only the pinned tool accepts must not be rendered by this one. */
export function requireNoRuleAwaitingUpgrade({ intent, excused }: Fleet): void {
  const { tool } = intent.settings;
  if (tool && excused.some(({ until }) => until === 'upgrade')) throw needsUpgrade(tool);
}
