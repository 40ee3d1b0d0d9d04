import { existsSync, readFileSync } from 'node:fs';
import module from 'node:module';
import type { ProgramName } from '../programs.js';

/** Help and completion scripts are recorded by the build, so that printing one loads no command. */
export async function launch(program: ProgramName): Promise<void> {
  const args = process.argv.slice(2);
  if (/^(--help|completion \w+)$/.test(args.join(' '))) {
    const recorded = new URL(`${[program, ...args].join('.')}.txt`, import.meta.url);
    if (existsSync(recorded)) return void process.stdout.on('error', () => undefined).write(readFileSync(recorded));
  }
  // From Node 22.
  (module as { enableCompileCache?: () => void }).enableCompileCache?.();
  await (await import('../main.js')).main(program);
}
