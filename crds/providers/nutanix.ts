import { dnsLabel, flag, integer, list, matching, object, objectRef, oneOf } from '../fields.js';
import { optional, required, text } from '../fields.js';
import { caBundle } from './ca-bundle.js';
import { defineProvider } from './provider.js';

export const UUID = /^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$/;
const uuid = matching(UUID, 'write the UUID that Prism Central shows, such as 0005f1a2-3b4c-4d5e-8f60-7a8b9c0d1e2f');

const failureDomain = object({
  name: required(dnsLabel, 'The name that pools give as their failureDomain.'),
  clusterUUID: required(uuid, 'Its Prism Element cluster.'),
  subnetUUID: required(uuid, 'Its subnet.'),
  controlPlane: optional(
    flag,
    'Standalone control planes spread over the domains that have this, which must share a layer-2 network.',
  ),
});

const settings = object({
  credentialsRef: required(objectRef, "A Secret with a Prism Central user's `username` and `password`."),
  endpoint: required(
    matching(
      /^https:\/\/[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?(:[1-9][0-9]{0,4})?\/?$/,
      'write an https:// URL with no path, such as https://prism.example.com',
    ),
    "Prism Central's URL.",
  ),
  port: optional(integer(1, 65535), 'Its port. Default: the one in the URL, else 9440.'),
  insecure: optional(flag, 'Skips the check of its certificate.'),
  caBundle,
  clusterUUID: required(uuid, 'The Prism Element cluster for virtual machines.'),
  subnetUUID: required(uuid, 'Their subnet. It needs IP address management or DHCP.'),
  imageUUID: optional(uuid, 'A stock Linux image for any Kubernetes version.'),
  project: optional(text, 'The project of virtual machines, by name or UUID. Default: none.'),
  bootType: optional(oneOf('legacy', 'uefi'), 'Their firmware. Default: legacy.'),
  failureDomains: optional(list(failureDomain), 'Other places for machines, under the same Prism Central.'),
});

export const nutanix = defineProvider(settings, {
  isCloud: false,
  credentialKeys: ['username', 'password'],
  siteSettings: [],
  rootDevice: () => '/dev/sda',
  stockImage: (own) => own?.imageUUID,
  managementProblems(own) {
    if (!own?.project || UUID.test(own.project)) return [];
    const message = `the management cluster's machines cannot find the project ${own.project} by name`;
    return [{ path: ['spec', 'nutanix', 'project'], message, help: 'write its UUID' }];
  },
});
