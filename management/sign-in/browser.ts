// The trip through the user's browser, which ends on a loopback port.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { ButlerError } from '../../lib/errors.js';
import { codeOf } from '../../lib/node/file-errors.js';
import { start } from '../../lib/node/programs.js';

export interface Person {
  readonly tell: (message: string) => void;
  readonly stdin: Readable;
  readonly env: NodeJS.ProcessEnv;
}

export interface RedirectListener {
  readonly redirectUri: string;
  /** Sends the person to the page, and gives the address that the issuer sends them back to. */
  send(page: URL, useBrowser: boolean): Promise<URL>;
  close(): void;
}

const TIMEOUT_MINUTES = 10;
const OPENERS: Record<string, string[]> = { darwin: ['open'], win32: ['rundll32', 'url.dll,FileProtocolHandler'] };

function openBrowser(page: URL, env: NodeJS.ProcessEnv): void {
  const [program = 'xdg-open', ...args] = env.BROWSER ? [env.BROWSER] : (OPENERS[process.platform] ?? []);
  // The address is printed too, so having no browser is no failure.
  start(program, [...args, page.href], { env, stdio: ['ignore', 'ignore', 'ignore'], detached: true }).unref();
}

export async function listenForRedirect(
  port: number,
  state: string,
  { tell, stdin, env }: Person,
): Promise<RedirectListener> {
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening').catch((error: unknown) => {
    throw new ButlerError(`cannot listen on port ${port}: ${codeOf(error)}`, 'choose another with --port');
  });
  const redirectUri = `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`;
  const answerIn = (address: string): URL | undefined => {
    const url = new URL(redirectUri);
    url.search = address.trim().split(/[?#]/)[1] ?? '';
    return url.searchParams.get('state') === state ? url : undefined;
  };
  const cleanups = [(): void => server.close().closeAllConnections()];

  return {
    redirectUri,
    close: () => cleanups.forEach((cleanUp) => cleanUp()),
    send: (page, useBrowser) =>
      new Promise((resolve, reject) => {
        server.on('request', (request, response) => {
          const answer = answerIn(request.url ?? '');
          response.writeHead(answer ? 200 : 404, { 'content-type': 'text/plain', 'cache-control': 'no-store' });
          response.on('close', () => answer && resolve(answer));
          response.end(answer ? 'You can close this page, and return to butlerctl.\n' : 'Not part of this sign-in.\n');
        });
        const late = new ButlerError(`nobody signed in within ${TIMEOUT_MINUTES} minutes`, 'run it again');
        const timer = setTimeout(() => reject(late), TIMEOUT_MINUTES * 60_000);
        cleanups.push(() => clearTimeout(timer));

        tell(`Sign in on this page:\n\n  ${page.href}\n`);
        if (useBrowser) return openBrowser(page, env);
        tell('A browser on another machine ends on a page that cannot load. Paste the address of that page here.');
        const lines = createInterface({ input: stdin }).on('line', (line) => {
          const answer = answerIn(line);
          if (answer) resolve(answer);
          else if (line.trim()) tell(`That is not the address. It starts with ${redirectUri}?`);
        });
        cleanups.push(() => {
          lines.close();
          stdin.destroy();
        });
      }),
  };
}
