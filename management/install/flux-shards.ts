// Each shard is a copy of the controller that runs, so it has the same version and settings.
import { SHARD_LABEL, SHARDED, shardNames, shardWorkloads } from '../../constructs/engines/shards.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { FLUX_NAMESPACE as namespace } from '../../constructs/upstream/flux.js';
import { GROUP } from '../../crds/kind.js';
import { failedWith, type KubeClient } from '../../kube/index.js';
import { getAt, withValue } from '../../lib/data.js';
import { retry } from '../../lib/node/retry.js';
import { apply, DEPLOYMENT } from './cluster.js';
import { ARGUMENTS, argumentsOf } from './workloads.js';

const COPY_OF = `${GROUP}/shard-of`;
const SELECTOR = '--watch-label-selector=';
const CONTAINERS = ARGUMENTS.slice(0, -2);

function selecting(deployment: LooseManifest, selector?: string): LooseManifest {
  const others = argumentsOf(deployment).filter((flag) => !flag.startsWith(SELECTOR));
  return withValue(deployment, ARGUMENTS, selector ? [...others, SELECTOR + selector] : others);
}

function copyFor(main: LooseManifest, shard: string): LooseManifest {
  const name = `${main.metadata.name}-${shard}`;
  const { spec } = selecting(main, `${SHARD_LABEL}=${shard}`);
  const copy = { ...DEPLOYMENT, metadata: { name, namespace, labels: { [COPY_OF]: main.metadata.name } }, spec };
  const selected = withValue(copy, ['spec', 'selector'], { matchLabels: { app: name } });
  return withValue(selected, ['spec', 'template', 'metadata', 'labels', 'app'], name);
}

/** The main controllers keep whatever no running shard selects, so a merge and this may come in either order. */
export async function runShards(client: KubeClient, count?: number): Promise<void> {
  const shards = shardNames(count);
  const { items: copies } = await client.list(DEPLOYMENT, { namespace, labelSelector: COPY_OF });
  const selector = shards.length > 0 ? `${SHARD_LABEL} notin (${shards.join(',')})` : undefined;
  for (const { metadata } of copies)
    if (!shardWorkloads(count).includes(metadata.name)) await client.delete(DEPLOYMENT, metadata);

  async function spread(name: string): Promise<void> {
    const main = await client.get<LooseManifest>(DEPLOYMENT, { name, namespace });
    if (!main || !(selector ?? argumentsOf(main).some((flag) => flag.startsWith(SELECTOR + SHARD_LABEL)))) return;
    const metadata = { resourceVersion: getAt(main, ['metadata', 'resourceVersion']) };
    const containers = getAt(selecting(main, selector), CONTAINERS);
    await client.patch(DEPLOYMENT, main.metadata, withValue({ metadata }, CONTAINERS, containers));
    for (const shard of shards) await apply(client, copyFor(main, shard));
  }
  for (const name of SHARDED)
    await retry(() => spread(name), { retries: 5, retryIf: (error) => failedWith(error, 'Conflict') });
}
