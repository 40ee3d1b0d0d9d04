import { isMapping, mergeValues, type Mapping } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { requireValid } from '../diagnostic.js';
import { aliasProblem } from './parse.js';
import type { SourceFile } from './source-file.js';

/** Helm's values files, each over those before it. */
export function valuesIn(files: readonly SourceFile[]): Mapping {
  requireValid(files.flatMap(({ syntaxError }) => syntaxError ?? []));
  let values: Mapping = {};
  for (const file of files) {
    for (const [index, document] of file.documents.entries()) {
      if (document === null) continue;
      const tooLarge = aliasProblem(document, file.text);
      if (tooLarge) requireValid([file.diagnose(index, tooLarge)]);
      if (!isMapping(document))
        throw new ButlerError(`${file.path} is not a Helm values file`, 'write a mapping of keys and values');
      values = mergeValues(values, document);
    }
  }
  return values;
}
