import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, it, onTestFinished } from 'vitest';
import { confinedClient } from '../../controllers/machines/drivers/harvester-kubeconfig.js';

const exec = { apiVersion: 'client.authentication.k8s.io/v1beta1', command: 'false' };
const oidc = { name: 'oidc', config: { 'idp-issuer-url': 'https://127.0.0.1', 'client-id': 'a' } };

const kubeconfig = (user: object, cluster: object = {}) =>
  JSON.stringify({
    'current-context': 'a',
    contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
    clusters: [{ name: 'a', cluster: { server: 'https://127.0.0.1', ...cluster } }],
    users: [
      { name: 'a', user },
      { name: 'unused', user: { exec } },
    ],
  });

it.each([
  ['exec', { exec }, {}],
  ['auth-provider', { 'auth-provider': oidc }, {}],
  ['tokenFile', { token: 'a', tokenFile: 'absent' }, {}],
  ['client-certificate', { 'client-certificate': 'absent', 'client-key-data': 'YQ==' }, {}],
  ['client-key', { 'client-certificate-data': 'YQ==', 'client-key': 'absent' }, {}],
  ['certificate-authority', {}, { 'certificate-authority': 'absent' }],
])("refuses %s in a provider's Secret", async (field, user, cluster) => {
  await expect(confinedClient(kubeconfig(user, cluster))).rejects.toThrow(`uses ${field}, which is outside the Secret`);
});

it("never falls back on the controller's own credentials", async () => {
  await expect(confinedClient(undefined)).rejects.toThrow('the kubeconfig has no current context');
});

it('follows proxy-url, and ignores a user that its context does not name', async () => {
  const proxy = createServer(({ url }, response) => response.end(JSON.stringify({ url })));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close().closeAllConnections());
  const server = `http://127.0.0.1:${(proxy.address() as any).port}`;
  const client = await confinedClient(kubeconfig({ token: 'a' }, { server, 'proxy-url': server }));
  // Only a proxy is sent the whole URL.
  expect(await client.request({ path: '/version' })).toEqual({ url: `${server}/version` });
});
