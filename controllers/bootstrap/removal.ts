// Removes the workers that are no longer wanted: cordon, drain, delete the machine, delete the Node.
import { isMachineOf } from '../../crds/bootstrap-machines.js';
import { GROUP } from '../../crds/kind.js';
import { MACHINE_REQUEST, type MachineRequest } from '../machines/index.js';
import { conditionOf } from '../../kube/conditions.js';
import { drain } from './drain.js';
import { wantedMachines } from './machines.js';
import { NODE, type KubeNode } from './nodes.js';
import type { Pass } from './pass.js';
import type { MachineStatus } from './progress.js';

/** On a Node that is being removed. Its value is whether the Node was cordoned before. */
const REMOVING = `${GROUP}/removing`;

const markOf = ({ metadata }: KubeNode): string | undefined => metadata.annotations?.[REMOVING];

async function mark(pass: Pass, node: KubeNode, value: string | null, unschedulable: boolean): Promise<void> {
  const body = { metadata: { annotations: { [REMOVING]: value } }, spec: { unschedulable } };
  await pass.client.patch(NODE, node.metadata, body, { signal: pass.signal });
}

type Step = Pick<MachineStatus, 'phase' | 'message'>;

async function remove(pass: Pass, request: MachineRequest, node?: KubeNode): Promise<Step> {
  const isCordoned = node?.spec?.unschedulable ?? false;
  if (node && !(isCordoned && markOf(node))) await mark(pass, node, markOf(node) ?? String(isCordoned), true);
  if (request.metadata.deletionTimestamp) {
    return { phase: 'Deleting', message: conditionOf(request.status, 'Ready')?.message };
  }
  const left = node && (await drain(pass, node));
  if (left) return { phase: 'Draining', message: left };
  await pass.client.delete(MACHINE_REQUEST, request.metadata, { signal: pass.signal });
  return { phase: 'Deleting' };
}

/** Ends the removals whose machine is gone, and undoes those that are called off. Gives the Nodes that are left. */
export async function settleNodes(pass: Pass, nodes: readonly KubeNode[]): Promise<KubeNode[]> {
  const wanted = new Set(wantedMachines(pass).map(({ metadata }) => metadata.name));
  const gone = new Set<KubeNode>();
  for (const node of nodes.filter((each) => markOf(each) && isMachineOf(pass.spec.cluster.name, each.metadata.name))) {
    const request = pass.requests.find(({ metadata }) => metadata.name === node.metadata.name);
    if (!request) {
      // No sooner, or its kubelet would register it again.
      await pass.client.delete(NODE, node.metadata, { signal: pass.signal });
      gone.add(node);
    } else if (wanted.has(node.metadata.name) && !request.metadata.deletionTimestamp) {
      await mark(pass, node, null, markOf(node) === 'true');
    }
  }
  return nodes.filter((node) => !gone.has(node));
}

/** One at a time, the highest number first. */
export async function removeSurplus(pass: Pass, nodes: readonly KubeNode[]): Promise<MachineStatus[]> {
  const wanted = new Set(wantedMachines(pass).map(({ metadata }) => metadata.name));
  const surplus = pass.requests
    .filter(({ spec }) => spec.role === 'worker' && spec.id?.startsWith(`${pass.secret.id}-`))
    .filter(({ metadata }) => !wanted.has(metadata.name))
    .sort((a, b) => a.metadata.name.localeCompare(b.metadata.name, 'en', { numeric: true }));
  const next = surplus.at(-1);
  if (!next) return [];
  const node = nodes.find(({ metadata }) => metadata.name === next.metadata.name);
  const step = await remove(pass, next, node);
  return surplus.map((request) => ({
    name: request.metadata.name,
    role: 'worker',
    ipAddress: request.status?.ipAddress,
    ...(request === next ? step : { phase: 'Draining', message: 'waiting for its turn' }),
  }));
}
