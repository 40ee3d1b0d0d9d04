// `--values` and `--set`, as Helm reads them.
import { valuesIn } from '../../gitops/intent/values.js';
import { getAt, withValue, type Mapping } from '../../lib/data.js';
import { UsageMistake } from '../../lib/errors.js';
import type { Path } from '../../lib/problem.js';
import type { Context } from '../context.js';
import { readSourceFiles } from './files.js';

const unescape = (text: string): string => text.replace(/\\(.)/gs, '$1');

function pathOf(key: string): Path {
  return (key.match(/(?:\\.|[^.])+/gs) ?? []).flatMap((part) => {
    const [, name = '', indexes = ''] = /^(.*?)((?:\[\d+\])*)$/s.exec(part) ?? [];
    return [unescape(name), ...(indexes.match(/\d+/g) ?? []).map(Number)];
  });
}

/** Only whole numbers are numbers, so that a version such as 1.30 stays as it was typed. */
function valueOf(text: string, asString: boolean): unknown {
  const list = /^\{(.*)\}$/s.exec(text)?.[1];
  if (list !== undefined) return (list.match(/(?:\\.|[^,])+/gs) ?? []).map((item) => valueOf(item, asString));
  const isTyped = !asString && /^(true|false|null|0|-?[1-9]\d{0,14})$/i.test(text);
  return isTyped ? JSON.parse(text.toLowerCase()) : unescape(text);
}

function withSet(values: Mapping, written: string, asString: boolean): Mapping {
  return (written.match(/(?:\\.|=\{(?:\\.|[^}])*\}|[^,])+/gs) ?? ['']).reduce((merged, assignment) => {
    const [, key, text = ''] = /^((?:\\.|[^=])+)=(.*)$/s.exec(assignment) ?? [];
    const path = pathOf(key ?? '');
    if (path.length === 0) throw new UsageMistake('--set takes key=value; write a comma inside a value as \\,');
    const skips = path.some(
      (step, depth) =>
        typeof step === 'number' && step > 0 && getAt(merged, [...path.slice(0, depth), step - 1]) === undefined,
    );
    if (skips)
      throw new UsageMistake(`--set ${key} skips an item: a list replaces the one that is there, so set it from [0]`);
    return withValue(merged, path, valueOf(text, asString));
  }, values);
}

interface ValuesOptions {
  readonly valuesFiles?: readonly string[];
  readonly sets?: readonly string[];
  readonly stringSets?: readonly string[];
}

export async function readValues(
  { valuesFiles = [], sets = [], stringSets = [] }: ValuesOptions,
  context: Context,
): Promise<Mapping> {
  let values = valuesIn(await readSourceFiles(valuesFiles, context, { isValuesFile: true }));
  for (const written of sets) values = withSet(values, written, false);
  for (const written of stringSets) values = withSet(values, written, true);
  return values;
}
