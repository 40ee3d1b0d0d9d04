// Records what cli/bin/launch.ts prints without loading a command.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { promisify } from 'node:util';

const requests = [['--help'], ...['bash', 'zsh', 'fish'].map((shell) => ['completion', shell])];

for (const program of ['butlerctl', 'butleradm']) {
  await Promise.all(
    requests.map(async (args) => {
      const { stdout } = await promisify(execFile)(process.execPath, [`dist/bin/${program}.js`, ...args]);
      writeFileSync(`dist/bin/${[program, ...args].join('.')}.txt`, stdout);
    }),
  );
}
