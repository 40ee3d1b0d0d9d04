import fc from 'fast-check';
import { expect, it } from 'vitest';
import { withChanges } from '../../gitops/layout.js';
import { renderEdit } from '../../gitops/render/incremental.js';
import { judge } from '../support/change.js';
import { cluster, fleetOf, objectsIn } from '../support/fleet.js';
import * as aws from '../support/providers/aws.js';
import * as harvester from '../support/providers/harvester.js';

const sometimes = <T>(...values: T[]) => fc.constantFrom<T | undefined>(undefined, ...values);
const small = fc.integer({ min: 0, max: 6 });
const size = fc.oneof(
  small.map((replicas) => ({ replicas })),
  fc.tuple(small, small).map(([min, more]) => ({ autoscaling: { min, max: min + more + 1 } })),
);
const poolFields = {
  size,
  cpu: sometimes(2, 8),
  memory: sometimes('8192Mi', '16Gi'),
  disk: sometimes('80Gi'),
  labels: sometimes<object>({ tier: 'a' }, { 'node-role.kubernetes.io/a': '' }),
  taints: sometimes([{ key: 'a', effect: 'PreferNoSchedule' }]),
  rollout: sometimes<object>({ maxSurge: 2 }, { drainTimeout: '1h' }),
};
const clusterFields = {
  replicas: fc.constantFrom(1, 3, 5),
  certSANs: sometimes(['api.example.com']),
  timeServers: sometimes(['ntp.example.com']),
  version: fc.constantFrom('v1.34.3', 'v1.34.4'),
  label: fc.constantFrom('a', 'b'),
  state: fc.constantFrom('Active', 'Active', 'Active', 'Deleted'),
};
const poolName = fc.constantFrom('a', 'b', 'c');
const shape = fc.record({
  ...clusterFields,
  state: fc.constant('Active'),
  provider: fc.constantFrom('harvester', 'aws'),
  plane: fc.constantFrom('hosted', 'kubeadm', 'talos'),
  pools: fc.dictionary(poolName, fc.record(poolFields)),
});
const oneOf = (fields) =>
  fc.oneof(
    ...Object.entries<fc.Arbitrary<unknown>>(fields).map(([key, value]) => value.map((each) => ({ [key]: each }))),
  );
const edit = fc.oneof(
  oneOf(clusterFields).map((fields) => (old) => ({ ...old, ...fields })),
  fc
    .tuple(poolName, fc.option(fc.record(poolFields)))
    .map(([name, pool]) => (old) => ({ ...old, pools: { ...old.pools, [name]: pool } })),
  fc.tuple(poolName, oneOf(poolFields)).map(([name, fields]) => (old) => ({
    ...old,
    pools: { ...old.pools, [name]: old.pools[name] && { ...old.pools[name], ...fields } },
  })),
);

const anyVersion = ({ provider }) => ({
  ...provider,
  spec: { ...provider.spec, images: provider.spec.images.map((image) => ({ ...image, kubernetesVersion: undefined })) },
});

const fleetFor = (shapes) =>
  fleetOf(
    shapes.map(({ provider, plane, pools, replicas, certSANs, version, timeServers, state, label }, index) =>
      cluster(
        `c${index}`,
        {
          providerConfigRef: { name: provider },
          state,
          timeServers,
          bootstrap: plane === 'talos' ? 'talos' : 'kubeadm',
          controlPlane: {
            ...{ type: plane === 'hosted' ? 'hosted' : 'standalone', version, replicas, certSANs },
            address: plane !== 'hosted' && provider === 'harvester' ? `192.0.2.${index + 1}` : undefined,
          },
          machinePools: Object.entries<any>(pools).flatMap(([name, pool]) =>
            pool ? [{ name, ...pool, ...pool.size, size: undefined }] : [],
          ),
          networking: {},
        },
        { labels: { label } },
      ),
    ),
    [harvester, aws].map(anyVersion),
  );

