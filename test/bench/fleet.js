// The benchmark's fleet: hosted Harvester clusters with two pools and six addons, in teams of fifty.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createJiti } from 'jiti';
import { addressNumber, addressText } from '../../dist/lib/units.js';

const { smallFleet } = await createJiti(import.meta.url).import('../support/small-fleet.ts');

const HEADER = 'apiVersion: butler.butlerlabs.dev/v1alpha1';

export const clustersOf = (count) =>
  Array.from({ length: count }, (_, index) => ({
    name: `app${String(index).padStart(5, '0')}`,
    team: `team${String(Math.floor(index / 50)).padStart(3, '0')}`,
    start: addressText(addressNumber('198.18.0.16') + index * 8),
    end: addressText(addressNumber('198.18.0.23') + index * 8),
  }));

const clusterText = ({ name, team, start, end }) => `${HEADER}
kind: TenantCluster
metadata:
  name: ${name}
  namespace: ${team}
spec:
  providerConfigRef:
    name: lab
  controlPlane:
    type: hosted
    version: v1.34.3
  machinePools:
    - name: default
      replicas: 3
      cpu: 4
      memory: 8Gi
      disk: 50Gi
    - name: batch
      replicas: 2
      cpu: 8
      memory: 32Gi
      disk: 100Gi
  networking:
    loadBalancerPool:
      start: ${start}
      end: ${end}
---
${HEADER}
kind: TenantAddon
metadata:
  name: ${name}-prometheus
  namespace: ${team}
spec:
  clusterRef:
    name: ${name}
  addon: prometheus
  values:
    server:
      retention: 30d
`;

const PROVIDER = `${HEADER}
kind: ProviderConfig
metadata:
  name: lab
spec:
  type: harvester
  harvester:
    credentialsRef:
      name: harvester
    networkName: default/workloads
    imageName: default/rocky-9
    storageClassName: longhorn-rocky-9
  images:
    - { name: default/rocky-9, storageClassName: longhorn-rocky-9 }
    - { name: default/rocky-9-b2, storageClassName: longhorn-rocky-9-b2 }
`;

/** One team with three members and a quota. Each cluster has one pool and no addresses. */
export function writeOneTeam(root, clusters) {
  const { 'fleet/teams/payments/shop.yaml': shop, ...platform } = smallFleet();
  const text = shop.replace(/^ {2}networking:\n( {4}.*\n)+/m, '');
  writeFiles(root, [
    ...Object.entries(platform),
    ...clusters.map(({ name }) => [`fleet/teams/payments/${name}.yaml`, text.replaceAll('shop', name)]),
  ]);
}

export function writeFiles(root, files) {
  for (const [path, text] of files) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

export function writeFleet(root, clusters) {
  const teams = [...new Set(clusters.map(({ team }) => team))];
  writeFiles(root, [
    ['fleet/platform/provider.yaml', PROVIDER],
    ...teams.map((team) => [
      `fleet/platform/${team}.yaml`,
      `${HEADER}\nkind: Team\nmetadata:\n  name: ${team}\nspec: {}\n`,
    ]),
    ...clusters.map((cluster) => [`fleet/teams/${cluster.team}/${cluster.name}.yaml`, clusterText(cluster)]),
  ]);
}
