import type { CommitTree } from '../git/commit-tree.js';
import { mergeInto, type Merge } from '../git/merge.js';
import { isIntentFile } from '../intent/load.js';
import { INTENT_FOLDER, isUnder, RENDERED_FOLDER, SETTINGS_FILE } from '../layout.js';
import { mergeFields } from './merge-fields.js';

export const isIntent = (path: string): boolean => path === SETTINGS_FILE || isUnder(path, INTENT_FOLDER);

/** What a proposal has changed since `ancestor`, as changes to another commit. rendered/ is left out. */
export const carryOver = (proposal: CommitTree, ancestor: string, onto: CommitTree): Promise<Merge> =>
  mergeInto(onto, proposal, ancestor, {
    only: (path) => !isUnder(path, RENDERED_FOLDER),
    resolve: (path, versions) => (isIntent(path) && isIntentFile(path) ? mergeFields(path, versions) : undefined),
  });
