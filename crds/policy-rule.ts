export interface PolicyRule {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly verbs: readonly string[];
  readonly resourceNames?: readonly string[];
}

export const rule = (group: string, resources: readonly string[], ...verbs: string[]): PolicyRule => ({
  apiGroups: [group],
  resources,
  verbs,
});

export const readSecrets = (...resourceNames: string[]): PolicyRule => ({
  ...rule('', ['secrets'], 'get'),
  resourceNames,
});

/** For a controller to elect its leader. RBAC cannot limit `create` by name. */
export const leaseRules = (name: string): PolicyRule[] => [
  { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['create'] },
  { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['get', 'update'], resourceNames: [name] },
];
