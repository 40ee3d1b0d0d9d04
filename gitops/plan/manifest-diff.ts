import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { withoutPrivateKeys } from '../../lib/text.js';
import type { FileChanges, Snapshot } from '../layout.js';

/** Before the comparison, whose context could start in the middle of a key. */
const textOf = (content?: Buffer | string | null): string => withoutPrivateKeys(content?.toString() ?? '');

type Content = Buffer | string | null | undefined;

export function fileDiff(path: string, old: Content, now: Content): string {
  const names = [old ? `a/${path}` : '/dev/null', now ? `b/${path}` : '/dev/null'] as const;
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(...names, textOf(old), textOf(now), undefined, undefined, options);
}

/** The change to rendered/ as a unified diff. */
export async function manifestDiff(base: Snapshot, rendered: FileChanges): Promise<string> {
  const paths = [...rendered.keys()].sort();
  const before = await base.read(paths);
  return paths.map((path) => fileDiff(path, before.get(path), rendered.get(path))).join('');
}
