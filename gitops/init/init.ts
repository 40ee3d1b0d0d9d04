import { existsSync } from 'node:fs';
import { basename, join, posix, resolve } from 'node:path';
import { unitsOf } from '../../apps/units/index.js';
import { engineOf } from '../../constructs/engines/index.js';
import { DEFAULT_SETTINGS, type EngineType, type FleetSettings, type ForgeType } from '../../crds/fleet-settings.js';
import { gateFiles } from '../ci/gate-files.js';
import { requireValid, type Diagnostic } from '../diagnostic.js';
import { ButlerError, messageOf } from '../../lib/errors.js';
import type { Forge, PullRequest } from '../forges/forge.js';
import { forgeImpliedBy, openForge } from '../forges/index.js';
import { CommitTree } from '../git/commit-tree.js';
import { currentPerson, identityEnv } from '../git/commit.js';
import { withoutCredentials } from '../git/git.js';
import { Repository } from '../git/repository.js';
import { loadFleet, readSource } from '../intent/load.js';
import { SETTINGS_FILE, withChanges, type FileChanges, type Snapshot } from '../layout.js';
import { contextOf, type Operation } from '../operations/operation.js';
import { computePlan } from '../plan/compute.js';
import { planMarkdown } from '../plan/markdown.js';
import { diffRendered } from '../plan/rendered-diff.js';
import { publish } from '../proposals/publish.js';
import { collect, renderedChanges } from '../render/compare.js';
import { HOW_TO_SET_SOURCE, TOOL_VERSION } from '../tool.js';
import { WorkingTree } from '../working-tree.js';
import type { Environment } from '../workspace.js';
import { configFile, exampleIntent, founderFile, supportFiles, type Founder } from './scaffold.js';
import { prepareSite, surveySite, type Site } from './site.js';
import { sourceOfThisTool } from './tool-source.js';
import { toLabel } from '../../lib/text.js';
import { publicUrl } from '../git/remote-url.js';

export interface InitRequest {
  readonly folder: string;
  readonly name?: string;
  readonly forge?: ForgeType;
  readonly forgeApiUrl?: string;
  readonly engine?: EngineType;
  readonly remote?: string;
  readonly example?: boolean;
  /** The caller's forge account, where the forge cannot be asked. */
  readonly login?: string;
  readonly toolSource?: string;
  readonly runnerLabels?: string[];
  /** Made part of the first commit. */
  readonly operation?: Operation;
}

export interface Initialized {
  readonly root: string;
  readonly settings: FleetSettings;
  readonly status: 'committed' | 'pushed' | 'proposed';
  readonly pullRequest?: PullRequest;
  readonly diagnostics: readonly Diagnostic[];
  /** Whether the forge has CI, which now runs the gate. */
  readonly hasGate: boolean;
}

export function settingsFor(
  request: Omit<InitRequest, 'folder'>,
  root: string,
  site: Pick<Site, 'top' | 'path' | 'remoteUrl' | 'baseBranch'>,
): FleetSettings {
  const settings: FleetSettings = {
    name: request.name ?? (toLabel(basename(root)) || DEFAULT_SETTINGS.name),
    format: DEFAULT_SETTINGS.format,
    tool: { version: TOOL_VERSION, source: request.toolSource },
    forge: request.forge ?? forgeImpliedBy(site.remoteUrl),
    forgeApiUrl: request.forgeApiUrl,
    engine: request.engine ?? DEFAULT_SETTINGS.engine,
    baseBranch: site.baseBranch,
    path: site.path || undefined,
    runnerLabels: request.runnerLabels,
  };
  const needsUrl = engineOf(settings).settingsProblems?.(settings).length;
  return needsUrl
    ? { ...settings, repositoryUrl: withoutCredentials(site.remoteUrl ?? `file://${site.top}`) }
    : settings;
}

/** Adds to whatever the folder holds already, and overwrites nothing. */
async function fleetFiles(
  { fleet: existing, repository }: { fleet: Snapshot; repository: Snapshot },
  settings: FleetSettings,
  founder: Founder,
  { example, operation }: Pick<InitRequest, 'example' | 'operation'>,
): Promise<{ files: FileChanges; diagnostics: readonly Diagnostic[]; hasGate: boolean }> {
  const source = await readSource(existing);
  if (source.files.has(SETTINGS_FILE))
    throw new ButlerError(
      'the repository has a fleet there already',
      'clone it and work with that, or name another folder',
    );
  const wanted = new Map<string, Buffer | string>([
    ...supportFiles(settings),
    ...(example ? await exampleIntent() : []),
  ]);
  for (const path of (await existing.read([...wanted.keys()])).keys()) wanted.delete(path);
  const load = (): ReturnType<typeof loadFleet> => {
    const intent = [...wanted].filter(([path]) => path === SETTINGS_FILE || path.startsWith('fleet/'));
    return loadFleet({ ...source, files: withChanges(source.files, new Map(intent)) });
  };
  const { resources } = load().fleet;
  const isKnown = resources.all('User').some(({ spec }) => spec.email === founder.email);
  const missing = [
    ...(resources.all('ButlerConfig').length > 0 ? [] : [configFile()]),
    ...(isKnown ? [] : [founderFile(founder)]),
  ];
  for (const [path, text] of missing) if (!source.files.has(path)) wanted.set(path, text);
  if (operation) {
    const context = contextOf(load());
    await operation(context);
    for (const [path, text] of context.draft.changes()) if (text !== null) wanted.set(path, text);
  }

  const { fleet, diagnostics } = load();
  requireValid(diagnostics);
  const rendered = await collect(renderedChanges(unitsOf(fleet), existing));
  const gate = await gateFiles(fleet, repository);
  return { files: new Map([...wanted, ...rendered, ...(gate?.changes ?? [])]), diagnostics, hasGate: !!gate };
}

