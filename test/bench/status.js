// Times butler-controller from its start until every cluster has status, against the lab's real API server.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createJiti } from 'jiti';
import { butlerType, groupOf, KubeClient, pluralOf } from '../../dist/kube/index.js';
import { formatParts, parseParts, partKey, PARTS_ANNOTATION } from '../../dist/crds/parts.js';
import { installLab, whyNoPrograms } from '../support/lab/install.js';
import { clustersOf, writeFleet } from './fleet.js';

const COUNT = 1000;
const TARGET = { seconds: 60, megabytes: 300 };
const WATCHED = /^(Tenant(Cluster|Addon)|Cluster|MachineDeployment|HelmRelease|StewardControlPlane)$/;

const CLUSTER_API_CRDS = ['clusters', 'machinedeployments', 'machinesets', 'machines'].map(
  (plural) => `cluster-api/cluster.x-k8s.io_${plural}.yaml`,
);

const jiti = createJiti(import.meta.url);
const support = (name) => jiti.import(`../support/${name}.ts`);
const { startApiServer } = await support('lab/api-server');
const { filesIn, resource, synth } = await support('fleet');
const { namespaceNamed, prepareForController, startController } = await support('status-controller');
const { appliedByFlux, healthyStatus } = await support('upstream-status');

function renderedObjects(clusters) {
  const root = mkdtempSync(join(tmpdir(), 'butler-bench-'));
  try {
    writeFleet(root, clusters);
    return synth(filesIn(root)).objects.filter(({ kind }) => WATCHED.test(kind));
  } finally {
    rmSync(root, { recursive: true });
  }
}

/** The MachineSet and Machines that Cluster API would make of a MachineDeployment, each with its status. */
function machinesOf({
  apiVersion,
  metadata: { name, namespace },
  spec: { clusterName, replicas, selector, template },
}) {
  const spec = { clusterName, replicas, selector, template };
  const { labels } = spec.template.metadata;
  const object = (kind, suffix, itsSpec) => ({
    apiVersion,
    kind,
    metadata: { name: `${name}-${suffix}`, namespace, labels },
    spec: itsSpec,
  });
  return [
    [object('MachineSet', 'set', spec), { replicas: spec.replicas }],
    ...Array.from({ length: spec.replicas }, (_, index) => [
      object('Machine', index, spec.template.spec),
      { nodeRef: { name: `${name}-${index}` } },
    ]),
  ];
}

/** Stores one cluster through the API server, and gives its objects as they are kept, managed fields and all. */
async function storeModel(client, objects) {
  const stored = [];
  for (const [object, status] of objects) {
    const created = await client.create(object);
    stored.push(status ? await client.patchStatus(object, object.metadata, status) : created);
  }
  return stored;
}

function copyOf(model, from, to) {
  const copies = JSON.parse(JSON.stringify(model).replaceAll(from.name, to.name).replaceAll(from.team, to.team));
  for (const { metadata } of copies) {
    Object.assign(metadata, { uid: randomUUID(), resourceVersion: undefined });
    const parts = parseParts(metadata.annotations?.[PARTS_ANNOTATION]);
    if (parts.size > 0)
      metadata.annotations[PARTS_ANNOTATION] = formatParts(copies.filter((each) => parts.has(partKey(each))));
  }
  return copies;
}

/** Copies go straight into the lab's etcd: admitting them one by one would take far longer than what is measured. */
async function storeCopies({ etcdUrl }, objects) {
  const base64 = (text) => Buffer.from(text).toString('base64');
  const success = objects.map((object) => {
    const key = `/registry/${groupOf(object)}/${pluralOf(object)}/${object.metadata.namespace}/${object.metadata.name}`;
    return { requestPut: { key: base64(key), value: base64(JSON.stringify(object)) } };
  });
  const response = await fetch(`${etcdUrl}/v3/kv/txn`, { method: 'POST', body: JSON.stringify({ success }) });
  const answer = await response.text();
  if (!response.ok) throw new Error(`etcd refused: ${answer}`);
}

async function storeFleet(server, client) {
  const [first, ...rest] = clustersOf(COUNT);
  for (const team of new Set([first, ...rest].map(({ team }) => team))) {
    await client.create(namespaceNamed(team));
    await client.create(resource('Team', team, {}));
  }
  const objects = renderedObjects([first]).flatMap((object) => [
    [appliedByFlux(object), healthyStatus(object)],
    ...(object.kind === 'MachineDeployment' ? machinesOf(object) : []),
  ]);
  const model = await storeModel(client, objects);
  for (const cluster of rest) await storeCopies(server, copyOf(model, first, cluster));
  return model.length * COUNT;
}

/** Seconds from `started` until the controller has written the status of so many objects of a kind. */
async function secondsUntilWritten(controller, kind, count, started) {
  while ((await controller.metric(`butler_status_writes_total{kind="${kind}"}`)) < count) {
    if (performance.now() - started > 10 * TARGET.seconds * 1000) throw new Error(`gave up\n${controller.logs()}`);
    await sleep(500);
  }
  return (performance.now() - started) / 1000;
}

async function benchmark(server) {
  const client = await KubeClient.load({ path: server.kubeconfig, timeoutSeconds: 120 });
  const kubeconfig = await prepareForController(server);
  console.log(`Status of ${COUNT} clusters, ${await storeFleet(server, client)} objects in all`);

  const started = performance.now();
  const controller = startController(kubeconfig);
  try {
    const seconds = await secondsUntilWritten(controller, 'TenantCluster', COUNT, started);
    const withAddons = await secondsUntilWritten(controller, 'TenantAddon', COUNT, started);
    const load = loadavg()[0];
    const { items } = await client.list(butlerType('TenantCluster'));
    const running = items.filter(({ status }) => status?.phase === 'Running' && status.reason === 'Available').length;
    const peak = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${controller.pid}/status`, 'utf8'))[1];
    const megabytes = (Number(peak) * 1024) / 1e6;
    const cpu = await controller.metric('process_cpu_seconds_total');
    const isMet = running === COUNT && seconds <= TARGET.seconds && megabytes < TARGET.megabytes;
    console.log(`  ${running} of ${COUNT} clusters Running after ${seconds.toFixed(1)} s (target ${TARGET.seconds} s)`);
    console.log(
      `  their addons too after ${withAddons.toFixed(1)} s, for ${cpu.toFixed(1)} s of CPU, at load ${load.toFixed(1)}`,
    );
    console.log(
      `  peak memory ${megabytes.toFixed(0)} MB (target ${TARGET.megabytes} MB): ${isMet ? 'met' : 'MISSED'}`,
    );
    if (!isMet) process.exitCode = 1;
  } finally {
    await controller.stop();
  }
}

await installLab();
if (whyNoPrograms()) throw new Error(`the status benchmark needs the lab: ${whyNoPrograms()}`);
const server = await startApiServer({ crds: [...CLUSTER_API_CRDS, 'capi-steward'], flux: true });
await benchmark(server).finally(server.stop);
