import { isDeepStrictEqual } from 'node:util';
import gt from 'semver/functions/gt.js';
import lt from 'semver/functions/lt.js';
import valid from 'semver/functions/valid.js';
import type { Fleet, Installation } from '../../apps/fleet.js';
import { BUILT_IN_RELEASES, CURRENT_RELEASE, releaseOf, versionOf } from '../../apps/releases.js';
import { suggest } from '../../lib/problem.js';
import { UPGRADE_ORDER, type ReleaseManifest } from '../../crds/release-manifest.js';
import { requireValid } from '../diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import { loadEdited } from '../intent/load.js';
import type { Snapshot } from '../layout.js';
import type { IntentDraft } from '../operations/draft.js';
import type { Operation, OperationContext, Summary } from '../operations/operation.js';
import { TOOL_VERSION } from '../tool.js';
import { describeChecks, tenantVersionsCheck, type Check } from './checklist.js';
import { oldestVersion, programsOf, UPGRADED_FROM_PATH } from '../releases/installation.js';
import { keepTemplates, requireCurrentPlatform } from './keep-templates.js';
import { migrate } from './migrations.js';
import { PresentRendering } from './present-rendering.js';
import { pinThisTool, staleSupportFiles, type ToolSources } from './tool-pin.js';
import { count, someOf } from '../../lib/text.js';

/** What a fleet that pins no tool is taken to have been written by. */
const FIRST_RELEASE = '0.1.0';

export interface UpgradeRequest {
  /** A manifest, or the version of one that the tool or the fleet has. @default this tool's own */
  readonly release?: ReleaseManifest | string;
  readonly toolSources: ToolSources;
  /** The root of the fleet's repository, which has the CI files. */
  readonly repository: (fleet: Fleet) => Promise<Snapshot>;
  /** The checks that need the management cluster. */
  readonly liveChecks: (fleet: Fleet, release: ReleaseManifest) => Promise<Check[]>;
  /** Files above the fleet's folder cannot be written, as in a working tree. */
  readonly staysInFolder?: boolean;
}

function targetOf({ installation, intent }: Fleet, asked: UpgradeRequest['release']): ReleaseManifest {
  if (!installation) {
    if (!asked) return CURRENT_RELEASE;
    const help = 'add one, or leave out --release to move only the tool';
    throw new ButlerError('the fleet has no ButlerInstallation, so a release would change nothing', help);
  }
  const { spec, release } = installation;
  // A fleet that is ahead of a newer tool must still be able to move to that tool.
  const isOnlyTool =
    !asked && gt(spec.version, CURRENT_RELEASE.version) && intent.settings.tool?.version !== TOOL_VERSION;
  if (isOnlyTool) return release;
  const wanted = asked ?? CURRENT_RELEASE.version;
  if (typeof wanted !== 'string') return wanted;
  const known = wanted === spec.version ? release : releaseOf(spec, wanted);
  if (known) return known;
  const versions = new Set([...BUILT_IN_RELEASES, ...(spec.releases ?? [])].map(({ version }) => version));
  throw new ButlerError(`there is no release ${wanted}`, `${suggest('', versions)}; or give the file of its manifest`);
}

function refuseDowngrade({ spec, release, components }: Installation, target: ReleaseManifest): void {
  const { version } = target;
  if (lt(version, spec.version)) {
    const help = 'give a later one with --release; `butleradm rollback` undoes the last upgrade';
    throw new ButlerError(`the fleet is at ${spec.version}, so ${version} would be a downgrade`, help);
  }
  if (version === spec.version && !isDeepStrictEqual(target, release))
    throw new ButlerError(`the fleet has another release ${version} already`, 'give this one a later version');
  const lower = components.flatMap(({ name }) => {
    const [from, to] = [release.components[name], target.components[name]];
    return from && to && valid(from) && valid(to) && lt(to, from) ? [`${name} from ${from} to ${to}`] : [];
  });
  if (lower.length > 0)
    throw new ButlerError(
      `release ${version} would downgrade ${someOf(lower)}`,
      'use a manifest that keeps or raises them',
    );
}

/** Gives whether anything moves. */
function pinRelease(draft: IntentDraft, { source, spec }: Installation, target: ReleaseManifest): boolean {
  const { version } = target;
  // CRDs that a rollback had to leave ahead stay there.
  const crds = versionOf(spec, 'crds');
  const pins = gt(crds, version) ? { crds } : undefined;
  if (version === spec.version) {
    // Only if it must, so that a fleet whose installation an app declares can move to the tool alone.
    if (!isDeepStrictEqual(spec.pins, pins)) draft.set(source, ['spec', 'pins'], pins);
    return UPGRADE_ORDER.some((each) => lt(versionOf(spec, each), version));
  }
  const from = oldestVersion(spec);
  const kept = (spec.releases ?? []).filter(
    (each) => each.version !== version && [from, pins?.crds].includes(each.version),
  );
  const isBuiltIn = BUILT_IN_RELEASES.some((each) => isDeepStrictEqual(each, target));
  const releases = isBuiltIn ? kept : [...kept, target];
  draft.set(source, UPGRADED_FROM_PATH, from);
  draft.set(source, ['spec', 'version'], version);
  draft.set(source, ['spec', 'pins'], pins);
  draft.set(source, ['spec', 'releases'], releases.length > 0 ? releases : undefined);
  return true;
}

