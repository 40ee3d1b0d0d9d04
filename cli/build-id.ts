import { readFileSync } from 'node:fs';
import { orElse } from '../lib/errors.js';

/** A hash of the running programs' code, which the build records beside them. Code that is not bundled has none. */
export const buildId = (): string | undefined =>
  orElse(() => readFileSync(new URL('build-id.txt', import.meta.url), 'utf8'), undefined);
