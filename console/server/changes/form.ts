import type * as z from 'zod';
import { fromInputs, type Input } from '../../../gitops/operations/inputs.js';
import type { Diagnostic } from '../../api.js';

/** Reads what was typed by the schemas of the fields that it sets, and gathers the faults. */
export class Form {
  readonly faults: Diagnostic[] = [];

  read<T>(schema: z.ZodType<T>, inputs: readonly Input[], initial?: unknown): T {
    const { value, faults } = fromInputs(schema, inputs, initial);
    for (const { input, message, help } of faults) this.refuse(input, message.replace(/^pools\.\d+\./, ''), help);
    return value;
  }

  refuse(field: string | undefined, message: string, help: string): void {
    this.faults.push({ severity: 'error', field, message, help });
  }
}
