import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { WorkingTree } from '../../gitops/working-tree.js';
import { scratch } from '../support/cli.js';
import { filesIn } from '../support/fleet.js';

/** Enough for another thread to write them, and for the first to wait for it. */
const many = Array.from({ length: 2600 }, (_, index): [string, string] => [
  `rendered/${index % 70}/${index}`,
  `é${index}`,
]);

it('writes every one of thousands of files', async () => {
  const { folder } = scratch();
  await new WorkingTree(folder).write(new Map<string, Buffer | string>([['fleet/a', Buffer.from('bytes')], ...many]));
  expect(filesIn(folder)).toEqual({ 'fleet/a': 'bytes', ...Object.fromEntries(many) });
  expect(readdirSync(folder)).toEqual(['fleet', 'rendered']);
});

it.each([0, 2499, 2600])('leaves the tree as it was if file %d cannot be written', async (index) => {
  const { folder } = scratch();
  const files = new Map(many.toSpliced(index, 0, [`rendered/${'x'.repeat(300)}`, '']));
  await expect(new WorkingTree(folder).write(files)).rejects.toThrow(/^cannot write to .*ENAMETOOLONG/);
  expect(readdirSync(folder)).toEqual([]);
});

it('leaves the tree as it was if synthesis fails half way', async () => {
  const { folder } = scratch();
  async function* failing() {
    yield* many.slice(0, 1000);
    throw new Error('two files clash');
  }
  await expect(new WorkingTree(folder).write(failing())).rejects.toThrow('two files clash');
  expect(readdirSync(folder)).toEqual([]);
});
