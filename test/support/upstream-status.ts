// The status that Cluster API, its providers and Flux give their objects. No machine boots in a test, so this stands in.
export const LONG_AGO = '2020-01-01T00:00:00Z';

export const condition = (type, status, more = {}) => ({
  type,
  status,
  reason: type,
  message: '',
  lastTransitionTime: LONG_AGO,
  ...more,
});

/** The status of an object that has all that it asks for, or undefined for a kind that has no say in a phase. */
export function healthyStatus({ kind, metadata, spec }): any {
  const observedGeneration = metadata.generation ?? 1;
  const holds = (...types) => types.map((type) => condition(type, 'True', { observedGeneration }));
  const { replicas = 1, version } = spec ?? {};
  const counts = { replicas, readyReplicas: replicas };
  switch (kind) {
    case 'Cluster':
      return {
        observedGeneration,
        initialization: { infrastructureProvisioned: true, controlPlaneInitialized: true },
        conditions: holds('Available', 'InfrastructureReady', 'ControlPlaneAvailable', 'RemoteConnectionProbe'),
      };
    case 'StewardControlPlane':
      return {
        ...counts,
        updatedReplicas: replicas,
        unavailableReplicas: 0,
        externalManagedControlPlane: true,
        initialized: true,
        ready: true,
        selector: '',
        version,
        conditions: holds('TenantControlPlaneCreated', 'InfrastructureClusterPatched', 'StewardControlPlaneIsReady'),
      };
    case 'KubeadmControlPlane':
      return { ...counts, upToDateReplicas: replicas, observedGeneration, version, conditions: holds('Available') };
    case 'TalosControlPlane':
      return { ...counts, observedGeneration, version, initialized: true, ready: true };
    case 'MachineDeployment':
      return { ...counts, upToDateReplicas: replicas, observedGeneration, conditions: holds('Available') };
    case 'HelmRelease':
      return {
        observedGeneration,
        conditions: holds('Ready', 'Released'),
        history: [
          {
            name: spec.releaseName,
            namespace: spec.targetNamespace,
            version: 1,
            status: 'deployed',
            chartName: spec.chart?.spec.chart ?? 'objects',
            chartVersion: spec.chart?.spec.version ?? '1.0.0',
            digest: 'sha256:0',
            configDigest: 'sha256:0',
            firstDeployed: LONG_AGO,
            lastDeployed: LONG_AGO,
          },
        ],
      };
  }
}

/** As kustomize-controller leaves it. */
export const appliedByFlux = (object) => ({
  ...object,
  metadata: {
    ...object.metadata,
    labels: { ...object.metadata.labels, 'kustomize.toolkit.fluxcd.io/name': object.metadata.name },
  },
});
