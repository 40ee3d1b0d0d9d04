import { LuaFactory, LuaLibraries } from 'wasmoon';
import { describe, expect, it } from 'vitest';
import { cluster, fleetOf, synth } from '../support/fleet.js';

const settings = { engine: 'argocd', repositoryUrl: 'https://git.example.com/acme/fleet.git' };
const fleetWith = (spec = {}) => synth({ ...fleetOf([cluster('shop', spec)]), 'butler.yaml': settings });
const live = fleetWith();
const rules = live.get('ConfigMap', 'argocd-cm').data;
const factory = new LuaFactory();

function toLua(value) {
  if (typeof value === 'string') return `[==[${value}]==]`;
  if (typeof value !== 'object') return String(value);
  const entries = Array.isArray(value)
    ? value.map(toLua)
    : Object.entries(value).map(([key, each]) => `[ ${toLua(key)} ] = ${toLua(each)}`);
  return `{ ${entries.join(', ')} }`;
}

/** Runs the object's rule with only the libraries that Argo CD gives it. Undefined if it has no rule of ours. */
async function healthOf(object, status?) {
  const script = rules[`resource.customizations.health.${object.apiVersion.split('/')[0]}_${object.kind}`];
  if (!script) return undefined;
  const lua = await factory.createEngine({ openStandardLibs: false, injectObjects: false });
  try {
    lua.global.loadLibrary(LuaLibraries.Base);
    const obj = { ...object, metadata: { ...object.metadata, generation: 2 }, status };
    return await lua.doString(`obj = ${toLua(obj)}\n${script}`);
  } finally {
    lua.global.close();
  }
}

const having = (type, status, observedGeneration = 2) => ({
  conditions: [
    { type: 'Other', status: 'True', observedGeneration },
    { type, status, observedGeneration, message: 'why' },
  ],
});
const initialized = { phase: 'Provisioned', initialization: { controlPlaneInitialized: true } };

describe("Argo CD's health rules", () => {
  it.each([
    ['new', undefined, 'Progressing'],
    ['provisioning', having('Available', 'False'), 'Progressing'],
    ['available', { ...initialized, ...having('Available', 'True') }, 'Healthy'],
    ['available before its last change', { ...initialized, ...having('Available', 'True', 1) }, 'Progressing'],
    ['provisioned but down', { ...initialized, ...having('Available', 'False') }, 'Degraded'],
  ])('read a Cluster that is %s', async (_, status, expected) => {
    expect(await healthOf(live.get('Cluster'), status)).toMatchObject({ status: expected });
  });

  it.each([
    ['new', undefined, 'Progressing'],
    ['ready at its last version', { installedVersion: 'v1.0.0', ...having('Ready', 'True') }, 'Progressing'],
    ['ready at this version', { installedVersion: 'v2.0.0', ...having('Ready', 'True') }, 'Healthy'],
    ['refused', having('PreflightCheckPassed', 'False'), 'Degraded'],
  ])('read a provider that is %s', async (_, status, expected) => {
    const provider = {
      apiVersion: 'operator.cluster.x-k8s.io/v1alpha2',
      kind: 'CoreProvider',
      spec: { version: 'v2.0.0' },
    };
    expect(await healthOf(provider, status)).toMatchObject({ status: expected });
  });

  it.each([
    ['new', undefined, 'Progressing'],
    ['installing', having('Ready', 'Unknown'), 'Progressing'],
    ['installed', having('Ready', 'True'), 'Healthy'],
    ['installed before its last change', having('Ready', 'True', 1), 'Progressing'],
    ['unable to reach its tenant', having('Ready', 'False'), 'Degraded'],
  ])('read a HelmRelease that is %s', async (_, status, expected) => {
    expect(await healthOf(live.get('HelmRelease', 'shop-cilium'), status)).toMatchObject({ status: expected });
  });

  it("do not fail a wave while a chart's repository is down", async () => {
    expect(await healthOf(live.all('HelmRepository')[0], having('Ready', 'False'))).toMatchObject({
      status: 'Healthy',
    });
  });

  it('pass on the reason for a fault', async () => {
    const health = await healthOf(live.get('HelmRelease', 'shop-cilium'), having('Ready', 'False'));
    expect(health.message).toBe('why');
    expect(await healthOf(live.get('TenantCluster'), { phase: 'Failed' })).toMatchObject({ status: 'Degraded' });
  });

  it('do not hold a sync open for machines that never come', async () => {
    expect(await healthOf(live.get('MachineDeployment'), { phase: 'ScalingUp' })).toMatchObject({ status: 'Healthy' });
    expect(await healthOf(live.get('TenantCluster'), { phase: 'Provisioning' })).toMatchObject({ status: 'Healthy' });
  });

  it('count all of a tombstone as healthy though its tenant is down, so that its Cluster is pruned', async () => {
    const { all } = fleetWith({ state: 'Deleted' });
    const held = [...all('TenantCluster'), ...all('HelmRelease')];
    expect(held.length).toBeGreaterThan(5);
    for (const object of held) {
      const health = await healthOf(object, { phase: 'Failed', ...having('Ready', 'False') });
      expect(health).toMatchObject({ status: 'Healthy' });
    }
  });
});
