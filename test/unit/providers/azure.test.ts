import { describe, expect, it } from 'vitest';
import { fleetOf, synth } from '../../support/fleet.js';
import * as fixture from '../../support/providers/azure.js';
import {
  cloudContract,
  cloudFleets,
  machineOf,
  messagesOf,
  pool,
  TALOS,
  templateOf,
} from '../../support/providers/cloud-contract.js';

const { configured, hosted, standalone, namesakes } = cloudFleets(fixture);
const { machineIdentity } = fixture.provider.spec.azure;
const specOf = (files) => synth(files).get('AzureCluster').spec;

describe('an Azure cluster', () => {
  cloudContract(fixture, {
    sizes: [
      [2, 4, 'Standard_D2ls_v5'],
      [4, 8, 'Standard_D4ls_v5'],
      [4, 16, 'Standard_D4s_v5'],
      [3, 20, 'Standard_E4s_v5'],
      [64, 512, 'Standard_E64s_v5'],
    ],
    automatic: /^Standard_(D\d+l?|E\d+)s_v5$/,
    zone: '2',
    templateNames: {
      kubeadm: ['shop-control-plane-bb33084f64', 'shop-default-00d826be51'],
      talos: ['shop-control-plane-3c58d311d4', 'shop-default-28ed69091b'],
    },
  });

  it('has no load balancer or subnet for a hosted control plane', () => {
    const { controlPlaneEnabled, networkSpec } = specOf(hosted());

    expect(controlPlaneEnabled).toBe(false);
    expect(networkSpec.subnets.map(({ role }) => role)).toEqual(['node']);
  });

  it("gives each kubeadm machine its own template's azure.json", () => {
    const { get } = synth(standalone());
    const source = ({ files }) => files.find(({ path }) => path === '/etc/kubernetes/azure.json').contentFrom.secret;
    const secretOf = (name) => `${templateOf(standalone(), name).metadata.name}-azure-json`;

    expect(source(get('KubeadmConfigTemplate').spec.template.spec)).toEqual({
      name: secretOf('default'),
      key: 'worker-node-azure.json',
    });
    expect(source(get('KubeadmControlPlane').spec.kubeadmConfigSpec)).toEqual({
      name: secretOf('control-plane'),
      key: 'control-plane-azure.json',
    });
  });

  it("runs a hosted cluster's cloud controller on any worker, but not on one that is being drained", () => {
    const files = hosted({
      machinePools: [
        { name: 'gpu', taints: [{ key: 'gpu', effect: 'NoSchedule' }] },
        { name: 'idle', autoscaling: { min: 0, max: 3 } },
      ],
    });
    const { nodeSelector, tolerations } = synth(files).valuesOf('shop-cloud-controller').cloudControllerManager;
    const keys = tolerations.map(({ key }) => key);

    expect(nodeSelector['node-role.kubernetes.io/control-plane']).toBeNull();
    expect(keys).toEqual(
      expect.arrayContaining(['gpu', 'node.kubernetes.io/not-ready', 'node.cloudprovider.kubernetes.io/uninitialized']),
    );
    expect(keys).not.toContain(undefined);
  });

  it.each([
    ['v1.31.4', 'mcr.microsoft.com/oss/kubernetes', 'v1.31.12'],
    ['v1.35.0', 'mcr.microsoft.com/oss/v2/kubernetes', 'v1.35.4'],
  ])('has the cloud controller for %s', (version, imageRepository, imageTag) => {
    const files = hosted(
      { controlPlane: { version } },
      configured({ imageURN: 'Canonical:ubuntu-24_04-lts:server:latest' }),
    );
    const image = { imageRepository, imageTag };

    expect(synth(files).valuesOf('shop-cloud-controller')).toMatchObject({
      cloudControllerManager: image,
      cloudNodeManager: image,
    });
  });

  it("describes a Talos cluster's own network to its cloud controller", () => {
    const { get, valuesOf } = synth(standalone(TALOS));
    const { resourceGroup, networkSpec } = get('AzureCluster').spec;
    const { metadata, stringData } = valuesOf('shop-cloud-config').objects.config;

    expect(valuesOf('shop-cloud-controller').cloudControllerManager).toMatchObject({
      cloudConfig: '',
      cloudConfigSecretName: metadata.name,
    });
    expect(JSON.parse(stringData['cloud-config'])).toMatchObject({
      resourceGroup,
      vnetName: networkSpec.vnet.name,
      securityGroupName: networkSpec.subnets.find(({ role }) => role === 'node').securityGroup.name,
      userAssignedIdentityID: machineIdentity,
    });
  });

  it("opens a Talos control plane's API to the given networks, and SSH to none outside", () => {
    const files = standalone(TALOS, configured({ talosAPISources: ['198.51.100.0/24'] }));
    const { securityRules } = specOf(files).networkSpec.subnets[1].securityGroup;

    expect(securityRules.map(({ destinationPorts, source }) => `${destinationPorts} ${source}`)).toEqual([
      '22 VirtualNetwork',
      '6443 *',
      '50000 198.51.100.0/24',
    ]);
    expect(machineOf(files, 'control-plane').allocatePublicIP).toBe(true);
    expect(machineOf(files).allocatePublicIP).toBeUndefined();
  });

  it.each([
    [
      'Canonical:ubuntu-24_04-lts:server:latest',
      { marketplace: { publisher: 'Canonical', offer: 'ubuntu-24_04-lts', sku: 'server', version: 'latest' } },
    ],
    [
      '/CommunityGalleries/g/Images/i/Versions/1.2.3',
      { computeGallery: { gallery: 'g', name: 'i', version: '1.2.3' } },
    ],
    [
      '/subscriptions/s/resourceGroups/r/providers/Microsoft.Compute/images/i',
      { id: expect.stringMatching(/images\/i$/) },
    ],
  ])('boots %s', (image, expected) => {
    expect(machineOf(hosted(pool({ image }))).image).toEqual(expected);
  });

  it('gets a premium disk only on a size that takes one', () => {
    const diskOn = (instanceType) =>
      machineOf(hosted(pool({ instanceType, cpu: 4, memory: '16Gi' }))).osDisk.managedDisk.storageAccountType;

    expect(['Standard_D4ads_v5', 'Standard_DS3_v2', 'Standard_D4_v5'].map(diskOn)).toEqual([
      'Premium_LRS',
      'Premium_LRS',
      'StandardSSD_LRS',
    ]);
  });

  it("may share its name with another team's, unless they share a resource group too", () => {
    const groups = synth(namesakes())
      .all('AzureCluster')
      .map(({ spec }) => spec.resourceGroup);

    expect(groups.sort()).toEqual(['shop-data-f85669f5ae', 'shop-web-6b66b278f1']);
    expect(messagesOf(namesakes(configured({ resourceGroup: 'shared' })))).toEqual([
      expect.stringContaining('both need the name shop in resource group shared'),
    ]);
  });

  it('puts all machines in an existing subnet', () => {
    const config = configured({
      resourceGroup: 'shared',
      vnetName: 'hub',
      subnetName: 'k8s',
      securityGroupName: 'nsg',
    });

    expect(specOf(standalone({}, config)).networkSpec).toEqual({
      vnet: { name: 'hub', resourceGroup: 'shared' },
      subnets: [
        {
          name: 'k8s',
          role: 'cluster',
          id: expect.stringMatching(/\/hub\/subnets\/k8s$/),
          securityGroup: { name: 'nsg' },
        },
      ],
    });
  });

  it('is refused a name or a disk that Azure would refuse', () => {
    expect(messagesOf(hosted({}, fixture.provider, 'a'))).toEqual(['azure refuses a name of one character']);
    expect(messagesOf(hosted(pool({ disk: '5Ti' })))).toEqual([expect.stringContaining('too large for a root disk')]);
  });
});

