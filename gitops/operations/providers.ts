import { qualifiedName } from '../../crds/kinds.js';
import { traitsOf, type ProviderType } from '../../crds/provider-config.js';
import { ButlerError } from '../../lib/errors.js';
import type { SourceFile } from '../intent/source-file.js';
import { findResource } from './find.js';
import type { Operation } from './operation.js';
import { saveFile, type SaveVerb } from './save-file.js';
import { someOf } from '../../lib/text.js';

const maturityOf = (type: ProviderType): string =>
  traitsOf(type).hasReachedReadyNode
    ? `Clusters on ${type} have reached Ready Nodes only on a stand-in hypervisor.`
    : `No cluster on ${type} has reached a Ready Node in Butler's tests, so try one that you can lose first.`;

export const saveProvider =
  (verb: SaveVerb, files: readonly SourceFile[], wantedName?: string): Operation =>
  (context) => {
    const {
      metadata: { name },
      spec,
    } = saveFile(context, { kind: 'ProviderConfig', verb, files, wantedName, command: 'provider' });
    const topic = [verb, 'provider', name];
    if (verb === 'update') return { title: `Update provider ${name}`, topic };
    return {
      title: `Add provider ${name}`,
      topic,
      notes: [`${maturityOf(spec.type)} See docs/reference/providers/${spec.type}.md.`],
    };
  };

export const deleteProvider =
  (name: string): Operation =>
  ({ fleet, draft }) => {
    const provider = findResource(fleet, 'ProviderConfig', name);
    const users = fleet.clusters
      .filter(({ cluster }) => cluster.provider === provider)
      .map(({ cluster }) => qualifiedName(cluster.metadata));
    if (users.length > 0) {
      throw new ButlerError(
        `ProviderConfig ${name} is used by ${someOf(users)}`,
        'delete them with `butlerctl cluster delete`, and let `butleradm sweep` remove their tombstones',
      );
    }
    draft.remove(provider);
    return { title: `Remove provider ${name}`, topic: ['delete', 'provider', name] };
  };
