// The one pipeline: operation, validation, synthesis, plan, gate. Nothing here writes anything.
import type { Fleet } from '../../apps/fleet.js';
import { unitsOf } from '../../apps/units/index.js';
import type { Resource } from '../../crds/kinds.js';
import { hasErrors, requireValid } from '../diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import { ACKNOWLEDGEMENT, collateralOf } from '../gate/collateral.js';
import { review, type Review } from '../gate/review.js';
import type { Author } from '../gate/rule.js';
import { loadFleet, readSource, type LoadedFleet } from '../intent/load.js';
import { withChanges, type FileChanges, type Snapshot } from '../layout.js';
import { withRoomToGrow } from '../operations/assign-addresses.js';
import { IntentDraft } from '../operations/draft.js';
import { dropLapsedTemplates } from '../operations/kept-templates.js';
import type { Operation, Summary } from '../operations/operation.js';
import { revisionsForChange } from '../operations/revisions.js';
import { collect, renderedChanges } from '../render/compare.js';
import { renderEdit } from '../render/incremental.js';
import { TOOL_VERSION } from '../tool.js';
import { needsUpgrade, requireNoRuleAwaitingUpgrade } from '../releases/needs-upgrade.js';

export interface PrepareOptions {
  readonly author?: Author;
  readonly proposed?: (fleet: Fleet) => Promise<Resource[]>;
  /** Accepts that machines are replaced in many clusters, or in any whose own intent does not change. */
  readonly replaceMachines?: boolean;
  /** Synthesizes every unit, for a base whose rendered/ may be behind. */
  readonly renderAll?: boolean;
  /** The base, if it has been loaded already. */
  readonly loaded?: LoadedFleet;
}

export interface PreparedChange extends Summary, Review {
  /** To intent and to rendered/. Empty if there is nothing to change. */
  readonly files: FileChanges;
}

/** A proposal must not carry along whatever another version of the tool would render differently. */
export async function requireSameRendering({ fleet, diagnostics }: LoadedFleet, base: Snapshot): Promise<void> {
  const { tool } = fleet.intent.settings;
  if (!tool || tool.version === TOOL_VERSION) return;
  requireNoRuleAwaitingUpgrade(fleet);
  if (hasErrors(diagnostics) || (await renderedChanges(unitsOf(fleet), base).next()).done) return;
  throw needsUpgrade(tool);
}

/** Reviews the base with these changes to its intent. */
export async function reviewEdit(
  base: Snapshot,
  before: LoadedFleet,
  edits: FileChanges,
  options: PrepareOptions,
): Promise<Review> {
  const after = loadFleet({ ...before.source, files: withChanges(before.source.files, edits) }, before);
  requireValid(after.diagnostics);
  const render = (): Promise<FileChanges> =>
    options.renderAll || hasErrors(before.diagnostics)
      ? collect(renderedChanges(unitsOf(after.fleet), base))
      : renderEdit(before.fleet, after.fleet, base);
  const rendered: FileChanges = edits.size > 0 ? await render() : new Map();
  return review({ base, before, after, rendered, author: options.author });
}

export async function prepareChange(
  base: Snapshot,
  operation: Operation,
  given: PrepareOptions = {},
): Promise<PreparedChange> {
  const options = operation.upgradesTool ? { ...given, renderAll: true } : given;
  const before = options.loaded ?? loadFleet(await readSource(base));
  if (!operation.upgradesTool) await requireSameRendering(before, base);
  const draft = new IntentDraft(before);
  const proposed = async (): Promise<Resource[]> => (await options.proposed?.(before.fleet)) ?? [];
  const summary = await operation({ ...before, draft, proposed });
  let edits = await withRoomToGrow(before, draft.changes(), proposed);
  let reviewed = await reviewEdit(base, before, edits, options);
  async function amend(more: FileChanges): Promise<void> {
    edits = new Map([...edits, ...more]);
    if (more.size > 0) reviewed = await reviewEdit(base, before, edits, options);
  }
  await amend(dropLapsedTemplates(before, reviewed.after));
  await amend(await revisionsForChange(before, reviewed.after, proposed));

  const collateral = options.replaceMachines || summary.replaceMachines ? collateralOf(reviewed) : undefined;
  if (collateral && !collateral.bearer) {
    throw new ButlerError(
      'the fleet has no ButlerConfig to record --replace-machines on',
      'merge one first, as with `butleradm config set multiTenancy.mode=Optional`',
    );
  }
  if (collateral?.bearer) {
    const acknowledgement = new IntentDraft(reviewed.after);
    acknowledgement.set(collateral.bearer, ['metadata', 'annotations', ACKNOWLEDGEMENT], collateral.token);
    await amend(acknowledgement.changes());
  }
  return { ...summary, ...reviewed, files: new Map([...edits, ...reviewed.rendered, ...(summary.otherFiles ?? [])]) };
}
