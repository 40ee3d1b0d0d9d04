export * from './client.js';
export * from './conditions.js';
export { loadKubeConfig, type ConfigSource } from './config.js';
export * from './errors.js';
export { kubeconfigPath, readKubeconfigs } from './kubeconfig-files.js';
export * from './objects.js';
export * from './resource-types.js';
export type { Call, CallOptions } from './transport.js';
