import { readFileSync } from 'node:fs';
import semver from 'semver';
import { describe, expect, it } from 'vitest';
import { dataAddons } from '../../apps/catalog/data.js';
import { builtInCatalog } from '../../apps/catalog/index.js';
import { observabilityAddons } from '../../apps/catalog/observability.js';
import { operationsAddons } from '../../apps/catalog/operations.js';
import { platformAddons } from '../../apps/catalog/platform.js';
import { serviceMeshAddons } from '../../apps/catalog/service-mesh.js';

const addons = Object.entries(builtInCatalog).map(([name, spec]) => ({ name, ...spec }));
const names = addons.map((addon) => addon.name);

const goButlerNames = `
  cilium metallb cert-manager longhorn traefik metrics-server prometheus-operator vector-agent victoria-metrics
  victoria-logs loki tempo jaeger otel-collector velero flux argocd external-secrets sealed-secrets external-dns
  istio linkerd cnpg redis nats rabbitmq`
  .trim()
  .split(/\s+/);

/** Every scalar in a tree of values, with its dotted path. */
function leaves(value: unknown, path: readonly string[] = []): { path: string; value: unknown }[] {
  if (typeof value !== 'object' || value === null) return [{ path: path.join('.'), value }];
  return Object.entries(value).flatMap(([key, child]) => leaves(child, [...path, key]));
}

/** Everything that an addon waits for, directly or not. */
function prerequisites(name: string): Set<string> {
  const found = new Set(builtInCatalog[name]?.dependsOn);
  for (const next of found) builtInCatalog[next]?.dependsOn?.forEach((dependency) => found.add(dependency));
  return found;
}

function duplicates<T>(items: readonly T[]): T[] {
  return items.filter((item, index) => items.indexOf(item) !== index);
}

describe('the built-in catalog', () => {
  it("has all of Go Butler's addons, Prometheus and Grafana", () => {
    expect(names).toEqual(expect.arrayContaining([...goButlerNames, 'prometheus', 'grafana']));
  });

  it('defines each name in one file', () => {
    const themes = [platformAddons, observabilityAddons, operationsAddons, serviceMeshAddons, dataAddons];
    expect(themes.flatMap((theme) => Object.keys(theme)).sort()).toEqual([...names].sort());
  });

  it('marks five addons as the platform', () => {
    const platform = addons.filter((addon) => addon.platform).map((addon) => addon.name);
    expect(platform.sort()).toEqual(['cert-manager', 'cilium', 'longhorn', 'metallb', 'traefik']);
  });

  it('gives every addon a release of its own', () => {
    const releases = addons.map(({ name, defaults }) => [defaults?.namespace, defaults?.releaseName ?? name].join('/'));
    expect(duplicates(releases)).toEqual([]);
  });

  it('gives each node exporter a host port of its own', () => {
    const ports = ['prometheus', 'prometheus-operator', 'victoria-metrics'].map((name) => {
      const values = leaves(builtInCatalog[name]?.defaults?.values);
      return values.find(({ path }) => path === 'prometheus-node-exporter.service.port')?.value ?? 9100;
    });
    expect(duplicates(ports)).toEqual([]);
  });
});

describe('the catalog page', () => {
  const page = readFileSync(new URL('../../docs/reference/addon-catalog.md', import.meta.url), 'utf8');
  const rows = page
    .split('\n')
    .filter((line) => line.startsWith('| `'))
    .map((line) =>
      line
        .split('|')
        .map((cell) => cell.replaceAll('`', '').trim())
        .slice(1),
    );

  it('lists every addon with its chart, version and namespace', () => {
    expect(rows.map((row) => row.slice(0, 4))).toEqual(
      addons.map(({ name, chart, defaults }) => [name, chart.name, chart.defaultVersion, defaults?.namespace]),
    );
  });

  it('names every required value', () => {
    const unnamed = addons.flatMap(({ name, defaults }) => {
      const supplied = rows.find((row) => row[0] === name)?.[4];
      return defaults?.requiredValues?.filter((path) => !supplied?.includes(path)) ?? [];
    });
    expect(unnamed).toEqual([]);
  });
});

describe.each(addons)('$name', ({ name, chart, defaults, dependsOn = [] }) => {
  const values = leaves(defaults?.values ?? {});

  it('pins one released version from a repository reached over TLS', () => {
    expect(chart.repository).toMatch(/^(https|oci):\/\/\S+[^/]$/);
    expect(semver.valid(chart.defaultVersion)).not.toBeNull();
    expect(semver.prerelease(chart.defaultVersion)).toBeNull();
  });

  it('depends only on addons in the catalog, and never on itself', () => {
    expect(names).toEqual(expect.arrayContaining([...dependsOn]));
    expect(prerequisites(name)).not.toContain(name);
  });

  it('leaves its order after the network and storage to the cluster', () => {
    expect(dependsOn.filter((dependency) => ['cilium', 'metallb', 'longhorn'].includes(dependency))).toEqual([]);
  });

  it('holds no credential', () => {
    const credential = /password|passwd|token|secret|credential|(api|access|private)_?key|keyPEM/i;
    expect(values.filter(({ path, value }) => typeof value === 'string' && credential.test(path))).toEqual([]);
  });

  it('holds no placeholder', () => {
    const placeholder = /^$|change.?me|replace.?me|placeholder|example\.|todo|your[-_]|<.+>/i;
    expect(values.filter(({ value }) => typeof value === 'string' && placeholder.test(value))).toEqual([]);
  });

  it('gives no default for a value that it requires', () => {
    const required = defaults?.requiredValues ?? [];
    expect(values.filter(({ path }) => required.some((prefix) => `${path}.`.startsWith(`${prefix}.`)))).toEqual([]);
  });
});
