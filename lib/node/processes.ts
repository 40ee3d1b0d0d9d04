// Processes that may outlive the run that started them, and how a later run knows them again.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

function readOrNothing(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

function startTimeOf(pid: number): string | undefined {
  if (existsSync('/proc/self/stat')) {
    const fields = readOrNothing(`/proc/${pid}/stat`).split(') ').at(-1)?.split(' ') ?? [];
    const boot = readOrNothing('/proc/sys/kernel/random/boot_id').trim();
    return fields[19] && !/[ZX]/.test(fields[0] ?? '') ? `${boot}/${fields[19]}` : undefined;
  }
  const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' };
  // Not through programs.ts, which builds on this file and which every command would then have to load.
  const { stdout } = spawnSync('ps', ['-o', 'state=,lstart=', '-p', String(pid)], { encoding: 'utf8', env });
  return /^\s*[^Z\s]\S*\s+(.+)/.exec(stdout ?? '')?.[1]?.trim();
}

/** The id with the start time, since ids are used again. */
export const processMark = (pid: number): string => `${pid} ${startTimeOf(pid)}`;

/** The mark of a process that has ended, or whose start time cannot be read. */
export const bareMark = (pid: number): string => `${pid} undefined`;

/** The id of the process that this file marks, while it runs. */
export function markedProcess(markFile: string): number | undefined {
  const mark = readOrNothing(markFile);
  const pid = Number.parseInt(mark);
  return pid > 0 && startTimeOf(pid) && processMark(pid) === mark ? pid : undefined;
}

export async function endMarkedProcess(markFile: string): Promise<void> {
  for (let pid = markedProcess(markFile); pid; pid = markedProcess(markFile)) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
    await sleep(20);
  }
  rmSync(markFile, { force: true });
}

export function isOnPath(program: string, env: NodeJS.ProcessEnv): boolean {
  return (env.PATH ?? '').split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, program), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}
