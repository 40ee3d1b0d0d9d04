import { expect, it, onTestFinished } from 'vitest';
import { run, runSync } from '../../lib/node/programs.js';

const env = { PATH: process.env.PATH };

it.for([run, runSync])('passes bytes both ways, and only the environment that it is given', async (runner) => {
  const input = Buffer.from([0, 255, 10]);

  const result = await runner('sh', ['-c', 'cat; echo "$HOME" >&2; exit 3'], { env, input });

  expect(result).toMatchObject({ exitCode: 3, stdout: input, stderr: '\n' });
});

it.for([run, runSync])('tells a program that is missing from one that leaves its input unread', async (runner) => {
  expect(await runner('no-such-program', [], { env })).toMatchObject({ code: 'ENOENT', exitCode: undefined });
  expect(await runner('true', [], { env, input: Buffer.alloc(1 << 20) })).toMatchObject({ exitCode: 0 });
});

it('gives up at the timeout, although a child of the program still holds its output open', async () => {
  const { timedOut, stdout } = await run('sh', ['-c', 'sleep 600 & echo $!; wait'], { env, timeoutSeconds: 1 });
  onTestFinished(() => void (stdout.length > 0 && process.kill(Number(stdout))));

  expect(timedOut).toBe(true);
});
