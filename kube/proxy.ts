// Proxies as kubectl chooses them.
import type { Agent } from 'node:http';
import type { AgentOptions } from 'node:https';
import { BlockList, isIP } from 'node:net';
import { KubeConfigError } from './errors.js';

const ALWAYS_DIRECT = ['127.0.0.0/8', '::1'];

/** `rule` is an address, a CIDR or a domain. A domain covers its subdomains, and only those if it starts with a dot. */
function isExempt(host: string, port: string, rule: string): boolean {
  if (rule === '*') return true;
  const [, name = rule, onlyPort] = /^\[(.*)\]:(\d*)$/.exec(rule) ?? /^([^:]*):(\d*)$/.exec(rule) ?? [];
  if (!name || (onlyPort && onlyPort !== port)) return false;
  if (!isIP(host)) return /^\*?\./.test(name) ? host.endsWith(name.replace('*', '')) : `.${host}`.endsWith(`.${name}`);
  const [address = '', prefix] = name.split('/');
  const [family, width] = isIP(address) === 6 ? (['ipv6', 128] as const) : (['ipv4', 32] as const);
  const bits = Number(prefix ?? width);
  if (!isIP(address) || !/^\d+$/.test(prefix ?? '0') || bits > width) return false;
  const range = new BlockList();
  range.addSubnet(address, bits, family);
  return range.check(host, isIP(host) === 6 ? 'ipv6' : 'ipv4');
}

function fromEnvironment({ protocol, hostname, port }: URL, env: NodeJS.ProcessEnv): string | undefined {
  const isSecure = protocol === 'https:';
  const proxy = isSecure ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  const host = hostname.replace(/^\[|\]$/g, '');
  if (!proxy || host === 'localhost') return undefined;
  const rules = [...ALWAYS_DIRECT, ...(env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',')];
  if (rules.some((rule) => isExempt(host, port || (isSecure ? '443' : '80'), rule.trim()))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** A cluster's `proxy-url` wins over the environment, NO_PROXY included. */
export function proxyFor(server: string, proxyUrl: string | undefined, env: NodeJS.ProcessEnv): URL | undefined {
  const proxy = proxyUrl ?? fromEnvironment(new URL(server), env);
  if (!proxy) return undefined;
  if (/^(https?|socks5h?):\/\//i.test(proxy) && URL.canParse(proxy)) return new URL(proxy);
  // The URL is not quoted, since it may hold a password.
  const setting = proxyUrl ? 'proxy-url' : 'HTTPS_PROXY or HTTP_PROXY';
  throw new KubeConfigError(`the proxy for ${server} is no http://, https:// or socks5:// URL: correct ${setting}`);
}

/** `options` are for the connection to the proxy itself. */
export async function proxyAgent(proxy: URL, server: string, options: AgentOptions): Promise<Agent> {
  if (proxy.protocol.startsWith('socks')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // The h has the proxy look the server's name up, as it does for kubectl.
    return new SocksProxyAgent(proxy.href.replace('socks5:', 'socks5h:'), { keepAlive: true });
  }
  if (/^https:/i.test(server)) return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options);
  return new (await import('http-proxy-agent')).HttpProxyAgent(proxy, options);
}
