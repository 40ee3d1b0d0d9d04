import { matching, object, objectRef, optional, required } from '../fields.js';
import { AZURE_SIZES } from './azure-sizes.js';
import { apiUrl, cloudApi, talosAPISources } from './cloud-api.js';
import { defineProvider } from './provider.js';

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

export const azure = defineProvider(settings, {
  isCloud: true,
  credentialKeys: ['clientSecret'],
  instanceTypes: AZURE_SIZES,
  siteSettings: ['subscriptionID', 'location', 'resourceGroup', 'vnetName', 'subnetName'],
  rootDevice: () => '/dev/sda',
  stockImage: (own) => own?.imageURN,
});
