// The samples in test/samples: a small fleet as people write one, and resources in Go Butler's shapes.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { filesIn, PROJECT } from './fleet.js';

const SAMPLES = join(PROJECT, 'test/samples');
const SHARED = join(PROJECT, '../shared');

export const sampleFleet = () =>
  Object.fromEntries(Object.entries(filesIn(SAMPLES)).filter(([path]) => path.startsWith('fleet/')));

export const goButlerFile = (name: string) => readFileSync(join(SAMPLES, 'go-butler', name), 'utf8');

/** The manifests in Go Butler's documents, where those are beside the clone. */
function documentedManifests(): any[] {
  const folder = join(SHARED, 'background');
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.startsWith('butler-'))
    .flatMap((name) => [...readFileSync(join(folder, name), 'utf8').matchAll(/```yaml\n([^]*?)```/g)])
    .flatMap(([, text]) => loadAll(text) as any[])
    .filter(({ apiVersion }) => apiVersion.startsWith('butler.'));
}

/** Manifests in the canonical shape, each of which is valid as written. */
export const canonicalManifests = (): any[] => [
  ...Object.values(sampleFleet()).flatMap((text) => loadAll(text)),
  ...documentedManifests(),
];
