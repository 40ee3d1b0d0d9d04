// The one thing that the test network can reach: it reads from BUTLER_TEST_REGISTRY, through a socket in a folder.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { pipeline } from 'node:stream/promises';

const HEADERS = ['content-type', 'content-length', 'docker-content-digest'];

/** `registry` is HOST[:PORT][/FOLDER], as crane takes it. Only one on loopback is asked over plain HTTP. */
export async function relayRegistry(registry, socket) {
  const [host, ...folder] = registry.replace(/\/+$/, '').split('/');
  const root = `${/^(localhost|127(\.\d+){3})(:|$)/.test(host) ? 'http' : 'https'}://${host}/v2/`;
  const answer = await fetch(root).catch((error) => ({ status: error.cause?.message ?? error.message }));
  if (answer.status !== 200)
    throw new Error(`BUTLER_TEST_REGISTRY must allow pulls by anyone, but ${root} gave: ${answer.status}`);

  const server = createServer(async ({ method, url, headers }, response) => {
    try {
      const reply = await fetch(root + [...folder, url.slice(1)].join('/'), {
        method: method === 'HEAD' ? method : 'GET',
        headers: { accept: headers.accept ?? '*/*', 'accept-encoding': 'identity' },
      });
      response.writeHead(reply.status, [...reply.headers].filter(([name]) => HEADERS.includes(name)).flat());
      await pipeline(reply.body ?? [], response);
    } catch (error) {
      response.destroy(error);
    }
  });
  await once(server.listen(socket), 'listening');
  server.unref();
}
