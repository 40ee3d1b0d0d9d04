// Fields of a cluster's spec, as `--set` names them.
import { fieldPath, POOLS, schemaOfField, type Leaf } from '../../apps/profiles/fields.js';
import { parseIntent } from '../../gitops/intent/parse.js';
import { UsageMistake } from '../../lib/errors.js';
import { pairsOf } from './flags.js';

export const pathOf = (field: string): string[] => fieldPath(field.replace(/^spec\./, ''));

function leafOf([field, text]: [string, string]): Leaf {
  const path = pathOf(field);
  if (text.trim() === '') throw new UsageMistake(`--set gives ${field} no value`);
  const isLabel = path[0] === POOLS && path[2] === 'labels' && path.length > 3;
  if (isLabel || schemaOfField(path)?.type === 'string') return [path, text];
  const parsed = parseIntent(text, true);
  if ('fault' in parsed) throw new UsageMistake(`the value of ${field} is ${parsed.fault.message}`);
  if (path.length > 1 || path[0] !== POOLS) return [path, parsed.documents[0]];
  throw new UsageMistake('--set takes one pool at a time, as machinePools.NAME.FIELD=VALUE');
}

export const fieldsSetBy = (written: readonly string[] | undefined): Leaf[] =>
  Object.entries(pairsOf('--set', written) ?? {}).map(leafOf);
