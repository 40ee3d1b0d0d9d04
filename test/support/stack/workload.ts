// A server and its client, made of two images that every fleet needs anyway.
import { expect } from 'vitest';
import { eventually } from '../lab/index.js';
import type { Kubectl } from '../lab/kubectl.js';
import type { Artifact } from './internet.js';
import { minutes } from './user.js';

const imageNamed = (artifacts: Artifact[], name: string) =>
  artifacts.find(({ source }) => source.startsWith(`registry.k8s.io/${name}:`))!.source;

/** The Service `web`, whose /health answers OK. */
export function server(artifacts: Artifact[]) {
  const metadata = { name: 'web', namespace: 'default', labels: { app: 'web' } };
  const container = {
    name: 'web',
    image: imageNamed(artifacts, 'coredns/coredns'),
    args: ['-conf', '/etc/web/Corefile'],
    volumeMounts: [{ name: 'config', mountPath: '/etc/web' }],
  };
  const pod = { containers: [container], volumes: [{ name: 'config', configMap: { name: 'web' } }] };
  const spec = {
    selector: { matchLabels: metadata.labels },
    template: { metadata: { labels: metadata.labels }, spec: pod },
  };
  return [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { Corefile: '.:5353 {\n health :8080\n}\n' } },
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec },
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: metadata.labels, ports: [{ port: 8080 }] } },
  ];
}

/** Runs a new pod that calls `web` by its DNS name, and reads the answer from that pod's logs. */
export async function expectPodsToTalk({ kubectlOrThrow }: Kubectl, artifacts: Artifact[]) {
  const name = `client-${Date.now()}`;
  const call = ['--server=http://web.default.svc.cluster.local:8080', 'get', '--raw=/health'];
  await kubectlOrThrow([
    'run',
    name,
    `--image=${imageNamed(artifacts, 'kubectl')}`,
    '--restart=OnFailure',
    '--',
    ...call,
  ]);
  await eventually(async () => expect(await kubectlOrThrow(['logs', name])).toBe('OK'), minutes(4));
  await kubectlOrThrow(['delete', 'pod', name, '--wait=false']);
}
