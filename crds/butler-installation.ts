import type * as z from 'zod';
import { requirements } from './control-plane.js';
import * as f from './fields.js';
import { integer, list, matching, object, oneOf, optional, required, section, text } from './fields.js';
import { enabled } from './installation/parts.js';
import { backup, dex, logging, longTermMetrics, monitoring } from './installation/services.js';
import { certManager, cilium, clusterApi, ingress, longhorn, metallb, steward } from './installation/stack.js';
import { defineKind, statusWith, type StateOf } from './kind.js';
import { caBundle } from './providers/ca-bundle.js';
import { butlerVersion, releaseManifest } from './release-manifest.js';

export const INSTALLATION_NAME = 'butler';

const REGISTRY = '([a-z0-9-]+(\\.[a-z0-9-]+)+(:\\d+)?|[a-z0-9-]+:\\d+|localhost)';
const FOLDER = '/[a-z0-9]+([._-]+[a-z0-9]+)*';

export const imageMirror = matching(
  new RegExp(`^${REGISTRY}(${FOLDER})*$`),
  'write a registry with no scheme, such as mirror.example.com',
);

const program = object({
  enabled,
  replicas: optional(integer(1, 9), "Copies of it. Default: the installation's."),
  resources: optional(requirements, 'CPU and memory of each copy.'),
});

const pin = (what: string): z.ZodOptional<z.ZodString> => optional(butlerVersion, `The release of ${what}.`);

const componentStatus = object({
  name: required(text, 'The component.'),
  layer: required(text, 'The layer that holds it.'),
  state: required(oneOf('Waiting', 'Progressing', 'Ready', 'Failed'), 'Waiting means that another holds it back.'),
  version: optional(text, 'The version that is wanted.'),
  installedVersion: optional(text, 'The version that runs.'),
  optional: optional(f.flag, 'Nothing waits for it.'),
  message: optional(text, 'Why it is not ready.'),
});
export type ComponentStatus = z.output<typeof componentStatus>;

const status = {
  phase: optional(oneOf('Installing', 'Ready', 'Upgrading', 'Degraded', 'Failed'), 'The state of the whole.'),
  version: optional(text, 'The release at which every component that others wait for was last ready.'),
  blocking: optional(text, 'The components that hold the others back.'),
  components: optional(list(componentStatus), 'The state of each, in the order of installation.'),
};
export type InstallationState = StateOf<typeof status>;

export const butlerInstallation = defineKind({
  description: 'The software of the management cluster. There is at most one, named butler.',
  plural: 'butlerinstallations',
  shortNames: ['bi'],
  scope: 'Global',
  columns: { Version: '.spec.version', Phase: '.status.phase', Blocking: '.status.blocking' },
  spec: object({
    version: required(butlerVersion, 'The Butler release: one that is built in, or one of `releases`.'),
    pins: section('Components that are at another release than `version`, as during a rollback.', {
      crds: pin("Butler's CRDs"),
      controller: pin('butler-controller'),
      bootstrap: pin('butler-bootstrap'),
      providers: pin('each butler-provider'),
      console: pin('butler-console'),
    }),
    releases: optional(list(releaseManifest), 'Releases that are not built in. `butleradm upgrade` writes them.'),
    image: optional(
      matching(
        new RegExp(`^${REGISTRY}(${FOLDER})+$`),
        'write a registry and a path with no tag, such as registry.example.com/platform/butler',
      ),
      "Where you publish Butler's image. Its tag is the release. It has no default.",
    ),
    imagePullSecretRef: optional(f.nameRef, "A Secret of butler-system with the credentials for Butler's image."),
    imageMirror: optional(
      imageMirror,
      'The registry that every image, chart and manifest comes from. Setting or changing it replaces tenant machines.',
    ),
    chartMirror: optional(
      f.chartRepository,
      'Serves every chart. Default: oci://<imageMirror>/charts, if that is set.',
    ),
    chartMirrorSecretRef: optional(
      f.nameRef,
      "A Secret with the chart mirror's credentials, in both butler-system and flux-system.",
    ),
    domain: optional(f.dnsName, "The domain of the platform's own hosts."),
    replicas: optional(integer(1, 9), "Copies of each of Butler's programs. Default: 2."),
    syncShards: optional(
      integer(1, 64),
      "Copies of Flux's kustomize and Helm controllers that share the clusters. `butleradm install` starts them. Default: none.",
    ),

    cilium: optional(cilium, 'The pod network. Default: on with a ClusterBootstrap.'),
    metallb: optional(metallb, 'Addresses for LoadBalancer Services. Default: on if a ClusterBootstrap has a pool.'),
    longhorn: optional(longhorn, 'Persistent volumes. Default: off.'),
    certManager: optional(certManager, 'Certificates. Default: on.'),
    ingress: optional(ingress, 'The ingress controller. Default: on.'),
    steward: optional(steward, 'Hosted control planes. Default: on.'),
    clusterApi: optional(clusterApi, "Cluster API's operator, and the providers that the fleet needs. Default: on."),

    controller: optional(program, 'butler-controller, which reports status. Default: on.'),
    bootstrap: optional(
      program,
      "butler-bootstrap, which looks after the management cluster's Nodes. Default: on with a ClusterBootstrap.",
    ),
    providers: optional(
      program,
      'A butler-provider for each type of ProviderConfig. Default: only those that machines are asked of, or that need a look-up.',
    ),
    console: optional(
      program.extend({
        host: optional(f.dnsName, 'Its host name. Default: console.<domain>; without a domain, it gets no Ingress.'),
        caBundle: caBundle.describe(
          "A private authority that signed the forge's certificate, in PEM. Default: public authorities only.",
        ),
      }),
      'The web console. Default: off.',
    ),

    dex: optional(dex, 'Single sign-on. Default: off.'),
    monitoring: optional(monitoring, 'Prometheus, Grafana and the node exporter. Default: off.'),
    logging: optional(logging, 'Loki, with the logs of every pod. Default: off.'),
    longTermMetrics: optional(longTermMetrics, 'VictoriaMetrics, which Prometheus writes to. Default: off.'),
    backup: optional(backup, 'Scheduled backups. Default: off.'),
  }),
  status: statusWith(status),
});
export type InstallationSpec = z.output<typeof butlerInstallation.spec>;

type PartName = {
  [Name in keyof InstallationSpec]-?: 'enabled' extends keyof NonNullable<InstallationSpec[Name]> ? Name : never;
}[keyof InstallationSpec];

/** The parts that Butler installs. */
export type Parts = Pick<InstallationSpec, PartName>;
