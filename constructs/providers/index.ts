import { traitsOf, type ProviderType, type Settings } from '../../crds/provider-config.js';
import { locate, type SecretLocation } from '../../crds/providers/machines.js';
import type { InstanceType, UserDataLimit } from '../../crds/providers/provider.js';
import type { ProviderConfig } from '../model/cluster.js';
import { aws } from './aws.js';
import { azure } from './azure.js';
import { gcp } from './gcp.js';
import { harvester } from './harvester.js';
import { NO_PROVIDER, NO_RENDERING } from './none.js';
import { nutanix } from './nutanix.js';
import { proxmox } from './proxmox.js';
import type { Credentials, Provider, Rendering } from './provider.js';

const providers = { harvester, nutanix, proxmox, aws, azure, gcp } satisfies {
  [T in ProviderType]: Provider<T, unknown, unknown>;
};

type AnyRendering = ReturnType<(typeof providers)[ProviderType]>;
type ProviderClusterSpec = ReturnType<AnyRendering['cluster']>;
export type ProviderMachineSpec = ReturnType<AnyRendering['machine']>;

/** One ProviderConfig, as synthesis sees it. */
export interface Infrastructure extends Rendering<ProviderClusterSpec, ProviderMachineSpec> {
  readonly credentials: Credentials;
  /** Its standalone control planes announce `controlPlane.address` themselves. */
  readonly needsVirtualIp: boolean;
  readonly stockImage?: string;
  readonly instanceTypes?: readonly InstanceType[];
  readonly userDataLimit?: UserDataLimit;
  /** The device that Talos installs to. */
  readonly installDisk: string;
}

function open(config: ProviderConfig): Infrastructure {
  const { type } = config.spec;
  const settings = config.spec[type];
  if (!settings) throw new Error(`ProviderConfig ${config.metadata.name} needs spec.${type}`);
  const provider = providers[type] as (
    settings: Settings,
    config: ProviderConfig,
    secret: SecretLocation,
  ) => AnyRendering;
  const secret = locate(settings.credentialsRef, config);
  const [rendering, traits] = [provider(settings, config, secret), traitsOf(type)];
  return {
    ...rendering,
    credentials: { ...rendering.credentials, secret, keys: traits.credentialKeys },
    needsVirtualIp: !traits.isCloud,
    stockImage: traits.stockImage?.(settings),
    instanceTypes: traits.instanceTypes,
    userDataLimit: traits.userDataLimit,
    installDisk: traits.rootDevice(settings),
  };
}

const NOTHING: Infrastructure = {
  ...NO_RENDERING,
  credentials: { secret: { name: '', namespace: '' }, keys: [] },
  needsVirtualIp: false,
  installDisk: '',
};

const opened = new WeakMap<ProviderConfig, Infrastructure>([[NO_PROVIDER, NOTHING]]);

export function infrastructureOf(config: ProviderConfig): Infrastructure {
  const infrastructure = opened.get(config) ?? open(config);
  opened.set(config, infrastructure);
  return infrastructure;
}

export const credentialsOf = (provider: ProviderConfig): Credentials => infrastructureOf(provider).credentials;
