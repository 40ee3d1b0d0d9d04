import { traitsOf, type ProviderType } from '../../../crds/provider-config.js';
import { credentialsLocation } from '../../../crds/providers/machines.js';
import type { KubeClient, StringMap } from '../../../kube/index.js';
import type { Controller } from '../../runtime/controller.js';
import type { DriverOptions, MachineDriver, ProviderConfig } from '../driver.js';
import { finalError, invalidProvider } from '../errors.js';

type DriverFactory<T extends ProviderType> = (options: DriverOptions<T>) => MachineDriver | Promise<MachineDriver>;

/** Each is loaded, with its SDK, only when it is used. */
interface Driver<T extends ProviderType> {
  load(): Promise<DriverFactory<T>>;
  /** What the provider's program does for tenants' machines. Its rights are the provider's `lookUpRules`. */
  lookUps?(client: KubeClient, pollSeconds?: number): Promise<Controller[]>;
}

export const drivers: { readonly [T in ProviderType]: Driver<T> } = {
  harvester: {
    load: async () => (await import('./harvester.js')).harvester,
    lookUps: async (client, pollSeconds) => [
      (await import('./harvester-disks.js')).harvesterDiskController(client, pollSeconds),
    ],
  },
  nutanix: { load: async () => (await import('./nutanix.js')).nutanix },
  proxmox: { load: async () => (await import('./proxmox.js')).proxmox },
  aws: { load: async () => (await import('./aws.js')).aws },
  azure: { load: async () => (await import('./azure.js')).azure },
  gcp: { load: async () => (await import('./gcp.js')).gcp },
};

export interface Access {
  readonly config: ProviderConfig;
  /** The entries of its Secret, decoded, if that exists. */
  readonly credentials: StringMap | undefined;
  /** For each call. @default 30 */
  readonly timeoutSeconds?: number;
  /** Skips the check of the API's certificate. @default the ProviderConfig's setting */
  readonly insecure?: boolean;
  readonly signal?: AbortSignal;
}

export const setCredentials = ({ metadata }: ProviderConfig): string =>
  `run \`butleradm secret set --provider ${metadata.name}\``;

async function openDriver({ timeoutSeconds = 30, insecure, ...access }: Access): Promise<MachineDriver> {
  const { config, credentials } = access;
  const { type } = config.spec;
  const settings = config.spec[type];
  if (!settings) throw invalidProvider(`ProviderConfig ${config.metadata.name} has no spec.${type}`, 'add it');
  const missing = traitsOf(type).credentialKeys.filter((key) => !credentials?.[key]);
  if (!credentials || missing.length > 0) {
    const message = `the Secret ${credentialsLocation(config)?.name} ${credentials ? `lacks ${missing.join(' and ')}` : 'does not exist'}`;
    throw finalError('InvalidCredentials', message, setCredentials(config));
  }
  const open = (await drivers[type].load()) as DriverFactory<ProviderType>;
  const skipsCheck = insecure || ('insecure' in settings && !!settings.insecure);
  return open({ ...access, credentials, settings, timeoutSeconds, insecure: skipsCheck });
}

export async function withDriver<T>(access: Access, use: (driver: MachineDriver) => Promise<T>): Promise<T> {
  const driver = await openDriver(access);
  try {
    return await use(driver);
  } finally {
    driver.close?.();
  }
}
