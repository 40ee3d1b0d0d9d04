import { qualifiedName } from '../../crds/kinds.js';
import { decode } from '../../lib/encoding.js';
import { findLivingCluster, type ClusterSelector } from './find.js';
import type { Operation, Summary } from './operation.js';
import { shortHash } from './wording.js';

/** Hands the text of the cluster's file to `edit`, and proposes what comes back. */
export const editClusterFile =
  (selector: ClusterSelector, edit: (text: string, path: string) => Promise<string>): Operation =>
  async (context) => {
    const { source } = findLivingCluster(context, selector);
    const path = context.draft.fileOf(source);
    const edited = await edit(decode(context.source.files.get(path) ?? Buffer.alloc(0)), path);
    context.draft.write(path, edited);
    const name = qualifiedName(source.metadata);
    return { title: `Edit cluster ${name}`, topic: ['edit', name, shortHash(edited)], clusters: [name] };
  };

/** Several operations on different fields, as one pull request. */
export const together =
  (operations: readonly Operation[]): Operation =>
  async (context) => {
    const summaries: Summary[] = [];
    for (const operation of operations) summaries.push(await operation(context));
    return {
      title: summaries.map(({ title }) => title).join('; '),
      topic: summaries.flatMap(({ topic }) => topic),
      clusters: [...new Set(summaries.flatMap(({ clusters = [] }) => clusters))],
    };
  };
