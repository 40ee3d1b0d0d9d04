// Google Compute Engine, through Cluster API's GCP provider.
import { needsHyperdisk } from '../../crds/providers/gcp.js';
import type { SecretLocation } from '../../crds/providers/machines.js';
import { unlessEmpty } from '../../lib/data.js';
import { toGibibytes } from '../../lib/units.js';
import type { Cluster } from '../model/cluster.js';
import * as cloud from './cloud.js';
import { gcpCloudController, type GcpPlacement } from './gcp-cloud-controller.js';
import type { Provider } from './provider.js';

interface FirewallRule {
  readonly name: string;
  readonly direction: 'Ingress';
  readonly priority: number;
  readonly allowed: [{ IPProtocol: 'TCP'; ports: string[] }];
  readonly sourceRanges: readonly string[];
  readonly targetTags: string[];
}

export interface GCPClusterSpec {
  readonly project: string;
  readonly region: string;
  readonly credentialsRef: SecretLocation;
  readonly failureDomains?: string[];
  readonly network: {
    name: string;
    autoCreateSubnetworks?: false;
    subnets?: [{ name: string; region: string; cidrBlock: string; privateGoogleAccess: true }];
    firewall?: { firewallRules: FirewallRule[] };
  };
}

export interface GCPMachineSpec {
  readonly instanceType?: string;
  readonly image: string;
  readonly rootDeviceSize: number;
  readonly rootDeviceType: 'pd-balanced' | 'hyperdisk-balanced';
  readonly subnet?: string;
  readonly publicIP?: true;
  readonly serviceAccounts?: { email: string; scopes: string[] };
  readonly additionalNetworkTags?: string[];
}

/** An auto mode network would take all of 10.128.0.0/9, where pods are by default. */
const SUBNET_CIDR = '10.0.0.0/16';
const LONGEST_NAME = 63;

const IMAGE = {
  pattern: /^((https:\/\/\S+\/)?projects\/[^\s/]+\/global\/images\/)?(family\/)?[a-z][-a-z0-9]*$/,
  help: "write an image's name, family/NAME, or projects/PROJECT/global/images/NAME",
};

export const gcp: Provider<'gcp', GCPClusterSpec, GCPMachineSpec> = (settings, config, secret) => {
  const { projectID: project, region, zone, network, serviceAccount, image, imageFamily } = settings;
  const { imageProject = project, talosAPISources = cloud.ANYWHERE } = settings;
  const zones = { pattern: new RegExp(`^${region}-[a-z]$`), help: `write a zone of ${region}, such as ${region}-b` };

  const placementOf = (cluster: Cluster): GcpPlacement => ({
    project,
    network: network ?? cloud.uniqueName(cluster),
    subnet: network ? settings.subnetwork : cloud.uniqueName(cluster),
  });

  // The provider's own rule allows all traffic between a cluster's machines, so Cilium needs none.
  const talosApi = ({ metadata }: Cluster): FirewallRule => ({
    name: `${metadata.name}-talos-api`,
    direction: 'Ingress',
    priority: 1000,
    allowed: [{ IPProtocol: 'TCP', ports: [String(cloud.TALOS_API_PORT)] }],
    sourceRanges: talosAPISources,
    targetTags: [`${metadata.name}-control-plane`],
  });

  return {
    apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta1',
    kindPrefix: 'GCP',
    ...cloud.SERVICES,
    leavesLoadBalancers: true,
    whyNotHosted: "Cluster API's GCP provider always makes an endpoint of its own, and Steward cannot replace it",
    talosNode: { hasAnonymousProbe: true },
    immutableSettings: ['credentialsRef', 'projectID', 'region', 'zone', 'network', 'subnetwork'],

    cluster(cluster): GCPClusterSpec {
      const { network: name } = placementOf(cluster);
      return {
        project,
        region,
        credentialsRef: secret,
        failureDomains: zone ? [zone] : undefined,
        network: {
          name,
          autoCreateSubnetworks: network ? undefined : false,
          subnets: network ? undefined : [{ name, region, cidrBlock: SUBNET_CIDR, privateGoogleAccess: true }],
          firewall: cloud.runsTalos(cluster) ? { firewallRules: [talosApi(cluster)] } : undefined,
        },
      };
    },

    machine: (cluster, group): GCPMachineSpec => ({
      instanceType: group.instanceType,
      image: group.image.includes('projects/') ? group.image : `projects/${imageProject}/global/images/${group.image}`,
      rootDeviceSize: toGibibytes(group.disk),
      rootDeviceType: needsHyperdisk(group.instanceType) ? 'hyperdisk-balanced' : 'pd-balanced',
      subnet: placementOf(cluster).subnet,
      publicIP: (!network && cloud.isDialledDirectly(cluster, group)) || undefined,
      serviceAccounts: serviceAccount
        ? { email: serviceAccount, scopes: ['https://www.googleapis.com/auth/cloud-platform'] }
        : undefined,
      additionalNetworkTags: unlessEmpty([...new Set(settings.tags)].sort()),
    }),

    // The cloud controller finds a Node's instance by its name, with no domain after it.
    kubeadmNode: () => ({ nodeName: '{{ ds.meta_data.local_hostname.split(".")[0] }}' }),
    releases: (cluster) => [gcpCloudController(cluster, placementOf(cluster))],
    // Nodes here start with their network marked unavailable, and it is Cilium's operator that lifts the mark.
    addonValues: () => ({
      cilium: { operator: { tolerations: cloud.NEW_NODE_TAINTS.map((key) => ({ key, operator: 'Exists' })) } },
    }),

    // Firewall rules and load balancers are named after the cluster alone, across all regions.
    claims: ({ metadata }) => [`the name ${metadata.name} in GCP project ${project}`],

    *configProblems() {
      yield* cloud.cloudConfigProblems(config, IMAGE);
      yield* cloud.missingCompanions(config, settings, { subnetwork: ['network'] });
      if (zone && !zones.pattern.test(zone)) {
        yield { path: ['spec', 'gcp', 'zone'], message: `${zone} is not in region ${region}`, help: zones.help };
      }
      if (image && !IMAGE.pattern.test(image)) {
        yield { path: ['spec', 'gcp', 'image'], message: `${image} does not name an image on gcp`, help: IMAGE.help };
      }
      if (image && imageFamily) {
        const message = 'imageFamily has no effect beside image';
        yield { severity: 'warning', path: ['spec', 'gcp', 'imageFamily'], message, help: 'remove one' };
      }
    },

    *clusterProblems(cluster) {
      yield* cloud.cloudClusterProblems(cluster, {
        image: IMAGE,
        instanceType: { pattern: /^[a-z][a-z0-9]*(-[a-z0-9]+)+$/, help: 'write a type such as n2-standard-4' },
        failureDomain: zones,
        machineNetwork: network ? undefined : SUBNET_CIDR,
      });
      const instanceGroup = `${cluster.metadata.name}-apiserver-${region}-b`;
      if (instanceGroup.length <= LONGEST_NAME) return;
      yield {
        path: ['metadata', 'name'],
        message: `the instance group ${instanceGroup} would have a name of more than ${LONGEST_NAME} characters`,
        help: `shorten the cluster's name by ${instanceGroup.length - LONGEST_NAME}`,
      };
    },
  };
};
