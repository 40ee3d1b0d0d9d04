import { groupOf, type LiveObject } from '../../kube/objects.js';
import { ready, unhealthy, type Verdict } from './verdict.js';

export const FLUX_LABEL = 'kustomize.toolkit.fluxcd.io/name';
export const ARGOCD_ANNOTATION = 'argocd.argoproj.io/tracking-id';

/** Whether a sync engine applied the TenantCluster, going by the marks that each leaves. */
export function trackingVerdict(object: LiveObject): Verdict {
  const { name, namespace, labels = {}, annotations = {} } = object.metadata;
  // Each engine's mark names the cluster, so that a renamed copy does not pass for the original.
  if (labels[FLUX_LABEL] === name) return ready('Flux', `Flux applies it through Kustomization ${labels[FLUX_LABEL]}`);
  const [application, ...rest] = (annotations[ARGOCD_ANNOTATION] ?? '').split(':');
  if (rest.join(':') === `${groupOf(object)}/${object.kind}:${namespace}/${name}`) {
    return ready('ArgoCD', `Argo CD applies it through Application ${application}`);
  }
  return unhealthy(
    'NotInGit',
    'It was applied by hand and is not in Git, and Butler builds only what is merged. ' +
      `To propose it, run: butlerctl cluster adopt ${name} -n ${namespace}`,
  );
}
