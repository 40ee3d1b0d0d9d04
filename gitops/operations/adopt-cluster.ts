import type { LooseManifest } from '../../constructs/manifest.js';
import { toYamlInOrder } from '../../lib/yaml.js';
import { getAt, withValue, type Mapping } from '../../lib/data.js';
import { identityOf, qualifiedName } from '../../crds/kinds.js';
import { PARTS_ANNOTATION } from '../../crds/parts.js';
import { withoutLiveFields } from '../../crds/read-resource.js';
import { ButlerError } from '../../lib/errors.js';
import { SourceFile } from '../intent/source-file.js';
import { addCluster, clusterInFile } from './create-cluster.js';
import type { Operation } from './operation.js';

export interface AdoptRequest {
  /** The TenantCluster, as the API server has it. */
  readonly cluster: LooseManifest;
  /** The TenantAddons and ClusterAccesses that refer to it. */
  readonly parts: readonly LooseManifest[];
}

function asIntent({ apiVersion, kind, metadata, spec }: LooseManifest): Mapping {
  const { name, namespace, labels, annotations } = withValue(metadata, ['annotations', PARTS_ANNOTATION], undefined);
  // A live spec is whole already, and a profile could only add to it.
  return withoutLiveFields({
    apiVersion,
    kind,
    metadata: { name, namespace, labels, annotations },
    spec: withValue(spec, ['profile'], undefined),
  });
}

/** Proposes a cluster that was applied by hand, with its defaults written out as `cluster create` does. */
export const adoptCluster =
  ({ cluster, parts }: AdoptRequest): Operation =>
  async (context) => {
    const { objects, draft } = context;
    const { name, namespace = '' } = cluster.metadata;
    const title = qualifiedName(cluster.metadata);
    if (objects.has(identityOf(cluster)))
      throw new ButlerError(
        `cluster ${title} is in Git already`,
        `see how the live one differs with \`butlerctl drift ${title}\``,
      );
    if (getAt(cluster, ['spec', 'state']) === 'Deleted' || getAt(cluster, ['metadata', 'deletionTimestamp']))
      throw new ButlerError(`cluster ${title} has been deleted`, 'that is final: create another');

    const file = new SourceFile(`live TenantCluster ${title}`, Buffer.from(toYamlInOrder(asIntent(cluster))));
    const { spec, labels, annotations } = clusterInFile([file]);
    const { file: home } = await addCluster(context, { name, namespace, labels, annotations, spec });
    for (const part of parts.filter((each) => !objects.has(identityOf(each)))) draft.add(home, asIntent(part));
    return { title: `Adopt cluster ${title}`, topic: ['adopt', namespace, name], clusters: [title] };
  };
