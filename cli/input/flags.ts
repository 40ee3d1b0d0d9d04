// Flags are checked by the schemas of the fields that they set.
import type * as z from 'zod';
import type { LabelSelector } from '../../crds/addons.js';
import { schemaAt, toJsonSchema } from '../../crds/json-schema.js';
import { machinePool, type MachinePool } from '../../crds/tenant-cluster.js';
import { fromInputs, type Input } from '../../gitops/operations/inputs.js';
import { parseSelector } from '../../gitops/rollout/selector.js';
import { getAt, withValue, type Mapping } from '../../lib/data.js';
import { UsageMistake } from '../../lib/errors.js';
import type { Path } from '../../lib/problem.js';
import { parseTaint } from '../../lib/units.js';

export type Flag = Input;

/** Builds a value from flags. Every faulty flag is reported at once, by its name. */
export function fromFlags<T>(schema: z.ZodType<T>, flags: readonly Flag[], initial: unknown = {}): T {
  const { value, faults } = fromInputs(schema, flags, initial);
  if (faults.length === 0) return value;
  throw new UsageMistake([...new Set(faults.map(({ message, help }) => `${message}: ${help}`))].join('\n'));
}

/** The value of one flag. */
export const fromFlag = <T>(schema: z.ZodType<T>, flag: string, written: string): T =>
  fromFlags(schema, [[flag, '', written]]);

export const poolFromFlags = (flags: readonly Flag[]): MachinePool => fromFlags(machinePool, flags);

/** Reads `key=value` arguments. */
export function pairsOf(flag: string, written: readonly string[] | undefined): Record<string, string> | undefined {
  const pairs = written?.map((pair): [string, string] => {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined || value === undefined)
      throw new UsageMistake(`${flag} takes key=value, not ${JSON.stringify(pair)}`);
    return [key, value];
  });
  return pairs && Object.fromEntries(pairs);
}

/** Reads `--selector`, as kubectl does. */
export function labelSelectorOf(written: readonly string[] | undefined): LabelSelector | undefined {
  if (!written) return undefined;
  const text = written.join(',');
  const terms = parseSelector(text)?.matchExpressions;
  if (!terms)
    throw new UsageMistake(`--selector takes labels as kubectl does, such as env=prod, not ${JSON.stringify(text)}`);
  const pairs = terms.flatMap(({ key, operator, values = [] }) =>
    operator === 'In' && values.length === 1 ? values.map((value) => [key, value] as const) : [],
  );
  // It may end up in a file, where the short form reads better.
  return new Map(pairs).size === terms.length
    ? { matchLabels: Object.fromEntries(pairs) }
    : { matchExpressions: terms };
}

/** Reads `key[=value]:Effect`, as kubectl does. */
export const taintsOf = (written: readonly string[]): Mapping[] =>
  written.map((taint) => {
    const parsed = parseTaint(taint);
    if (parsed) return parsed;
    throw new UsageMistake(`--taint takes key=value:Effect, not ${JSON.stringify(taint)}`);
  });

const POOL_ALIASES = { min: ['autoscaling', 'min'], max: ['autoscaling', 'max'], workers: ['replicas'] };

/** Reads `name=gpu,replicas=2,memory=32Gi`. */
export function poolOf(written: string): Mapping {
  const parts = written.split(',').map((part, index) => (index === 0 && !part.includes('=') ? `name=${part}` : part));
  const schema = toJsonSchema(machinePool);
  return Object.entries(pairsOf('--pool', parts) ?? {}).reduce<Mapping>((pool, [key, text]) => {
    const path = (getAt(POOL_ALIASES, [key]) as Path | undefined) ?? [key];
    const isCount = schemaAt(schema, path)?.type === 'integer' && /^\d+$/.test(text);
    return withValue(pool, path, isCount ? Number(text) : text);
  }, {});
}
