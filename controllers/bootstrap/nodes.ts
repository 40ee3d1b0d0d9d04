import type { Condition, LiveObject, ResourceType } from '../../kube/index.js';

export const NODE: ResourceType = { apiVersion: 'v1', kind: 'Node' };

interface NodeStatus {
  readonly conditions?: readonly Condition[];
  readonly nodeInfo?: { readonly kubeletVersion?: string };
}
export type KubeNode = LiveObject<{ readonly unschedulable?: boolean }, NodeStatus>;

export const isReady = ({ status }: KubeNode): boolean =>
  status?.conditions?.some((each) => each.type === 'Ready' && each.status === 'True') ?? false;
