// Who in a fleet downloads what.
import type { Release } from '../../constructs/addons/release.js';
import { ClusterResources } from '../../constructs/cluster/cluster-resources.js';
import { isTombstone, machineGroups } from '../../constructs/model/cluster.js';
import type { Manifest } from '../../constructs/manifest.js';
import { managementCopier } from '../../constructs/rights/authentication.js';
import { KIND_NODE_IMAGE, providersFor, withBootstrapDefaults } from '../../crds/bootstrap-defaults.js';
import { getAt, jsonCopy } from '../../lib/data.js';
import { OPERATOR_API } from '../../crds/installation/components.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { Fleet, FleetCluster } from '../fleet.js';
import { scratchChart } from '../units/unit.js';
import { containerImages } from './containers.js';
import { hostedImages, STEWARD_DEFAULTS } from './hosted.js';
import { managementMachineNeeds, tenantMachineNeeds } from './machines.js';
import { image, pairImages, type Need } from './model.js';
import { providerNeeds } from './providers.js';
import { ownImageValues, releaseNeeds, type ReleaseSite } from './releases.js';
import { manifestsIn } from '../../constructs/kube-object.js';

/** One thing twice: as it would be without mirrors, and as it is. Both have the same parts in the same order. */
export type Twins<T> = readonly [upstream: T, actual: T];

export type Needs = readonly (readonly [neededBy: string, needs: readonly Need[]])[];

const zip = <T>([upstream, actual]: Twins<readonly T[]>): Twins<T>[] =>
  upstream.map((each, index) => [each, actual[index] ?? each]);
const both = <T, U>([upstream, actual]: Twins<T>, pick: (each: T) => U): Twins<U> => [pick(upstream), pick(actual)];

const siteOf = ({ installation, intent }: Fleet): ReleaseSite => ({
  imageMirror: installation?.spec.imageMirror,
  ownValues: ownImageValues(intent),
});

const ofReleases = (releases: Twins<readonly Release[]>, site: ReleaseSite): Need[] =>
  zip(releases).flatMap((each) => releaseNeeds(...each, site));

const KINDS_OWN_IMAGE: Need = {
  subject: 'the node image that your release of KIND chooses',
  help: 'pass --mirror: with a mirror, Butler chooses it',
};

function bootstrapNeeds(fleets: Twins<Fleet>, imageMirror: string | undefined): Need[] {
  const [{ resources, issuer }] = fleets;
  return resources
    .all('ClusterBootstrap')
    .flatMap(({ spec }) => [
      imageMirror ? image(KIND_NODE_IMAGE, imageMirror) : KINDS_OWN_IMAGE,
      ...containerImages(managementCopier(issuer, [], undefined)).map((name) => image(name, imageMirror)),
      ...providersFor(spec, resources.all('ProviderConfig')).flatMap((provider) =>
        managementMachineNeeds(withBootstrapDefaults(spec, provider), imageMirror),
      ),
    ]);
}

/** The management cluster's, but for the engine's. */
export function platformNeeds(fleets: Twins<Fleet>): Needs {
  const site = siteOf(fleets[1]);
  const { imageMirror } = site;
  const ofLayers = zip(both(fleets, ({ installation }) => installation?.layers ?? [])).map((layers) => {
    const images = both(layers, ({ objects, programs = [] }) => [
      ...containerImages(objects),
      ...programs.map((each) => each.image),
    ]);
    const [, { name, objects = [] }] = layers;
    const needs = [
      ...pairImages(...images, imageMirror),
      ...ofReleases(
        both(layers, ({ releases = [] }) => releases),
        site,
      ),
      ...objects.flatMap((each) => (each.apiVersion === OPERATOR_API ? providerNeeds(each, imageMirror) : [])),
    ];
    return [`layer ${name}`, needs] as const;
  });
  const ofAddons = zip(both(fleets, (each) => each.managementReleases)).map(
    (releases) => [`management addon ${releases[0].name}`, releaseNeeds(...releases, site)] as const,
  );
  return [
    ...ofLayers,
    ...ofAddons,
    ['bootstrap', bootstrapNeeds(fleets, imageMirror)],
    ['TypeScript apps', containerImages(fleets[0].intent.objects).map((name) => image(name))],
  ];
}

const objectsOf = ({ cluster }: FleetCluster): Manifest[] =>
  jsonCopy(manifestsIn(new ClusterResources(scratchChart(), 'Cluster', cluster)));

function ofCluster(clusters: Twins<FleetCluster>, site: ReleaseSite, stewardVersion: string | undefined): Need[] {
  const [, { cluster }] = clusters;
  const { type, version } = cluster.spec.controlPlane;
  const defaults = STEWARD_DEFAULTS[stewardVersion ?? ''];
  const objects = both(clusters, objectsOf);
  const images = both(objects, (all) =>
    all.flatMap((each) => (each.kind === 'StewardControlPlane' ? hostedImages(each, defaults) : containerImages(each))),
  );
  const ofKubeadm = objects[0].map((each) => getAt(each, ['spec', 'kubeadmConfigSpec', 'clusterConfiguration']));
  const ofSteward = {
    subject: `the CoreDNS and tcp-proxy that Steward asks for, ${stewardVersion ? `at ${stewardVersion}` : 'as Butler does not install it'}`,
    help: 'read them from the pods of a running hosted cluster',
  };
  const ofImport = { subject: 'the images that imported machines pull', help: "read them from the cluster's pods" };
  const ofPatches = {
    subject: "the images that a patch of kubeadm's configuration names",
    help: 'read them from the patch',
  };
  return [
    ...pairImages(...images, site.imageMirror),
    ...(cluster.spec.imported ? [ofImport] : []),
    ...(cluster.spec.imported && machineGroups(cluster).length === 0 ? [] : tenantMachineNeeds(cluster)),
    ...ofReleases(
      both(clusters, ({ releases }) => releases),
      { ...site, kubernetesVersion: version },
    ),
    ...(type === 'hosted' && !defaults ? [ofSteward] : []),
    ...(/"image(Repository|Tag)"/.test(JSON.stringify(ofKubeadm)) ? [ofPatches] : []),
  ];
}

/** Those of each cluster that is not deleted. `suffix` follows its name. */
export function clusterNeeds(fleets: Twins<Fleet>, suffix = ''): Needs {
  const site = siteOf(fleets[1]);
  const steward = fleets[0].installation?.components.find(({ name }) => name === 'steward')?.version;
  return zip(both(fleets, ({ clusters }) => clusters))
    .filter(([{ cluster }]) => !isTombstone(cluster))
    .map((each) => [`cluster ${qualifiedName(each[0].cluster.metadata)}${suffix}`, ofCluster(each, site, steward)]);
}