describe('an Azure ProviderConfig', () => {
  it('has one identity, which clusters of every namespace refer to', () => {
    const { get } = synth(hosted());
    const { metadata, spec } = get('AzureClusterIdentity');

    expect(get('AzureCluster').spec.identityRef).toMatchObject({ name: metadata.name, namespace: metadata.namespace });
    expect(spec.clientSecret).toEqual({ name: 'azure', namespace: 'butler-system' });
    expect(spec.allowedNamespaces).toEqual({});
  });

  it('keeps its secret off machines with a managed identity, and warns without one', () => {
    const without = configured({ machineIdentity: undefined });

    expect(machineOf(hosted()).userAssignedIdentities).toEqual([{ providerID: `azure://${machineIdentity}` }]);
    expect(synth(hosted({}, without)).warnings).toMatchObject([
      { message: expect.stringContaining('teams can read it') },
    ]);
    expect(messagesOf(standalone(TALOS, without))).toEqual([expect.stringContaining('needs a managed identity')]);
  });

  it('refuses half of an existing network', () => {
    expect(messagesOf(fleetOf([], [configured({ vnetName: 'hub', subnetName: 'k8s' })]))).toEqual([
      'vnetName needs resourceGroup and securityGroupName',
    ]);
  });

  it("names Go Butler's vmSize as unsupported", () => {
    expect(messagesOf(fleetOf([], [configured({ vmSize: 'Standard_D4s_v3' })]))).toEqual([
      expect.stringContaining('spec.azure.vmSize is a field of Go Butler'),
    ]);
  });
});
