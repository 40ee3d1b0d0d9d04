import { describe, expect, it } from 'vitest';
import { addonStatus } from '../../../controllers/status/addon-status.js';
import { assessCluster } from '../../../controllers/status/cluster-status.js';
import { cluster, fleetOf, harvesterProvider, resource, synth } from '../../support/fleet.js';
import { appliedByFlux, condition, healthyStatus } from '../../support/upstream-status.js';

const now = new Date('2027-01-01T12:00:00Z');
const minutesAgo = (minutes) => new Date(now.getTime() - minutes * 60_000).toISOString();
const ownChart = resource(
  'TenantAddon',
  'shop-cart',
  { clusterRef: { name: 'shop' }, helm: { repository: 'https://charts.example.com', chart: 'cart' }, version: '1.0.0' },
  { namespace: 'web' },
);

/** A rendered cluster, with every object healthy. */
function healthy(spec = {}, provider = harvesterProvider()): any {
  const objects = synth(fleetOf([cluster('shop', spec), ownChart], [provider]))
    .objects.filter(({ metadata }) => metadata.namespace === 'web')
    .map((each) => ({ ...each, metadata: { ...each.metadata, generation: 1, creationTimestamp: minutesAgo(10) } }))
    .map((each) => ({ ...appliedByFlux(each), status: healthyStatus(each) }));
  const all = (pattern) => objects.filter(({ kind }) => new RegExp(`^${pattern}$`).test(kind));
  const [tenantCluster] = all('TenantCluster');
  return {
    tenantCluster,
    cluster: all('Cluster')[0],
    controlPlane: all('.*ControlPlane')[0],
    machineDeployments: all('MachineDeployment'),
    releases: all('HelmRelease'),
    addons: all('TenantAddon'),
  };
}

/** Stores the status, as the controller does, and gives its gist. */
function step(observed, time = now) {
  const { status } = assessCluster(observed, { now: time });
  observed.tenantCluster.status = status;
  return `${status.phase} ${status.reason}`;
}

function running(spec = {}) {
  const observed = healthy(spec);
  step(observed);
  return observed;
}

const conditionIn = (observed, type) => observed.tenantCluster.status.conditions.find((each) => each.type === type);
const release = (observed, addon) => observed.releases.find(({ metadata }) => metadata.name === `shop-${addon}`);
const notReady = (reason, message, status = 'False') => [condition('Ready', status, { reason, message })];
const worker = (status = {}) => ({
  metadata: { labels: { 'cluster.x-k8s.io/deployment-name': 'shop-default' } },
  status,
});

/** The TenantCluster of the next commit, applied before any other object. */
function nextGeneration(observed, spec) {
  const next = healthy(spec);
  next.tenantCluster.metadata.generation = 2;
  observed.tenantCluster = { ...next.tenantCluster, status: observed.tenantCluster.status };
  return next;
}

