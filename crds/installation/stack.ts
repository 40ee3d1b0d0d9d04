// The parts that clusters depend on.
import * as z from 'zod';
import * as f from '../fields.js';
import { integer, list, matching, object, oneOf, optional, required, section, text } from '../fields.js';
import { chartPart, external } from './parts.js';

export const cilium = chartPart.extend({
  talos: optional(f.flag, 'The Nodes run Talos, without kube-proxy. Default: true.'),
});

export const metallb = chartPart.extend({
  external: optional(
    f.flag,
    'Another controller gives LoadBalancer Services their addresses, so Butler installs none.',
  ),
  addresses: optional(list(f.addressRange), 'What LoadBalancer Services get, hosted control planes among them.'),
});

export const longhorn = chartPart.extend({
  replicas: optional(integer(1, 9), 'Copies of each volume, at most one for each Node. Default: 2.'),
});

const issuer = object({
  name: required(f.dnsLabel, "The ClusterIssuer's name."),
  type: required(oneOf('acme', 'ca', 'selfSigned'), 'Who signs.'),
  email: optional(f.email, "For acme: the account's address."),
  server: optional(f.httpUrl, "For acme: the directory. Default: Let's Encrypt's."),
  solvers: optional(list(f.freeform), "For acme: cert-manager's solvers. Default: HTTP-01 through the ingress."),
  secretRef: optional(f.nameRef, 'For ca: a Secret in namespace cert-manager, with tls.crt and tls.key.'),
});

export const certManager = chartPart.extend({
  external,
  issuers: optional(list(issuer), "ClusterIssuers. The first signs the certificates of the platform's own hosts."),
});

export const ingress = chartPart.extend({
  external,
  type: optional(oneOf('traefik', 'nginx'), 'The controller. Default: traefik.'),
  className: optional(f.dnsName, 'Its IngressClass. Default: its type.'),
  serviceType: optional(oneOf('LoadBalancer', 'NodePort'), 'Default: LoadBalancer with MetalLB, else NodePort.'),
});

const dataStore = object({
  name: required(f.dnsLabel, "What a cluster's controlPlane.dataStoreRef names."),
  driver: required(oneOf('etcd', 'MySQL', 'PostgreSQL', 'NATS'), 'The kind of database.'),
  endpoints: required(
    list(matching(/^[A-Za-z0-9][-A-Za-z0-9.]*:\d{1,5}$/, 'write a host and a port, with no scheme')).min(1),
    'Its servers.',
  ),
  credentialsRef: optional(f.objectRef, 'A Secret with username and password.'),
  tlsRef: optional(f.objectRef, 'A Secret with ca.crt; for etcd also ca.key, tls.crt and tls.key.'),
});

export const steward = chartPart.extend({
  external,
  etcd: section('The etcd that comes with it, as datastore `default`.', {
    enabled: optional(f.flag, 'Set it to false to run none.'),
    size: optional(f.size, "Each member's volume. Default: the chart's."),
  }),
  dataStores: optional(list(dataStore), 'Databases that run elsewhere.'),
});

const provider = object({
  version: optional(f.version, "Default: the release's. It cannot go down."),
  configSecretRef: optional(f.objectRef, "A Secret with the variables of the provider's manifests."),
  featureGates: optional(z.record(text, f.flag), 'Features of its manager.'),
});

export const clusterApi = chartPart.extend({
  external,
  providers: optional(z.record(f.dnsLabel, provider), 'Settings of providers, by their names in the release.'),
});
