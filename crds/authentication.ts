// Where an API server that runs on a machine finds the file that says whose tokens to accept.
export const AUTHENTICATION_FILE = 'config.yaml';
/** Talos lets us write only under /var. */
export const AUTHENTICATION_FOLDER = '/var/lib/butler/authentication';
export const AUTHENTICATION_PATH = `${AUTHENTICATION_FOLDER}/${AUTHENTICATION_FILE}`;
export const AUTHENTICATION_FLAG = 'authentication-config';

/** What a control-plane machine boots with. It names no issuer, so a change of issuer replaces no machine. */
export const TRUSTING_NOBODY =
  'apiVersion: apiserver.config.k8s.io/v1beta1\nkind: AuthenticationConfiguration\njwt: []\n';

/** The same for Talos: an entry of `machine.files`, and settings of `cluster.apiServer`. */
export const TALOS_TRUST_FILE = {
  op: 'create',
  path: AUTHENTICATION_PATH,
  permissions: 0o644,
  content: TRUSTING_NOBODY,
};
export const TALOS_TRUST = {
  extraArgs: { [AUTHENTICATION_FLAG]: AUTHENTICATION_PATH },
  extraVolumes: [{ hostPath: AUTHENTICATION_FOLDER, mountPath: AUTHENTICATION_FOLDER, readonly: true }],
};
