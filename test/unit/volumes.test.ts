import { describe, expect, it } from 'vitest';
import { cluster, fleetOf, load, synth } from '../support/fleet.js';

const NO_STORAGE = { addons: { storage: { enabled: false } } };
const TAINTS = [{ key: 'gpu', effect: 'NoSchedule' }];
const standalone = { controlPlane: { type: 'standalone', version: 'v1.34.3', address: '192.0.2.9' } };
const pools = (...each: object[]) => ({ machinePools: each.map((pool, index) => ({ name: `p${index}`, ...pool })) });
const autoscaled = pools({ autoscaling: { min: 2, max: 5 } });
const fleet = (...specs: object[]) => fleetOf([cluster('shop', Object.assign({}, ...specs))]);
const shop = (...specs: object[]) => synth(fleet(...specs));
const at = (version: string) => ({ controlPlane: { version } });
const autoscalerOf = (...specs: object[]) =>
  shop(autoscaled, ...specs).get('Deployment').spec.template.spec.containers[0];

describe("a volume's last replica", () => {
  const drainsOf = ({ get }) => [
    get('MachineDeployment').spec.template.spec.deletion,
    get('KubeadmControlPlane').spec.machineTemplate.spec.deletion,
  ];

  it('is moved off a drained Node, and gets a twin again even while the volume is detached', () => {
    expect(shop().valuesOf('shop-longhorn').defaultSettings).toMatchObject({
      nodeDrainPolicy: 'block-for-eviction-if-contains-last-replica',
      offlineReplicaRebuilding: true,
    });
  });

  it('is waited for without limit, unlike the pods of a cluster without Longhorn', () => {
    expect(drainsOf(shop(standalone))).toEqual([undefined, undefined]);
    expect(drainsOf(shop(standalone, NO_STORAGE))).toEqual(Array(2).fill({ nodeDrainTimeoutSeconds: 600 }));
  });

  it('is at risk only under a timeout that was asked for, with a warning', () => {
    const hurried = pools({ rollout: { drainTimeout: '5m' } });
    const { get, warnings } = shop(hurried);
    expect(get('MachineDeployment').spec.template.spec.deletion).toEqual({ nodeDrainTimeoutSeconds: 300 });
    expect(warnings).toMatchObject([{ message: expect.stringContaining('last replica') }]);
    expect(shop(hurried, NO_STORAGE).warnings).toEqual([]);
  });

  it('is not deleted together with its twin by a health check', () => {
    const limitOf = ({ get }) => get('MachineHealthCheck').spec.remediation.triggerIf.unhealthyLessThanOrEqualTo;
    expect(limitOf(shop(pools({ replicas: 10 })))).toBe(1);
    expect(limitOf(shop(pools({ replicas: 10 }), NO_STORAGE))).toBe('40%');
  });

  it('is not deleted together with its twin in another pool', () => {
    const three = pools({ replicas: 2 }, { replicas: 2, taints: TAINTS }, { replicas: 2 });
    const countedTogether = (...specs: object[]) => {
      const { all } = shop(three, ...specs);
      return all('MachineHealthCheck').map(({ spec: { selector } }) =>
        all('MachineDeployment')
          .filter(({ spec: { template } }) => {
            const { labels } = template.metadata;
            return (
              Object.entries(selector.matchLabels).every(([key, value]) => labels[key] === value) &&
              (selector.matchExpressions ?? []).every(({ key, values }) => values.includes(labels[key]))
            );
          })
          .map(({ metadata }) => metadata.name),
      );
    };
    const apart = [['shop-p0'], ['shop-p1'], ['shop-p2']];
    const patchOf = (pool?: string) => ({
      patches: [
        { target: { kind: 'MachineHealthCheck', pool }, merge: { spec: { checks: { nodeStartupTimeoutSeconds: 0 } } } },
      ],
    });
    expect(countedTogether()).toEqual([['shop-p0', 'shop-p2'], ['shop-p1']]);
    expect(countedTogether(patchOf())).toEqual(countedTogether());
    expect(countedTogether(patchOf('p2'))).toEqual(apart);
    expect(countedTogether(NO_STORAGE)).toEqual(apart);
  });

  it.each([
    [[{ replicas: 1 }], [false]],
    [[{ autoscaling: { min: 1, max: 5 } }], [false]],
    [
      [{ replicas: 1 }, { replicas: 3, taints: TAINTS }],
      [false, true],
    ],
    [[{ replicas: 2 }], [true]],
    [[{ replicas: 1 }, { replicas: 1 }], [true]],
  ])('is not deleted for being down on the only Node that holds volumes: of %j, %j are replaced', (each, replaced) => {
    const checks = (...specs: object[]) =>
      shop(pools(...each), ...specs)
        .all('MachineHealthCheck')
        .map(({ spec }) => spec.checks);
    expect(checks().map((check) => 'unhealthyNodeConditions' in check)).toEqual(replaced);
    expect(checks().every((check) => check.nodeStartupTimeoutSeconds > 0)).toBe(true);
    expect(checks(NO_STORAGE).every((check) => 'unhealthyNodeConditions' in check)).toBe(true);
  });

  it('is all that keeps the autoscaler from a Node, and is not lost with one that is down', () => {
    const isTold = (...specs: object[]) =>
      shop(...specs).valuesOf('shop-longhorn').defaultSettings.kubernetesClusterAutoscalerEnabled;
    expect([isTold(autoscaled), isTold()]).toEqual([true, false]);
    expect(autoscalerOf().args).toContain('--scale-down-unready-enabled=false');
    expect(autoscalerOf(NO_STORAGE).args).not.toContain('--scale-down-unready-enabled=false');
  });
});

