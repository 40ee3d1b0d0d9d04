// What `butleradm repo` does. Both commands read the base, whatever the checkout holds.
import type { Fleet } from '../../apps/fleet.js';
import { requireValid } from '../diagnostic.js';
import { withValue } from '../../lib/data.js';
import { encodeLike } from '../../lib/encoding.js';
import { ButlerError } from '../../lib/errors.js';
import type { ForgeServices, Protection } from '../forges/forge.js';
import { CommitTree } from '../git/commit-tree.js';
import { loadFleet, readSource } from '../intent/load.js';
import { rewrite } from '../intent/rewrite.js';
import { SourceFile } from '../intent/source-file.js';
import { SETTINGS_FILE, type FileChanges } from '../layout.js';
import { Overlay } from '../overlay.js';
import { fenced } from '../plan/markdown.js';
import { publish, type Published } from '../proposals/publish.js';
import { HOW_TO_SET_SOURCE } from '../tool.js';
import type { Connection } from '../workspace.js';
import { gateFiles, type GateFiles } from './gate-files.js';
import { platformOwners } from './owners.js';
import { isApprover } from '../gate/auto-approval.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';

const ONE_ADMIN =
  "With one platform admin, any team's owner may approve changes to the platform and its gate. Add a second admin, and run this again, to keep that to admins.";

const noServer = (): ButlerError =>
  new ButlerError(
    'the forge `git` has no server, so it has no CI, code owners or branch protection, and roles are only advice',
    `\`butlerctl pr merge\` runs the gate; to enforce it, set \`forge\` in ${SETTINGS_FILE} and run \`butleradm repo sync\``,
  );

async function survey(
  { base, repository }: Connection,
  edits: FileChanges = new Map(),
): Promise<{ fleet: Fleet; gate: GateFiles }> {
  const source = await readSource(new Overlay(base, edits));
  if (!source.files.has(SETTINGS_FILE))
    throw new ButlerError(`${repository.baseBranch} has no ${SETTINGS_FILE} yet`, 'merge or push it first');
  const { fleet, diagnostics } = loadFleet(source);
  requireValid(diagnostics);
  const gate = await gateFiles(fleet, new CommitTree(base.git, base.commit, ''));
  if (!gate) throw noServer();
  return { fleet, gate };
}

async function propose(connection: Connection, changes: FileChanges): Promise<Published | undefined> {
  if (changes.size === 0) return undefined;
  const body = `Brings these in line with the fleet's settings and people. No cluster changes.\n\n${fenced([...changes.keys()])}`;
  return publish(connection, { title: 'Update the gate and its code owners', topic: ['repo'], body, files: changes });
}

/** `null` takes one out. */
export type JobSettings = { [Key in 'rolloutSchedule' | 'runnerLabels']?: FleetSettings[Key] | null };

async function withSettings({ base }: Connection, settings: JobSettings): Promise<FileChanges> {
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  if (given.length === 0) return new Map();
  const bytes = (await base.read([SETTINGS_FILE])).get(SETTINGS_FILE) ?? Buffer.alloc(0);
  const { text, documents } = new SourceFile(SETTINGS_FILE, bytes);
  const edited = rewrite(
    text,
    given.reduce((all, [key, value]) => withValue(all, [key], value ?? undefined), documents[0]),
  );
  if (edited === undefined)
    throw new ButlerError(
      `cannot edit ${SETTINGS_FILE}`,
      `set ${given.map(([key]) => key).join(' and ')} there by hand`,
    );
  return new Map(edited === text ? [] : [[SETTINGS_FILE, encodeLike(bytes, edited)]]);
}

/** Proposes the CI files and CODEOWNERS that the base should have. `undefined` if it has them. */
export async function syncRepository(
  connection: Connection,
  settings: JobSettings = {},
): Promise<Published | undefined> {
  const edits = await withSettings(connection, settings);
  const { gate } = await survey(connection, edits);
  return propose(connection, new Map([...edits, ...gate.changes]));
}

export interface Protected {
  readonly protection: Protection;
  /** What the user must still know or do. */
  readonly notes: readonly string[];
  /** Where CODEOWNERS or the CI files were behind. */
  readonly proposal?: Published;
}

/** Requiring a check that cannot pass would shut everybody out, including whoever could mend it. */
function requireWorkingGate({ intent, resources }: Fleet, { isInstalled }: GateFiles): void {
  const refuse = (fault: string, help: string): never => {
    throw new ButlerError(`nothing could merge into a protected ${intent.settings.baseBranch}, since ${fault}`, help);
  };
  if (!intent.settings.tool?.source) refuse('the gate has no tool.source to install Butler from', HOW_TO_SET_SOURCE);
  if (platformOwners(resources).length === 0)
    refuse('no platform admin has a login', 'set spec.forgeLogin on your User, and merge that first');
  if (!isInstalled) refuse("it lacks the gate's CI files", 'run `butleradm repo sync`, and merge that first');
}

/** What the forge should demand. */
export async function wantedProtection(
  connection: Connection,
): Promise<{ fleet: Fleet; gate: GateFiles; services: ForgeServices; protection: Protection }> {
  const { fleet, gate } = await survey(connection);
  const { services } = connection.forge;
  if (!services) throw noServer();
  // The forge reads CODEOWNERS from the base, where the proposer of the new one may be its only owner.
  const people = gate.owners.filter((login) => !isApprover(login, fleet));
  const review = people.length < 2 ? 'none' : gate.areOwnersBehind ? 'anybody' : 'owner';
  // An older workflow gives its verdict in no other way.
  const retired = gate.isInstalled ? gate.retired : [];
  return { fleet, gate, services, protection: { checks: gate.checks, owners: gate.owners, review, retired } };
}

/** Only a run shows that there is a runner, and that it can install Butler and reach the forge. */
async function requirePassedOnce(services: ForgeServices, { checks }: Protection, baseBranch: string): Promise<void> {
  const unseen = await services.neverPassed(checks);
  if (unseen.length > 0)
    throw new ButlerError(
      `no recent pull request has passed ${unseen.join(' and ')}, so a protected ${baseBranch} might take no merge at all`,
      'open any pull request, and run this again once its checks pass. If they fail, read their logs. If they never start, name a runner with `butleradm repo sync --runner-label`',
    );
}

export async function protectBase(connection: Connection): Promise<Protected> {
  const { fleet, gate, services, protection } = await wantedProtection(connection);
  requireWorkingGate(fleet, gate);
  await requirePassedOnce(services, protection, connection.repository.baseBranch);
  const notes = await services.protect(protection);
  for (const { message, help } of await services.drift(protection))
    notes.push(`Not mended: ${message}.${help ? ` To mend it, ${help}.` : ''}`);
  if (protection.review !== 'none' && platformOwners(fleet.resources).length === 1) notes.push(ONE_ADMIN);
  return { protection, notes, proposal: await propose(connection, gate.changes) };
}
