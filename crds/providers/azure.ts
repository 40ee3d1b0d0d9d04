import { matching, object, objectRef, optional, required } from '../fields.js';
import { apiUrl, cloudApi, talosAPISources } from './cloud-api.js';
import { defineProvider, sizesOf, type InstanceType, type UserDataLimit } from './provider.js';

export const IMAGE_URN = /^([\w.-]+):([\w.-]+):([\w.-]+):([\w.-]+)$/;
export const COMMUNITY_IMAGE = /^\/CommunityGalleries\/([^/]+)\/Images\/([^/]+)\/Versions\/([^/]+)$/i;

const guid = matching(
  /^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$/,
  'write its ID, such as 00000000-0000-0000-0000-000000000000',
);
const networkName = matching(/^[-\w.]{1,80}$/, 'use at most 80 letters, digits, hyphens, underscores and dots');

const settings = object({
  credentialsRef: required(objectRef, "A Secret with the service principal's secret under the key `clientSecret`."),
  tenantID: required(guid, "The service principal's directory."),
  clientID: required(guid, "The service principal's application."),
  subscriptionID: required(guid, 'The subscription.'),
  location: required(matching(/^[a-z][a-z0-9]+$/, 'write its short name, such as westeurope'), 'The region.'),
  machineIdentity: optional(
    matching(
      /^\/subscriptions\/[^/]+\/resource[Gg]roups\/[^/]+\/providers\/Microsoft\.ManagedIdentity\/userAssignedIdentities\/[^/]+$/,
      'write /subscriptions/ID/resourceGroups/GROUP/providers/Microsoft.ManagedIdentity/userAssignedIdentities/NAME',
    ),
    "The managed identity of machines, which the cloud controller acts as. Default: the service principal's secret is copied to them.",
  ),
  resourceGroup: optional(
    matching(/^[-\w.()]{1,90}$/, 'use at most 90 letters, digits, hyphens, underscores, dots and parentheses'),
    'An existing resource group. Default: one for each cluster.',
  ),
  vnetName: optional(networkName, 'An existing virtual network in that group. Default: one for each cluster.'),
  subnetName: optional(networkName, 'The subnet of that network for machines.'),
  securityGroupName: optional(networkName, "That subnet's security group, where the cloud controller opens ports."),
  imageURN: optional(
    matching(IMAGE_URN, 'write publisher:offer:sku:version'),
    'A stock Marketplace image with cloud-init, for any Kubernetes version.',
  ),
  talosAPISources,
  ...cloudApi('https://management.azure.com'),
  loginEndpoint: apiUrl('where to get tokens', 'https://login.microsoftonline.com'),
});

/**
 * As Microsoft lists them in MicrosoftDocs/azure-compute-docs, on pages dated July to September 2024.
 * Only ever append: a pool without an instanceType gets the first that fits, and another would replace its machines.
 */
export const AZURE_SIZES: readonly InstanceType[] = [
  ...sizesOf([
    [(cpu) => `Standard_D${cpu}ls_v5`, 2],
    [(cpu) => `Standard_D${cpu}s_v5`, 4],
    [(cpu) => `Standard_E${cpu}s_v5`, 8],
  ]),
  // The rest fit nothing that the above do not, so they are used only when named.
  ...sizesOf([
    [(cpu) => `Standard_F${cpu}s_v2`, 2],
    [(cpu) => `Standard_D${cpu}as_v5`, 4],
    [(cpu) => `Standard_D${cpu}s_v3`, 4],
    [(cpu) => `Standard_E${cpu}as_v5`, 8],
  ]),
];

/** An `s` in a size's name says so: Standard_D4s_v5, or the older Standard_DS3_v2. */
export const takesPremiumDisks = (size = ''): boolean => /^Standard_([DG]S\d|[A-Z]+[-\d]+[a-z]*s)/.test(size);

export const AZURE_USER_DATA: UserDataLimit = { holder: 'Azure', bytes: 65_535 };

export const azure = defineProvider(settings, {
  isCloud: true,
  credentialKeys: ['clientSecret'],
  instanceTypes: AZURE_SIZES,
  userDataLimit: AZURE_USER_DATA,
  siteSettings: ['subscriptionID', 'location', 'resourceGroup', 'vnetName', 'subnetName'],
  rootDevice: () => '/dev/sda',
  stockImage: (own) => own?.imageURN,
});
