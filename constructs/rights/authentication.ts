// The file that tells an API server whose tokens to accept. It reloads the file, so no change of it restarts anything.
// Only the management cluster's names an issuer: a tenant that is sent a token could present it there.
import { AUTHENTICATION_FILE, AUTHENTICATION_FOLDER, TRUSTING_NOBODY } from '../../crds/authentication.js';
import { objectsRelease, type Release } from '../addons/release.js';
import { OIDC_PREFIX, type TrustedIssuer } from '../identity.js';
import { mirrored } from '../image-mirror.js';
import { NO_SUBSTITUTION, type ObjectMeta } from '../manifest.js';
import type { Cluster } from '../model/cluster.js';
import { toYaml } from '../../lib/yaml.js';
import type { ConfigMap, DaemonSet } from '../upstream/kubernetes.js';
import { DISABLED_MESSAGE, isAmong } from './policies.js';

export * from '../../crds/authentication.js';

/** Holds the file for the management cluster's own API server. */
export const MANAGEMENT_AUTHENTICATION = 'butler-authentication';
/** Holds one that trusts nobody, for the hosted control planes that read it. Without a dash, no cluster's part can have this name. */
export const HOSTED_AUTHENTICATION = 'butler.authentication';
/** Carries the same to the machines of a standalone control plane. */
export const AUTHENTICATION_RELEASE = 'authentication';

interface Authenticator {
  readonly issuer: { url: string; audiences: string[]; certificateAuthority?: string };
  readonly claimMappings: Record<'username' | 'groups', { claim: string; prefix: string }>;
  readonly claimValidationRules?: { claim: string; requiredValue: string }[];
  readonly userValidationRules?: { expression: string; message: string }[];
}

type AuthenticationConfiguration = typeof HEAD & { readonly jwt: Authenticator[] };

const HEAD = { apiVersion: 'apiserver.config.k8s.io/v1beta1', kind: 'AuthenticationConfiguration' };

export function authenticationConfiguration(
  issuer: TrustedIssuer,
  disabled: readonly string[],
): AuthenticationConfiguration {
  const { url, clientID, emailClaim, groupsClaim, hostedDomain, caBundle } = issuer;
  // RBAC cannot subtract someone from a group, so their token is refused before it is asked.
  const refusal = { expression: `!(${isAmong('user.username', disabled)})`, message: DISABLED_MESSAGE };
  return {
    ...HEAD,
    jwt: [
      {
        issuer: { url, audiences: [clientID], ...(caBundle && { certificateAuthority: caBundle }) },
        claimMappings: {
          username: { claim: emailClaim, prefix: OIDC_PREFIX },
          groups: { claim: groupsClaim, prefix: OIDC_PREFIX },
        },
        ...(hostedDomain && { claimValidationRules: [{ claim: 'hd', requiredValue: hostedDomain }] }),
        ...(disabled.length > 0 && { userValidationRules: [refusal] }),
      },
    ],
  };
}

export const authenticationMap = (
  metadata: ObjectMeta,
  issuer: TrustedIssuer | undefined,
  disabled: readonly string[],
): ConfigMap => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { ...metadata, annotations: NO_SUBSTITUTION },
  data: { [AUTHENTICATION_FILE]: issuer ? toYaml(authenticationConfiguration(issuer, disabled)) : TRUSTING_NOBODY },
});

const COPIER = { name: 'butler-authentication', namespace: 'kube-system' };
const COPIER_IMAGE = 'docker.io/library/busybox:1.37.0';

// By a rename, so that the API server never reads half a file.
const COPY_FOREVER = `while true; do
  if ! cmp -s wanted/${AUTHENTICATION_FILE} machine/${AUTHENTICATION_FILE}; then
    cat wanted/${AUTHENTICATION_FILE} > machine/next && chmod 644 machine/next && mv machine/next machine/${AUTHENTICATION_FILE}
  fi
  sleep 1
done
`;

const labels = { 'app.kubernetes.io/name': COPIER.name };
const copier = (imageMirror: string | undefined): DaemonSet => ({
  apiVersion: 'apps/v1',
  kind: 'DaemonSet',
  metadata: COPIER,
  spec: {
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: {
        nodeSelector: { 'node-role.kubernetes.io/control-plane': '' },
        tolerations: [{ operator: 'Exists' }],
        priorityClassName: 'system-node-critical',
        // It opens no socket, but must start in a cluster whose pod network is broken.
        hostNetwork: true,
        automountServiceAccountToken: false,
        terminationGracePeriodSeconds: 1,
        containers: [
          {
            name: 'copy',
            image: mirrored(COPIER_IMAGE, imageMirror),
            command: ['sh', '-c', COPY_FOREVER],
            workingDir: '/',
            resources: { requests: { cpu: '1m', memory: '8Mi' }, limits: { memory: '32Mi' } },
            securityContext: {
              allowPrivilegeEscalation: false,
              readOnlyRootFilesystem: true,
              capabilities: { drop: ['ALL'] },
              seccompProfile: { type: 'RuntimeDefault' },
            },
            volumeMounts: [
              { name: 'wanted', mountPath: '/wanted', readOnly: true },
              { name: 'machine', mountPath: '/machine' },
            ],
          },
        ],
        volumes: [
          { name: 'wanted', configMap: { name: COPIER.name } },
          // With a type, the kubelet would look for the folder itself, and Talos's kubelet cannot see it.
          { name: 'machine', hostPath: { path: AUTHENTICATION_FOLDER } },
        ],
      },
    },
  },
});

/** For a management cluster that Butler has made. It is there with no issuer too, so that removing one ends the trust. */
export const managementCopier = (
  issuer: TrustedIssuer | undefined,
  disabled: readonly string[],
  imageMirror: string | undefined,
): [ConfigMap, DaemonSet] => [authenticationMap(COPIER, issuer, disabled), copier(imageMirror)];

const namesFile = (value: unknown): boolean => JSON.stringify(value ?? null).includes(AUTHENTICATION_FOLDER);

/** A patch that replaced a list may repeat the flag or the mount, and the API server would not start without the rest. */
export const patchesNeedAuthenticationFile = ({ spec, provider }: Cluster): boolean =>
  namesFile([spec.patches, provider.spec.patches]);

/** Machines that release 0.1.0 made do so, for as long as their templates are kept. */
export const readsAuthenticationFile = (cluster: Cluster): boolean =>
  patchesNeedAuthenticationFile(cluster) || namesFile(cluster.spec.templates);

/** A machine goes on trusting the last file that it got, so it must be sent one that trusts nobody. */
export const authenticationRelease = (imageMirror?: string): Release =>
  objectsRelease(AUTHENTICATION_RELEASE, {
    file: authenticationMap(COPIER, undefined, []),
    copier: copier(imageMirror),
  });
