import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { PROJECT } from './fleet.js';

/** The YAML blocks under each heading of the recipes in docs/guides/patches.md. */
export const recipes: Record<string, any[]> = Object.fromEntries(
  readFileSync(join(PROJECT, 'docs/guides/patches.md'), 'utf8')
    .split(/^### /m)
    .slice(1)
    .map((section) => [
      section.slice(0, section.indexOf('\n')),
      [...section.matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => parse(text)),
    ]),
);
