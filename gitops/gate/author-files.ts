// The role that it takes to change a file, apart from the objects in it.
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ForgeType } from '../../crds/fleet-settings.js';
import type { CommitTree } from '../git/commit-tree.js';
import { isIntentFile, type LoadedFleet } from '../intent/load.js';
import { splitDocuments } from '../intent/rewrite.js';
import { isUnder, RENDERED_FOLDER, teamOfFile, type Snapshot } from '../layout.js';
import type { Need } from './author-objects.js';
import type { ChangeUnderReview } from './rule.js';

/** Where each forge looks for workflows and reviewers, from the repository's root. A folder ends with a slash. */
const FORGE_PLACES: Readonly<Record<ForgeType, readonly string[]>> = {
  git: [],
  github: ['.github/', 'CODEOWNERS', 'docs/CODEOWNERS'],
  gitlab: ['.gitlab/', '.gitlab-ci.yml', 'CODEOWNERS', 'docs/CODEOWNERS'],
  gitea: ['.gitea/', 'CODEOWNERS', 'docs/CODEOWNERS'],
};

/** Those of every forge count, as a repository may be mirrored to another. The last two decide the tool. */
const GATE_PLACES = [...Object.values(FORGE_PLACES).flat(), '.butler/', '.npmrc'];

const isInCiFolder = (path: string): boolean =>
  GATE_PLACES.some((place) => place.endsWith('/') && path.startsWith(place));

const withLineFeeds = (text: string): string => text.replaceAll('\r\n', '\n');

/** Whether a path, from the fleet, is one where a forge, Git or Flux looks for instructions. */
export function maySteerGate(path: string, prefix: string): boolean {
  const fromRoot = posix.join(prefix, path);
  return (
    GATE_PLACES.includes(fromRoot) || isInCiFolder(fromRoot) || /^(\.\.\/)*\.(gitattributes|sourceignore)$/.test(path)
  );
}

/** Of the changed files, those that are this fleet's business: its own, and those outside that steer its gate. */
export async function filesOfFleet(
  paths: readonly string[],
  fleetName: string,
  base: CommitTree,
  head: Snapshot,
): Promise<string[]> {
  const outside = paths.filter((path) => path.startsWith('../') && maySteerGate(path, base.prefix));
  const versions = await Promise.all([base.read(outside), head.read(outside)]);
  // Other fleets and programs keep their workflows in the same folder.
  const namesGate = new RegExp(`butler\\W{1,3}${fleetName}(?![\\w-])`, 'i');
  const isOurs = (path: string): boolean =>
    !isInCiFolder(posix.join(base.prefix, path)) ||
    path.endsWith('/CODEOWNERS') ||
    [path, ...versions.map((files) => files.get(path)?.toString() ?? '')].some((text) => namesGate.test(text));
  return [...paths.filter((path) => !path.startsWith('../')), ...outside.filter(isOurs)];
}

/** Manifests in rendered/ must follow from the intent, so they are left out. Notes there are not. */
export function changedFiles({ before, after, rendered, touchedFiles = [] }: ChangeUnderReview): string[] {
  const differs = (path: string): boolean => {
    const [old, now] = [before, after].map(({ source }) => source.files.get(path));
    if (!old || !now) return !path.includes('/node_modules/');
    return !old.equals(now) && withLineFeeds(old.toString('latin1')) !== withLineFeeds(now.toString('latin1'));
  };
  const sources = new Set([...before.source.files.keys(), ...after.source.files.keys()]);
  return [...new Set([...[...sources].filter(differs), ...touchedFiles])].filter(
    (path) => !isUnder(path, RENDERED_FOLDER) || !(rendered.has(path) || path.endsWith('.yaml')),
  );
}

/** A team's folder is its operators', as far as it holds intent and notes: nothing that is run or obeyed. */
export function needOfFile(path: string): Need {
  const team = teamOfFile(path);
  return team && (isIntentFile(path) || /\.(md|txt)$/i.test(path)) ? { team, role: 'operator' } : { team };
}

/** Whether a file of the platform differs only inside the documents of these Teams. */
export function differsOnlyInTeams(path: string, teams: readonly string[], change: ChangeUnderReview): boolean {
  const rest = ({ objects }: LoadedFleet): string[] | undefined => {
    const own = teams.flatMap((team) => objects.get(`Team ${team}`)?.document ?? []);
    const inFile = own.filter(({ file }) => file.path === path);
    if (!inFile[0]) return undefined;
    return splitDocuments(inFile[0].file.text).map((piece, position) =>
      inFile.some(({ index }) => index === position) ? '' : withLineFeeds(piece),
    );
  };
  const old = rest(change.before);
  return !!old && isDeepStrictEqual(old, rest(change.after));
}
