import { consoleSettings } from './console.js';
import { controlPlaneResources, controlPlaneType, exposure } from './control-plane.js';
import * as f from './fields.js';
import { integer, list, matching, object, optional, required, section, sections } from './fields.js';
import { defineKind } from './kind.js';
import { secretsSettings } from './secrets.js';

export const managementCluster = object({
  endpoint: required(
    matching(/^https:\/\/[^\s@/]+(\/\S*)?$/, 'write an https:// URL, with no password in it'),
    "Its API server's URL.",
  ),
  certificateAuthority: optional(
    matching(
      /^(\s*-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----)+\s*$/,
      "write the certificate as PEM: decode a kubeconfig's certificate-authority-data with `base64 -d`",
    ),
    "The PEM certificate of its CA. Default: the system's.",
  ),
});

export const butlerConfig = defineKind({
  description: 'Settings of the whole platform. There is at most one, named butler.',
  plural: 'butlerconfigs',
  shortNames: ['bc'],
  scope: 'Global',
  columns: { Tenancy: '.spec.multiTenancy.mode', Version: '.spec.clusterDefaults.kubernetesVersion' },
  spec: object({
    multiTenancy: section('How teams are used.', {
      mode: optional(
        f.oneOf('Enforced', 'Optional', 'Disabled'),
        'Whether every cluster needs a team, may have one, or has none. Default: Optional.',
      ),
    }),
    clusterDefaults: section('What a cluster gets unless it or its team says otherwise.', {
      kubernetesVersion: optional(f.version, 'The Kubernetes version.'),
      controlPlane: section('The control plane.', { type: optional(controlPlaneType, 'Default: hosted.') }),
    }),
    defaultNamespace: optional(f.dnsLabel, 'The namespace of clusters without a team. Default: butler-tenants.'),
    defaultProviderConfigRef: optional(f.objectRef, 'Where clusters run unless they or their team say otherwise.'),
    defaultTeamLimits: section('Limits of teams that do not set their own.', {
      maxClusters: optional(integer(0), 'Clusters.'),
      maxWorkersPerCluster: optional(integer(0), 'Workers in one cluster.'),
      maxTotalCPU: optional(f.cores, 'Virtual CPUs of all machines.'),
      maxTotalMemory: optional(f.size, 'Memory of all machines.'),
      maxTotalStorage: optional(f.size, 'Root disks of all machines.'),
      maxTotalAddresses: optional(integer(0), 'Addresses that all its clusters hold.'),
    }),
    defaultControlPlaneResources: optional(controlPlaneResources, 'CPU and memory of hosted control planes.'),
    controlPlaneExposure: optional(exposure, 'How hosted control planes are reached.'),
    chartRepositories: optional(
      list(f.chartRepository),
      "Where teams' own charts may come from, with all below each. Default: the large public registries, and what a platform admin proposes.",
    ),
    addonUpgradeExceptions: sections("Changes of version that the gate lets through against a chart's rules.", {
      addon: required(f.dnsLabel, "The addon's name."),
      from: required(f.chartVersion, 'The version that it has in Git.'),
      to: required(f.chartVersion, 'The version that it may go to.'),
    }),
    secrets: optional(secretsSettings, "Who can decrypt the platform's Secrets."),
    managementCluster: optional(managementCluster, 'How people reach the management cluster.'),
    console: optional(consoleSettings, 'What the gate must know of the console. `butleradm console setup` writes it.'),
    autoApproval: section("Lets teams' safe changes merge with no person to review them. Default: off.", {
      forgeLogin: required(
        matching(/^\w[\w.-]*$/, 'write the login, with no @'),
        'The account that approves them. It must be used for nothing else.',
      ),
      teams: optional(list(f.dnsLabel), 'The teams that it is for. Default: all.'),
    }),
    defaultTimeServers: optional(list(f.host), 'NTP servers of machines.'),
    sshAuthorizedKey: optional(f.text, 'An SSH public key for the user `butler` on kubeadm machines.'),
  }),
});
