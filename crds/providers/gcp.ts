import { email, list, matching, object, objectRef, optional, required, text } from '../fields.js';
import { cloudApi, talosAPISources } from './cloud-api.js';
import { defineProvider, sizesOf, type InstanceType, type UserDataLimit } from './provider.js';

const name = matching(
  /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/,
  'use at most 63 lower-case letters, digits and hyphens, starting with a letter',
);
const project = matching(/^([a-z0-9.-]+:)?[a-z][-a-z0-9]*[a-z0-9]$/, "write the project's ID, not its name or number");

const settings = object({
  credentialsRef: required(objectRef, "A Secret with a service account's JSON key under the key `credentials`."),
  projectID: required(project, 'The project.'),
  region: required(matching(/^[a-z]+-[a-z]+\d+$/, 'write a region, such as europe-west1'), 'The region.'),
  zone: optional(name, 'The zone of control planes, and of pools that name none. Default: the whole region.'),
  network: optional(name, 'An existing VPC network with Cloud NAT. Default: one for each cluster.'),
  subnetwork: optional(name, "The subnet of that network. Default: the region's, in an auto mode network."),
  image: optional(text, 'A stock image with cloud-init, for any Kubernetes version.'),
  imageFamily: optional(name, 'The same, as the newest image of a family.'),
  imageProject: optional(project, 'The project of images that are given by name alone. Default: projectID.'),
  serviceAccount: optional(
    email,
    "The service account of machines, which the cloud controller acts as. Default: Compute Engine's.",
  ),
  tags: optional(list(name), 'More network tags for machines.'),
  talosAPISources,
  ...cloudApi('https://compute.googleapis.com'),
});

const series = (name: string): InstanceType[] =>
  sizesOf([
    [(cpu) => `${name}-highcpu-${cpu}`, 1],
    [(cpu) => `${name}-standard-${cpu}`, 4],
    [(cpu) => `${name}-highmem-${cpu}`, 8],
  ]);

/**
 * As Google lists them in GoogleCloudPlatform/cluster-autoscaler, on 21 August 2026.
 * Only ever append: a pool without an instanceType gets the first that fits, and another would replace its machines.
 */
export const GCP_SIZES: readonly InstanceType[] = [
  ...series('n2'),
  // The rest fit nothing that the above do not, so they are used only when named.
  ...series('n2d'),
  ...sizesOf([[(cpu) => `e2-standard-${cpu}`, 4]], [2, 4, 8, 16, 32]),
];

/** The fourth generation takes no Persistent Disk. */
export const needsHyperdisk = (machineType = ''): boolean => /^[a-z]4[a-z]?-/.test(machineType);

export const GCP_USER_DATA: UserDataLimit = { holder: 'Compute Engine', bytes: 262_144 };

export const gcp = defineProvider(settings, {
  isCloud: true,
  credentialKeys: ['credentials'],
  instanceTypes: GCP_SIZES,
  userDataLimit: GCP_USER_DATA,
  siteSettings: ['projectID', 'region', 'zone', 'network', 'subnetwork'],
  rootDevice: () => '/dev/sda',
  stockImage: (own) => own?.image ?? (own?.imageFamily && `family/${own.imageFamily}`),
});