describe('a new cluster', () => {
  it('passes through each phase in order, saying what it waits for', () => {
    const done = healthy();
    const observed: any = { tenantCluster: done.tenantCluster, machineDeployments: [], releases: [], machines: [] };
    expect(step(observed)).toBe('Pending NotCreated');
    observed.cluster = { ...done.cluster, status: undefined };
    expect(step(observed)).toBe('Pending NotObserved');
    observed.cluster.status = {
      conditions: [condition('InfrastructureReady', 'False', { message: 'no such network' })],
    };
    expect(step(observed)).toBe('Creating NotCreated');

    const bare = (object) => ({ ...object, status: undefined });
    observed.controlPlane = bare(done.controlPlane);
    observed.machineDeployments = done.machineDeployments.map(bare);
    observed.releases = done.releases.map(bare);
    expect(step(observed)).toBe('Provisioning WaitingForInfrastructure');
    expect(conditionIn(observed, 'Ready').message).toContain('no such network');
    observed.cluster.status = { initialization: { infrastructureProvisioned: true } };
    expect(step(observed)).toBe('Provisioning WaitingForControlPlane');

    observed.controlPlane = done.controlPlane;
    observed.cluster.status = { ...done.cluster.status, conditions: [condition('Available', 'False')] };
    observed.machineDeployments[0].status = { observedGeneration: 1, replicas: 3 };
    observed.machines = [worker(), worker(), worker()];
    expect(step(observed)).toBe('Provisioning ScalingUp');
    observed.machines[0] = worker({ nodeRef: { name: 'a' } });
    expect(step(observed)).toBe('Installing NotObserved');
    observed.releases = done.releases;
    expect(step(observed)).toBe('Provisioning ScalingUp');
    expect(step(Object.assign(observed, done))).toBe('Running Available');
    expect(observed.tenantCluster.status).toMatchObject({
      kubernetesVersion: 'v1.34.3',
      workerNodesReady: 3,
      workerNodesDesired: 3,
    });
    expect(conditionIn(observed, 'Reconciling')).toBeUndefined();
  });

  it('fails at the deadline with the underlying reason, and recovers by itself', () => {
    const observed = healthy();
    const cilium = release(observed, 'cilium');
    cilium.status = { conditions: notReady('InstallFailed', 'image not found') };
    release(observed, 'cert-manager').status = { conditions: notReady('DependencyNotReady', 'waiting') };
    expect(assessCluster(observed, { now }).recheckAt).toBe(Date.parse(minutesAgo(-50)));
    expect(step(observed)).toBe('Installing InstallFailed');
    expect(step(observed, new Date(minutesAgo(-50)))).toBe('Failed ProvisioningTimedOut');
    expect(conditionIn(observed, 'Stalled').message).toContain('Addon cilium: image not found');
    observed.releases = healthy().releases;
    expect(step(observed, new Date(minutesAgo(-90)))).toBe('Running Available');
  });

  it('fails once a hosted control plane has been refused for five minutes', () => {
    const observed = healthy();
    const refused = { message: 'datastore not found', lastTransitionTime: minutesAgo(1) };
    observed.cluster.status = {};
    observed.controlPlane.status = { conditions: [condition('TenantControlPlaneCreated', 'False', refused)] };
    expect(assessCluster(observed, { now }).recheckAt).toBe(Date.parse(minutesAgo(-4)));
    expect(step(observed)).toBe('Provisioning WaitingForControlPlane');
    expect(step(observed, new Date(minutesAgo(-4)))).toBe('Failed ControlPlaneFailed');
    expect(conditionIn(observed, 'Ready').message).toContain('datastore not found');
  });

  it.each([
    ['kubeadm', 'KubeadmControlPlane'],
    ['talos', 'TalosControlPlane'],
  ])('runs on a standalone %s control plane, and shows its upgrade', (bootstrap, kind) => {
    const images = [{ name: 'default/talos', talosVersion: 'v1.12.6' }, { name: 'default/rocky-9' }];
    const controlPlane = { type: 'standalone', version: 'v1.34.3', address: '192.0.2.9' };
    const observed = healthy({ bootstrap, controlPlane }, harvesterProvider({ images }));
    expect(observed.controlPlane.kind).toBe(kind);
    expect(step(observed)).toBe('Running Available');
    observed.controlPlane.status.version = 'v1.33.7';
    expect(step(observed)).toBe('Updating UpgradingControlPlane');
  });
});

