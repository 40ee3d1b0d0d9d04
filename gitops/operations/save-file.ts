import type { Kind, Resource } from '../../crds/kinds.js';
import { requireValid } from '../diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import type { SourceFile } from '../intent/source-file.js';
import { readGiven, storeGiven } from './apply.js';
import { findResource } from './find.js';
import type { OperationContext } from './operation.js';

export type SaveVerb = 'create' | 'update';

export interface SaveRequest<K extends Kind> {
  readonly kind: K;
  readonly verb: SaveVerb;
  readonly files: readonly SourceFile[];
  readonly wantedName?: string;
  /** The word after `butleradm` in this kind's commands. */
  readonly command: string;
}

/** Like `apply`, for exactly one platform resource that must not, or must, exist yet. */
export function saveFile<K extends Kind>(
  context: OperationContext,
  { kind, verb, files, wantedName, command }: SaveRequest<K>,
): Resource<K> {
  const { given, faults } = readGiven(context, { files });
  const object = given[0]?.object;
  if (object?.kind !== kind || given.length > 1) {
    requireValid(faults);
    throw new ButlerError(
      `the file must hold one ${kind} and nothing else`,
      'propose anything more with `butlerctl apply -f`',
    );
  }
  const { name } = object.metadata;
  if (wantedName && wantedName !== name)
    throw new ButlerError(`the file is for ${name}, not ${wantedName}`, 'make the names agree');
  if (verb === 'update') findResource(context.fleet, kind, name);
  else if (context.fleet.resources.get(kind, name))
    throw new ButlerError(`${kind} ${name} already exists`, `change it with \`butleradm ${command} update\``);
  storeGiven(context, given, faults);
  return object as Resource<K>;
}
