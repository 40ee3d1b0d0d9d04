import { objectsRelease, type Release } from '../../constructs/addons/release.js';
import { KUSTOMIZE_API, SOURCE_API, type GitRepository, type Kustomization } from '../../constructs/upstream/flux.js';
import type { Secret } from '../../constructs/upstream/kubernetes.js';
import type { ClusterAddons } from '../../crds/tenant-cluster.js';

type Repository = NonNullable<ClusterAddons['gitops']>['repository'];

export const APPLICATIONS = 'applications';

/** Points the tenant's own Flux, which `flux` installs, at the team's repository. */
export function applicationsRelease(
  { url, branch = 'main', path = './', secretRef }: Repository,
  flux: Release,
): Release {
  const metadata = { name: APPLICATIONS, namespace: flux.namespace };
  const source: GitRepository = {
    apiVersion: SOURCE_API,
    kind: 'GitRepository',
    metadata,
    spec: { url, ref: { branch }, interval: '1m', secretRef: secretRef && { name: metadata.name } },
  };
  const sync: Kustomization = {
    apiVersion: KUSTOMIZE_API,
    kind: 'Kustomization',
    metadata,
    spec: {
      sourceRef: { kind: 'GitRepository', name: metadata.name },
      path,
      interval: '10m',
      prune: true,
      // Taking the repository out of the cluster's intent stops deployments; it does not remove applications.
      deletionPolicy: 'Orphan',
    },
  };
  const credentials: Secret = { apiVersion: 'v1', kind: 'Secret', metadata };
  const release = objectsRelease(APPLICATIONS, { source, sync, ...(secretRef && { credentials }) }, [flux.name]);
  if (!secretRef) return release;
  const keys = url.startsWith('ssh:') ? ['identity', 'known_hosts'] : ['username', 'password'];
  const valuesFrom = keys.map((key) => ({
    name: secretRef.name,
    valuesKey: key,
    targetPath: `objects.credentials.stringData.${key}`,
  }));
  return { ...release, valuesFrom };
}
