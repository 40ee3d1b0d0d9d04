// Fleets with clusters in several environments, and a catalog entry named probe.
import { expect } from 'vitest';
import { operate } from './change.js';
import { cluster, fleetOf, harvesterProvider, resource, synth, type FleetFiles } from './fleet.js';

export const env = (name: string) => ({ matchLabels: { env: name } });

export const inEnv = (name: string, spec = {}, environment = name) =>
  cluster(name, { networking: {}, ...spec }, { labels: { env: environment } });

export const definition = (name = 'probe', chart = {}) =>
  resource('AddonDefinition', name, {
    chart: { repository: 'https://charts.example.com', name, defaultVersion: '1.0.0', ...chart },
  });

export const platformAddon = (name: string, spec = {}) => resource('PlatformAddon', name, { addon: 'probe', ...spec });

export const tenantAddon = (name: string, spec: any = {}) =>
  resource(
    'TenantAddon',
    `${name}-${spec.addon ?? 'probe'}`,
    { clusterRef: { name }, ...(!spec.helm && { addon: 'probe' }), ...spec },
    { namespace: 'web' },
  );

/** Each document goes in the folder that its kind belongs in. */
export function fleetWith(...documents: any[]) {
  const isTeams = ({ metadata }) => metadata.namespace === 'web';
  const platform = [harvesterProvider(), definition(), ...documents.filter((each) => !isTeams(each))];
  return fleetOf(documents.filter(isTeams), platform);
}

/** The fleet once these operations, none of which may be refused, are merged in turn. */
export async function after(files: FleetFiles, ...operations) {
  for (const operation of operations) {
    const { intent, refusals } = await operate(files, operation);
    expect(refusals).toEqual([]);
    files = intent;
  }
  return files;
}

/** The version in each cluster's HelmRelease of an addon, by the cluster's name. */
export const versionsOf = (files: FleetFiles, addon = 'probe') =>
  Object.fromEntries(
    synth(files)
      .all('HelmRelease')
      .filter(({ metadata }) => metadata.labels['butler.butlerlabs.dev/addon'] === addon)
      .map(({ metadata, spec }) => [metadata.labels['butler.butlerlabs.dev/cluster'], spec.chart?.spec.version]),
  );