/** What Cluster API compares to decide that a machine is out of date. */
const revisionOf = {
  MachineDeployment: ({ template: { spec } }) => [
    spec.version,
    spec.infrastructureRef,
    spec.bootstrap,
    spec.failureDomain,
  ],
  KubeadmControlPlane: (spec) => [spec.version, spec.machineTemplate.spec.infrastructureRef, spec.kubeadmConfigSpec],
  TalosControlPlane: (spec) => [spec.version, spec.infrastructureTemplate.name, spec.controlPlaneConfig],
};

function ownersIn(files) {
  const ofClusters = [...files].filter(([path]) => /^rendered\/clusters\/.*\/cluster\.yaml$/.test(path));
  const owners = objectsIn(Object.fromEntries(ofClusters.map(([path, bytes]) => [path, bytes.toString()]))).filter(
    ({ kind }) => kind in revisionOf,
  );
  return new Map(
    owners.map(({ kind, metadata, spec }) => {
      const bound = (end) =>
        spec.replicas ?? Number(metadata.annotations[`cluster.x-k8s.io/cluster-api-autoscaler-node-group-${end}-size`]);
      return [
        `${kind}/${metadata.name}`,
        { min: bound('min'), max: bound('max'), revision: JSON.stringify(revisionOf[kind](spec)) },
      ];
    }),
  );
}

/** Plays the change on machines, from every size that a pool may have now, and keeps the worst of each count. */
function simulate(before, after) {
  const [old, now] = [ownersIn(before), ownersIn(after)];
  const totals = { machinesAdded: 0, machinesRemoved: 0, machinesReplaced: 0 };
  for (const key of new Set([...old.keys(), ...now.keys()])) {
    const [from, to] = [old, now].map((owners) => owners.get(key) ?? { min: 0, max: 0, revision: '' });
    const outcomes = [];
    for (let running = from.min; running <= from.max; running++) {
      const machines = Array(running).fill(from.revision);
      const outcome = { machinesAdded: 0, machinesRemoved: 0, machinesReplaced: 0 };
      for (; machines.length > to.max; machines.pop()) outcome.machinesRemoved++;
      for (; machines.length < to.min; machines.push(to.revision)) outcome.machinesAdded++;
      outcome.machinesReplaced = machines.filter((revision) => revision !== to.revision).length;
      outcomes.push(outcome);
    }
    for (const count in totals) totals[count] += Math.max(...outcomes.map((outcome) => outcome[count]));
  }
  return totals;
}

it("a plan's counts are those of Cluster API's rules, and an edit to one cluster changes no other's files", async () => {
  const seen = { machinesAdded: 0, machinesRemoved: 0, machinesReplaced: 0 };
  const holds = async (shapes, edits) => {
    const edited = edits.reduce((shape, each) => each(shape), shapes[0]);
    const { base, before, after, plan, rendered } = await judge(
      fleetFor(shapes),
      fleetFor([edited, ...shapes.slice(1)]),
    );
    const old = await base.read(await base.list('rendered/clusters'));

    expect(plan.totals).toEqual(simulate(old, withChanges(old, rendered)));
    for (const pool of plan.changes.flatMap(({ pools }) => pools)) {
      if (pool.machinesReplaced > 0) expect(pool.replacedBy[0].field).toMatch(/^spec\./);
    }
    expect([...rendered.keys()].filter((path) => !/\/c0\/|[-_]c0\.yaml$/.test(path))).toEqual([]);
    // Commands render only what they think is affected, which must come to the same.
    expect(await renderEdit(before.fleet, after.fleet, base)).toEqual(rendered);
    for (const count in seen) seen[count] += Math.sign(plan.totals[count]);
  };
  const fleets = fc.array(shape, { minLength: 1, maxLength: 3 });
  await fc.assert(fc.asyncProperty(fleets, fc.array(edit, { minLength: 1, maxLength: 4 }), holds), {
    seed: 5,
    numRuns: 60,
    endOnFailure: true,
  });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(5);
}, 180_000);
