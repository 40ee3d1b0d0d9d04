// Imported objects are committed as they are, and may have been written with no thought of Git.
import { gunzipSync } from 'node:zlib';
import { CONTROL_PLANE_POOL, type Cluster } from '../constructs/model/cluster.js';
import { importedTemplates } from '../constructs/cluster/own-templates.js';
import { identityOf } from '../crds/kinds.js';
import { getAt, textsIn } from '../lib/data.js';
import { orElse } from '../lib/errors.js';
import { formatPath, type Path } from '../lib/problem.js';
import { privateKeyAt } from '../lib/text.js';
import { secretsIn } from './addons/plain-secrets.js';
import type { Fleet } from './fleet.js';
import type { Report } from './intent.js';
import { acceptedEntry, unlessAccepted } from './text.js';

/** Neither a variable, a template, a path nor a switch. */
const LITERAL = String.raw`["']?(?!(true|false|null|none|required|optional)\b)[^\s"'$\`{(</\\|>&*-][^\s"']{3,}`;
const NAME = String.raw`(pass(word|wd|phrase)|token|(api|access|secret|private|auth|license)[_-]?key|client[_-]?secret)`;
/** As files and commands hold them. */
const IN_TEXT = [
  new RegExp(String.raw`${NAME}["']?[ \t]*[:=][ \t]*${LITERAL}`, 'i'),
  new RegExp(String.raw`(--[\w-]*${NAME}|\bBearer)[ \t]+${LITERAL}`, 'i'),
  // A key of the API server's encryption, and a registry's login.
  /\b(secret|auth)["']?[ \t]*[:=][ \t]*["']?[A-Za-z0-9+/]{16,}={0,2}["']?[ \t,}]*$/m,
  /\b(AKIA|ASIA)[A-Z0-9]{16}\b|\b[a-z0-9]{6}\.[a-z0-9]{16}\b|\|[ \t]*chpasswd\b|:\/\/[^\s/:@]*:(?!\$|\{\{)[^\s/@]+@/,
];

function decoded(text: string, encoding: unknown): string {
  if (typeof encoding !== 'string' || !encoding.includes('base64')) return text;
  const bytes = Buffer.from(text, 'base64');
  return orElse(
    () => (encoding.includes('gzip') ? gunzipSync(bytes, { maxOutputLength: 2 ** 24 }) : bytes).toString(),
    '',
  );
}

function credentialsIn(part: unknown): Path[] {
  const inText = [...textsIn(part)].filter(([path, written]) => {
    const text = decoded(written, path.at(-1) === 'content' && getAt(part, [...path.slice(0, -1), 'encoding']));
    return privateKeyAt(text) !== undefined || IN_TEXT.some((pattern) => pattern.test(text));
  });
  // What a reference holds only names a Secret's entries.
  const byName = [...secretsIn(part, [])].filter((path) => !path.some((step) => String(step).endsWith('Ref')));
  return [...new Map([...byName, ...inText.map(([path]) => path)].map((path) => [path.join(), path])).values()];
}

/** Each part that is kept as it came, with the object that it is of. */
function* partsOf({ metadata, spec }: Cluster): Generator<{ title: string; path: Path }> {
  const { infrastructure, controlPlane, pools = {} } = spec.imported ?? {};
  const titleOf = ({ kind, name = metadata.name }: { kind: string; name?: string }): string => `${kind} ${name}`;
  yield { title: titleOf({ kind: 'Cluster' }), path: ['imported', 'cluster'] };
  if (infrastructure) yield { title: titleOf(infrastructure), path: ['imported', 'infrastructure'] };
  if (controlPlane) {
    yield { title: titleOf(controlPlane), path: ['imported', 'controlPlane'] };
    yield { title: titleOf(controlPlane), path: ['templates', CONTROL_PLANE_POOL, 'config'] };
  }
  for (const pool of Object.keys(pools)) yield { title: `pool ${pool}`, path: ['imported', 'pools', pool] };
  for (const [pool, kept] of Object.entries(importedTemplates(spec) ?? {})) {
    for (const part of ['machine', 'bootstrap'] as const)
      if (kept[part]) yield { title: titleOf(kept[part]), path: ['templates', pool, part] };
  }
}

export function checkInlineCredentials({ clusters, intent }: Fleet, report: Report): void {
  for (const { source, cluster } of clusters.filter((each) => each.cluster.spec.imported)) {
    for (const { title, path } of partsOf(cluster)) {
      const part = getAt(cluster.spec, path);
      for (const inner of credentialsIn(part)) {
        const entry = acceptedEntry(identityOf(source), getAt(part, inner));
        const problem = {
          path: ['spec', ...path, ...inner],
          message: `${title} holds a credential in ${formatPath(inner)}, which would be in Git as plain text`,
          help: `move it to a Secret, as with contentFrom; if it is none, add "${entry}" to acceptedText in butler.yaml`,
          isSensitive: true,
        };
        report(source, unlessAccepted<typeof problem & { severity?: 'warning' }>(intent.settings, entry, problem));
      }
    }
  }
}
