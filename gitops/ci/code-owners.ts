// A fleet's part of CODEOWNERS: a marked block, so that other fleets and other people's rules share the file.
import { posix } from 'node:path';
import type { Fleet } from '../../apps/fleet.js';
import { ownerNameOf } from '../../crds/imported.js';
import { compareText } from '../../lib/data.js';
import { INTENT_FOLDER, RENDERED_FOLDER, SETTINGS_FILE, teamFolder } from '../layout.js';
import type { OwnersSyntax } from './ci.js';
import { platformOwners, teamOwners } from './owners.js';
import { hasAutoApproval } from '../gate/auto-approval.js';

/** They are repeated on many lines, and a forge asks each of them for a review. */
const MOST_BORROWED = 50;

const OF_THE_PLATFORM = [SETTINGS_FILE, '.butler/', '.gitattributes', `${INTENT_FOLDER}/`, `${RENDERED_FOLDER}/`];

/** Imported clusters may be in a namespace of another name, which other teams may share. */
const elsewhere = ({ namespace, name }: { namespace?: string; name: string }): string[] => [
  `${RENDERED_FOLDER}/clusters/${namespace}/${name}/`,
  `${RENDERED_FOLDER}/namespaces/${namespace}/cluster-${name}.yaml`,
];

const ofTeam = (team: string, resources: Fleet['resources']): string[] => [
  `${teamFolder(team)}/`,
  ...['clusters', 'namespaces', 'secrets', 'copies'].map((kind) => `${RENDERED_FOLDER}/${kind}/${team}/`),
  ...resources
    .all('TenantCluster')
    .filter((each) => each.metadata.namespace !== team && ownerNameOf(each) === team)
    .flatMap(({ metadata }) => elsewhere(metadata))
    .sort(compareText),
];

/** Flux prunes whatever one of these lists, in the fleet's folder or any above it. */
const ignoreFiles = (folder: string): string[] => [
  ...(folder === '.' ? [] : ignoreFiles(posix.dirname(folder))),
  posix.join(folder, '.sourceignore'),
];

const opening = (fleet: string): string => `# Butler fleet ${fleet}: \`butleradm repo sync\` writes this block.`;
const closing = (fleet: string): string => `# End of Butler fleet ${fleet}.`;
const BLOCK = /^# Butler fleet ([\w-]+):[^]*?^# End of Butler fleet \1\./gm;

/** No escape keeps a line break inside a rule, so a wildcard stands for it. */
export const globPattern = (path: string): string =>
  `/${path.replace(/[\s#*?[\]\p{Cc}]/gu, (each) => (/\p{Cc}/u.test(each) ? '?' : `\\${each}`))}`;

/** Platform admins are on every line, so that a team of one, or one whose members have left, is never stuck. */
function rulesOf(fleet: Fleet, syntax: OwnersSyntax, gatePaths: readonly string[]): string[] {
  const { resources, intent, config } = fleet;
  const admins = platformOwners(resources);
  const inFleet = (path: string): string => posix.join(intent.settings.path ?? '', path);
  const teams = resources.all('Team').toSorted((a, b) => compareText(a.metadata.name, b.metadata.name));
  const borrowed = [...new Set([...admins, ...teams.flatMap((team) => teamOwners(resources, team))])].slice(
    0,
    MOST_BORROWED,
  );
  const rules = (paths: readonly string[], logins: readonly string[], team = ''): string[] => {
    const approver = (hasAutoApproval(team, fleet) && config.autoApproval?.forgeLogin) || [];
    const own = new Set([...logins, ...admins]);
    // Nobody may approve their own change, so a path with one owner borrows others.
    const owners = [...(own.size === 1 ? borrowed : own)].concat(approver).map((login) => `@${login}`);
    return owners.length > 0 ? paths.map((path) => [syntax.pattern(path), ...owners].join(' ')) : [];
  };
  // Where the last match wins, the teams must come last.
  return [
    ...rules([...syntax.searched, ...gatePaths, ...ignoreFiles(inFleet('.')), ...OF_THE_PLATFORM.map(inFleet)], []),
    ...teams.flatMap((team) =>
      rules(ofTeam(team.metadata.name, resources).map(inFleet), teamOwners(resources, team), team.metadata.name),
    ),
  ];
}

/** Whether the file has a rule for exactly this path, other than in this fleet's block. */
export function isOwnedElsewhere(text: string, fleet: string, syntax: OwnersSyntax, path: string): boolean {
  const others = text.replace(BLOCK, (block, name) => (name === fleet ? '' : block));
  return others.split('\n').some((line) => line.startsWith(`${syntax.pattern(path)} `));
}

export function withCodeOwners(text: string, fleet: Fleet, syntax: OwnersSyntax, gatePaths: readonly string[]): string {
  const { name } = fleet.intent.settings;
  const lines = [opening(name), syntax.heading?.(name) ?? [], rulesOf(fleet, syntax, gatePaths), closing(name)];
  const block = lines.flat().join('\n');
  if (![...text.matchAll(BLOCK)].some(([, other]) => other === name))
    return `${text.trim() ? `${text.trimEnd()}\n\n` : ''}${block}\n`;
  return text.replace(BLOCK, (found, other) => (other === name ? block : found));
}

/** The owners that the file names for any fleet, since they all share the branch's protection. */
export function ownersIn(text: string): string[] {
  const blocks = [...text.matchAll(BLOCK)].map(([block]) => block).join('\n');
  return [...new Set(blocks.match(/(?<=[^\\] @)\S+/g))].sort(compareText);
}
