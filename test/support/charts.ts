// A Helm repository on loopback.
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, dirname } from 'node:path';
import { labProgram, output } from './lab/index.js';
import type { Sandbox } from './lab/sandbox.js';

/** Each chart is its files, by path. */
export async function serveCharts(sandbox: Sandbox, charts: Record<string, string>[]) {
  const helm = (...args: string[]) => output(labProgram('helm'), args, { cwd: sandbox.folder, env: sandbox.env });
  for (const [index, files] of charts.entries()) {
    for (const [path, text] of Object.entries(files)) {
      const file = sandbox.path(`chart-${index}/${path}`);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text);
    }
    await helm('package', `chart-${index}`, '--destination=served');
  }
  await helm('repo', 'index', 'served');
  const server = createServer(({ url = '' }, response) => {
    const file = sandbox.path(`served/${basename(url)}`);
    if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close: () => server.close() };
}
