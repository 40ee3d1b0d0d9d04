// The Renovate preset, which knows each addon's chart from the catalog.
import { builtInCatalog } from '../dist/apps/catalog/index.js';
import { PLATFORM_SLOTS } from '../dist/crds/addon-names.js';

const json = JSON.stringify;

/** For Renovate's Helm and Docker data sources. An OCI chart's name holds its registry. */
const lookUpOf = ({ repository, name }) =>
  repository.startsWith('oci://')
    ? { datasource: 'docker', packageName: `${repository.slice('oci://'.length)}/${name}` }
    : { datasource: 'helm', packageName: name, registryUrl: repository };

const manager = (description, expression) => ({
  customType: 'jsonata',
  description,
  fileFormat: 'yaml',
  managerFilePatterns: ['/(^|/)fleet/(platform|teams|clusters)/.+\\.ya?ml$/'],
  matchStrings: [expression],
});

// A revision of a profile never changes, and a deleted cluster has nothing to upgrade.
const ofKinds = (...kinds) => `$[kind in ${json(kinds)} and $not(spec.state = "Deleted")]`;
const CLUSTERS = ofKinds('TenantCluster', 'ClusterProfile');

export function renovatePreset() {
  const charts = Object.fromEntries(Object.entries(builtInCatalog).map(([name, { chart }]) => [name, lookUpOf(chart)]));
  const slots = Object.fromEntries(
    Object.entries(PLATFORM_SLOTS).map(([slot, addon]) => [slot, { depName: addon, ...charts[addon] }]),
  );
  return {
    $schema: 'https://docs.renovatebot.com/renovate-schema.json',
    description:
      "Finds the versions of Kubernetes and of addons in a Butler fleet's intent. Written by `npm run generate`.",
    customManagers: [
      manager(
        'Kubernetes',
        `$append(${CLUSTERS}.spec.controlPlane.version, ${ofKinds('Team', 'ButlerConfig')}.spec.clusterDefaults.kubernetesVersion).{"depName": "kubernetes", "packageName": "kubernetes/kubernetes", "datasource": "github-releases", "currentValue": $}`,
      ),
      manager(
        'Addons of the catalog',
        `${ofKinds('TenantAddon', 'PlatformAddon', 'ManagementAddon')}.spec[version and addon].($chart := $lookup(${json(charts)}, addon); $chart ? $merge([$chart, {"depName": addon, "currentValue": version}]))`,
      ),
      manager(
        "A cluster's platform addons",
        `${CLUSTERS}.spec.addons.$each(function($addon, $slot) {($chart := $lookup(${json(slots)}, $slot); $chart and $addon.version ? $merge([$chart, {"currentValue": $addon.version}]))})`,
      ),
      manager(
        "Teams' own charts, and a fleet's own catalog",
        `$append(${ofKinds('TenantAddon')}.spec[version and helm].{"from": helm.repository, "name": helm.chart, "at": version}, ${ofKinds('AddonDefinition')}.spec.chart.{"from": repository, "name": name, "at": defaultVersion}).($merge([{"depName": name, "currentValue": at}, $substring(from, 0, 6) = "oci://" ? {"datasource": "docker", "packageName": $substring(from, 6) & "/" & name} : {"datasource": "helm", "registryUrl": from}]))`,
      ),
    ],
    packageRules: [
      {
        description: 'The gate lets Kubernetes, and some charts, move only one minor version at a time',
        matchManagers: ['custom.jsonata'],
        matchFileNames: ['**/fleet/**'],
        separateMinorPatch: true,
        separateMultipleMinor: true,
        additionalBranchPrefix: '{{packageFile}}-',
        prBodyNotes: ['Run `butlerctl pr refresh NUMBER` to render this change. The gate then posts its plan.'],
      },
    ],
  };
}
