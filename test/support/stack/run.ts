import { isRoot } from '../lab/install.js';

/** What `test/stack/run.js` made for this run. */
export const run: { folder: string; logs: string; groups: string[] } = JSON.parse(process.env.BUTLER_STACK ?? '{}');

export function whyNoStack() {
  if (!process.env.BUTLER_TEST_REGISTRY) return 'BUTLER_TEST_REGISTRY names no registry';
  if (!isRoot) return 'test hosts need root';
  return run.folder ? undefined : 'it runs only through `npm run test:stack`';
}