async function runChecklist(fleet: Fleet, target: ReleaseManifest, request: UpgradeRequest): Promise<string[]> {
  const checks = [tenantVersionsCheck(fleet, target), ...(await request.liveChecks(fleet, target))];
  const lines = describeChecks(checks);
  const failed = checks.filter(({ state }) => state === 'failed').map(({ subject }) => subject);
  if (failed.length === 0) return lines;
  const skip = failed.includes('tenant-versions') ? '' : `; or accept the risk with --skip-check ${failed.join(',')}`;
  throw new ButlerError(
    [`the fleet is not ready for ${target.version}`, ...lines.map((line) => `    ${line}`)].join('\n'),
    `put that right, and run it again${skip}`,
  );
}

function notesOn(fleet: Fleet, target: ReleaseManifest): string[] {
  const order = ['crds', ...programsOf(fleet)].join(', ');
  const isAhead = gt(target.version, TOOL_VERSION) && !target.crds;
  return [
    `After the merge these move in turn, each once the one before is healthy: ${order}.`,
    ...(isAhead ? [`${target.version} brings no CRDs, so those of this tool, ${TOOL_VERSION}, are used.`] : []),
    'Then run `butleradm upgrade verify`.',
  ];
}

/** Edits the intent so that this tool renders the machines that `from` did. Gives notes on what it wrote. */
async function carryOver(context: OperationContext, repository: Snapshot, from: string): Promise<string[]> {
  const { fleet, draft } = context;
  const present = new PresentRendering(repository, fleet.intent.settings.path);
  await requireCurrentPlatform(context, present, from);
  const notes = await migrate(context, present);
  const pools = await keepTemplates(loadEdited(context, draft.changes()), draft, present, from);
  if (pools === 0) return notes;
  return [
    ...notes,
    `So that no machine is replaced, the present templates of ${count(pools, 'pool')} are kept in spec.templates.`,
  ];
}

async function upgrade(context: OperationContext, request: UpgradeRequest): Promise<Summary> {
  const { fleet, draft } = context;
  const { installation } = fleet;
  const pinned = fleet.intent.settings.tool?.version;
  // With no pin to tell its age, intent of an earlier release has errors until it is migrated. What is left is found after.
  // The same goes for offences, which are errors until they are listed.
  if (pinned && fleet.offences.length === 0) requireValid(context.diagnostics);
  const target = targetOf(fleet, request.release);
  if (installation) refuseDowngrade(installation, target);
  const movesRelease = !!installation && pinRelease(draft, installation, target);
  const repository = await request.repository(fleet);
  const carried = pinned === TOOL_VERSION ? [] : await carryOver(context, repository, pinned ?? FIRST_RELEASE);
  pinThisTool(context, request.toolSources, loadEdited(context, draft.changes()));

  const notes = movesRelease || pinned !== TOOL_VERSION ? await runChecklist(fleet, target, request) : [];
  if (pinned !== TOOL_VERSION) notes.push(`Once this is merged, everyone needs Butler ${TOOL_VERSION} or later.`);
  if (movesRelease) notes.push(...notesOn(fleet, target));
  notes.push(...carried);
  if (installation?.spec.imageMirror && (movesRelease || pinned !== TOOL_VERSION))
    notes.push(
      'Fill the mirror before the merge: with this change checked out, `butleradm images --local` lists what it needs.',
    );

  const otherFiles = await staleSupportFiles(fleet, repository);
  const outside = request.staysInFolder ? [...otherFiles.keys()].filter((path) => path.startsWith('../')) : [];
  for (const path of outside) otherFiles.delete(path);
  if (outside.length > 0) notes.push('The CI files are behind: once this is merged, run `butleradm repo sync`.');

  const title = movesRelease ? `Upgrade Butler to ${target.version}` : `Upgrade the fleet's tool to ${TOOL_VERSION}`;
  return { title, topic: ['butler', 'upgrade'], notes, otherFiles };
}

/** Moves the fleet to this tool, and its ButlerInstallation, if it has one, to a release. */
export const upgradeButler = (request: UpgradeRequest): Operation =>
  Object.assign((context: OperationContext) => upgrade(context, request), { upgradesTool: true });
