// Fleets in memory: intent in, diagnostics and rendered objects out.
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadAll } from 'js-yaml';
import { stringify } from 'yaml';
import { unitsOf } from '../../apps/units/index.js';
import { loadFleet } from '../../gitops/intent/load.js';
import { render } from '../../gitops/render/render.js';

export { smallFleet } from './small-fleet.js';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));

/** Files by path. An object or a list of objects is written as YAML documents. */
export type FleetFiles = Record<string, string | Buffer | object>;

export const resource = (kind, name, spec, metadata = {}) => ({
  apiVersion: 'butler.butlerlabs.dev/v1alpha1',
  kind,
  metadata: { name, ...metadata },
  spec,
});

export const harvesterProvider = (spec = {}, name = 'lab') =>
  resource('ProviderConfig', name, {
    type: 'harvester',
    harvester: {
      credentialsRef: { name: 'harvester' },
      networkName: 'default/vms',
      imageName: 'default/rocky-9',
      storageClassName: 'longhorn-rocky-9',
    },
    ...spec,
  });

/** It states no StorageClass, so pools may name any image. */
export const openHarvesterProvider = (spec = {}) =>
  harvesterProvider({ harvester: { ...harvesterProvider().spec.harvester, storageClassName: undefined }, ...spec });

/** A cluster of team `web` with one pool of three. `spec` replaces whole top-level fields. */
export const cluster = (name, spec = {}, metadata = {}) =>
  resource(
    'TenantCluster',
    name,
    {
      controlPlane: { version: 'v1.34.3' },
      machinePools: [{ name: 'default', replicas: 3 }],
      networking: { loadBalancerPool: { start: '192.0.2.16', end: '192.0.2.23' } },
      ...spec,
    },
    { namespace: 'web', ...metadata },
  );

/** Team `web`, the Harvester provider `lab` unless `platform` says otherwise, and the team's own documents. */
export const fleetOf = (teamDocuments: object[], platform: object[] = [harvesterProvider()]): FleetFiles => ({
  'fleet/platform/platform.yaml': [resource('Team', 'web', {}), ...platform],
  'fleet/teams/web/clusters.yaml': teamDocuments,
});

export function toText(content: FleetFiles[string]) {
  if (typeof content === 'string' || Buffer.isBuffer(content)) return content;
  return [content]
    .flat()
    .map((document) => stringify(document, { aliasDuplicateObjects: false, compat: 'yaml-1.1' }))
    .join('---\n');
}

export function filesIn(folder: string): Record<string, string> {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => relative(folder, join(entry.parentPath, entry.name))).sort();
  return Object.fromEntries(
    paths.filter((path) => !path.startsWith('.git/')).map((path) => [path, readFileSync(join(folder, path), 'utf8')]),
  );
}

export const load = (files: FleetFiles) =>
  loadFleet({
    files: new Map(Object.entries(files).map(([path, each]) => [path, Buffer.from(toText(each))])),
    links: [],
  });

export const errorsOf = (files: FleetFiles) => load(files).diagnostics.filter(({ severity }) => severity === 'error');

/** The Kubernetes objects in rendered files. */
export const objectsIn = (files: Record<string, string>): any[] =>
  Object.entries(files)
    .filter(([path]) => path.startsWith('rendered/') && !path.startsWith('rendered/charts/'))
    .flatMap(([, text]) => loadAll(text));

/** Throws if the fleet has an error. */
export function synth(files: FleetFiles) {
  const { fleet, diagnostics } = load(files);
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw new Error(errors.map((each) => `${each.file}:${each.line}: ${each.message}`).join('\n'));
  const rendered = Object.fromEntries(render(unitsOf(fleet)));
  let parsed: any[] | undefined;
  const objects = () => (parsed ??= objectsIn(rendered));
  const all = (kind: string) => objects().filter((object) => object.kind === kind);
  function get(kind: string, name?: string) {
    const found = all(kind).filter(({ metadata }) => name === undefined || metadata.name === name);
    if (found.length !== 1) throw new Error(`found ${found.length} of ${kind} ${name ?? ''}`);
    return found[0];
  }
  /** The Helm values that a HelmRelease gets from its ConfigMap. */
  function valuesOf(release: string): any {
    const source = get('HelmRelease', release).spec.valuesFrom?.find(({ kind }) => kind === 'ConfigMap');
    return source ? loadAll(get('ConfigMap', source.name).data['values.yaml'])[0] : {};
  }
  return {
    files: rendered,
    get objects() {
      return objects();
    },
    all,
    get,
    valuesOf,
    warnings: diagnostics,
    installation: fleet.installation,
  };
}
