import { parentPort } from 'node:worker_threads';
import { writeFiles, type NewFile } from './file-writer.js';

parentPort?.on('message', (files: NewFile[]) => {
  writeFiles(files);
  parentPort?.postMessage('written');
});
