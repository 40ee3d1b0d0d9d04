import { posix } from 'node:path';
import { getAt } from '../../crds/data.js';
import type { CommitTree } from '../git/commit-tree.js';
import type { Repository } from '../git/repository.js';
import { INTENT_FOLDER } from '../layout.js';
import { renderedObjects } from '../render/read.js';
import { UPGRADED_FROM } from './installation.js';

const MOST_COMMITS = 10;

const rendered = (tree: CommitTree, kind: string): Promise<unknown[]> =>
  renderedObjects(tree, (path) => path.startsWith('rendered/platform/') && posix.basename(path).startsWith(`${kind}_`));

/** The CRDs just before the upgrade from this release. An older tool wrote them, so only Git still has them. */
export async function definitionsBeforeUpgrade(
  repository: Repository,
  version: string,
): Promise<unknown[] | undefined> {
  const base = await repository.findBase();
  const search = ['log', '--first-parent', '--format=%P', `--max-count=${MOST_COMMITS}`, `-G${UPGRADED_FROM}`];
  const log =
    base &&
    (await repository.git.ask([
      ...search,
      '--no-patch',
      base.commit,
      '--',
      posix.join(repository.prefix, INTENT_FOLDER),
    ]));
  for (const parent of log?.match(/^\w+/gm) ?? []) {
    const tree = repository.at(parent);
    const [installation] = await rendered(tree, 'butlerinstallation');
    if (getAt(installation, ['spec', 'version']) === version) return rendered(tree, 'customresourcedefinition');
  }
  return undefined;
}