async function commitAndPush(
  { git, top, path, remoteUrl, baseBranch, isNewRepository }: Site,
  files: FileChanges,
  message: string,
): Promise<void> {
  await new WorkingTree(top).write(new Map([...files].map(([file, content]) => [posix.join(path, file), content])));
  // Only these folders are the fleet's alone. Others, such as .github, may hold files that the user has not committed.
  const whole = (file: string): string => /^(fleet|rendered)(?=\/)/.exec(file)?.[0] ?? file;
  const paths = [...new Set([...files.keys(), 'fleet'].map((file) => posix.join(path, whole(file))))];
  await git.text(['add', '--force', '--', ...paths]);
  await git.text(['commit', '--quiet', '--message', message, '--', ...paths], {
    env: identityEnv(await currentPerson(git)),
  });
  if (!remoteUrl) return;
  await git.text(['push', '--quiet', '--set-upstream', '--', 'origin', baseBranch]).catch((error: unknown) => {
    // Only a repository of our own making is taken back.
    if (isNewRepository) throw error;
    const help = `the fleet is committed, so put that right and run \`git push --set-upstream origin ${baseBranch}\``;
    throw new ButlerError(messageOf(error), help);
  });
}

async function start(
  request: InitRequest,
  root: string,
  site: Site,
  { env, notify }: Environment,
): Promise<Initialized> {
  const toolSource = request.toolSource ?? (await sourceOfThisTool(env));
  const remoteUrl = site.remoteUrl && (await publicUrl(site.git, site.remoteUrl));
  const settings = settingsFor({ ...request, toolSource }, root, { ...site, remoteUrl });
  const repository = await Repository.around(site.top, settings, env, site.path);
  if (!repository) throw new ButlerError(`${site.top} did not become a Git repository`);
  const forge = (): Promise<Forge> => openForge(repository, settings, notify);
  const askLogin = async (): Promise<string | undefined> => (await forge()).login();
  const login =
    request.login ??
    (await askLogin().catch((error: unknown) => {
      if (!(error instanceof ButlerError)) throw error;
      notify(`Your User has no forgeLogin yet, so add one: ${error.message}`);
      return undefined;
    }));
  const founder = { ...(await currentPerson(site.git)), login };
  const title = `Start the fleet ${settings.name}`;

  if (!site.hasHistory) {
    const existing = { fleet: new WorkingTree(root), repository: new WorkingTree(site.top) };
    const { files, ...made } = await fleetFiles(existing, settings, founder, request);
    await commitAndPush(site, files, title);
    return { root, settings, ...made, status: site.remoteUrl ? 'pushed' : 'committed' };
  }
  await repository.fetch();
  const connection = { repository, base: await repository.base(), forge: await forge() };
  const existing = { fleet: connection.base, repository: new CommitTree(repository.git, connection.base.commit, '') };
  const { files, ...made } = await fleetFiles(existing, settings, founder, request);
  const plan = computePlan(await diffRendered(connection.base, files), { after: settings });
  const body = planMarkdown(plan, connection.forge.bodyLimit);
  const { pullRequest } = await publish(connection, { title, topic: ['init'], body, files, plan });
  // A new clone shows the proposal, so that commands find the fleet before it is merged.
  if (site.isNewRepository) await site.git.text(['checkout', '--quiet', '--detach', pullRequest.headCommit]);
  return { root, settings, ...made, status: 'proposed', pullRequest };
}

/** A new fleet: committed and pushed to an empty remote, or proposed to one with history. */
export async function initFleet(request: InitRequest, environment: Environment): Promise<Initialized> {
  const root = resolve(environment.cwd, request.folder);
  if (existsSync(join(root, SETTINGS_FILE))) throw new ButlerError(`${root} is a fleet already`, 'name another folder');
  const site = await surveySite(root, request.remote, environment);
  const undo = await prepareSite(site);
  try {
    const started = await start(request, root, site, environment);
    if (started.hasGate && !started.settings.tool?.source)
      environment.notify(`The gate cannot run in CI until it knows where to get Butler: ${HOW_TO_SET_SOURCE}`);
    return started;
  } catch (error) {
    undo();
    throw error;
  }
}
