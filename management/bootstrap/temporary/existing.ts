import { KubeClient, loadKubeConfig, type LiveObject } from '../../../kube/index.js';
import { withValue } from '../../../lib/data.js';
import { GROUP } from '../../../crds/kind.js';
import { ButlerError } from '../../../lib/errors.js';
import { foundation, recordedIn } from '../objects.js';
import { withClient, type Host, type TemporaryChoice, type TemporaryCluster } from './temporary-cluster.js';

/** On the namespace and the CRDs that a bootstrap has put into a cluster of the user's. */
const LENT_TO = `${GROUP}/lent-to`;

/** The context is stored by name, since the current one may change between runs. */
export async function existingChoice(path: string, context: string | undefined): Promise<TemporaryChoice> {
  const { currentContext } = await loadKubeConfig({ path, context }).catch((error: Error) => {
    throw new ButlerError(error.message, 'check --kubeconfig and --context');
  });
  return { type: 'existing', kubeconfig: path, context: currentContext };
}

export function existingCluster({ id }: Host, path: string, context: string): TemporaryCluster {
  const description = `the cluster of context ${context}`;
  const isOurs = ({ metadata }: LiveObject): boolean => metadata.labels?.[LENT_TO] === id;

  const withFoundation = (work: (client: KubeClient, found: LiveObject[]) => Promise<void>): Promise<void> =>
    withClient({ path, context }, async (client) => {
      const found = await Promise.all(foundation().map(async (each) => (await client.get(each, each.metadata)) ?? []));
      await work(client, found.flat());
    });

  return {
    description,
    kubeconfig: { path, context },
    // Controllers that run there would act on the same requests, and cleaning up would take what is theirs.
    check: () =>
      withFoundation((_, found) => {
        const other = found.find((object) => !isOurs(object));
        if (!other) return Promise.resolve();
        throw new ButlerError(
          `${description} has the ${other.kind} ${other.metadata.name}, so a Butler or another bootstrap uses it`,
          'choose a cluster without Butler, or another --temporary-cluster',
        );
      }),
    start: () =>
      withFoundation(async (client, found) => {
        for (const object of foundation()) {
          if (found.some(({ metadata }) => metadata.name === object.metadata.name)) continue;
          await client.create(withValue(object, ['metadata', 'labels', LENT_TO], id));
        }
      }),
    remove: () =>
      withFoundation(async (client, found) => {
        const ours = found.filter(isOurs);
        // No controller is left to take the finalizers off, and none must: it would delete the machines first.
        for (const object of ours.some(({ kind }) => kind === 'Namespace') ? await recordedIn(client) : []) {
          if (object.metadata.finalizers)
            await client.patch(object, object.metadata, { metadata: { finalizers: null } });
          await client.delete(object, object.metadata);
        }
        for (const object of ours.toReversed()) await client.delete(object, object.metadata);
      }),
  };
}
