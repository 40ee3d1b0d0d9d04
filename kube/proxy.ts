// Proxies as kubectl chooses them.
import type { Agent } from 'node:http';
import type { AgentOptions } from 'node:https';
import { isProxyUrl, proxyFromEnvironment } from '../lib/node/proxy.js';
import { KubeConfigError } from './errors.js';

/** A cluster's `proxy-url` wins over the environment, NO_PROXY included. */
export function proxyFor(server: string, proxyUrl: string | undefined, env: NodeJS.ProcessEnv): URL | undefined {
  const proxy = proxyUrl ?? proxyFromEnvironment(new URL(server), env);
  if (!proxy) return undefined;
  if (isProxyUrl(proxy)) return new URL(proxy);
  // The URL is not quoted, since it may hold a password.
  const setting = proxyUrl ? 'proxy-url' : 'HTTPS_PROXY or HTTP_PROXY';
  throw new KubeConfigError(`the proxy for ${server} is no http://, https:// or socks5:// URL: correct ${setting}`);
}

/** `options` are for the connection to the proxy itself. */
export async function proxyAgent(
  proxy: URL,
  server: string,
  options: AgentOptions & { signal: AbortSignal },
): Promise<Agent> {
  if (proxy.protocol.startsWith('socks')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // The h has the proxy look the server's name up, as it does for kubectl.
    return new SocksProxyAgent(proxy.href.replace('socks5:', 'socks5h:'), { keepAlive: true });
  }
  if (/^https:/i.test(server)) return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options);
  return new (await import('http-proxy-agent')).HttpProxyAgent(proxy, options);
}
