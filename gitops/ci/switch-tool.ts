// The gate runs the base's tool. Only a platform admin's upgrade is judged by the version that it moves to.
import { join } from 'node:path';
import valid from 'semver/functions/valid.js';
import { ButlerError } from '../../lib/errors.js';
import { run } from '../../lib/node/programs.js';
import { readableSource } from '../gate/applied.js';
import { standingOf } from '../gate/author-roles.js';
import { baselineOf } from '../gate/baseline.js';
import { isConsole } from '../gate/signed-author.js';
import type { CommitTree } from '../git/commit-tree.js';
import { inScratchFolder } from '../git/commit.js';
import { withoutCredentials } from '../git/git.js';
import { loadFleet } from '../intent/load.js';
import { SETTINGS_FILE } from '../layout.js';
import { pinIn } from '../merge/readings.js';
import { isNewerThanThisTool, TOOL_VERSION } from '../tool.js';
import type { Environment } from '../workspace.js';
import { NPM_INSTALL } from './steps.js';

/** A Git source is built as it is installed. */
const INSTALL_MINUTES = 15;

export interface OtherTool {
  readonly version: string;
  /** What npm installs. */
  readonly source: string;
}

/** A source that names one commit stands for its repository, whose tags name the other versions. */
function sourceOf(version: string, source = ''): string {
  if (source.includes('{version}')) return source.replaceAll('{version}', version);
  if (/^git(\+\w+)?:/.test(source)) return `${source.replace(/#.*/, '')}#semver:${version}`;
  throw new ButlerError(
    `the base's tool.source does not say where to get Butler ${version}`,
    'first merge a tool.source that has {version} in it, or that installs the new version',
  );
}

/** The tool that must judge `head`, if that is not this one. Its source is always the base's. */
export async function toolFor(head: CommitTree, base: CommitTree, login?: string): Promise<OtherTool | undefined> {
  const ancestor = base.at(await base.git.mergeBase(base.commit, head.commit));
  const [old, { version, source }] = [
    pinIn(await ancestor.read([SETTINGS_FILE])),
    pinIn(await head.read([SETTINGS_FILE])),
  ];
  if (typeof version !== 'string' || valid(version) !== version || version === TOOL_VERSION) return undefined;
  // A base whose source installs too old a Butler is repaired by a new source alone.
  if (version === old.version && (source === old.source || !isNewerThanThisTool(version))) return undefined;

  const { fleet } = await baselineOf(base, loadFleet((await readableSource(base)).source));
  const { resources, intent } = fleet;
  if (!login || isConsole(login, fleet) || standingOf({ login }, resources).status !== 'platform-admin') {
    throw new ButlerError(
      `this change moves the fleet to Butler ${version}, which only a platform admin may do`,
      login ? `put tool.version back in ${SETTINGS_FILE}` : 'pass --author',
    );
  }
  if (source === old.source && !String(source).includes('{version}')) {
    throw new ButlerError(
      `tool.source would still install the old Butler, which could not read the fleet once it is at ${version}`,
      `change tool.source in ${SETTINGS_FILE} too`,
    );
  }
  return { version, source: sourceOf(version, intent.settings.tool?.source) };
}

/** Installs it aside, runs its `butlerctl` on this process's streams, and gives its exit code. */
export function runTool(
  { version, source }: OtherTool,
  args: readonly string[],
  { cwd, env, notify }: Environment,
): Promise<number> {
  return inScratchFolder(async (folder) => {
    const shown = withoutCredentials(source);
    notify(`Switching to Butler ${version}, from ${shown}`);
    const { timedOut } = await run('sh', ['-c', `${NPM_INSTALL}\nnpm_install "$1"`, 'sh', source], {
      cwd: folder,
      env,
      stdio: ['ignore', 2, 2],
      timeoutSeconds: INSTALL_MINUTES * 60,
      killSignal: 'SIGKILL',
    });
    if (timedOut)
      throw new ButlerError(`npm did not install ${shown} in ${INSTALL_MINUTES} minutes`, 'run this job again');
    const program = join(folder, 'node_modules/.bin/butlerctl');
    // Any other version would switch again, for ever.
    if ((await run(program, ['--version'], { env })).stdout.toString().trim() !== version) {
      throw new ButlerError(
        `Butler ${version} could not be installed from ${shown}`,
        'publish it there, or first merge a tool.source that installs it',
      );
    }
    return (await run(program, args, { cwd, env, stdio: ['inherit', 'inherit', 'inherit'] })).exitCode ?? 1;
  });
}
