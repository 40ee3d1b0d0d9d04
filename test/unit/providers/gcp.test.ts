import { describe, expect, it } from 'vitest';
import { deleteCluster } from '../../../gitops/operations/delete-cluster.js';
import { sweep } from '../../../gitops/operations/sweep.js';
import { operate } from '../../support/change.js';
import { errorsOf, fleetOf, synth } from '../../support/fleet.js';
import {
  cloudContract,
  cloudFleets,
  machineOf,
  messagesOf,
  pool,
  TALOS,
} from '../../support/providers/cloud-contract.js';
import * as fixture from '../../support/providers/gcp.js';

const { configured, hosted, standalone, namesakes } = cloudFleets(fixture);
const specOf = (files) => synth(files).get('GCPCluster').spec;

describe('a GCP cluster', () => {
  cloudContract(fixture, {
    sizes: [
      [2, 4, 'n2-standard-2'],
      [4, 4, 'n2-highcpu-4'],
      [4, 8, 'n2-standard-4'],
      [3, 20, 'n2-highmem-4'],
      [64, 512, 'n2-highmem-64'],
    ],
    automatic: /^n2-/,
    zone: 'europe-west1-c',
    templateNames: {
      kubeadm: ['shop-control-plane-637fb4688b', 'shop-default-47a5dc2ffd'],
      talos: ['shop-control-plane-165849fa63', 'shop-default-94d1b3656e'],
    },
  });

  it('cannot be hosted, and is told why and what to do', () => {
    expect(errorsOf(hosted())).toMatchObject([
      { message: expect.stringContaining('an endpoint of its own'), help: expect.stringContaining('standalone') },
    ]);
  });

  it('has a network of its own, which its machines and its cloud controller agree on', () => {
    const { get, valuesOf } = synth(standalone());
    const { name, subnets, autoCreateSubnetworks } = get('GCPCluster').spec.network;

    expect({ name, autoCreateSubnetworks }).toEqual({ name: 'shop-web-6b66b278f1', autoCreateSubnetworks: false });
    expect(machineOf(standalone()).subnet).toBe(subnets[0].name);
    expect(valuesOf('shop-cloud-controller').objects.config.data['gce.conf'].split('\n')).toEqual(
      expect.arrayContaining([
        `network-name = ${name}`,
        `subnetwork-name = ${subnets[0].name}`,
        'node-tags = shop',
        'multizone = true',
      ]),
    );
  });

  it('starts its cloud controller and Cilium on Nodes that have no network yet', () => {
    const { valuesOf } = synth(standalone());

    expect(valuesOf('shop-cloud-controller').objects.controller.spec.template.spec).toMatchObject({
      hostNetwork: true,
      tolerations: [{ operator: 'Exists' }],
    });
    expect(valuesOf('shop-cilium').operator.tolerations).toContainEqual({
      key: 'node.kubernetes.io/network-unavailable',
      operator: 'Exists',
    });
  });

  it("lets the management cluster reach a Talos control plane's API", () => {
    const files = standalone(TALOS, configured({ talosAPISources: ['198.51.100.0/24'] }));

    expect(specOf(files).network.firewall.firewallRules).toMatchObject([
      { allowed: [{ ports: ['50000'] }], sourceRanges: ['198.51.100.0/24'], targetTags: ['shop-control-plane'] },
    ]);
    expect(machineOf(files, 'control-plane').publicIP).toBe(true);
    expect(machineOf(files).publicIP).toBeUndefined();
  });

  it('gets the kind of disk that its machine type takes', () => {
    expect(machineOf(standalone()).rootDeviceType).toBe('pd-balanced');
    expect(machineOf(standalone(pool({ instanceType: 'n4-standard-4', cpu: 4, memory: '16Gi' }))).rootDeviceType).toBe(
      'hyperdisk-balanced',
    );
  });

  it("may not share its name with another team's in any region of the project", () => {
    const other = (settings) => ({ ...configured(settings), metadata: { name: 'other' } });

    expect(messagesOf(namesakes(fixture.provider, other({ region: 'us-east1' })))).toEqual([
      expect.stringContaining('both need the name shop in GCP project example-project'),
    ]);
    expect(messagesOf(namesakes(fixture.provider, other({ projectID: 'other-project' })))).toEqual([]);
  });

  it("leaves room for the zone in its instance groups' names", () => {
    const named = (length) => standalone({}, configured({ region: 'northamerica-northeast1' }), 'a'.repeat(length));

    expect(messagesOf(named(27))).toEqual([]);
    expect(messagesOf(named(28))).toEqual([expect.stringContaining('more than 63 characters')]);
  });
});

describe('a GCP ProviderConfig', () => {
  it("gives effect to Go Butler's settings", () => {
    const settings = {
      zone: 'europe-west1-d',
      network: 'shared',
      subnetwork: 'k8s',
      imageProject: 'ubuntu-os-cloud',
      imageFamily: 'ubuntu-2404-lts-amd64',
      serviceAccount: 'nodes@example-project.iam.gserviceaccount.com',
      tags: ['web'],
    };
    const files = standalone({}, configured(settings, { images: undefined }));

    expect(specOf(files).failureDomains).toEqual(['europe-west1-d']);
    expect(specOf(files).network).toEqual({ name: 'shared' });
    expect(machineOf(files)).toMatchObject({
      image: 'projects/ubuntu-os-cloud/global/images/family/ubuntu-2404-lts-amd64',
      subnet: 'k8s',
      serviceAccounts: { email: settings.serviceAccount },
      additionalNetworkTags: ['web'],
    });
  });

  it.each([
    [{ zone: 'us-east1-b' }, 'us-east1-b is not in region europe-west1'],
    [{ subnetwork: 'k8s' }, 'subnetwork needs network'],
    [{ image: 'Ubuntu 24' }, 'Ubuntu 24 does not name an image'],
    [{ machineType: 'n2-standard-4' }, 'spec.gcp.machineType is a field of Go Butler'],
  ])('refuses %j', (settings, message) => {
    expect(messagesOf(fleetOf([], [configured(settings)]))).toEqual([expect.stringContaining(message)]);
  });
});

describe('deleting a GCP cluster', () => {
  const refusalsOf = async (spec = {}) =>
    (await operate(standalone(spec), deleteCluster({ name: 'shop', namespace: 'web' }))).refusals;

  it("waits for a change that removes the ingress's load balancer", async () => {
    expect(await refusalsOf()).toEqual([expect.stringMatching(/has a load balancer.*ingress: \{ enabled: false/)]);
    expect(await refusalsOf({ addons: { ingress: { enabled: false } } })).toEqual([]);
    expect(await refusalsOf({ addons: { ingress: { values: { service: { spec: { type: 'NodePort' } } } } } })).toEqual(
      [],
    );
  });

  it('takes two sweeps once it has expired', async () => {
    const expired = sweep('expired-clusters', { now: new Date('2027-02-01'), reach: async () => undefined, skip() {} });
    const first = await operate(standalone({ expiresAt: '2027-01-01T00:00:00Z' }), expired);
    const second = await operate(first.intent, expired);
    expect([...first.refusals, ...second.refusals]).toEqual([]);
    const { all, get } = synth(first.intent);
    expect(get('Cluster').metadata.name).toBe('shop');
    expect(all('HelmRelease').map(({ metadata }) => metadata.name)).not.toContain('shop-traefik');
    expect(synth(second.intent).all('Cluster')).toEqual([]);
  });
});
