// What the rendered rights, the plan and the controller must agree on about renewing a control plane's certificates.
export const ISSUED_AFTER = ['spec', 'controlPlane', 'certificatesIssuedAfter'];

/**
 * The Secrets in which Steward keeps a hosted control plane's certificates, less its authorities and the key of its
 * service accounts. Only the last five restart its pods, which then load the others too.
 */
export const renewableSecrets = (cluster: string): string[] =>
  [
    'datastore-certificate',
    'konnectivity-certificate',
    'konnectivity-kubeconfig',
    'admin-kubeconfig',
    'controller-manager-kubeconfig',
    'scheduler-kubeconfig',
    'front-proxy-client-certificate',
    'api-server-kubelet-client-certificate',
    'api-server-certificate',
  ].map((suffix) => `${cluster}-${suffix}`);
