// The management cluster's machines as intent: its ClusterBootstrap, and MachineRequests written by hand.
import { isTombstone, type ProviderConfig } from '../../constructs/model/cluster.js';
import { talosSecretName } from '../../crds/bootstrap-controller.js';
import { providersFor, withBootstrapDefaults } from '../../crds/bootstrap-defaults.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { Resource } from '../../crds/kinds.js';
import { traitsOf } from '../../crds/provider-config.js';
import type { Fleet } from '../fleet.js';
import type { Report, Resources } from '../intent.js';
import { checkManagementAddresses } from './addresses.js';
import { bootstrapProblems } from './bootstrap-rules.js';
import { requestProblems } from './request-rules.js';

export type MachineOwner = Resource<'ClusterBootstrap' | 'MachineRequest'>;

export const machineOwnersIn = (resources: Resources): MachineOwner[] => [
  ...resources.all('ClusterBootstrap'),
  ...resources.all('MachineRequest'),
];

/** The ProviderConfig that makes its machines, if that is clear. */
export function providerOf(owner: MachineOwner, resources: Resources): ProviderConfig | undefined {
  if (owner.kind === 'MachineRequest') return resources.get('ProviderConfig', owner.spec.providerRef.name);
  const [provider, ...others] = providersFor(owner.spec, resources.all('ProviderConfig'));
  return others.length === 0 ? provider : undefined;
}

/** The endpoint of a management cluster that has built this fleet's clusters. A new one would make each Machine again. */
export const predecessorIn = ({ config, clusters }: Fleet): string | undefined =>
  clusters.some(({ cluster }) => !isTombstone(cluster)) ? config.managementCluster?.endpoint : undefined;

function checkProvider(owner: MachineOwner, resources: Resources, report: Report): ProviderConfig | undefined {
  const provider = providerOf(owner, resources);
  const { providerRef } = owner.spec;
  const places = [
    [owner, ['metadata', 'namespace'], owner.metadata],
    [owner, ['spec', 'providerRef', 'namespace'], providerRef],
    [provider, ['metadata', 'namespace'], provider?.metadata],
  ] as const;
  for (const [subject, path, place] of places) {
    if (!subject || (place?.namespace ?? SYSTEM_NAMESPACE) === SYSTEM_NAMESPACE) continue;
    const message = `the management cluster's machines are made only from what is in ${SYSTEM_NAMESPACE}`;
    report(subject, { path, message, help: 'remove the line' });
  }
  if (providerRef) {
    resources.follow('ProviderConfig', providerRef.name, owner, ['spec', 'providerRef', 'name'], report);
  }
  if (owner.kind === 'MachineRequest' || provider?.spec.type === owner.spec.provider) return provider;
  const [path, type] = [['spec', 'provider'], owner.spec.provider];
  if (provider) {
    const message = `ProviderConfig ${provider.metadata.name} is of type ${provider.spec.type}, not ${type}`;
    report(owner, { path, message, help: 'make them agree' });
  } else if (!providerRef && !resources.mayBeUnreadable('ProviderConfig')) {
    const hasNone = providersFor(owner.spec, resources.all('ProviderConfig')).length === 0;
    const message = `there is ${hasNone ? 'no' : 'more than one'} ProviderConfig of type ${type}`;
    report(owner, {
      path,
      message,
      help: hasNone ? 'declare one under fleet/platform/' : 'name one in spec.providerRef',
    });
  }
  return undefined;
}

function checkBootstrap(
  source: Resource<'ClusterBootstrap'>,
  provider: ProviderConfig,
  fleet: Fleet,
  report: Report,
): void {
  const spec = withBootstrapDefaults(source.spec, provider);
  for (const problem of bootstrapProblems(spec, provider)) report(source, problem);
  checkManagementAddresses({ source, spec, provider }, fleet, report);
  // The engine would overwrite it, and later prune it.
  for (const secret of fleet.intent.secrets) {
    const { name, namespace } = secret.metadata;
    if (namespace !== SYSTEM_NAMESPACE || name !== talosSecretName(spec.cluster.name)) continue;
    const message = `Secret ${name} holds the management cluster's Talos secrets`;
    report(secret, { path: ['metadata', 'name'], message, help: 'choose another name' });
  }
}

export function checkManagementMachines(fleet: Fleet, report: Report): void {
  const { resources } = fleet;
  const [first, ...others] = resources.all('ClusterBootstrap');
  for (const other of others) {
    const message = `a fleet has one management cluster, which ClusterBootstrap ${first?.metadata.name} describes`;
    report(other, { path: ['metadata', 'name'], message, help: 'keep one, or give the other a fleet of its own' });
  }
  for (const owner of machineOwnersIn(resources)) {
    const provider = checkProvider(owner, resources, report);
    if (!provider) continue;
    const { type } = provider.spec;
    for (const problem of traitsOf(type).managementProblems?.(provider.spec[type]) ?? []) report(provider, problem);
    if (owner.kind === 'ClusterBootstrap') checkBootstrap(owner, provider, fleet, report);
    else for (const problem of requestProblems(owner, provider, resources)) report(owner, problem);
  }
}
