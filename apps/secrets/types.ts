import type { LooseManifest } from '../../constructs/manifest.js';
import type { Problem } from '../../lib/problem.js';
import { entriesOf } from './sops-file.js';

/** The types that only store what they are given, each with its entries: one of every inner list is needed. */
const PLAIN_TYPES = new Map<string, string[][]>([
  ['Opaque', []],
  ['kubernetes.io/basic-auth', [['username', 'password']]],
  ['kubernetes.io/dockerconfigjson', [['.dockerconfigjson']]],
  ['kubernetes.io/ssh-auth', [['ssh-privatekey']]],
  ['kubernetes.io/tls', [['tls.crt'], ['tls.key']]],
]);

export const typeOf = ({ type }: LooseManifest): string => (typeof type === 'string' ? type : 'Opaque');

/** Controllers act on other types: Kubernetes fills one with a service account's token. */
export function* typeProblems(secret: LooseManifest, isTeams: boolean): Generator<Problem> {
  const type = typeOf(secret);
  const needed = PLAIN_TYPES.get(type);
  if (!needed && isTeams) {
    const help = `use one of: ${[...PLAIN_TYPES.keys()].join(', ')}`;
    yield { path: ['type'], message: `a team's Secret cannot be of type ${type}`, help };
  }
  const entries = entriesOf(secret);
  for (const choices of needed ?? []) {
    if (choices.some((key) => entries.includes(key))) continue;
    yield {
      path: ['type'],
      message: `a Secret of type ${type} needs the entry ${choices.join(' or ')}`,
      help: 'add it',
    };
  }
}
