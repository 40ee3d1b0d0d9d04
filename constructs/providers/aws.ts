// Amazon EC2, through Cluster API's AWS provider.
import { AWS_USER_DATA } from '../../crds/providers/aws.js';
import { getAt, unlessEmpty } from '../../lib/data.js';
import { toGibibytes } from '../../lib/units.js';
import type { Release } from '../addons/release.js';
import type { Cluster } from '../model/cluster.js';
import { repositoryIn } from '../image-mirror.js';
import type { WithSpec } from '../manifest.js';
import * as cloud from './cloud.js';
import type { Provider } from './provider.js';

interface IngressRule {
  readonly description: string;
  readonly protocol: 'tcp' | 'udp' | 'icmp';
  readonly fromPort: number;
  readonly toPort: number;
  readonly cidrBlocks?: readonly string[];
}

export interface AWSClusterSpec {
  readonly region: string;
  readonly identityRef: { kind: typeof IDENTITY; name: string };
  readonly sshKeyName: '';
  readonly controlPlaneLoadBalancer:
    | { loadBalancerType: 'disabled' }
    | { loadBalancerType: 'nlb'; healthCheckProtocol: 'HTTPS' | 'TCP'; crossZoneLoadBalancing: true };
  readonly network: {
    vpc?: { id: string };
    subnets?: { id: string }[];
    cni: { cniIngressRules: IngressRule[] };
    additionalControlPlaneIngressRules?: IngressRule[];
    nodePortIngressRuleCidrBlocks?: string[];
  };
}

type AWSIdentity = WithSpec<typeof IDENTITY, { secretRef: string; allowedNamespaces: cloud.AllowedNamespaces }>;

export interface AWSMachineSpec {
  readonly instanceType?: string;
  readonly ami: { id: string };
  readonly iamInstanceProfile: string;
  readonly rootVolume: { size: number; type: 'gp3'; encrypted: true };
  readonly instanceMetadataOptions: { httpTokens: 'required'; httpPutResponseHopLimit: 1 };
  readonly additionalSecurityGroups?: { id: string }[];
  readonly publicIP?: true;
  readonly cloudInit?: { insecureSkipSecretsManager: true };
  readonly uncompressedUserData: boolean;
}

const API_VERSION = 'infrastructure.cluster.x-k8s.io/v1beta2';
const IDENTITY = 'AWSClusterStaticIdentity';
/** The only namespace where the AWS provider looks for an identity's Secret. */
const CONTROLLER_NAMESPACE = 'capa-system';
/** Of a VPC that the AWS provider makes. */
const VPC_CIDR = '10.0.0.0/16';

const IMAGE = { pattern: /^ami-[0-9a-z]+$/, help: 'write the ID of an AMI, such as ami-0123456789abcdef0' };
const INSTANCE_TYPE = { pattern: /^[a-z][-a-z0-9]*\.[-a-z0-9]+$/, help: 'write a type such as m7i.xlarge' };

const CLOUD_CONTROLLER_VERSIONS = {
  30: 'v1.30.7',
  31: 'v1.31.1',
  32: 'v1.32.0',
  33: 'v1.33.0',
  34: 'v1.34.0',
  35: 'v1.35.0',
};

const tcp = (description: string, fromPort: number, toPort = fromPort): IngressRule => ({
  description,
  protocol: 'tcp',
  fromPort,
  toPort,
});

const BETWEEN_MACHINES: readonly IngressRule[] = [
  { description: 'Cilium VXLAN', protocol: 'udp', fromPort: 8472, toPort: 8472 },
  tcp('Cilium health checks', 4240),
  // For ICMP the two numbers are its type and code.
  { description: 'Cilium health pings', protocol: 'icmp', fromPort: 8, toPort: 0 },
  tcp('Hubble', 4244),
  tcp('Node exporter', 9100),
];

const byId = (ids: readonly string[] = []): { id: string }[] | undefined =>
  unlessEmpty([...new Set(ids)].sort().map((id) => ({ id })));

const cloudController = (cluster: Cluster): Release => ({
  ...cloud.controllerChart('https://kubernetes.github.io/cloud-provider-aws', 'aws-cloud-controller-manager', '0.0.11'),
  values: {
    image: {
      ...repositoryIn(cluster.imageMirror, 'registry.k8s.io/provider-aws/cloud-controller-manager'),
      tag: cloud.forMinor(CLOUD_CONTROLLER_VERSIONS, cluster),
    },
    args: [
      '--v=2',
      '--cloud-provider=aws',
      `--cluster-name=${cluster.metadata.name}`,
      '--configure-cloud-routes=false',
    ],
    hostNetworking: true,
    env: cloud.apiServerEnv(cluster),
    nodeSelector: cloud.cloudControllerNodes(cluster),
    tolerations: [{ operator: 'Exists' }],
    // It runs on every worker of a hosted cluster, and all but the leader are idle.
    resources: { requests: { cpu: '50m' } },
  },
});

