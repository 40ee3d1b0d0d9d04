// The console's settings, Secrets and rights. They are here so that the gate, and whatever renders it, can import them.
import { flag, list, matching, object, optional, required, text } from './fields.js';
import { GROUP, SYSTEM_NAMESPACE } from './kind.js';
import type { Resource } from './kinds.js';
import { readSecrets, rule, type PolicyRule } from './policy-rule.js';
import type { SecretLocation } from './providers/machines.js';

/** Its account, and the Secret that `butleradm console setup` makes. */
export const CONSOLE = { name: 'butler-console', namespace: SYSTEM_NAMESPACE };

/** The entries of that Secret. */
export const CONSOLE_ENTRIES = { signingKey: 'signing-key', repositoryUrl: 'repository-url', token: 'forge-token' };

/** A ConfigMap, rendered with no data. Replicas tell each other there who has signed out. */
export const CONSOLE_SIGN_OUTS = { name: 'butler-console-sign-outs', namespace: SYSTEM_NAMESPACE };

export const PASSWORD_ENTRY = 'hash';

export const consoleSettings = object({
  forgeLogin: optional(text, 'Its account on the forge. The gate refuses whatever that account proposes unsigned.'),
  signingKeys: required(
    list(matching(/^ed25519:[\w-]{43}$/, 'write a key as `butleradm console setup` does: ed25519:…')),
    'The public keys that it signs proposals with.',
  ),
  readsKubeconfigs: optional(flag, "Lets it read each cluster's CA, to offer admin kubeconfigs. Default: false."),
});

/** One for each local User, since setting a Secret in Git replaces all its entries. */
export const passwordSecretOf = ({ metadata }: Resource<'User'>): SecretLocation => ({
  name: `butler-password-${metadata.name}`,
  namespace: SYSTEM_NAMESPACE,
});

export function clientSecretOf({ spec }: Resource<'IdentityProvider'>): (SecretLocation & { key: string }) | undefined {
  if (!spec.oidc.clientSecretRef) return undefined;
  const { name, namespace = SYSTEM_NAMESPACE, key = 'client-secret' } = spec.oidc.clientSecretRef;
  return { name, namespace, key };
}

/** Those whose health `butleradm status` reads. */
const WORKLOADS = [
  ...['butler-controller', 'source-controller', 'source-watcher', 'kustomize-controller', 'helm-controller'],
  ...['argocd-application-controller', 'argocd-repo-server'],
];

/** For a ClusterRole. It only reads, and no Secret. */
export const consoleRules = (shardWorkloads: readonly string[]): PolicyRule[] => [
  rule(GROUP, ['tenantclusters'], 'get', 'list', 'watch'),
  rule(GROUP, ['managementaddons', 'clusterbootstraps', 'machinerequests'], 'list'),
  rule(GROUP, ['butlerinstallations'], 'get'),
  rule('cluster.x-k8s.io', ['machines'], 'list', 'watch'),
  rule('cluster.x-k8s.io', ['machinedeployments'], 'list'),
  rule('helm.toolkit.fluxcd.io', ['helmreleases'], 'list', 'watch'),
  rule('', ['events'], 'list', 'watch'),
  { ...rule('', ['configmaps'], 'get'), resourceNames: ['butler-backup', 'butler-restore'] },
  { ...rule('apps', ['deployments', 'statefulsets'], 'get'), resourceNames: [...WORKLOADS, ...shardWorkloads] },
  rule('source.toolkit.fluxcd.io', ['gitrepositories'], 'get'),
  rule('source.extensions.fluxcd.io', ['artifactgenerators'], 'get', 'list'),
  rule('kustomize.toolkit.fluxcd.io', ['kustomizations'], 'get', 'list'),
  rule('argoproj.io', ['applications'], 'get', 'list'),
];

/** For a Role in each of these namespaces: its own Secret, password hashes and OIDC client secrets, by name. */
export function consoleRulesByNamespace(
  users: readonly Resource<'User'>[],
  providers: readonly Resource<'IdentityProvider'>[],
): Map<string, PolicyRule[]> {
  const secrets = [
    CONSOLE,
    ...users.filter(({ spec }) => spec.authType === 'local').map(passwordSecretOf),
    ...providers.flatMap((provider) => clientSecretOf(provider) ?? []),
  ];
  const rules = new Map<string, PolicyRule[]>();
  for (const namespace of new Set(secrets.map((each) => each.namespace))) {
    const names = secrets.filter((each) => each.namespace === namespace).map(({ name }) => name);
    rules.set(namespace, [readSecrets(...[...new Set(names)].sort())]);
  }
  rules
    .get(SYSTEM_NAMESPACE)
    ?.push({ ...rule('', ['configmaps'], 'get', 'patch'), resourceNames: [CONSOLE_SIGN_OUTS.name] });
  return rules;
}
