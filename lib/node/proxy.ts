// Which proxy a request takes. The rules are Go's, so that one NO_PROXY serves kubectl, Helm, Flux and Butler.
import { BlockList, isIP } from 'node:net';
import { ButlerError } from '../errors.js';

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

/** The proxy that the environment names for this URL, as it is written there but with a scheme. */
export function proxyFromEnvironment({ protocol, hostname, port }: URL, env: NodeJS.ProcessEnv): string | undefined {
  const isSecure = protocol === 'https:';
  const proxy = isSecure ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  const host = hostname.replace(/^\[|\]$/g, '');
  if (!proxy || host === 'localhost') return undefined;
  const rules = [...ALWAYS_DIRECT, ...(env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',')];
  if (rules.some((rule) => isExempt(host, port || (isSecure ? '443' : '80'), rule.trim()))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

export const isProxyUrl = (text: string): boolean => /^(https?|socks5h?):\/\//i.test(text) && URL.canParse(text);

export function proxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const proxy = proxyFromEnvironment(url, env);
  if (!proxy) return undefined;
  if (isProxyUrl(proxy)) return new URL(proxy);
  // The value is not quoted, since it may hold a password.
  throw new ButlerError(
    `${url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY'} is not an http://, https:// or socks5:// URL`,
    'write it like http://proxy.example.com:3128',
  );
}