export const aws: Provider<'aws', AWSClusterSpec, AWSMachineSpec> = (settings, config, secret) => {
  const {
    region,
    vpcID,
    cloudControllerInstanceProfile = 'control-plane.cluster-api-provider-aws.sigs.k8s.io',
    nodeInstanceProfile = 'nodes.cluster-api-provider-aws.sigs.k8s.io',
    talosAPISources = cloud.ANYWHERE,
  } = settings;
  const { name } = config.metadata;
  const copy =
    secret.namespace === CONTROLLER_NAMESPACE
      ? undefined
      : { name: `${name}-credentials`, namespace: CONTROLLER_NAMESPACE };
  const talosApi = { ...tcp('Talos API', cloud.TALOS_API_PORT), cidrBlocks: talosAPISources };

  return {
    apiVersion: API_VERSION,
    kindPrefix: 'AWS',
    ...cloud.SERVICES,
    credentials: { sharedCopies: copy && [copy] },
    immutableSettings: ['region', 'vpcID'],

    sharedObjects: (): AWSIdentity[] => [
      {
        apiVersion: API_VERSION,
        kind: IDENTITY,
        metadata: { name },
        spec: { secretRef: (copy ?? secret).name, allowedNamespaces: cloud.allowedNamespaces(config) },
      },
    ],

    cluster(cluster): AWSClusterSpec {
      const talos = cloud.runsTalos(cluster);
      return {
        region,
        identityRef: { kind: IDENTITY, name },
        // Left out, it would mean a key pair named `default`.
        sshKeyName: '',
        controlPlaneLoadBalancer: cloud.isHosted(cluster)
          ? { loadBalancerType: 'disabled' }
          : // Talos's API server answers no anonymous request, not even for /readyz.
            { loadBalancerType: 'nlb', healthCheckProtocol: talos ? 'TCP' : 'HTTPS', crossZoneLoadBalancing: true },
        network: {
          vpc: vpcID ? { id: vpcID } : undefined,
          subnets: byId(settings.subnetIDs),
          cni: {
            cniIngressRules: [
              ...BETWEEN_MACHINES,
              ...(talos ? [tcp('Talos API and trustd', cloud.TALOS_API_PORT, 50001)] : []),
            ],
          },
          additionalControlPlaneIngressRules: talos ? [talosApi] : undefined,
          // The default is the whole internet, which a machine with a public address would really get.
          nodePortIngressRuleCidrBlocks: vpcID ? undefined : [VPC_CIDR],
        },
      };
    },

    machine(cluster, group): AWSMachineSpec {
      const talos = cloud.runsTalos(cluster);
      const runsCloudController = group.role === 'control-plane' || cloud.isHosted(cluster);
      return {
        instanceType: group.instanceType,
        ami: { id: group.image },
        iamInstanceProfile: runsCloudController ? cloudControllerInstanceProfile : nodeInstanceProfile,
        rootVolume: { size: toGibibytes(group.disk), type: 'gp3', encrypted: true },
        // Keeps the machine's role and boot data from pods that are not on the host's network.
        instanceMetadataOptions: { httpTokens: 'required', httpPutResponseHopLimit: 1 },
        additionalSecurityGroups: byId(settings.securityGroupIDs),
        publicIP: (!vpcID && cloud.isDialledDirectly(cluster, group)) || undefined,
        // Secrets Manager is read by a boot script that neither Talos nor a stock image can run.
        cloudInit: settings.secretsManager && !talos ? undefined : { insecureSkipSecretsManager: true },
        // EC2 takes 16 KB, and a kubeadm control plane's keys alone are 10 KB.
        uncompressedUserData: talos,
      };
    },

    // With Secrets Manager, the user data only says where to fetch the rest.
    userDataLimitOf: (machine) =>
      getAt(machine, ['cloudInit', 'insecureSkipSecretsManager'])
        ? { ...AWS_USER_DATA, isCompressed: getAt(machine, ['uncompressedUserData']) === false }
        : undefined,

    // The cloud controller finds a Node's instance by its private DNS name.
    kubeadmNode: () => ({ nodeName: '{{ ds.meta_data.local_hostname }}' }),
    talosNode: { keepsHostName: true },
    releases: (cluster) => [cloudController(cluster)],

    claims(cluster) {
      const { name: clusterName, namespace } = cluster.metadata;
      const where = `AWS region ${region}${settings.accountID ? ` of account ${settings.accountID}` : ''}`;
      // The provider finds a cluster's VPC and instances by its name alone, and would adopt a namesake's.
      return [
        `the name ${clusterName} in ${where}`,
        ...(cloud.isHosted(cluster) ? [] : [`the load balancer ${namespace}-${clusterName}-apiserver in ${where}`]),
      ];
    },

    configProblems: () => [
      ...cloud.cloudConfigProblems(config, IMAGE),
      ...cloud.missingCompanions(config, settings, {
        vpcID: ['subnetIDs'],
        subnetIDs: ['vpcID'],
        securityGroupIDs: ['vpcID'],
      }),
    ],

    clusterProblems: (cluster) =>
      cloud.cloudClusterProblems(cluster, {
        image: IMAGE,
        instanceType: INSTANCE_TYPE,
        failureDomain: {
          pattern: new RegExp(`^${region}([a-z]|-[-a-z0-9]+)$`),
          help: `write a zone of ${region}, such as ${region}a`,
        },
        machineNetwork: vpcID ? undefined : VPC_CIDR,
      }),
  };
};
