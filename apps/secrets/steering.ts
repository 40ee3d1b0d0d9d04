// What would let a team's Secret outlive its file, or be taken for one that a controller made.
import { looksGenerated } from '../../constructs/model/names.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { unlessEmpty } from '../../lib/data.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { Problem } from '../../lib/problem.js';

/** Makes Flux upgrade the releases that read the Secret as soon as it changes. */
export const WATCHED = { 'reconcile.fluxcd.io/watch': 'Enabled' };

/** The engines and what they run, and the controllers that look at Secrets in a cluster's namespace. */
const STEERING_DOMAINS = [
  ...['fluxcd.io', 'argoproj.io', 'helm.sh', 'config.kubernetes.io', 'config.k8s.io', 'kubectl.kubernetes.io'],
  ...['cluster.x-k8s.io', 'steward.butlerlabs.dev', 'cert-manager.io'],
];

const FIELDS = ['labels', 'annotations'] as const;

const steers = (key: string): boolean =>
  !Object.hasOwn(WATCHED, key) && STEERING_DOMAINS.some((domain) => `.${key}`.includes(`.${domain}/`));

export function withoutSteering(secret: LooseManifest): LooseManifest {
  const metadata = { ...secret.metadata };
  for (const field of FIELDS) {
    const entries = Object.entries(metadata[field] ?? {});
    if (entries.some(([key]) => steers(key)))
      metadata[field] = unlessEmpty(Object.fromEntries(entries.filter(([key]) => !steers(key))));
  }
  return { ...secret, metadata };
}

/** The gate refuses each of these where it is new. In a Secret that has it already, it is a warning. */
export function* steeringProblems({ metadata }: LooseManifest): Generator<Problem> {
  if (looksGenerated(metadata.name)) {
    yield {
      path: ['metadata', 'name'],
      message: `the Secret ${qualifiedName(metadata)} is named like those that Cluster API and Steward make for a cluster`,
      help: `give the name another ending, as in ${metadata.name}-data`,
    };
  }
  for (const field of FIELDS) {
    for (const key of Object.keys(metadata[field] ?? {}).filter(steers)) {
      yield {
        path: ['metadata', field, key],
        message: `${key} would steer the engine or a controller, so a team's Secret is applied without it`,
        help: 'remove it',
      };
    }
  }
}
