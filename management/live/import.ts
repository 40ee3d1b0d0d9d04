// An import's view of the management cluster.
import type { Fleet } from '../../apps/fleet.js';
import { CLUSTER_LABEL, type LooseManifest, type Manifest } from '../../constructs/manifest.js';
import type { ObjectSource } from '../../gitops/import/source.js';
import type { ImportSite } from '../../gitops/operations/import-clusters.js';
import { servedTypes } from '../../kube/discovery.js';
import { ApiError, ignoring, type KubeClient, type ResourceType } from '../../kube/index.js';
import { differences } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { formatPath } from '../../lib/problem.js';
import { someOf } from '../../lib/text.js';
import { connect, OutOfReach, type ConnectOptions } from './connect.js';
import { FREE_THE_NAME } from '../../gitops/import/old-owners.js';
import { foreignSyncObject } from './foreign-names.js';

/** Under the engine's own name, the server also removes what an earlier owner of that name has set, as it will then. */
export const FIELD_MANAGERS = { flux: 'kustomize-controller', argocd: 'argocd-controller' };

function cached<T>(load: (key: string) => Promise<T>): (key: string) => Promise<T> {
  const known = new Map<string, Promise<T>>();
  return (key) => known.get(key) ?? (known.set(key, load(key)).get(key) as Promise<T>);
}

/** One list for each kind, however many clusters there are. */
function liveSource(client: KubeClient): ObjectSource {
  const typesOf = cached((group): Promise<ResourceType[]> => servedTypes(client, group));
  const listOf = cached(async (key) => {
    const [group = '', kind] = key.split(' ');
    const type = (await typesOf(group)).find((each) => each.kind === kind);
    return type ? (await client.list<LooseManifest>(type)).items : [];
  });
  return { where: 'in the management cluster', list: (group, kind) => listOf(`${group} ${kind}`) };
}

async function tryOut(client: KubeClient, fieldManager: string, object: Manifest): Promise<void> {
  const title = `${object.kind} ${object.metadata.name}`;
  const live = await client.get<LooseManifest>(object, object.metadata).catch(ignoring('NotServed'));
  if (!live)
    throw new ButlerError(
      `${title} is not in the management cluster, so merging would create it`,
      'import only what is running; without -f, that is what is read',
    );
  const holder = live.metadata.labels?.[CLUSTER_LABEL];
  if (holder !== undefined)
    throw new ButlerError(
      `${title} still has the label of Butler's cluster ${holder}`,
      `put that cluster back in Git, or end its release with \`butlerctl cluster release ${holder}\``,
    );
  const applied = await client
    .apply<LooseManifest>(object, { fieldManager, force: true, dryRun: true })
    .catch((error: unknown) => {
      if (!(error instanceof ApiError) || error.failure === 'Unauthorized') throw error;
      throw new ButlerError(`a dry run of ${title} failed: ${error.message}`, 'mend that, and run it again');
    });
  // Only the places, since a value may be secret.
  const changed = differences(live.spec ?? {}, applied.spec ?? {}, ['spec']).map(({ path }) => formatPath(path));
  if (changed.length === 0) return;
  throw new ButlerError(
    `applying it would change ${someOf(changed, 4)} of ${title}`,
    'import it as it runs, without -f; if you did, a webhook has new defaults, which any edit of the object brings in',
  );
}

/** With `manifests`, it does without a management cluster that is out of reach, unless the flags name one. */
export async function importSite(
  fleet: Fleet,
  options: ConnectOptions,
  notify: (message: string) => void,
  manifests?: ObjectSource,
): Promise<ImportSite> {
  try {
    const { client } = await connect(fleet, options);
    const fieldManager = FIELD_MANAGERS[fleet.intent.settings.engine];
    return {
      source: manifests ?? liveSource(client),
      live: manifests && liveSource(client),
      async tryOut(cluster, objects) {
        const clash = await foreignSyncObject(client, fleet, cluster);
        if (clash) throw new ButlerError(clash, FREE_THE_NAME);
        const outcomes = await Promise.allSettled(objects.map((each) => tryOut(client, fieldManager, each)));
        for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
      },
    };
  } catch (error) {
    if (!manifests || !(error instanceof OutOfReach) || (options.kubeconfig ?? options.context)) throw error;
    notify(
      `warning: no dry run was made, as ${error.message}. After the merge, it refuses objects that differ from those that run.`,
    );
    return { source: manifests };
  }
}
