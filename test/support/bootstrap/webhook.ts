import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { issueLoopbackCertificate } from '../lab/certificates.js';
import type { ApiServer } from '../lab/index.js';
import { Sandbox } from '../lab/sandbox.js';
import { keepConnections } from '../servers.js';

/** Holds up each new Secret until `admits` has answered, so that a test can act between two writes. */
export async function interceptSecrets(api: ApiServer, admits: (name: string) => Promise<boolean>) {
  const sandbox = new Sandbox('webhook');
  const ca = await issueLoopbackCertificate(sandbox);
  const [key, cert] = ['tls.key', 'tls.crt'].map((file) => readFileSync(sandbox.path(file)));
  const server = createServer({ key, cert, ...keepConnections }, async (incoming, outgoing) => {
    // The API server drops the call if its own caller is killed.
    const { request, ...review } = (await json(incoming).catch(() => ({}))) as any;
    if (!request) return;
    const response = { uid: request.uid, allowed: await admits(request.name) };
    outgoing.setHeader('Content-Type', 'application/json').end(JSON.stringify({ ...review, response }));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  await api.apply({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'intercept' },
    webhooks: [
      {
        name: 'intercept.example.com',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        timeoutSeconds: 30,
        clientConfig: { url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`, caBundle: btoa(ca) },
        rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['secrets'], operations: ['CREATE'] }],
      },
    ],
  });
  return { stop: () => server.close().closeAllConnections() };
}
