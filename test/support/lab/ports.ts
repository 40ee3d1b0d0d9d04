import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

// Each worker has its own range, since a port is free for a while after it has been handed out.
const PER_WORKER = 2000;
const FIRST = 15_000 + (Number(process.env.VITEST_POOL_ID ?? 0) % 8) * PER_WORKER;

const handedOut = new Set<number>();

/** A free loopback port below the ephemeral range, so that no outgoing connection takes it before it is bound. */
export async function freePort() {
  for (;;) {
    const port = FIRST + randomInt(PER_WORKER);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if (await canBind(port)) return port;
  }
}

export const freeAddress = async () => `127.0.0.1:${await freePort()}`;

function canBind(port: number) {
  return new Promise<boolean>((resolve, reject) => {
    const server = createServer();
    server.once('error', (error: any) => (error.code === 'EADDRINUSE' ? resolve(false) : reject(error)));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}
