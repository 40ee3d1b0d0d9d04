import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { upstreamCrds } from '../lab/locations.js';

/** Most of the schemas of a hosted control plane, a Cluster and an Application. No test that uses these sets them. */
const UNUSED = ['deployment', 'addons', 'topology', 'helm', 'plugin', 'sourceHydrator'];

const known = new Map<string, any>();

/** An upstream CRD that costs an API server little: only the stored version, and no text that describes a field. */
export const definitionIn = (path: string) => known.get(path) ?? known.set(path, slimmed(path)).get(path);

function slimmed(path: string) {
  const crd: any = load(readFileSync(join(upstreamCrds, path), 'utf8'));
  crd.spec.versions = crd.spec.versions.filter(({ storage }) => storage);
  return JSON.parse(
    JSON.stringify(crd, (key, value) => {
      if (key === 'description' && typeof value === 'string') return undefined;
      return UNUSED.includes(key) && value.properties ? { type: 'object' } : value;
    }),
  );
}
