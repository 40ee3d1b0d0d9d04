// Records each program's index of commands, and what cli/bin/launch.ts prints without loading even that.
import { writeFileSync } from 'node:fs';
import { execa } from 'execa';
import { buildIndex, indexFile } from '../dist/bin/command-index.js';
import { PROGRAMS } from '../dist/cli/programs.js';

for (const name of Object.keys(PROGRAMS)) writeFileSync(indexFile(name), JSON.stringify(await buildIndex(name)));

const requests = [['--help'], ...['bash', 'zsh', 'fish'].map((shell) => ['completion', shell])];

for (const program of ['butlerctl', 'butleradm']) {
  await Promise.all(
    requests.map(async (args) => {
      const { stdout } = await execa(process.execPath, [`dist/bin/${program}.js`, ...args], {
        stripFinalNewline: false,
      });
      writeFileSync(`dist/bin/${[program, ...args].join('.')}.txt`, stdout);
    }),
  );
}
