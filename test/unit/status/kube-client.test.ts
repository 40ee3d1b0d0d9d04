// What a real API server will not do on demand. The lab covers the rest.
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { KubeClient, KubeConfigError, SECRET, UnreachableError } from '../../../kube/index.js';
import { Cache } from '../../../controllers/runtime/cache.js';

async function clientOf(answer: RequestListener) {
  const server = createServer(answer).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const cluster = { server: `http://127.0.0.1:${(server.address() as any).port}`, 'insecure-skip-tls-verify': true };
  const contexts = [{ name: 'test', context: { cluster: 'test' } }];
  const text = JSON.stringify({ clusters: [{ name: 'test', cluster }], contexts, 'current-context': 'test' });
  return KubeClient.load({ text });
}

describe('the Kubernetes client', () => {
  it('gives up on an answer that stops half way', async () => {
    const client = await clientOf((_, response) => response.write('{'));
    await expect(client.get(SECRET, { name: 'a' }, { timeoutSeconds: 0.2 })).rejects.toThrow(UnreachableError);
  });

  it('lists every page', async () => {
    const client = await clientOf(({ url }, response) => {
      const [name, next] = url.includes('continue=more') ? ['b'] : ['a', 'more'];
      response.end(JSON.stringify({ items: [{ metadata: { name } }], metadata: { continue: next } }));
    });
    expect((await client.list(SECRET)).items.map(({ metadata }) => metadata.name)).toEqual(['a', 'b']);
  });

  it('says when a watch is too old to go on', async () => {
    const client = await clientOf((_, response) => response.end('{"type":"ERROR","object":{"code":410}}\n'));
    await expect(client.watch(SECRET).next()).rejects.toMatchObject({ failure: 'Expired' });
  });

  it('does not quote a kubeconfig that it cannot parse', async () => {
    const error = await KubeClient.load({ text: 'users:\n- token: hunter2\n  : [' }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(KubeConfigError);
    expect(error.message).not.toContain('hunter2');
  });
});

describe('a cache whose server is still filling its own', () => {
  async function refusedWatches(refusals: number) {
    const client = await clientOf(({ url }, response) => {
      if (!url.includes('watch=true')) response.end('{"items":[],"metadata":{"resourceVersion":"1"}}');
      else if (refusals-- > 0) response.writeHead(429).end('{"message":"storage is (re)initializing"}');
      else response.write('{"type":"ADDED","object":{"metadata":{"name":"a"}}}\n');
    });
    const [cache, stop, warnings] = [new Cache({ type: SECRET }), new AbortController(), []];
    const log: any = { debug() {}, warn: (_, { error }) => warnings.push(error) };
    const running = cache.run(client, log, stop.signal);
    onTestFinished(() => {
      stop.abort();
      return running;
    });
    return { cache, warnings };
  }

  it('catches up without a warning', async () => {
    const { cache, warnings } = await refusedWatches(2);
    await vi.waitFor(() => expect(cache.keys()).toEqual(['a']), 30_000);
    expect(warnings).toEqual([]);
  });

  it('warns when the refusals go on', async () => {
    const { warnings } = await refusedWatches(Infinity);
    await vi.waitFor(() => expect(warnings).toContain('storage is (re)initializing'), 30_000);
  });
});
