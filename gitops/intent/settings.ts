import { engineOf } from '../../constructs/engines/index.js';
import { checkSchema } from '../../crds/check-schema.js';
import { isMapping } from '../../lib/data.js';
import { DEFAULT_SETTINGS, fleetSettings, FORMAT_VERSION, type FleetSettings } from '../../crds/fleet-settings.js';
import type { Problem } from '../../lib/problem.js';
import { fileDiagnostic, InvalidFleet, type Diagnostic } from '../diagnostic.js';
import { SETTINGS_FILE } from '../layout.js';
import { installCommand, isNewerThanThisTool, TOOL_VERSION } from '../tool.js';
import { SourceFile } from './source-file.js';

/** Throws for a fleet that is newer than this tool, since nothing else that it says could be trusted. */
export function readSettings(bytes: Buffer | undefined): { settings: FleetSettings; diagnostics: Diagnostic[] } {
  if (!bytes) return { settings: DEFAULT_SETTINGS, diagnostics: [] };
  const file = new SourceFile(SETTINGS_FILE, bytes);
  if (file.syntaxError) return { settings: DEFAULT_SETTINGS, diagnostics: [file.syntaxError] };

  // The defaults would quietly rename the fleet, and might change its engine.
  if (file.documents.every((document) => document === null)) {
    return {
      settings: DEFAULT_SETTINGS,
      diagnostics: [fileDiagnostic(SETTINGS_FILE, 'the file is empty', 'restore it from Git')],
    };
  }

  const index = Math.max(0, file.documents.findIndex(isMapping));
  const written = file.documents[index] ?? {};
  const { value: settings = DEFAULT_SETTINGS, problems } = checkSchema(
    fleetSettings,
    isMapping(written) ? { ...DEFAULT_SETTINGS, ...written } : written,
  );
  const diagnose = (problem: Problem): Diagnostic => file.diagnose(index, problem);

  const { format, tool } = isMapping(written) ? (written as Partial<FleetSettings>) : {};
  const newerFormat = typeof format === 'number' && format > FORMAT_VERSION;
  if (newerFormat || isNewerThanThisTool(tool?.version)) {
    const needs = tool?.version ? `Butler ${tool.version}` : 'a newer Butler';
    const message = `this fleet${newerFormat ? ` has format ${format} and` : ''} needs ${needs}, but this is ${TOOL_VERSION}`;
    throw new InvalidFleet([
      diagnose({ path: newerFormat ? ['format'] : ['tool', 'version'], message, help: installCommand(tool) }),
    ]);
  }
  return {
    settings,
    diagnostics: [...problems, ...(engineOf(settings).settingsProblems?.(settings) ?? [])].map(diagnose),
  };
}
