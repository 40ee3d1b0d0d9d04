import { fileDiagnostic, hasErrors, type Diagnostic } from '../diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import { INTENT_FOLDER, SETTINGS_FILE, type Snapshot } from '../layout.js';
import { SurveyStore } from '../excerpt/survey.js';
import { folderFaults } from '../gate/check.js';
import type { LoadedFleet } from '../intent/load.js';
import type { Operation } from '../operations/operation.js';
import { exclusively } from '../tree-lock.js';
import type { Connection, Workspace } from '../workspace.js';
import { prepareChange, type PreparedChange, type PrepareOptions } from './prepare.js';
import { prepareQuickly } from './shortcut.js';
import { proposedResources } from './proposed.js';
import { autoMerge, type AutoMerge } from './auto-merge.js';
import { listed } from './effects.js';
import { lostEdits, type Loss } from './lost.js';
import { currentAuthor, requireAutoMerge } from './merge.js';
import { proposalBody, proposalsOn, publish, slotsFor, type Published } from './publish.js';
import { authorOf, type Requester } from '../gate/signature.js';
import { closedWindows } from '../gate/waves.js';

export interface SubmitOptions {
  /** Stops after the plan. */
  readonly dryRun?: boolean;
  /** Edits the working tree, and leaves Git and the forge alone. */
  readonly local?: boolean;
  readonly replaceMachines?: boolean;
  readonly autoMerge?: boolean;
  /** Who is judged and signed for, instead of the user of the forge and of Git. */
  readonly requester?: Requester;
  /** Finds what only a live cluster can tell. */
  readonly liveFaults?: (change: PreparedChange) => Promise<Diagnostic[]>;
  /** Names the running build, which may then keep a survey. The outcome's fleets may lack other teams' clusters. */
  readonly build?: string;
  /** Saves loading the base again, if it is still at that commit. */
  readonly known?: { readonly base: { readonly commit: string }; readonly loaded: LoadedFleet };
}

export type Outcome = { readonly change: PreparedChange } & (
  | (Published & { readonly autoMerge?: AutoMerge; readonly lost?: readonly string[] })
  | { readonly status: 'refused' | 'nothing-to-change' | 'planned' | 'written' }
);

function stopEarly(change: PreparedChange, { dryRun }: SubmitOptions): Outcome | undefined {
  if (hasErrors(change.diagnostics)) return { change, status: 'refused' };
  if (change.files.size === 0) return { change, status: 'nothing-to-change' };
  return dryRun ? { change, status: 'planned' } : undefined;
}

async function editLocally({ tree }: Workspace, operation: Operation, options: SubmitOptions): Promise<Outcome> {
  const prepared = await prepareChange(tree, operation, { replaceMachines: options.replaceMachines, renderAll: true });
  const change = {
    ...prepared,
    diagnostics: [...prepared.diagnostics, ...((await options.liveFaults?.(prepared)) ?? [])],
  };
  const outcome = stopEarly(change, options);
  if (!outcome) await tree.write(change.files);
  return outcome ?? { change, status: 'written' };
}

async function requireFleetOn(base: Snapshot, branch: string): Promise<void> {
  if ((await base.read([SETTINGS_FILE])).size > 0 || (await base.list(INTENT_FOLDER)).length > 0) return;
  throw new ButlerError(
    `the fleet is not on ${branch} yet`,
    'merge or push it first, or edit the working tree with --local',
  );
}

async function lossBy(
  connection: Connection,
  { topic, after }: PreparedChange,
  requester?: Requester,
): Promise<(Loss & { message: string }) | undefined> {
  const { repository } = connection;
  const own = (await slotsFor(connection, topic, requester)).find(({ isOwn }) => isOwn);
  if (!own?.branch) return undefined;
  const { commit, parents } = own.branch;
  const loss = await lostEdits(repository.at(parents[0] ?? commit), repository.at(commit), after);
  const message = `replaces your open proposal ${own.pullRequest?.id}, and loses from it: ${listed(loss.edits)}`;
  return loss.edits.length > 0 ? { ...loss, message } : undefined;
}

/** Runs an operation on the freshly fetched base, and opens or updates its pull request. */
export async function submit(workspace: Workspace, operation: Operation, options: SubmitOptions): Promise<Outcome> {
  if (options.local && options.autoMerge)
    throw new ButlerError('a local edit opens no pull request to merge', 'leave out --local or --auto-merge');
  if (options.local) {
    const edit = (): Promise<Outcome> => editLocally(workspace, operation, options);
    return options.dryRun ? edit() : exclusively(workspace.root, edit);
  }
  const connection = await workspace.connect();
  const { repository, base, forge } = connection;
  if (options.autoMerge) requireAutoMerge(forge);
  await requireFleetOn(base, repository.baseBranch);
  const { requester, known, build } = options;
  const preparation: PrepareOptions = {
    author: requester ? authorOf(requester.identity) : await currentAuthor(connection),
    replaceMachines: options.replaceMachines,
    loaded: known?.base.commit === base.commit ? known.loaded : undefined,
    proposed: async (fleet) =>
      (await proposedResources(connection, fleet.defaultNamespace)).map(({ resource }) => resource),
  };
  const prepared = await prepareQuickly(
    base,
    operation,
    preparation,
    build ? new SurveyStore(repository, build) : undefined,
  );
  // It can be reviewed meanwhile. Its text changes as the window opens and closes, which runs the forge's gate again.
  const closed = closedWindows(prepared).map((each): Diagnostic => ({ ...each, severity: 'warning' }));
  const diagnostics = [
    ...prepared.diagnostics,
    ...folderFaults(prepared.after, repository.prefix),
    ...closed,
    ...((await options.liveFaults?.(prepared)) ?? []),
  ];
  const loss =
    prepared.files.size > 0 && !hasErrors(diagnostics) ? await lossBy(connection, prepared, requester) : undefined;
  if (loss && options.dryRun) {
    const help = 'to keep that, merge it first, or ask for it here too';
    diagnostics.push(fileDiagnostic(loss.file ?? SETTINGS_FILE, `this ${loss.message}`, help, 'warning'));
  } else if (loss) workspace.environment.notify(`This ${loss.message}`);
  const change = { ...prepared, diagnostics };
  const outcome = stopEarly(change, options);
  const stillOpen = outcome?.status === 'nothing-to-change' ? await proposalsOn(connection, change.topic) : [];
  for (const { id, title } of stillOpen)
    workspace.environment.notify(`"${title}" is still open. To withdraw it: butlerctl pr close ${id}`);
  if (outcome) return outcome;
  const body = proposalBody(forge, change, requester?.identity);
  const published = await publish(connection, { ...change, body, requester });
  if (closed.length > 0) await forge.services?.cancelAutoMerge(published.pullRequest.id);
  return {
    change,
    ...published,
    ...(loss && published.status === 'updated' && { lost: loss.edits }),
    ...(options.autoMerge && closed.length === 0 && (await autoMerge(connection, published.pullRequest, change))),
  };
}