it.each([
  ['v1.30.0', '1.11.3', 'v5.3.0-20260428'],
  ['v1.33.5', '1.11.3', 'v5.3.0-20260428'],
  ['v1.34.0', '1.11.3', undefined],
  ['v1.33.5', '1.11.2', undefined],
])('on Kubernetes %s gives Longhorn %s the provisioner %s in place of its own', (kubernetes, version, tag) => {
  const values = shop(at(kubernetes), { addons: { storage: { version } } }).valuesOf('shop-longhorn');
  expect(values.image?.csi.provisioner.tag).toBe(tag);
});

it.each([
  ['v1.30.0', 'v1.32.3', 'v1beta1'],
  ['v1.33.5', 'v1.33.1', 'v1beta1'],
  ['v1.34.3', 'v1.34.0', 'v1beta1'],
  ['v1.35.0', 'v1.35.2', undefined],
])("on Kubernetes %s lets autoscaler %s find any provider's template", (kubernetes, tag, capiVersion) => {
  const { image, env } = autoscalerOf(at(kubernetes));
  expect(image).toBe(`registry.k8s.io/autoscaling/cluster-autoscaler:${tag}`);
  expect(env?.find(({ name }) => name === 'CAPI_VERSION').value).toBe(capiVersion);
});

it.each([
  ['error', [pools({ taints: TAINTS })]],
  ['error', [pools({ replicas: 0 }, { taints: TAINTS })]],
  ['warning', [pools({ taints: TAINTS }), standalone]],
  [undefined, [pools({ taints: TAINTS }), { state: 'Deleted' }]],
  [undefined, [pools({ taints: TAINTS }, { autoscaling: { min: 0, max: 1 } })]],
  [undefined, [pools({ taints: [{ key: 'gpu', effect: 'PreferNoSchedule' }] })]],
  [undefined, [pools({ replicas: 0, taints: TAINTS })]],
])('reports %s for the taints of %j', (severity, specs) => {
  expect(load(fleet(...specs)).diagnostics).toMatchObject(
    severity ? [{ severity, message: expect.stringContaining('every worker is tainted') }] : [],
  );
});
