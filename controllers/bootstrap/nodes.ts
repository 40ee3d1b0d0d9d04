import { conditionOf, type LiveObject, type ResourceType, type WithConditions } from '../../kube/index.js';

export const NODE: ResourceType = { apiVersion: 'v1', kind: 'Node' };

interface NodeStatus extends WithConditions {
  readonly nodeInfo?: { readonly kubeletVersion?: string };
}
export type KubeNode = LiveObject<{ readonly unschedulable?: boolean }, NodeStatus>;

export const isReady = ({ status }: KubeNode): boolean => conditionOf(status, 'Ready')?.status === 'True';
