// For an auditor: when the fleet changed, who asked, who approved, and what that did to machines.
import { posix } from 'node:path';
import { clusterFolder } from '../../apps/units/unit.js';
import { qualifiedName } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import type { ForgeServices, MergedPullRequest } from '../forges/forge.js';
import { sameName } from '../gate/author-roles.js';
import { signedCommitIn, verifiedRequest } from '../gate/signature.js';
import { isConsole } from '../gate/signed-author.js';
import { CommitTree } from '../git/commit-tree.js';
import type { FleetView } from '../inventory.js';
import { INTENT_FOLDER, isUnder, RENDERED_FOLDER, SETTINGS_FILE } from '../layout.js';
import { placeOf, selectOne, type ClusterSelector } from '../operations/find.js';
import { totalOf, type Plan } from '../plan/plan.js';
import { emergenciesIn } from '../proposals/emergency.js';
import { planBetween } from '../proposals/seen.js';
import { mergesOn, type Merge, type MergeFilter } from './merges.js';

export interface HistoryEntry extends Omit<Merge, 'parent'> {
  /** Who says so of the people. A commit's message is only the word of whoever wrote it. */
  readonly source: 'forge' | 'commit';
  /** Worked out from what the commit did to rendered/, whatever its message says. Machines that wait for a resume count there. */
  readonly plan: Plan;
}

export interface HistoryRequest extends Omit<MergeFilter, 'paths'> {
  readonly cluster?: ClusterSelector;
}

export function historyIn({ snapshot }: FleetView): CommitTree {
  if (snapshot instanceof CommitTree) return snapshot;
  throw new ButlerError(
    'the fleet has no history, since its base branch has no commit here',
    'commit the fleet, or fetch it',
  );
}

/** A cluster that has been swept away is only in the history. */
async function folderOf(view: FleetView, selector: ClusterSelector): Promise<string> {
  const { git, commit, prefix } = historyIn(view);
  const name = selector.name.split('/').at(-1) ?? '';
  const pattern = `:(glob)${posix.join(prefix.replace(/[*?[\\]/g, '\\$&'), clusterFolder('*', name), 'cluster.yaml')}`;
  const args = [
    'log',
    '--first-parent',
    '--diff-filter=D',
    '--no-renames',
    '--name-only',
    '--format=',
    commit,
    '--',
    pattern,
  ];
  const gone = /^[a-z0-9.-]+$/.test(name) ? await git.text(args, { env: { GIT_LITERAL_PATHSPECS: '0' } }) : '';
  const all = [
    ...gone
      .split('\n')
      .filter(Boolean)
      .map((path) => ({ name, namespace: path.split('/').at(-3) })),
    ...view.loaded.fleet.clusters.map(({ cluster }) => placeOf(cluster)),
  ];
  const { namespace = '' } = selectOne(
    [...new Map(all.map((each) => [qualifiedName(each), each])).values()],
    (each) => each,
    selector,
  );
  return clusterFolder(namespace, name);
}

/** The forge knows only the console's account, but the console has signed who asked it. */
async function askerOf(view: FleetView, { author, headCommit }: MergedPullRequest, merge: Merge): Promise<string> {
  const { fleet } = view.loaded;
  if (!isConsole(author, fleet)) return author;
  await view.connection?.repository.fetchCommit(headCommit);
  const base = historyIn(view);
  const signed =
    merge.parent && (await base.git.commitOf(headCommit)) && (await signedCommitIn(base.at(merge.parent), headCommit));
  const request = signed ? verifiedRequest(signed.message, fleet.config.console?.signingKeys ?? []) : undefined;
  return request?.email ?? merge.askedBy ?? author;
}

/** A merge by the forge's button, or by auto-merge, has a message that Butler could not complete. */
async function byForge(view: FleetView, services: ForgeServices, merge: Merge): Promise<Partial<HistoryEntry>> {
  const found = await services.mergedWith(merge.commit);
  if (!found) return {};
  const { id, title, mergedBy } = found;
  // `pr merge` names the merger, and only the approvals that counted.
  const isRecorded = !!merge.mergedBy;
  const given = [...new Set((await services.approvals(id)).map(({ login }) => login))];
  const approvedBy = given.filter((login) => !isRecorded || merge.approvedBy.includes(login));
  const comments = isRecorded ? [] : await services.comments(id);
  const emergency =
    merge.emergency ?? emergenciesIn(comments, found).find(({ login }) => sameName(mergedBy, login))?.reason;
  return {
    source: 'forge',
    pullRequest: id,
    title,
    askedBy: await askerOf(view, found, merge),
    approvedBy,
    mergedBy,
    emergency,
  };
}

/** Newest first. */
export async function historyOf(
  view: FleetView,
  { cluster, ...filter }: HistoryRequest,
  notify: (message: string) => void,
): Promise<HistoryEntry[]> {
  const base = historyIn(view);
  const folder = cluster && (await folderOf(view, cluster));
  const merges = await mergesOn(base, {
    ...filter,
    paths: folder ? [folder] : [SETTINGS_FILE, INTENT_FOLDER, RENDERED_FOLDER],
  });
  const isShallow = (await base.git.text(['rev-parse', '--is-shallow-repository'])) === 'true';
  if (isShallow) notify('This clone lacks the older commits. `git fetch --unshallow` gets them.');
  const nothing = await base.git.text(['hash-object', '-t', 'tree', '--stdin'], { input: '' });
  const sync = folder?.replace(/^rendered\/clusters\/(.*)\/(.*)$/, 'rendered/namespaces/$1/cluster-$2.yaml');
  const only = folder ? (path: string): boolean => isUnder(path, folder) || path === sync : undefined;
  let services = view.connection?.forge.services;
  const entries: HistoryEntry[] = [];
  for (const merge of merges.filter(({ parent }) => parent ?? !isShallow)) {
    const { parent = nothing, ...recorded } = merge;
    const told =
      services &&
      (await byForge(view, services, merge).catch((error: unknown) => {
        if (!(error instanceof ButlerError)) throw error;
        notify(`The rest goes by the commits alone, since the forge did not answer: ${error.message}`);
        return (services = undefined);
      }));
    const plan = await planBetween(base, parent, merge.commit, { only });
    const changes = plan.changes.map((each) => (each.isDeferred ? { ...each, pools: [] } : each));
    const totals = totalOf(changes.flatMap(({ pools }) => pools));
    entries.push({ ...recorded, source: 'commit', ...told, plan: { ...plan, changes, totals } });
  }
  return entries;
}
