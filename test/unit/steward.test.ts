import { load as parseYaml } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { placementFindings } from '../../management/health/etcd-placement.js';
import { synth } from '../support/fleet.js';
import { installed } from '../support/installation.js';

const GIB = 1024 ** 3;
const fleetWith = (steward = {}, spec = {}) => synth(installed({ controller: { enabled: false }, steward, ...spec }));

describe("Steward's release", () => {
  const fleet = fleetWith();
  const values = fleet.valuesOf('steward');
  const patchOf = (kind) =>
    parseYaml(
      fleet
        .get('HelmRelease', 'steward')
        .spec.postRenderers[0].kustomize.patches.find(({ target }) => target.kind === kind).patch,
    ) as any;

  it('gives its program only flags that it has, and an image for migrations that exists', () => {
    expect(values.telemetry).toBeUndefined();
    expect(values.extraArgs).toEqual([
      '--kine-image=docker.io/rancher/kine:v0.11.10-amd64',
      '--migrate-image=ghcr.io/butlerdotdev/steward:0.4.0',
    ]);
  });

  it('requests CPU and memory for its etcd', () => {
    expect(values['steward-etcd'].resources).toEqual({ requests: { cpu: '250m', memory: '512Mi' } });
  });

  it('pins the images of its hooks, also in a mirror', () => {
    expect(values['steward-etcd'].jobs).toEqual({
      cfssl: { tag: 'v1.6.5' },
      kubectl: { image: 'docker.io/alpine/kubectl', tag: '1.34.1' },
    });
    const { jobs } = fleetWith({}, { imageMirror: 'mirror.example.com' }).valuesOf('steward')['steward-etcd'];
    expect(jobs.kubectl).toEqual({ image: 'mirror.example.com/alpine/kubectl', tag: '1.34.1' });
  });

  it("lets Steward make Traefik's routes", () => {
    expect(fleet.get('ClusterRole', 'butler-steward-traefik').rules).toMatchObject([
      {
        apiGroups: ['traefik.io'],
        resources: ['ingressroutetcps'],
        verbs: expect.arrayContaining(['create', 'delete']),
      },
    ]);
    expect(fleet.get('ClusterRoleBinding', 'butler-steward-traefik').subjects).toEqual([
      { kind: 'ServiceAccount', name: 'steward-controller-manager', namespace: 'steward-system' },
    ]);
  });

  it('keeps the members of etcd apart where it can, and lets one go at a time', () => {
    const selector = {
      matchLabels: { 'app.kubernetes.io/name': 'steward-etcd', 'app.kubernetes.io/instance': 'steward' },
    };
    expect(values['steward-etcd'].affinity.podAntiAffinity).toEqual({
      preferredDuringSchedulingIgnoredDuringExecution: [
        { weight: 100, podAffinityTerm: { topologyKey: 'kubernetes.io/hostname', labelSelector: selector } },
      ],
    });
    expect(fleet.get('PodDisruptionBudget', 'steward-etcd').spec).toMatchObject({ maxUnavailable: 1, selector });
    // A probe that needs a quorum would keep the second member from ever starting.
    expect(patchOf('StatefulSet').spec.template.spec.containers[0].readinessProbe.httpGet.path).toBe('/livez');
    expect(patchOf('Service').spec.publishNotReadyAddresses).toBe(true);
  });

  it('leaves the volumes of a running etcd as they are', () => {
    expect(values['steward-etcd'].persistentVolumeClaim).toBeUndefined();
    expect(Object.keys(patchOf('StatefulSet').spec)).toEqual(['template']);
  });

  it.for<[object, number]>([
    [{}, Math.floor(3.2 * GIB)],
    [{ etcd: { size: '5Gi' } }, 2 * GIB],
    [{ etcd: { size: '1Ti' } }, 8 * GIB],
    [{ values: { 'steward-etcd': { persistentVolumeClaim: { size: '10G' } } } }, 4e9],
  ])('raises the alarm of etcd before its disk is full, with %j', ([steward, bytes]) => {
    expect(fleetWith(steward).valuesOf('steward')['steward-etcd'].quotaBackendBytes).toBe(String(bytes));
  });
});

it.for<[string, (string | undefined)[], string[]]>([
  ['on three Nodes', ['a', 'b', 'c'], ['ok']],
  ['on two Nodes', ['a', 'b', 'b'], ['warning']],
  ['that are still being placed', ['a', undefined, undefined], []],
])('tells how safe the members of etcd are %s', ([, nodes, states]) => {
  const findings = placementFindings(
    nodes.map((nodeName) => ({ spec: { nodeName } })),
    'steward-system',
  );
  expect(findings.map(({ state }) => state)).toEqual(states);
  if (states[0] === 'warning') expect(findings[0].message).toContain('2 of its 3 members run on b');
});

it("runs MinIO's chart with an image that is still published", () => {
  const { image, mcImage } = fleetWith({}, { backup: { minio: { credentialsRef: { name: 'minio' } } } }).valuesOf(
    'minio',
  );
  const silo = { repository: 'docker.io/pgsty/silo', tag: 'RELEASE.2026-11-12T00-00-00Z' };
  expect([image, mcImage]).toEqual([silo, silo]);
});

it("gives Cluster API's operator room for a dozen providers", () => {
  expect(fleetWith().valuesOf('cluster-api-operator').resources.manager.limits).toEqual({ cpu: '1', memory: '1Gi' });
});

it('restarts Steward regularly, since its certificates count from its start', () => {
  const { metadata, spec } = synth(installed({ imageMirror: 'mirror.example.com' })).get(
    'CronJob',
    'butler-steward-restart',
  );
  expect([metadata.namespace, spec.schedule]).toEqual(['steward-system', '17 4 * * 2']);
  expect(spec.jobTemplate.spec.template.spec.containers).toMatchObject([
    { image: expect.stringMatching(/^mirror.example.com\/alpine\/kubectl:/) },
  ]);
});
