import { join } from 'node:path';
import { run } from '../../lib/node/programs.js';
import { TOOL_ROOT } from '../tool.js';
import type { ModuleReport } from './report.js';

const STANDARD_ERROR = 2;

/** In a process of their own, so that what they print, change or crash leaves the command alone. */
export async function runModules(root: string, files: readonly string[]): Promise<ModuleReport[]> {
  const host = join(TOOL_ROOT, 'dist/gitops/typescript/host.js');
  const { exitCode, signal, messages } = await run(process.execPath, [host, ...files], {
    cwd: root,
    stdio: ['ignore', STANDARD_ERROR, STANDARD_ERROR],
    ipc: true,
  });
  const reports = [...messages] as ModuleReport[];
  const file = files[reports.length];
  if (file === undefined) return reports;
  const message = `the app ended its process (${signal ?? `exit code ${exitCode}`})`;
  return [...reports, { file, failures: [{ message, help: 'let it run to its end, or throw an error' }] }];
}
