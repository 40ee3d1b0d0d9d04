// `npm run bench`, or `npm run bench -- synth` for one part. It exits with 1 if a target is missed.
import { spawnSync } from 'node:child_process';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { fileURLToPath } from 'node:url';

const PARTS = ['start', 'synth', 'growth', 'cluster', 'change', 'faults', 'import', 'status', 'console', 'sync'];
const parts = process.argv.length > 2 ? process.argv.slice(2) : PARTS;

console.log(
  `Node ${process.version}, ${availableParallelism()} cores (${cpus()[0]?.model}), load ${loadavg()[0].toFixed(2)}\n`,
);
for (const part of parts) {
  if (!PARTS.includes(part)) throw new Error(`there is no benchmark ${part}: use ${PARTS.join(' or ')}`);
  const { status } = spawnSync(process.execPath, [fileURLToPath(new URL(`${part}.js`, import.meta.url))], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exitCode = 1;
  console.log();
}
