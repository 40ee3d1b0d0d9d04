import type { ObjectMeta } from '../../constructs/manifest.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { Resource } from '../../crds/kinds.js';
import type { Path } from '../../lib/problem.js';
import type { Resources } from '../intent.js';

export interface SecretReference {
  readonly from: Resource;
  readonly path: Path;
  readonly secret: ObjectMeta;
}

/** Every Secret that a PlatformAddon names, with the entry that it reads. */
export const platformReferences = (resources: Resources): (SecretReference & { readonly key: string })[] =>
  resources.all('PlatformAddon').flatMap((from) =>
    (from.spec.valuesFrom ?? []).map(({ name, valuesKey = 'values.yaml' }, index) => ({
      from,
      path: ['spec', 'valuesFrom', index, 'name'],
      secret: { name, namespace: SYSTEM_NAMESPACE },
      key: valuesKey,
    })),
  );

export function* referencesOf(from: Resource): Generator<SecretReference> {
  const reference = (path: Path, { name }: { name: string }): SecretReference => ({
    from,
    path: ['spec', ...path, 'name'],
    secret: { name, namespace: from.metadata.namespace },
  });
  if (from.kind === 'TenantAddon') {
    const { valuesFrom = [], helm } = from.spec;
    for (const [index, source] of valuesFrom.entries()) yield reference(['valuesFrom', index], source);
    if (helm?.secretRef) yield reference(['helm', 'secretRef'], helm.secretRef);
  }
  const secretRef = from.kind === 'TenantCluster' && from.spec.addons?.gitops?.repository.secretRef;
  if (secretRef) yield reference(['addons', 'gitops', 'repository', 'secretRef'], secretRef);
}

/** Every Secret that a team's intent names. Each ends up where the team can read it: in a tenant, or at a URL. */
export function* teamReferences(resources: Resources): Generator<SecretReference> {
  for (const from of [...resources.all('TenantAddon'), ...resources.all('TenantCluster')]) yield* referencesOf(from);
}
