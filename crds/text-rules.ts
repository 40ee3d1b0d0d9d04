// What text in intent may not hold. These are not patterns of the schemas, since an API server would then refuse what
// an earlier release accepted.
import { isMapping } from '../lib/data.js';
import { resourceSchema, toJsonSchema, type JsonSchema } from './json-schema.js';
import { isKind, type Kind } from './kinds.js';
import { formatPath, type Path, type Problem } from '../lib/problem.js';
import { privateKeyAt } from '../lib/text.js';

export interface TextProblem extends Problem {
  /** The text at fault. */
  readonly text: string;
}

/** What is wrong, as the rest of a sentence that starts with the field, and the fix. */
type Fault = readonly [what: string, help: string];

export const PRIVATE_KEY_HELP =
  'take it out, and store it with `butlerctl secret set`. If it has been pushed, replace the key';

const CONTROL = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/u;
/** Jinja in cloud-init, Go templates in Helm, and variables in a pod's arguments and environment. */
const EXPANDED = /\{[{%#]|\$\(/;

/** Only ever shown or compared, so it may hold anything. Certificates have a pattern of their own. */
const PROSE =
  /^(metadata|spec\.(imported|templates)\..+)\.annotations\.|\.(description|displayName|caBundle|certificateAuthority)$/;
/** Named by an identity provider, and written only where nothing is expanded. */
const GROUP_NAME = /^spec\.(group|groups\[\d+\]|access\.groups\[\d+\]\.name)$/;

function controlFault(text: string): Fault | undefined {
  const [found] = CONTROL.exec(text) ?? [];
  if (!found) return undefined;
  if (/[\r\n]/.test(found)) return ['holds a line break', 'write it on one line, and not after | or >'];
  const code = found.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  return [`holds the control character U+${code}`, 'type it again without that'];
}

function templateFault(text: string): Fault | undefined {
  const [found] = EXPANDED.exec(text) ?? [];
  return found ? [`holds "${found}", which cloud-init, Helm or a pod would expand`, 'write the value out'] : undefined;
}

/** A line of authorized_keys: options, type, key and comment. */
const AUTHORIZED_KEY =
  /^(?<options>[a-z](?:[^\s"]|"[^"]*")* +)?(?:sk-)?(?:ssh|ecdsa)-[\w.@-]+ +[A-Za-z0-9+/]+={0,3}(?: .*)?$/i;

/** Cluster API writes it into the cloud-config unquoted, and cloud-init reads that as Jinja and then as YAML. */
function sshKeyFault(text: string): Fault | undefined {
  const line = text.replace(/^ +/, '').trimEnd();
  const key = AUTHORIZED_KEY.exec(line);
  if (
    !key ||
    CONTROL.test(line) ||
    /[\p{Cs}\ufffe\uffff]/u.test(line) ||
    /[^ \r\n]/.test(text.slice(text.trimEnd().length))
  )
    return ['is not one SSH public key', 'paste the one line of a .pub file, as in "ssh-ed25519 AAAA… ada@laptop"'];
  const [found] = /\{[{%#]|:( |$)/.exec(line) ?? / #/.exec(key.groups?.options ?? '') ?? [];
  if (!found) return undefined;
  return [`holds "${found}", which cloud-init would not take as text`, "take that out of the key's comment or options"];
}

/** Unquoted in the cloud-config too, where these would be an alias, a number, a date, a boolean or null. */
const NOT_A_SERVER = /^(\*.*|\d+(\.\d+)?(e-?\d+)?|0[box][\da-f]+|\d+-\d+-\d+|yes|no|on|off|true|false|null)$/i;

const timeServerFault = (text: string): Fault | undefined =>
  NOT_A_SERVER.test(text) ? ['is not one server', 'write its full host name or its IPv4 address'] : undefined;

const schemas = new Map<Kind, JsonSchema>();

/** Helm values, patches and the like are another program's input, templates and all. */
function isFreeform(kind: Kind, path: Path): boolean {
  let schema: JsonSchema | undefined = schemas.get(kind) ?? toJsonSchema(resourceSchema(kind));
  schemas.set(kind, schema);
  for (const step of path) {
    if (!schema || schema['x-kubernetes-preserve-unknown-fields']) break;
    const others: JsonSchema | undefined = isMapping(schema.additionalProperties)
      ? schema.additionalProperties
      : undefined;
    schema = typeof step === 'number' ? schema.items : (others ?? schema.properties?.[step]);
  }
  return !!schema?.['x-kubernetes-preserve-unknown-fields'];
}

/** A field that is not named here gets the strictest rule, and so does a new one. */
function faultOf(kind: string, path: Path, text: string): Fault | undefined {
  const isSshKey = isKind(kind) && path.length === 2 && path[1] === 'sshAuthorizedKey';
  if (privateKeyAt(text) !== undefined) {
    const ofSshKey = 'give the public key, from the file that ends in .pub. If this one has been pushed, replace it';
    return ['holds a private key', isSshKey ? ofSshKey : PRIVATE_KEY_HELP];
  }
  if (isSshKey) return sshKeyFault(text);
  const isServer = /^(defaultT|t)imeServers$/.test(String(path.at(-2)));
  const control = controlFault(text);
  const fault = control ?? templateFault(text) ?? (isServer ? timeServerFault(text) : undefined);
  if (!fault || !isKind(kind)) return undefined;
  const field = formatPath(path);
  return PROSE.test(field) || (!control && GROUP_NAME.test(field)) || isFreeform(kind, path) ? undefined : fault;
}

/** Of a resource that has passed its schema. Any other object is only searched for private keys. */
export function textProblems(object: { readonly kind: string }): TextProblem[] {
  const problems: TextProblem[] = [];
  function visit(value: unknown, path: Path): void {
    if (Array.isArray(value)) value.forEach((item, index) => visit(item, [...path, index]));
    else if (isMapping(value))
      for (const key in value) visit(privateKeyAt(key) === undefined ? value[key] : key, [...path, key]);
    else if (typeof value === 'string') {
      const [what, help] = faultOf(object.kind, path, value) ?? [];
      if (what && help)
        problems.push({ path, message: `${formatPath(path)} ${what}`, help, text: value, isSensitive: true });
    }
  }
  visit(object, []);
  return problems;
}
