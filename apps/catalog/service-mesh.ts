import type { Catalog } from '../../crds/addon-definition.js';

// A mesh and its CRDs are released together, and must stay at one version.
const istioRelease = { repository: 'https://blob.istio.io/istio-release/charts', defaultVersion: '1.30.3' };
const linkerdRelease = { repository: 'https://helm.linkerd.io/edge', defaultVersion: '2026.4.4' };

/** Service meshes, each with the chart that holds its CRDs. */
export const serviceMeshAddons: Catalog = {
  'istio-base': {
    displayName: 'Istio base',
    description: 'The CRDs that Istio needs.',
    chart: { ...istioRelease, name: 'base' },
    defaults: { namespace: 'istio-system' },
  },
  istio: {
    displayName: 'Istio',
    description: "Istio's control plane, in sidecar mode.",
    chart: { ...istioRelease, name: 'istiod' },
    defaults: {
      namespace: 'istio-system',
      releaseName: 'istiod',
      timeout: '10m',
      values: {
        // The registry that this version names by default is retired.
        global: { hub: 'docker.io/istio' },
        // Autoscaling needs metrics-server, which a cluster may not have.
        autoscaleEnabled: false,
      },
    },
    dependsOn: ['istio-base'],
  },
  'linkerd-crds': {
    displayName: 'Linkerd CRDs',
    description: 'The CRDs that Linkerd needs.',
    chart: { ...linkerdRelease, name: 'linkerd-crds' },
    defaults: { namespace: 'linkerd' },
  },
  linkerd: {
    displayName: 'Linkerd',
    description:
      "Linkerd's control plane. Reads its issuer from the Secret linkerd-identity-issuer, which you provide.",
    chart: { ...linkerdRelease, name: 'linkerd-control-plane' },
    defaults: {
      namespace: 'linkerd',
      timeout: '10m',
      privileged: true,
      // The chart's own scheme takes the issuer's private key as a value, which would put it in Git.
      values: { identity: { issuer: { scheme: 'kubernetes.io/tls' } } },
      requiredValues: ['identityTrustAnchorsPEM'],
    },
    dependsOn: ['linkerd-crds'],
  },
};
