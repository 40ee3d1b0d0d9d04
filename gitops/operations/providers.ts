import { qualifiedName } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import type { SourceFile } from '../intent/source-file.js';
import { findResource } from './find.js';
import type { Operation } from './operation.js';
import { saveFile, type SaveVerb } from './save-file.js';
import { someOf } from '../../lib/text.js';

export const saveProvider =
  (verb: SaveVerb, files: readonly SourceFile[], wantedName?: string): Operation =>
  (context) => {
    const name = saveFile(context, { kind: 'ProviderConfig', verb, files, wantedName, command: 'provider' });
    return { title: `${verb === 'create' ? 'Add' : 'Update'} provider ${name}`, topic: [verb, 'provider', name] };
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
