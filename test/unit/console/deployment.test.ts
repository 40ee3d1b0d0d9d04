import { expect, it } from 'vitest';
import { synth } from '../../support/fleet.js';
import { installation, ONLY_PROGRAMS } from '../../support/installation.js';

const certificate = (body: string) => `-----BEGIN CERTIFICATE-----\n${body}\n-----END CERTIFICATE-----\n`;

function podWith(console: object) {
  const fleet = synth({ 'fleet/platform/installation.yaml': installation({ ...ONLY_PROGRAMS, console }) });
  return { fleet, pod: fleet.get('Deployment', 'butler-console').spec.template.spec };
}

it("gives Node and Git a forge's private authority, in pods that are replaced when it changes", () => {
  const { fleet, pod } = podWith({ caBundle: certificate('TUlJQg==') });
  const [{ env, volumeMounts }] = pod.containers;
  const { name, configMap } = pod.volumes.find((volume) => volume.configMap);
  const { mountPath } = volumeMounts.find((mount) => mount.name === name);
  expect(fleet.get('ConfigMap', configMap.name).data).toEqual({ 'ca.crt': certificate('TUlJQg==') });
  expect(env).toEqual(
    ['NODE_EXTRA_CA_CERTS', 'GIT_SSL_CAINFO'].map((name) => ({ name, value: `${mountPath}/ca.crt` })),
  );
  expect(podWith({ caBundle: certificate('TUlJQw==') }).pod).not.toEqual(pod);
  expect(podWith({}).pod.containers[0].env).toBeUndefined();
});
