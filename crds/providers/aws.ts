import { flag, list, matching, object, objectRef, optional, required } from '../fields.js';
import { apiUrl, cloudApi, talosAPISources } from './cloud-api.js';
import { defineProvider, sizesOf, type InstanceType, type UserDataLimit } from './provider.js';

const id = (prefix: string): ReturnType<typeof matching> =>
  matching(new RegExp(`^${prefix}-[0-9a-z]+$`), `write its ID, such as ${prefix}-0123456789abcdef0`);

const instanceProfile = matching(/^[\w+=,.@-]{1,128}$/, "write the instance profile's name, not its ARN");

const settings = object({
  credentialsRef: required(objectRef, 'A Secret with the keys `AccessKeyID` and `SecretAccessKey`.'),
  region: required(matching(/^[a-z]+(-[a-z]+)+-\d+$/, 'write a region, such as eu-west-1'), 'The region.'),
  accountID: optional(
    matching(/^\d{12}$/, 'write its twelve digits, in quotes'),
    'The account, so that clusters in different ones may share a name. Default: all count as one account.',
  ),
  vpcID: optional(id('vpc'), 'An existing VPC. Default: one for each cluster.'),
  subnetIDs: optional(list(id('subnet')), 'Subnets of that VPC: private for machines, public for load balancers.'),
  securityGroupIDs: optional(list(id('sg')), 'More security groups of that VPC for machines.'),
  cloudControllerInstanceProfile: optional(
    instanceProfile,
    'For machines that run the cloud controller. Default: control-plane.cluster-api-provider-aws.sigs.k8s.io.',
  ),
  nodeInstanceProfile: optional(
    instanceProfile,
    'For all other machines. Default: nodes.cluster-api-provider-aws.sigs.k8s.io.',
  ),
  secretsManager: optional(
    flag,
    "Passes kubeadm's boot data through Secrets Manager, which needs images built for Cluster API. Default: false.",
  ),
  talosAPISources,
  ...cloudApi("the region's"),
  loadBalancingEndpoint: apiUrl("Elastic Load Balancing's URL", "the region's"),
});

const named =
  (family: string) =>
  (cpu: number): string =>
    `${family}.${cpu === 2 ? 'large' : cpu === 4 ? 'xlarge' : `${cpu / 4}xlarge`}`;

const generation = (suffix: string): InstanceType[] =>
  sizesOf([
    [named(`c${suffix}`), 2],
    [named(`m${suffix}`), 4],
    [named(`r${suffix}`), 8],
  ]);

/**
 * As AWS lists them in aws/karpenter-provider-aws, on 21 August 2026.
 * Only ever append: a pool without an instanceType gets the first that fits, and another would replace its machines.
 */
export const AWS_SIZES: readonly InstanceType[] = [
  ...generation('7i'),
  // The rest fit nothing that the above do not, so they are used only when named.
  ...['7a', '6i', '6a'].flatMap(generation),
  ...sizesOf([[named('m5'), 4]]),
  { name: 't3.medium', cpu: 2, memory: '4Gi' },
  ...sizesOf([[named('t3'), 4]], [2, 4, 8]),
];

export const AWS_USER_DATA: UserDataLimit = { holder: 'EC2', bytes: 16_384, isCompressed: true };

export const aws = defineProvider(settings, {
  isCloud: true,
  credentialKeys: ['AccessKeyID', 'SecretAccessKey'],
  instanceTypes: AWS_SIZES,
  userDataLimit: AWS_USER_DATA,
  siteSettings: ['region', 'accountID', 'vpcID'],
  rootDevice: () => '/dev/nvme0n1',
  impliedSite: (before, after) => ({ accountID: before?.accountID ?? after?.accountID }),
});
