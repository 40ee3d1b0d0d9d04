/** The checks before an upgrade that need the management cluster, and so can be skipped. */
export const LIVE_CHECKS = ['management-version', 'platform', 'provisioning', 'backup'] as const;
export type LiveCheck = (typeof LIVE_CHECKS)[number];
