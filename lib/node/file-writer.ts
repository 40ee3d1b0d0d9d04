// Creating thousands of files is a tenth of a first synthesis, so another thread does that while this one renders.
import { on } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Worker } from 'node:worker_threads';

export type NewFile = readonly [path: string, content: Uint8Array | string];

/** Fewer are written sooner than a thread starts. */
const BATCH = 250;
/** So that a slow disk does not fill the memory. */
const MOST_BATCHES_WAITING = 8;

export function writeFiles(files: readonly NewFile[]): void {
  for (const folder of new Set(files.map(([path]) => dirname(path)))) mkdirSync(folder, { recursive: true });
  for (const [path, content] of files) writeFileSync(path, content);
}

/** However it ends, nothing is being written any more by then. `script` is the thread's module. */
export async function writeAll(files: AsyncIterable<NewFile>, script: string): Promise<void> {
  let thread: { worker: Worker; receipts: AsyncIterator<unknown> } | undefined;
  let [batch, waiting]: [NewFile[], number] = [[], 0];
  try {
    for await (const file of files) {
      if (batch.push(file) < BATCH) continue;
      if (!thread) {
        const worker = new Worker(script, { execArgv: [] });
        thread = { worker, receipts: on(worker, 'message') };
      }
      thread.worker.postMessage(batch);
      batch = [];
      for (waiting++; waiting > MOST_BATCHES_WAITING; waiting--) await thread.receipts.next();
    }
    writeFiles(batch);
    for (; waiting > 0; waiting--) await thread?.receipts.next();
  } finally {
    await thread?.worker.terminate();
  }
}
