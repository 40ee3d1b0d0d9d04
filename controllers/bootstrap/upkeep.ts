// The cluster's life once it runs this controller itself. Nothing here can start etcd or delete a control plane.
import { compare, valid } from 'semver';
import type { FullBootstrapSpec } from '../../crds/bootstrap-defaults.js';
import { endpointOf } from './machine-config.js';
import { advanceMachines, wantedMachines, type Machine } from './machines.js';
import { isReady, NODE, type KubeNode } from './nodes.js';
import type { Pass } from './pass.js';
import { waitingOn, type Progress } from './progress.js';
import { removeSurplus, settleNodes } from './removal.js';

/** Kubernetes is upgraded with talosctl, so a new machine takes the oldest version that a control plane runs. */
function atRunningVersion(spec: FullBootstrapSpec, controlPlanes: readonly KubeNode[]): FullBootstrapSpec {
  const [oldest] = controlPlanes.flatMap(({ status }) => valid(status?.nodeInfo?.kubeletVersion) ?? []).sort(compare);
  return oldest ? { ...spec, cluster: { ...spec.cluster, kubernetesVersion: `v${oldest}` } } : spec;
}

function withNode(machine: Machine, nodes: readonly KubeNode[]): Machine {
  if (machine.phase !== 'Configured') return machine;
  const node = nodes.find(({ metadata }) => metadata.name === machine.name);
  if (node && isReady(node)) return { ...machine, phase: 'Ready' };
  return { ...machine, message: node ? 'its Node is not ready' : 'waiting for its Node' };
}

export async function keepUp(pass: Pass): Promise<Progress> {
  const { items } = await pass.client.list<KubeNode>(NODE, { signal: pass.signal });
  const names = wantedMachines(pass).flatMap(({ metadata, spec }) => (spec.role === 'worker' ? [] : metadata.name));
  const controlPlanes = items.filter(({ metadata }) => names.includes(metadata.name));
  if (controlPlanes.length === 0) {
    // A backup may have been restored elsewhere. From there, a worker would be deleted without being drained.
    const message = `none of ${names.join(', ')} is a Node of this cluster, so its machines are left alone`;
    return { phase: 'Pending', waiting: { reason: 'WaitingForNodes', message } };
  }
  const nodes = await settleNodes(pass, items);
  const leaving = await removeSurplus(pass, nodes);
  const staying = await advanceMachines({ ...pass, spec: atRunningVersion(pass.spec, controlPlanes) }, false);
  const machines = [...staying.map((machine) => withNode(machine, nodes)), ...leaving];
  const unready = machines.filter(({ phase }) => phase !== 'Ready');
  const known = { machines, endpoint: staying[0]?.address && endpointOf(pass.spec, staying[0].address) };
  if (unready.length === 0) return { ...known, phase: 'Ready' };
  const reason = leaving.length > 0 ? 'RemovingWorkers' : 'WaitingForNodes';
  return { ...known, phase: 'InstallingAddons', waiting: waitingOn(reason, unready) };
}
