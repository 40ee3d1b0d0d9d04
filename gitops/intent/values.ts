import { isMapping, mergeValues, type Mapping } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { requireValid } from '../diagnostic.js';
import type { SourceFile } from './source-file.js';

/** Helm's values files, each over those before it. */
export function valuesIn(files: readonly SourceFile[]): Mapping {
  requireValid(files.flatMap(({ syntaxError }) => syntaxError ?? []));
  let values: Mapping = {};
  for (const { path, documents } of files) {
    for (const document of documents.filter((each) => each !== null)) {
      if (!isMapping(document))
        throw new ButlerError(`${path} is not a Helm values file`, 'write a mapping of keys and values');
      values = mergeValues(values, document);
    }
  }
  return values;
}
