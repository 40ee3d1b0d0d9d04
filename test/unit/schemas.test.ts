import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { loadAll } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { editorSchemas } from '../../crds/json-schema.js';
import { APPLIED_KINDS } from '../../crds/kinds.js';
import { readResource } from '../../crds/read-resource.js';
import { canonicalManifests, goButlerFile, sampleFleet } from '../support/manifests.js';
import {
  cluster,
  errorsOf,
  fleetOf,
  harvesterProvider,
  PROJECT,
  resource,
  smallFleet,
  synth,
} from '../support/fleet.js';

const read = (manifest) => readResource(manifest.kind, manifest);
const goCluster = (spec) =>
  resource('TenantCluster', 'shop', { kubernetesVersion: 'v1.34.3', workers: { replicas: 3 }, ...spec });

describe('the schemas', () => {
  it('cover the fifteen kinds of the contract, each with a committed CRD', () => {
    const crds = APPLIED_KINDS.map(
      (kind) => `${kind.toLowerCase()}${kind.endsWith('s') ? 'es' : 's'}.butler.butlerlabs.dev.yaml`,
    );
    const kinds = crds.map(
      (file) => (loadAll(readFileSync(join(PROJECT, 'crds/generated', file), 'utf8'))[0] as any).spec.names.kind,
    );
    expect(kinds).toEqual(APPLIED_KINDS);
    expect(kinds).toHaveLength(15);
  });

  it('accept every sample manifest as written', () => {
    expect(canonicalManifests().length).toBeGreaterThanOrEqual(7);
    expect(canonicalManifests().flatMap((manifest) => read(manifest).problems)).toEqual([]);
  });

  it('synthesize the sample fleet, with no warning', () => {
    const { get, warnings } = synth(sampleFleet());
    expect([
      get('MachineDeployment').spec.replicas,
      get('HelmRelease', 'encoder-prometheus').spec.chart.spec.version,
      warnings,
    ]).toEqual([4, '25.0.0', []]);
  });

  it('give editors the same verdicts', () => {
    const accepts = new Ajv({ strict: false, validateFormats: false }).compile(editorSchemas()['intent.schema.json']);
    expect(canonicalManifests().filter((manifest) => !accepts(manifest))).toEqual([]);
    expect(accepts(cluster('shop', { machinePool: [] }))).toBe(false);
    expect(accepts(cluster('shop', { machinePools: [{ name: 'a', memory: '8GB' }] }))).toBe(false);
  });
});

describe("Go Butler's shapes", () => {
  it('synthesize from a cluster and a provider', () => {
    const { get } = synth({
      'fleet/platform/provider.yaml': goButlerFile('provider.yaml'),
      'fleet/clusters/app.yaml': goButlerFile('cluster.yaml'),
    });
    expect(get('MachineDeployment')).toMatchObject({
      metadata: { name: 'wiki-default', namespace: 'default' },
      spec: { replicas: 3, template: { spec: { version: 'v1.31.4' } } },
    });
    expect(get('KubevirtCluster').spec.infraClusterSecretRef).toMatchObject({
      name: 'rack-2-kubeconfig',
      namespace: 'default',
    });
  });

  it('take the address pool from the addon', () => {
    const { valuesOf } = synth({
      ...smallFleet(),
      'fleet/clusters/a.yaml': goButlerFile('cluster-with-addons.yaml'),
    });
    expect(valuesOf('search-metallb-pool').objects.pool.spec.addresses).toEqual(['198.51.100.8-198.51.100.15']);
  });

  it.each(['cluster-bootstrap', 'machine-request'])('are read for its %s too', (kind) => {
    expect(read(loadAll(goButlerFile(`${kind}.yaml`))[0]).problems).toEqual([]);
  });

  it("render the same bytes as the canonical shape, with Go Butler's own defaults", () => {
    const canonical = resource('TenantCluster', 'shop', {
      controlPlane: { version: 'v1.34.3', replicas: 1 },
      machinePools: [{ name: 'default', replicas: 3, cpu: 4, memory: '16Gi', disk: '100Gi' }],
    });
    const { credentialsRef, ...harvester } = harvesterProvider().spec.harvester;
    const goProvider = resource('ProviderConfig', 'lab', { provider: 'harvester', credentialsRef, harvester });
    expect(synth(fleetOf([goCluster({})], [goProvider])).files).toEqual(synth(fleetOf([canonical])).files);
  });

  it.each([
    [{ workspaces: { enabled: true } }, 'spec.workspaces'],
    [{ managementPolicy: { mode: 'Observe' } }, 'spec.managementPolicy.mode'],
    [
      { workers: { replicas: 1, machineTemplate: { os: { type: 'flatcar' } } } },
      'spec.workers.machineTemplate.os.type',
    ],
    [
      { infrastructureOverride: { harvester: { networkName: 'a/b' } } },
      'spec.infrastructureOverride.harvester.networkName',
    ],
    [{ workers: { replicas: 1, machineTemplate: { diskSize: 50 } } }, 'spec.workers.machineTemplate.diskSize'],
    [{ controlPlane: { version: 'v1.33.0' } }, 'spec.kubernetesVersion'],
  ])('name, as written, a field that cannot be honoured: %j', (spec, field) => {
    const errors = errorsOf(fleetOf([goCluster(spec)]));
    expect(errors).toHaveLength(1);
    expect(errors[0].message).toContain(field);
    expect(errors[0].source).toContain(`${field.split('.').at(-1)}:`);
  });
});
