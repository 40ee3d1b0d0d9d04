// Brings butler.yaml, and the files that the tool writes around a fleet, up to this tool.
import { posix } from 'node:path';
import type { Fleet } from '../../apps/fleet.js';
import { textFaults } from '../../apps/text.js';
import { toYamlInOrder } from '../../lib/yaml.js';
import { isMapping, unlessEmpty, withValue } from '../../lib/data.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { gateFiles } from '../ci/gate-files.js';
import { ButlerError } from '../../lib/errors.js';
import { supportFiles } from '../init/scaffold.js';
import { keyFaultsIn, type LoadedFleet } from '../intent/load.js';
import { rewrite, splitDocuments } from '../intent/rewrite.js';
import { SourceFile } from '../intent/source-file.js';
import { isUnder, SCHEMA_FOLDER, SETTINGS_FILE, type Snapshot } from '../layout.js';
import type { OperationContext } from '../operations/operation.js';
import { TOOL_VERSION } from '../tool.js';

export interface ToolSources {
  /** The user's choice. */
  readonly chosen?: string;
  /** Where this very tool came from, if that is known. */
  readonly own?: string;
}

/** A source without `{version}` would go on installing the old tool. The repository that it names is kept. */
function nextSource(tool: FleetSettings['tool'], { chosen, own }: ToolSources): string | undefined {
  if (chosen) return chosen;
  if (!tool?.source || tool.source.includes('{version}') || tool.version === TOOL_VERSION) return tool?.source;
  const [repository = ''] = tool.source.split('#');
  if (!/^git(\+\w+)?:/.test(repository)) {
    throw new ButlerError(
      `tool.source would still install Butler ${tool.version}`,
      `pass --tool-source with a URL of ${TOOL_VERSION}, where {version} may stand for the version`,
    );
  }
  // The gate finds a new tool by its tag in the same way.
  return `${repository}#${own?.split('#')[1] ?? 'semver:{version}'}`;
}

/** The fleet's faults that no program can mend, of which those that have been mended since the last upgrade drop out. */
function acceptedTextOf({ fleet, source }: LoadedFleet): string[] | undefined {
  const entries = [...textFaults(fleet.intent), ...keyFaultsIn(source), ...fleet.offences].map(({ entry }) => entry);
  return unlessEmpty([...new Set(entries)].sort());
}

/** `carried` is the fleet with the upgrade's other edits, whose kept templates may hold copies of such text. */
export function pinThisTool(
  { fleet, source, draft }: OperationContext,
  sources: ToolSources,
  carried: LoadedFleet,
): void {
  const { settings } = fleet.intent;
  const from = nextSource(settings.tool, sources);
  const tool = { version: TOOL_VERSION, ...(from && { source: from }) };
  const acceptedText = acceptedTextOf(carried);
  const bytes = source.files.get(SETTINGS_FILE);
  if (!bytes) return draft.write(SETTINGS_FILE, toYamlInOrder({ ...settings, tool, acceptedText }));

  const { text, documents } = new SourceFile(SETTINGS_FILE, bytes);
  const index = documents.findIndex(isMapping);
  const pieces = splitDocuments(text);
  const pinned = withValue(documents[index], ['tool'], tool);
  const edited = rewrite(pieces[index] ?? '', withValue(pinned, ['acceptedText'], acceptedText));
  if (edited === undefined)
    throw new ButlerError(`cannot edit ${SETTINGS_FILE} without changing more`, 'write out its anchors and merge keys');
  draft.write(SETTINGS_FILE, pieces.with(index, edited).join(''));
}

/** The editors' schemas and the CI files that differ. `repository` is a snapshot of the repository's root. */
export async function staleSupportFiles(fleet: Fleet, repository: Snapshot): Promise<Map<string, string | null>> {
  const { settings } = fleet.intent;
  const stale = new Map((await gateFiles(fleet, repository))?.changes);
  for (const [path, text] of supportFiles(settings)) {
    if (isUnder(path, SCHEMA_FOLDER) && !(await repository.holds(posix.join(settings.path ?? '', path), text)))
      stale.set(path, text);
  }
  return stale;
}