describe('a change', () => {
  it.each([
    ['size', { machinePools: [{ name: 'default', replicas: 5 }] }],
    ['machine shape', { machinePools: [{ name: 'default', replicas: 3, cpu: 16 }] }],
    ['pool', { machinePools: [{ name: 'other', replicas: 3 }] }],
    ['version', { controlPlane: { version: 'v1.34.4' } }],
    ['control plane size', { controlPlane: { version: 'v1.34.3', replicas: 3 } }],
    ['addon values', { addons: { cni: { values: { debug: { enabled: true } } } } }],
    ['addon choice', { addons: { storage: { enabled: false } } }],
  ])('of %s is not Running on the readiness of the objects before it', (_, spec) => {
    const observed = running();
    const { tenantCluster, ...parts } = nextGeneration(observed, spec);
    expect(step(observed)).toMatch(/^Updating Not(Applied|Created)$/);
    expect(conditionIn(observed, 'Ready')).toMatchObject({ status: 'False', observedGeneration: 2 });
    expect(step({ ...observed, ...parts, tenantCluster })).toBe('Running Available');
  });

  it.each(['cluster', 'controlPlane', 'machineDeployments', 'releases'])(
    'waits while the status of its %s describes an earlier generation',
    (part) => {
      const observed = running();
      for (const object of [observed[part]].flat()) object.metadata.generation = 2;
      expect(step(observed)).toBe('Updating NotObserved');
    },
  );

  it('sees a rollout before Cluster API has marked the old machines', () => {
    const observed = running();
    const old = { ...observed.machineDeployments[0], metadata: worker().metadata };
    observed.machineSets = [old];
    expect(step(observed)).toBe('Running Available');
    const next = nextGeneration(observed, { machinePools: [{ name: 'default', replicas: 3, cpu: 16 }] });
    observed.machineDeployments = next.machineDeployments;
    expect(step(observed)).toBe('Updating RollingOut');
    old.spec.replicas = old.status.replicas = 0;
    expect(step(observed)).toBe('Running Available');
  });

  it('lasts until new workers are ready, not until their Machines exist', () => {
    const observed = running();
    const { status } = observed.machineDeployments[0];
    status.readyReplicas = 2;
    observed.machines = [worker()];
    expect(step(observed)).toBe('Updating ScalingUp');
    observed.machines = [worker({ nodeRef: {} })];
    expect(step(observed)).toBe('Updating WorkersNotReady');
    status.readyReplicas = 3;
    expect(step(observed)).toBe('Running Available');
  });

  it('leaves the size of an autoscaled pool to the autoscaler', () => {
    const observed = healthy({ machinePools: [{ name: 'default', autoscaling: { min: 2, max: 9 } }] });
    const [deployment] = observed.machineDeployments;
    deployment.spec.replicas = 7;
    deployment.status = healthyStatus(deployment);
    expect(step(observed)).toBe('Running Available');
    expect(observed.tenantCluster.status.workerNodesDesired).toBe(7);
  });
});

describe('a cluster that has run', () => {
  it('is degraded, not new, when it loses every worker', () => {
    const observed = running();
    const message = '* Machine shop-a:\n  * NodeHealthy: kubelet stopped';
    Object.assign(observed.machineDeployments[0].status, {
      readyReplicas: 0,
      conditions: [condition('MachinesReady', 'False', { message })],
    });
    expect(step(observed, new Date(minutesAgo(-600)))).toBe('Running WorkersNotReady');
    expect(conditionIn(observed, 'Ready')).toMatchObject({
      status: 'False',
      message: 'Pool default has 0 of 3 workers ready: Machine shop-a: NodeHealthy: kubelet stopped',
    });
  });

  it('shows a hosted control plane that is down, though the Cluster does not', () => {
    const observed = running();
    observed.controlPlane.status.ready = false;
    expect(step(observed)).toBe('Running ControlPlaneUnavailable');
  });

  it("is not held back by a team's own addon", () => {
    const observed = running();
    release(observed, 'cart').status = { conditions: notReady('InstallFailed', 'bad chart') };
    expect(step(observed)).toBe('Running Available');
  });

  it('keeps its phase while Cluster API is paused', () => {
    const observed = running();
    observed.cluster.spec.paused = true;
    observed.cluster.metadata.generation = 2;
    expect(step(observed)).toBe('Running Paused');
  });

  it('has the same status whenever it is worked out', () => {
    const observed = running();
    expect(assessCluster(observed, { now: new Date(minutesAgo(-999)) })).toEqual({
      status: observed.tenantCluster.status,
    });
  });
});

describe('a tombstone', () => {
  it('is Deleted only when a direct read finds no Cluster', () => {
    const observed = running();
    const deleted = () => [step(observed), conditionIn(observed, 'Deleted').status];
    observed.tenantCluster.spec.state = 'Deleted';
    observed.tenantCluster.metadata.generation = 2;
    expect(deleted()).toEqual(['Deleting WaitingForPrune', 'False']);
    observed.cluster.metadata.deletionTimestamp = minutesAgo(1);
    expect(deleted()).toEqual(['Deleting Deleting', 'False']);
    observed.cluster = undefined;
    expect(deleted()).toEqual(['Deleting Unconfirmed', 'False']);
    observed.isConfirmedGone = true;
    expect(deleted()).toEqual(['Deleting Deleted', 'True']);
    expect(conditionIn(observed, 'Deleted').observedGeneration).toBe(2);
  });
});

