import { contentHash } from '../hash.js';

export const SHARD_LABEL = 'sharding.fluxcd.io/key';

export const shardNames = (count = 0): string[] => Array.from({ length: count }, (_, index) => `shard${index + 1}`);

export const SHARDED = ['kustomize-controller', 'helm-controller'];

export const shardWorkloads = (count?: number): string[] =>
  SHARDED.flatMap((name) => shardNames(count).map((shard) => `${name}-${shard}`));

/**
 * The shard whose hash with the cluster's name is highest. No other cluster has a say in that, and a new shard takes
 * only the clusters that it wins.
 */
export function shardOf(namespace: string, name: string, count?: number): string | undefined {
  const scored = shardNames(count).map((shard) => `${contentHash([namespace, name, shard])} ${shard}`);
  return scored.sort().at(-1)?.split(' ')[1];
}
