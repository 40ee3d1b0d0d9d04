// Renovate itself needs a newer Node, so this evaluates the preset with the library that Renovate does it with.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import jsonata from 'jsonata';
import { expect, it } from 'vitest';
import { cluster, PROJECT, resource } from '../support/fleet.js';

const { customManagers } = JSON.parse(readFileSync(join(PROJECT, 'renovate/butler.json'), 'utf8'));

async function found(...documents: object[]) {
  const results = await Promise.all(
    customManagers.map(({ matchStrings: [query] }) => jsonata(query).evaluate(documents)),
  );
  return results
    .flatMap((each) => each ?? [])
    .map((each) =>
      [each.datasource, each.registryUrl, each.packageName ?? each.depName, each.currentValue]
        .filter(Boolean)
        .join(' '),
    );
}

it('finds the versions of Kubernetes and of every sort of addon', async () => {
  const addon = (spec: object) => resource('TenantAddon', 'any', { clusterRef: { name: 'shop' }, ...spec });
  expect(
    await found(
      cluster('shop', { addons: { ingress: { version: '40.0.0' }, storage: { enabled: false } } }),
      addon({ addon: 'metrics-server', version: '3.12.0' }),
      addon({ addon: 'velero' }),
      addon({ helm: { repository: 'oci://ghcr.io/acme/charts', chart: 'cart' }, version: '1.0.0' }),
      resource('ButlerConfig', 'butler', { clusterDefaults: { kubernetesVersion: 'v1.33.5' } }),
    ),
  ).toEqual([
    'github-releases kubernetes/kubernetes v1.34.3',
    'github-releases kubernetes/kubernetes v1.33.5',
    'helm https://kubernetes-sigs.github.io/metrics-server metrics-server 3.12.0',
    'helm https://traefik.github.io/charts traefik 40.0.0',
    'docker ghcr.io/acme/charts/cart 1.0.0',
  ]);
});

it('leaves tombstones and revisions alone', async () => {
  const revision = resource('ClusterProfileRevision', 'small-r1', { controlPlane: { version: 'v1.33.5' } });
  expect(await found(cluster('shop', { state: 'Deleted' }), revision)).toEqual([]);
});