describe('tracking', () => {
  it.each([
    [undefined, 'False'],
    ['app:butler.butlerlabs.dev/TenantCluster:web/shop', 'True'],
    ['app:butler.butlerlabs.dev/TenantCluster:web/original', 'False'],
  ])("takes Argo CD's mark %s as InGit %s", (mark, inGit) => {
    const metadata = { annotations: mark && { 'argocd.argoproj.io/tracking-id': mark }, namespace: 'web' };
    const observed = {
      tenantCluster: resource('TenantCluster', 'shop', {}, metadata),
      machineDeployments: [],
      releases: [],
    };
    expect(step(observed)).toBe(inGit === 'True' ? 'Pending NotCreated' : 'Pending NotInGit');
    expect(conditionIn(observed, 'InGit').status).toBe(inGit);
  });

  it("is not in Git when it is a copy that bears its original's Flux label", () => {
    const metadata = { namespace: 'web', labels: { 'kustomize.toolkit.fluxcd.io/name': 'shop' } };
    const named = (name) => ({
      tenantCluster: resource('TenantCluster', name, {}, metadata),
      machineDeployments: [],
      releases: [],
    });
    expect(['shop', 'copy'].map((name) => step(named(name)))).toEqual(['Pending NotCreated', 'Pending NotInGit']);
  });
});

describe('an addon', () => {
  const cart = release(healthy(), 'cart');
  const { history } = cart.status;
  const unanswered =
    'Helm upgrade failed for release web/cart with chart cart@1.0.0: query: failed to query with labels: Get "https://192.0.2.201:6443/api/v1/namespaces/web/secrets": EOF';
  const live = (status, metadata = {}) => ({ ...cart, metadata: { ...cart.metadata, ...metadata }, status });

  it.each([
    ['Pending', 'there is no release', undefined],
    ['Pending', 'a dependency is missing', live({ conditions: notReady('DependencyNotReady', 'cilium') })],
    ['Installing', 'Helm runs', live({ conditions: notReady('Progressing', 'install', 'Unknown') })],
    ['Failed', 'Helm failed', live({ conditions: notReady('InstallFailed', 'timed out') })],
    ['Installed', 'it is ready', cart],
    ['Upgrading', 'Flux has not seen a change', live(cart.status, { generation: 2 })],
    ['Upgrading', 'Helm runs again', live({ history, conditions: notReady('Progressing', 'upgrade', 'Unknown') })],
    ['Failed', 'an upgrade failed', live({ history, conditions: notReady('UpgradeFailed', 'timed out') })],
    [
      'Upgrading',
      'its cluster did not answer Helm',
      live({ history, conditions: notReady('UpgradeFailed', unanswered) }),
    ],
    ...[
      'failed calling webhook "a": Post "https://a.web.svc/": service not found',
      'etcdserver: request is too large',
    ].map((answer) => [
      'Failed',
      `its cluster answered: ${answer}`,
      live({ history, conditions: notReady('UpgradeFailed', `Helm upgrade failed for release web/cart: ${answer}`) }),
    ]),
    [
      'Failed',
      'its chart cannot be fetched',
      live({ conditions: notReady('ArtifactFailed', 'Get "https://charts.example": EOF') }),
    ],
    ['Installed', 'its cluster is down', live({ history, conditions: notReady('StateError', 'refused') })],
    ['Uninstalling', 'its release is being deleted', live(cart.status, { deletionTimestamp: minutesAgo(1) })],
  ])('is %s when %s', (phase, _, helmRelease) => {
    expect(addonStatus(ownChart as any, helmRelease, now).phase).toBe(phase);
  });

  it('is not Installed on the strength of the previous version', () => {
    const upgraded: any = { ...ownChart, spec: { ...ownChart.spec, version: '2.0.0' } };
    expect(addonStatus(upgraded, cart, now)).toMatchObject({ phase: 'Upgrading', installedVersion: '1.0.0' });
  });
});
