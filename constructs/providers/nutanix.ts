// Nutanix AHV, through Cluster API's Nutanix provider (CAPX).
import { unlessEmpty } from '../../lib/data.js';
import { suggest, type Problem } from '../../lib/problem.js';
import { UUID } from '../../crds/providers/nutanix.js';
import { machineGroups, type Cluster, type ProviderConfig } from '../model/cluster.js';
import { fixedAddressProblems, ownCredentials, trustProblems, virtualEndpoint, type Endpoint } from './hypervisor.js';
import { cloudControllerEntries, cloudControllerRelease, type PrismCentral } from './nutanix-cloud-controller.js';
import type { Provider, Settings } from './provider.js';

type Identifier = { type: 'uuid'; uuid: string } | { type: 'name'; name: string };

export interface NutanixClusterSpec {
  readonly controlPlaneEndpoint?: Endpoint;
  readonly prismCentral: Omit<PrismCentral, 'caBundle'> & {
    credentialRef: { kind: 'Secret'; name: string };
    additionalTrustBundle?: { kind: 'String'; data: string };
  };
  readonly failureDomains?: { name: string; cluster: Identifier; subnets: Identifier[]; controlPlane: boolean }[];
}

export interface NutanixMachineSpec {
  readonly bootType: 'legacy' | 'uefi';
  readonly vcpuSockets: number;
  readonly vcpusPerSocket: 1;
  readonly memorySize: string;
  readonly systemDiskSize: string;
  readonly image: Identifier;
  readonly cluster: Identifier;
  readonly subnet: [Identifier];
  readonly project?: Identifier;
}

/** CAPX turns cloud-init's templating off and replaces this text itself, so no other `{{ … }}` works. */
const MACHINE_NAME = '{{ ds.meta_data.hostname }}';

const identifier = (text: string): Identifier =>
  UUID.test(text) ? { type: 'uuid', uuid: text.toLowerCase() } : { type: 'name', name: text };

function splitEndpoint(endpoint: string): { address: string; port?: number } {
  const [address = '', port] = endpoint.replace(/^https:\/\/|\/$/g, '').split(':');
  return { address, port: port ? Number(port) : undefined };
}

function* settingsProblems(settings: Settings<'nutanix'>, config: ProviderConfig): Generator<Problem> {
  const { port } = splitEndpoint(settings.endpoint);
  if (port && port > 65535) {
    yield { path: ['spec', 'nutanix', 'endpoint'], message: `${port} is not a port`, help: 'Prism Central uses 9440' };
  } else if (port && settings.port && port !== settings.port) {
    const message = `port is ${settings.port}, but the endpoint says ${port}`;
    yield { path: ['spec', 'nutanix', 'port'], message, help: 'remove one' };
  }
  const names = settings.failureDomains?.map(({ name }) => name) ?? [];
  for (const [index, name] of names.entries()) {
    if (names.indexOf(name) === index) continue;
    const path = ['spec', 'nutanix', 'failureDomains', index, 'name'];
    yield { path, message: `there are two failure domains named ${name}`, help: 'rename one' };
  }
  yield* fixedAddressProblems(config, 'their subnet in Prism Central');
}

function* failureDomainProblems(
  cluster: Cluster,
  known: readonly string[],
  usable: readonly string[],
): Generator<Problem> {
  const provider = `ProviderConfig ${cluster.provider.metadata.name}`;
  for (const { group, path } of known.length > 0 ? machineGroups(cluster) : []) {
    const { failureDomain } = group;
    if (!failureDomain || usable.includes(failureDomain)) continue;
    const fault = known.includes(failureDomain)
      ? {
          since: '0.2.0',
          message: `Talos would put control-plane machines in ${failureDomain} too, which ${provider} does not allow`,
          help: 'choose a failure domain with controlPlane: true, or mark this one so',
        }
      : { message: `${provider} has no failure domain ${failureDomain}`, help: suggest(failureDomain, known) };
    yield { path: [...path, 'failureDomain'], ...fault };
  }
}

export const nutanix: Provider<'nutanix', NutanixClusterSpec, NutanixMachineSpec> = (settings, config) => {
  const { insecure = false, caBundle, failureDomains = [] } = settings;
  const { address, port = settings.port ?? 9440 } = splitEndpoint(settings.endpoint);
  const prism: PrismCentral = { address, port, insecure, caBundle };
  // Talos's provider puts control-plane machines in any domain that the cluster lists, whatever its mark.
  const domainsFor = ({ spec }: Cluster): typeof failureDomains =>
    failureDomains.filter(({ controlPlane }) => controlPlane || spec.bootstrap !== 'talos');
  const namesOf = (domains: typeof failureDomains): string[] => domains.map(({ name }) => name);

  return {
    apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta1',
    kindPrefix: 'Nutanix',
    hasCloudController: true,
    hasFailureDomains: failureDomains.length > 0,
    credentials: {
      optionalKeys: ['viewerUsername', 'viewerPassword'],
      derive: (given) => ({
        credentials: JSON.stringify([
          { type: 'basic_auth', data: { prismCentral: { username: given.username, password: given.password } } },
        ]),
        ...cloudControllerEntries(given),
      }),
      copiesFor: (cluster) => [ownCredentials(cluster)],
      reservedNames: /-nutanix-credentials$/,
    },
    // The cloud controller deletes every Node whose machine Prism Central does not know.
    immutableSettings: ['endpoint'],

    cluster: (cluster): NutanixClusterSpec => ({
      controlPlaneEndpoint: virtualEndpoint(cluster),
      prismCentral: {
        address,
        port,
        insecure,
        credentialRef: { kind: 'Secret', name: ownCredentials(cluster).name },
        additionalTrustBundle: caBundle ? { kind: 'String', data: caBundle } : undefined,
      },
      // Inline, because a NutanixFailureDomain object would be shared by all clusters of a namespace.
      failureDomains: unlessEmpty(
        domainsFor(cluster).map(({ name, clusterUUID, subnetUUID, controlPlane = false }) => ({
          name,
          cluster: identifier(clusterUUID),
          subnets: [identifier(subnetUUID)],
          controlPlane,
        })),
      ),
    }),

    machine(_cluster, group): NutanixMachineSpec {
      // CAPX looks the domain up itself. It is repeated here so that moving a domain moves its pools.
      const place = failureDomains.find(({ name }) => name === group.failureDomain) ?? settings;
      return {
        bootType: settings.bootType ?? 'legacy',
        vcpuSockets: group.cpu,
        vcpusPerSocket: 1,
        memorySize: group.memory,
        systemDiskSize: group.disk,
        image: identifier(group.image),
        cluster: identifier(place.clusterUUID),
        subnet: [identifier(place.subnetUUID)],
        project: settings.project ? identifier(settings.project) : undefined,
      };
    },

    userDataLimitOf: () => ({ holder: 'AHV', bytes: 32_768, variesByRelease: true }),
    kubeadmNode: () => ({ nodeName: MACHINE_NAME, commands: [`hostnamectl set-hostname "${MACHINE_NAME}"`] }),
    releases: (cluster) => [cloudControllerRelease(cluster, prism)],

    configProblems: () => [...settingsProblems(settings, config), ...trustProblems(config, settings)],
    clusterProblems: (cluster) => failureDomainProblems(cluster, namesOf(failureDomains), namesOf(domainsFor(cluster))),
  };
};
