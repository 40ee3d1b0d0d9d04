// What the pod of a small job needs to meet the restricted Pod Security standard.
import type { Container, PodSpec } from './upstream/kubernetes.js';

export const CONFINED: Pick<Container, 'securityContext' | 'resources'> = {
  securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
  resources: { requests: { cpu: '50m', memory: '64Mi' }, limits: { memory: '512Mi' } },
};

export const CONFINED_POD: PodSpec['securityContext'] = {
  runAsNonRoot: true,
  runAsUser: 65532,
  seccompProfile: { type: 'RuntimeDefault' },
};
