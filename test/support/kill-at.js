// Loaded into a command with --import: kills it just before its Nth change to a file that people would see.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

let left = Number(process.env.KILL_AT_STEP);
for (const name of ['renameSync', 'rmSync', 'rmdirSync']) {
  const real = fs[name];
  fs[name] = (path, ...rest) => {
    const isSeen = name === 'renameSync' || !path.includes('.butler-staging-');
    if (isSeen && --left === 0) process.kill(process.pid, 'SIGKILL');
    return real(path, ...rest);
  };
}
syncBuiltinESMExports();
