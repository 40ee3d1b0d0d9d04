import type { ProviderType } from '../../crds/provider-config.js';
import type { ProviderConfig } from '../model/cluster.js';
import { aws } from './aws.js';
import { azure } from './azure.js';
import { gcp } from './gcp.js';
import { harvester } from './harvester.js';
import { nutanix } from './nutanix.js';
import { proxmox } from './proxmox.js';
import type { Infrastructure, Provider, Settings } from './provider.js';

const providers: { [T in ProviderType]: Provider<T> } = { harvester, nutanix, proxmox, aws, azure, gcp };

function open<T extends ProviderType>(type: T, config: ProviderConfig): Infrastructure {
  const provider: Provider<T> = providers[type];
  const settings = config.spec[type] as Settings<T> | undefined;
  if (!settings) throw new Error(`ProviderConfig ${config.metadata.name} needs spec.${type}`);
  return provider(settings, config);
}

const opened = new WeakMap<ProviderConfig, Infrastructure>();

export function infrastructureOf(config: ProviderConfig): Infrastructure {
  const infrastructure = opened.get(config) ?? open(config.spec.type, config);
  opened.set(config, infrastructure);
  return infrastructure;
}
