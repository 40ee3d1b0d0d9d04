import { secretAt } from '../../apps/secrets/credentials.js';
import { qualifiedName } from '../../crds/kinds.js';
import { suggest } from '../../lib/problem.js';
import { ButlerError } from '../../lib/errors.js';
import type { Operation } from '../operations/operation.js';
import { usersOf } from './inventory.js';
import { locateSecret, type SecretTarget } from './target.js';

export const deleteSecret =
  (target: SecretTarget): Operation =>
  (context) => {
    const { fleet, draft } = context;
    const place = locateSecret(context, target);
    const secret = secretAt(fleet, place);
    if (!secret) {
      const names = fleet.intent.secrets.flatMap(({ metadata }) =>
        metadata.namespace === place.namespace ? metadata.name : [],
      );
      throw new ButlerError(
        `the fleet has no Secret ${qualifiedName(place)}`,
        suggest(place.name, names, 'it has none in that namespace'),
      );
    }
    const users = usersOf(fleet, place);
    if (users.length > 0)
      throw new ButlerError(
        `the Secret ${qualifiedName(place)} is used by ${users.join(', ')}`,
        'remove those references first',
      );
    draft.remove(secret);
    return { title: `Delete Secret ${qualifiedName(place)}`, topic: ['secret', place.namespace, place.name] };
  };
