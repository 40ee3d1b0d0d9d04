// The shape of a Secret that SOPS has encrypted. No message here quotes the file, not even a key: a typo can make one of a value.
import type { LooseManifest } from '../../constructs/manifest.js';
import { getAt, isMapping, unlessEmpty } from '../../lib/data.js';
import * as f from '../../crds/fields.js';
import type { Path, Problem } from '../../lib/problem.js';

export const ENCRYPTED_FIELDS = '^(data|stringData)$';
export const ENTRY_NAME = /^(?!\.$|\.\.)[-._a-zA-Z0-9]{1,253}$/;
const SET_IT = 'write it with `butlerctl secret set` for a team, or `butleradm secret set` for the platform';

const CIPHERTEXT = /^ENC\[AES256_GCM,data:[\w+/=]+,iv:[\w+/=]+,tag:[\w+/=]+,type:str\]$/;
const ENTRY_FIELDS = ['data', 'stringData'];
const FIELDS = ['apiVersion', 'kind', 'metadata', 'type', 'immutable', ...ENTRY_FIELDS, 'sops'];
const METADATA_FIELDS = ['name', 'namespace', 'labels', 'annotations'];
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const OTHER_KEY_KINDS = ['kms', 'gcp_kms', 'hckms', 'azure_kv', 'hc_vault', 'pgp', 'key_groups'];

// Both become part of a file's name, and the namespace part of a label's value.
const NAME = f.dnsName.max(180);
const NAMESPACE = f.dnsLabel.max(55);

const fault = (path: Path, message: string, help: string): Problem => ({ path, message, help, isSensitive: true });

function keysAt(secret: LooseManifest, path: Path): string[] {
  const value = getAt(secret, path);
  return isMapping(value) ? Object.keys(value) : [];
}

export const entriesOf = (secret: LooseManifest): string[] => ENTRY_FIELDS.flatMap((field) => keysAt(secret, [field]));

export function recipientsOf(secret: object): string[] {
  const age = getAt(secret, ['sops', 'age']);
  return Array.isArray(age) ? age.map((each) => String(getAt(each, ['recipient']))) : [];
}

/** The kinds of key besides age that the file is encrypted to. */
export const otherKeysOf = (secret: LooseManifest): string[] =>
  OTHER_KEY_KINDS.filter((kind) => unlessEmpty(Object(getAt(secret, ['sops', kind])) as object));

export function* nameProblems({ name, namespace }: { name: string; namespace?: string }): Generator<Problem> {
  const help = (longest: number | null): string => `use at most ${longest} lower-case letters, digits and hyphens`;
  if (!NAME.safeParse(name).success)
    yield fault(['metadata', 'name'], 'that cannot name a Secret', help(NAME.maxLength));
  if (!NAMESPACE.safeParse(namespace).success)
    yield fault(['metadata', 'namespace'], "that cannot name a Secret's namespace", help(NAMESPACE.maxLength));
}

export function* plainTextProblems(secret: LooseManifest): Generator<Problem> {
  const help = `${SET_IT}; if it was ever committed, change the value too`;
  if (!CIPHERTEXT.test(String(getAt(secret, ['sops', 'mac'])))) {
    yield fault(['kind'], 'the Secret is in plain text', help);
    return;
  }
  for (const field of ENTRY_FIELDS) {
    const entries = secret[field] ?? {};
    if (!isMapping(entries)) yield fault([field], `${field} is not a mapping of encrypted entries`, help);
    for (const key of keysAt(secret, [field])) {
      const value = getAt(entries, [key]);
      // SOPS leaves an empty value as it is.
      if (value === '' || (typeof value === 'string' && CIPHERTEXT.test(value))) continue;
      yield fault([field, key], 'this entry of the Secret is in plain text, or is not a string', help);
    }
  }
  const lastApplied = ['metadata', 'annotations', LAST_APPLIED];
  if (getAt(secret, lastApplied)) yield fault(lastApplied, 'this annotation repeats the Secret in plain text', help);
}

/** What the API server would refuse, which would hold up the other Secrets of the namespace. */
export function* shapeProblems(secret: LooseManifest): Generator<Problem> {
  if (secret.apiVersion !== 'v1') yield fault(['apiVersion'], "a Secret's apiVersion is v1", 'write v1');
  yield* nameProblems(secret.metadata);
  for (const [path, known] of [
    [[], FIELDS],
    [['metadata'], METADATA_FIELDS],
  ] as const) {
    for (const key of keysAt(secret, path).filter((each) => !known.includes(each)))
      yield fault([...path, key], 'unknown field of a Secret', `use only ${known.join(', ')}`);
  }
  for (const field of ENTRY_FIELDS) {
    for (const key of keysAt(secret, [field]).filter((each) => !ENTRY_NAME.test(each)))
      yield fault([field, key], 'that cannot name an entry', 'use letters, digits, dots, hyphens and underscores');
  }
  const clear = [
    [['type'], f.text],
    [['immutable'], f.flag],
    [['metadata', 'labels'], f.labels],
    [['metadata', 'annotations'], f.annotations],
  ] as const;
  for (const [path, schema] of clear) {
    const value = getAt(secret, path);
    if (value === undefined) continue;
    if (JSON.stringify(value).includes('ENC[')) {
      const help = `encrypt with --encrypted-regex '${ENCRYPTED_FIELDS}'`;
      yield fault(path, `${path.join('.')} is encrypted, so it cannot be checked`, help);
    } else if (!schema.safeParse(value).success) {
      yield fault(path, `${path.join('.')} is not valid`, 'correct it, or remove it');
    }
  }
}
