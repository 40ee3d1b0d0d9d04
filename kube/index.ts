export * from './client.js';
export type { ConfigSource } from './config.js';
export * from './errors.js';
export * from './objects.js';
export * from './resource-types.js';
export type { Call, CallOptions } from './transport.js';
