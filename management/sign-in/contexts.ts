// A context is a fleet that this user works with: its folder, and the team that commands assume.
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { parseDocument } from 'yaml';
import { suggest } from '../../lib/problem.js';
import { ButlerError } from '../../lib/errors.js';
import { Git, withoutCredentials } from '../../gitops/git/git.js';
import { decode } from '../../lib/encoding.js';
import { SETTINGS_FILE } from '../../gitops/layout.js';
import { contextAt, readUserConfig, userConfigFile, userFolder, type FleetContext } from '../../gitops/user-config.js';
import { Workspace, type Environment } from '../../gitops/workspace.js';
import { makePrivateFolder, whileLocked, writePrivateFile } from '../../lib/node/private-file.js';

export function findContext(env: NodeJS.ProcessEnv, name: string): FleetContext {
  const { contexts } = readUserConfig(env);
  const found = contexts.find((each) => each.name === name);
  if (found) return found;
  const names = contexts.map((each) => each.name);
  throw new ButlerError(`there is no context ${name}`, suggest(name, names, 'add one with `butlerctl login URL`'));
}

/** The rest of the user's file stays as it is. */
export function saveContext(
  env: NodeJS.ProcessEnv,
  { name, repo, team }: FleetContext,
  { makeCurrent }: { makeCurrent: boolean },
): Promise<void> {
  const path = userConfigFile(env);
  return whileLocked(path, async () => {
    const isFirst = !readUserConfig(env).repo;
    const document = parseDocument(existsSync(path) ? decode(await readFile(path)) : '');
    if (makeCurrent || isFirst) document.set('repo', repo);
    if (!document.get('contexts')) document.delete('contexts');
    document.setIn(['contexts', name, 'repo'], repo);
    if (team) document.setIn(['contexts', name, 'team'], team);
    else document.deleteIn(['contexts', name, 'team']);
    await writePrivateFile(path, document.toString({ lineWidth: 0 }));
  });
}

const nameTaken = (name: string, repo: string): ButlerError =>
  new ButlerError(`the context ${name} is another fleet's, in ${repo}`, 'choose another name with --name');

async function originOf(workspace: Workspace): Promise<string | undefined> {
  const repository = existsSync(workspace.root) ? await workspace.findRepository() : undefined;
  const url = await repository?.remoteUrl();
  return url && `${withoutCredentials(url).replace(/(\.git)?\/*$/, '')} ${repository?.prefix}`;
}

async function isSameFleet(workspace: Workspace, folder: string): Promise<boolean> {
  const [one, other] = await Promise.all([originOf(workspace), originOf(new Workspace(folder, workspace.environment))]);
  return !!one && one === other;
}

/** The context of a checkout that the user has already. */
export async function contextOfCheckout(workspace: Workspace, wantedName?: string): Promise<FleetContext> {
  const config = readUserConfig(workspace.environment.env);
  const known = contextAt(config, workspace.root);
  if (known && wantedName && wantedName !== known.name) {
    throw new ButlerError(`this checkout is the context ${known.name} already`, 'leave out --name');
  }
  if (known) return known;
  const name = wantedName ?? (await workspace.settings()).name;
  const other = config.contexts.find((each) => each.name === name && existsSync(each.repo));
  if (!other) return { name, repo: workspace.root };
  if (await isSameFleet(workspace, other.repo)) return other;
  throw nameTaken(name, other.repo);
}

export interface CloneRequest {
  readonly url: string;
  readonly name?: string;
  /** The fleet's folder, where the repository holds several. */
  readonly path?: string;
  readonly branch?: string;
}

async function fleetFolderIn(git: Git, { url, path }: CloneRequest): Promise<string> {
  const files = (await git.text(['ls-files', '-z'])).split('\0');
  const folders = files.filter((file) => posix.basename(file) === SETTINGS_FILE).map((file) => posix.dirname(file));
  const fleets = folders.filter((folder) => !/(^|\/)fleet\/(platform|teams|clusters)(\/|$)/.test(folder));
  const wanted =
    path === undefined ? fleets : fleets.filter((folder) => folder === posix.join(path, '.').replace(/\/$/, ''));
  if (wanted[0] && wanted.length === 1) return wanted[0];
  const place = withoutCredentials(url);
  if (fleets.length === 0) throw new ButlerError(`${place} has no ${SETTINGS_FILE}`, 'check the URL, or pass --branch');
  throw new ButlerError(
    path ? `${place} has no fleet in ${path}` : `${place} holds several fleets`,
    `pass --path with one of: ${fleets.join(', ')}`,
  );
}

/** Clones the fleet under ~/.butler, unless a context has it already. */
export async function contextOfUrl(request: CloneRequest, environment: Environment): Promise<FleetContext> {
  const { cwd, env, notify } = environment;
  const clones = join(userFolder(env), 'fleets');
  await makePrivateFolder(clones);
  const draft = await mkdtemp(join(clones, '.clone-'));
  try {
    notify(`Cloning ${withoutCredentials(request.url)}`);
    const branch = request.branch ? [`--branch=${request.branch}`] : [];
    const { status, stderr } = await new Git(cwd, env).attempt([
      'clone',
      '--quiet',
      ...branch,
      '--',
      request.url,
      draft,
    ]);
    if (status !== 0) throw new ButlerError(`cannot clone it: ${stderr}`, 'check the URL and your Git credentials');
    const folder = await fleetFolderIn(new Git(draft, env), request);
    const cloned = new Workspace(join(draft, folder), environment);
    const name = request.name ?? (await cloned.settings()).name;

    const known = readUserConfig(env).contexts.find((each) => each.name === name && existsSync(each.repo));
    const context = known ?? { name, repo: join(clones, name, folder) };
    if (!known && !existsSync(join(clones, name))) {
      await rename(draft, join(clones, name));
      return context;
    }
    if (!(await isSameFleet(cloned, context.repo))) throw nameTaken(name, context.repo);
    // Only our own clone is brought up to date, and only where that loses nothing.
    if (context.repo.startsWith(clones)) await new Git(context.repo, env).attempt(['pull', '--quiet', '--ff-only']);
    return context;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
