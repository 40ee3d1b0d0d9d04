import { expect, it } from 'vitest';
import { proxyFor } from '../../../kube/proxy.js';

it.each([
  ['https://api.corp.test', 'corp.test', true],
  ['https://corp.test', 'CORP.test', true],
  ['https://api.corp.test', '.corp.test', true],
  ['https://api.corp.test', '*.corp.test', true],
  ['https://corp.test', '.corp.test', false],
  ['https://mycorp.test', 'corp.test', false],
  ['https://corp.test', 'corp.test:443', true],
  ['https://corp.test:6443', 'corp.test:443', false],
  ['https://192.0.2.9:6443', '192.0.2.0/24', true],
  ['https://192.0.2.9:6443', '192.0.2.0/29,2.9,192.0.2.0/99,192.0.2.0/', false],
  ['https://[2001:db8::1]:6443', '2001:db8::/32', true],
  ['https://[2001:db8::1]:6443', '[2001:db8:0::1]:6443', true],
  ['https://[::1]', '', true],
  ['https://localhost', '', true],
])('%s with NO_PROXY=%s is reached directly: %s', (server, NO_PROXY, isDirect) => {
  const proxy = proxyFor(server, undefined, { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY });
  expect(proxy?.href).toBe(isDirect ? undefined : 'http://proxy.test:3128/');
});
