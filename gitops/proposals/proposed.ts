import { isDeepStrictEqual } from 'node:util';
import type { Manifest } from '../../constructs/manifest.js';
import type { Resource } from '../../crds/kinds.js';
import type { PullRequest } from '../forges/forge.js';
import type { CommitTree } from '../git/commit-tree.js';
import { documentsOf } from '../intent/documents.js';
import { isIntentFile } from '../intent/load.js';
import { withNamespace } from '../intent/placement.js';
import { SourceFile } from '../intent/source-file.js';
import { INTENT_FOLDER, isUnder, SETTINGS_FILE, teamOfFile } from '../layout.js';
import { unambiguous } from '../merge/readings.js';
import type { Connection } from '../workspace.js';

export interface ProposedResource {
  readonly resource: Resource;
  readonly pullRequest: PullRequest;
}

/** Each proposal takes a few Git processes to read. */
const AT_ONCE = 8;

/** The objects in these files of a commit, each with the namespace that it will have. */
export async function objectsIn(
  tree: CommitTree,
  paths: readonly string[],
  defaultNamespace: string,
  only?: 'resource',
): Promise<Manifest[]> {
  const wanted = paths.filter((path) => isUnder(path, INTENT_FOLDER) && isIntentFile(path));
  const files = [...unambiguous(await tree.read([SETTINGS_FILE, ...wanted]))].filter(
    ([path]) => path !== SETTINGS_FILE,
  );
  return files.flatMap(([path, bytes]) =>
    documentsOf(new SourceFile(path, bytes)).flatMap(({ content }) => {
      if (!content || (only && content.type !== only)) return [];
      return content.type === 'other'
        ? content.object
        : withNamespace(content.object, teamOfFile(path), defaultNamespace);
    }),
  );
}

/** What one proposal adds or changes, as it would have it. */
export async function resourcesProposedBy(
  { repository, base }: Pick<Connection, 'repository' | 'base'>,
  pullRequest: PullRequest,
  defaultNamespace: string,
): Promise<{ resources: Resource[]; ancestor: string } | undefined> {
  // One that was opened since the fetch has no commit here yet.
  const ancestor = await repository.git.ask(['merge-base', base.commit, pullRequest.headCommit]);
  if (!ancestor) return undefined;
  const head = repository.at(pullRequest.headCommit);
  const files = [...(await head.changedSince(ancestor)).keys()];
  const read = (tree: CommitTree): Promise<Resource[]> =>
    objectsIn(tree, files, defaultNamespace, 'resource') as Promise<Resource[]>;
  const [old, now] = await Promise.all([read(repository.at(ancestor)), read(head)]);
  return { ancestor, resources: now.filter((resource) => !old.some((other) => isDeepStrictEqual(other, resource))) };
}

/** What each open proposal adds or changes. */
export async function proposedResources(connection: Connection, defaultNamespace: string): Promise<ProposedResource[]> {
  const found: ProposedResource[] = [];
  const read = async (pullRequest: PullRequest): Promise<ProposedResource[]> => {
    const { resources = [] } = (await resourcesProposedBy(connection, pullRequest, defaultNamespace)) ?? {};
    return resources.map((resource) => ({ resource, pullRequest }));
  };
  const open = await connection.forge.list();
  for (let start = 0; start < open.length; start += AT_ONCE)
    found.push(...(await Promise.all(open.slice(start, start + AT_ONCE).map(read))).flat());
  return found;
}
