// The rights that the machine controller needs. They are here so that whatever renders its roles can import them.
import { GROUP } from './kind.js';
import { leaseRules, readSecrets, type PolicyRule } from './policy-rule.js';
import { traitsOf, type ProviderType } from './provider-config.js';

/** Its name in events, and that of its Lease. */
export const machineControllerName = (type: ProviderType): string => `butler-provider-${type}`;

/** Go Butler's name for it. */
export const machineFinalizer = (type: ProviderType): string => `machinerequest.${GROUP}/${type}-finalizer`;

/** The one Secret of butler-system that it may read user data from. */
export const USER_DATA_SECRET = 'butler-machine-user-data';

/** For a ClusterRole. */
export const machineControllerRules = (type: ProviderType): PolicyRule[] => [
  { apiGroups: [GROUP], resources: ['machinerequests', 'providerconfigs'], verbs: ['list', 'watch'] },
  ...(traitsOf(type).lookUpRules ?? []),
];

/** For a Role in butler-system. */
export const machineControllerRoleRules = (type: ProviderType): PolicyRule[] => [
  { apiGroups: [GROUP], resources: ['machinerequests'], verbs: ['get', 'patch'] },
  { apiGroups: [GROUP], resources: ['machinerequests/status'], verbs: ['patch'] },
  { apiGroups: [''], resources: ['events'], verbs: ['create'] },
  readSecrets(USER_DATA_SECRET),
  ...leaseRules(machineControllerName(type)),
];
