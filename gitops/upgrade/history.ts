import { posix } from 'node:path';
import type { LooseManifest } from '../../constructs/manifest.js';
import { getAt } from '../../lib/data.js';
import type { Repository } from '../git/repository.js';
import { INTENT_FOLDER, type Snapshot } from '../layout.js';
import { renderedObjects } from '../render/read.js';
import { UPGRADED_FROM } from '../releases/installation.js';

const MOST_COMMITS = 10;

const isInstallation = (path: string): boolean =>
  path.startsWith('rendered/platform/') && posix.basename(path).startsWith('butlerinstallation_');

/** Butler's own CRDs. */
export const renderedDefinitions = (tree: Snapshot): Promise<LooseManifest[]> =>
  renderedObjects(tree, (path) => path.startsWith('rendered/platform/base/customresourcedefinition_'));

/** The CRDs just before the upgrade from this release. An older tool wrote them, so only Git still has them. */
export async function definitionsBeforeUpgrade(
  repository: Repository,
  version: string,
): Promise<unknown[] | undefined> {
  const base = await repository.findBase();
  if (!base) return undefined;
  const search = ['log', '--first-parent', '--format=%P', `--max-count=${MOST_COMMITS}`, `-G${UPGRADED_FROM}`];
  const intent = posix.join(repository.prefix, INTENT_FOLDER);
  const log = await repository.git.ask([...search, '--no-patch', base.commit, '--', intent]);
  for (const parent of log?.match(/^\w+/gm) ?? []) {
    const tree = repository.at(parent);
    const [installation] = await renderedObjects(tree, isInstallation);
    if (getAt(installation, ['spec', 'version']) === version) return renderedDefinitions(tree);
  }
  return undefined;
}
