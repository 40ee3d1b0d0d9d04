import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { withoutPrivateKeys } from '../../lib/text.js';
import type { FileChanges, Snapshot } from '../layout.js';

/** Before the comparison, whose context could start in the middle of a key. */
const textOf = (content?: Buffer | string | null): string => withoutPrivateKeys(content?.toString() ?? '');

/** The change to rendered/ as a unified diff. */
export async function manifestDiff(base: Snapshot, rendered: FileChanges): Promise<string> {
  const paths = [...rendered.keys()].sort();
  const before = await base.read(paths);
  const patches = paths.map((path) => {
    const [old, now] = [before.get(path), rendered.get(path)];
    const names = [old ? `a/${path}` : '/dev/null', now ? `b/${path}` : '/dev/null'] as const;
    const texts = [textOf(old), textOf(now)] as const;
    return createTwoFilesPatch(...names, ...texts, undefined, undefined, {
      context: 3,
      headerOptions: FILE_HEADERS_ONLY,
    });
  });
  return patches.join('');
}
