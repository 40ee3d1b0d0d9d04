// What a person types, as a flag or into a form, is checked by the schema of the field that it sets.
import type * as z from 'zod';
import { checkSchema } from '../../crds/check-schema.js';
import { withValue } from '../../lib/data.js';
import { formatPath, startsWith, type Path } from '../../lib/problem.js';

/** Its name, the dotted path that it sets, and its value if it was given. */
export type Input = readonly [name: string, path: string, value: unknown];

export interface InputFault {
  /** The name of the input at fault. */
  readonly input?: string;
  readonly message: string;
  readonly help: string;
}

const pathOf = (dotted: string): Path =>
  dotted ? dotted.split('.').map((step) => (/^\d+$/.test(step) ? Number(step) : step)) : [];

/** Builds a value from inputs. It may be used only if there are no faults. */
export function fromInputs<T>(
  schema: z.ZodType<T>,
  inputs: readonly Input[],
  initial: unknown = {},
): { value: T; faults: InputFault[] } {
  const given = inputs.filter(([, , value]) => value !== undefined);
  const data = given.reduce((built, [, path, value]) => withValue(built, pathOf(path), value), initial);
  const { value, problems } = checkSchema(schema, data);
  const faults = problems.map(({ path, message, help }) => {
    const covers = ([, own]: Input): boolean => startsWith(path, pathOf(own));
    const [input, own = ''] = given.find(covers) ?? inputs.find(covers) ?? [];
    const label = `${input} ${formatPath(path.slice(pathOf(own).length))}`.trim();
    return {
      input,
      message: input ? message.replace(formatPath(path) || 'the document', () => label) : message,
      // Quotes are YAML's business.
      help: input ? help.replace(/^quote it and |, without quotes$/, '') : help,
    };
  });
  return { value: value as T, faults };
}
