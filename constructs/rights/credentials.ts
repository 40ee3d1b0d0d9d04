// What it takes, in the management cluster, for people to get certificates for tenants.
import { CONSOLE } from '../../crds/console.js';
import { authorityRule, CERTIFICATES_GROUP, ROSTER_FILE, SIGNER, SIGNING_REQUESTS } from '../../crds/credentials.js';
import { signerClusterRules, type Roster } from '../../crds/credentials.js';
import { GROUP, SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { kubeconfigCheckRule, STATUS_CONTROLLER } from '../../crds/status-controller.js';
import { unlessEmpty } from '../../lib/data.js';
import { toYaml } from '../../lib/yaml.js';
import { OIDC_PREFIX } from '../identity.js';
import { NO_SUBSTITUTION, type Manifest } from '../manifest.js';
import type { Cluster } from '../model/cluster.js';
import type { ConfigMap } from '../upstream/kubernetes.js';
import { metadataFor } from './management.js';
import { denying } from './policies.js';
import { allowAccounts, allowEveryone, type RoleAndBinding } from './rbac.js';

/** By which the plan knows a roster. */
export const ROSTER_LABEL = `${GROUP}/roster`;

export function rosterOf(cluster: Cluster, roster: Roster): ConfigMap[] {
  if (!unlessEmpty(roster)) return [];
  const { labels, ...place } = metadataFor(cluster, 'roster');
  const metadata = { ...place, labels: { ...labels, [ROSTER_LABEL]: 'true' }, annotations: NO_SUBSTITUTION };
  return [{ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { [ROSTER_FILE]: toYaml(roster) } }];
}

/** The controller signs people's certificates, publishes the kubeconfig's CA, and warns before that expires. */
export const controllerRights = (cluster: Cluster): RoleAndBinding =>
  allowAccounts(
    metadataFor(cluster, 'status'),
    [kubeconfigCheckRule([cluster.metadata.name]), ...signerClusterRules(cluster.metadata.name)],
    { name: STATUS_CONTROLLER, namespace: SYSTEM_NAMESPACE },
  );

/** The console has no token of its users to ask the signer with, so it signs admin certificates itself. */
export const consoleRights = (cluster: Cluster): RoleAndBinding =>
  allowAccounts(metadataFor(cluster, 'console'), [authorityRule(cluster.metadata.name)], CONSOLE);

const REQUESTERS = { name: 'butler-certificate-requests' };
const REQUESTS = { apiGroups: [CERTIFICATES_GROUP], resources: [SIGNING_REQUESTS] };
const may = (verb: string): string =>
  `authorizer.group('${CERTIFICATES_GROUP}').resource('${SIGNING_REQUESTS}').check('${verb}').allowed()`;

/** Anyone may ask, since a list of who has a role somewhere would be a file that every grant changes. */
export const CERTIFICATE_REQUESTS: readonly Manifest[] = [
  ...allowEveryone(REQUESTERS, [{ ...REQUESTS, verbs: ['create', 'get'] }]),
  // RBAC cannot limit that to one signer. Whoever may list or watch requests has a role of their own for them.
  ...Object.values(
    denying(REQUESTERS, {
      matchConstraints: { resourceRules: [{ ...REQUESTS, apiVersions: ['*'], operations: ['CREATE'] }] },
      matchConditions: [
        {
          name: 'is-person-or-pod',
          expression: `['${OIDC_PREFIX}', 'system:serviceaccount:'].exists(p, request.userInfo.username.startsWith(p))`,
        },
      ],
      validations: [
        {
          expression: `object.spec.signerName == '${SIGNER}' || ${may('list')} || ${may('watch')}`,
          message: `you may ask only the signer ${SIGNER}`,
          reason: 'Forbidden',
        },
      ],
    }),
  ),
];
