import type { ProfileStanding, ProfileUse, ValueOrigin } from '../../gitops/profile-use.js';
import { oneLine, someOf } from '../../lib/text.js';
import { toYamlInOrder } from '../../lib/yaml.js';
import { tableOf, type Columns } from './table.js';

const behindIn = ({ clusters }: ProfileUse): string[] =>
  clusters.filter(({ state }) => state === 'behind').map(({ name }) => name);

export const PROFILE_COLUMNS: Columns<ProfileUse> = {
  NAME: ({ name }) => name,
  OWNER: ({ team }) => (team ? `team ${team}` : 'platform'),
  REVISION: ({ revision }) => revision,
  'K8S VERSION': ({ spec }) => spec.controlPlane?.version,
  CLUSTERS: ({ clusters }) => clusters.length,
  BEHIND: (use) => behindIn(use).length,
};

/** What is not the profile itself is a comment, so that all of it is fit for `profile update -f`. */
export function describeProfile(use: ProfileUse): string {
  const { name, revision, file, clusters, resource } = use;
  const behind = behindIn(use);
  const lines = [
    `Revision ${revision}, in ${file}.`,
    clusters.length > 0 ? `Used by ${someOf(clusters.map((each) => each.name))}.` : 'No cluster uses it.',
    ...(behind.length > 0
      ? [`Behind: ${someOf(behind)}. To move them: butleradm rollout --all --profile ${name}`]
      : []),
  ];
  return lines.map((line) => `# ${oneLine(line)}\n`).join('') + toYamlInOrder(resource);
}

export const profileCell = (profile: ProfileStanding | undefined): string | undefined =>
  profile && `${profile.name}${profile.isBehind ? ' (behind)' : ''}`;

export const describeStanding = (profile: ProfileStanding | undefined): string | undefined =>
  profile && `${profile.name}, revision ${profile.revision}${profile.isBehind ? `, behind ${profile.latest}` : ''}`;

const LONGEST_VALUE = 60;

function shown(value: unknown): string {
  const text = oneLine(typeof value === 'string' ? value : JSON.stringify(value));
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

export const originTable = (origins: readonly ValueOrigin[]): string =>
  tableOf(origins, { FIELD: ({ field }) => field, VALUE: ({ value }) => shown(value), FROM: ({ from }) => from });
