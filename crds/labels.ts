import { GROUP } from './kind.js';

/** Names the TenantCluster that an object belongs to. */
export const CLUSTER_LABEL = `${GROUP}/cluster`;
export const POOL_LABEL = `${GROUP}/pool`;
export const ADDON_LABEL = `${GROUP}/addon`;
/** On an object that was there before Butler, which the engine may therefore take over. */
export const IMPORTED_LABEL = `${GROUP}/imported`;
