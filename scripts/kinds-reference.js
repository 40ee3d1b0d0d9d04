// docs/reference/kinds.md, from the schemas.
import { PER_CLUSTER_FIELDS } from '../dist/crds/cluster-profile.js';
import { fleetSettings } from '../dist/crds/fleet-settings.js';
import { toJsonSchema } from '../dist/crds/json-schema.js';
import { API_VERSION, metadata, statusWith, SYSTEM_NAMESPACE } from '../dist/crds/kind.js';
import { isUnappliedKind, KINDS, kinds } from '../dist/crds/kinds.js';

const NAMESPACES = { Team: "its team's", Platform: `\`${SYSTEM_NAMESPACE}\``, Global: 'none' };
const LARGEST_INTEGER = 2 ** 31 - 1;

const code = (text) => `\`${text}\``;
const escape = (text) =>
  text.replace(/`[^`]*`|[<*_]/g, (match) => (match.length > 1 ? match : `\\${match}`)).replaceAll('|', '\\|');

function typeOf(schema) {
  const { type, items, minimum, maximum, additionalProperties } = schema;
  if (schema.enum) return schema.enum.map(code).join(', ');
  if (schema['x-kubernetes-int-or-string']) return 'integer or percentage';
  if (type === 'array') return items.properties ? 'list' : `list of ${typeOf(items)}`;
  if (type === 'integer')
    return maximum < LARGEST_INTEGER ? `integer, ${minimum} to ${maximum}` : `integer from ${minimum}`;
  if (type === 'object') return additionalProperties?.type ? `map of ${typeOf(additionalProperties)}` : 'object';
  return type ?? 'any';
}

function* rows(schema, prefix) {
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    const path = prefix + name;
    const notes = [
      schema.required?.includes(name) && '**Required.**',
      field['x-kubernetes-validations']?.some(({ rule }) => rule === 'self == oldSelf') && '**Immutable.**',
      field.description && escape(field.description),
    ];
    yield `| ${code(path)} | ${typeOf(field)} | ${notes.filter(Boolean).join(' ')} |`;
    yield* field.items ? rows(field.items, `${path}[].`) : rows(field, `${path}.`);
  }
}

const rowsOf = (schema, prefix) => [...rows(toJsonSchema(schema), prefix)];

// Aligned columns would turn every new field into a change of the whole table.
const table = (lines) =>
  ['<!-- prettier-ignore -->', '| Field | Type | Meaning |', '| --- | --- | --- |', ...lines].join('\n');

export function kindsReference() {
  const commonStatus = rowsOf(statusWith(), 'status.');
  const sections = KINDS.flatMap((kind) => {
    const { description, scope, shortNames, spec, status } = kinds[kind];
    if (isUnappliedKind(kind)) {
      const others = PER_CLUSTER_FIELDS.map(code).join(', ');
      return [
        `## ${kind}`,
        `${escape(description)} Namespace: its team's, or ${NAMESPACES.Platform} for the platform's. It stays in Git, and has no CRD.`,
        kind === 'Rollout'
          ? table(rowsOf(spec, 'spec.'))
          : `Its \`spec\` has the fields of a [TenantCluster](#tenantcluster)'s, except ${others}. See [profiles](../guides/profiles.md).`,
      ];
    }
    const ownStatus = rowsOf(status, 'status.').filter((row) => !commonStatus.includes(row));
    return [
      `## ${kind}`,
      `${escape(description)} Namespace: ${NAMESPACES[scope]}. Short name: ${shortNames.map(code).join(', ')}.`,
      table([...rowsOf(spec, 'spec.'), ...ownStatus]),
    ];
  });
  const blocks = [
    '<!-- Written by `npm run generate` from the schemas in crds/. -->',
    '# Kinds',
    `Every kind has the \`apiVersion\` ${code(API_VERSION)}. A field that is marked as required is needed only if you write its parent. Never write \`status\` yourself, since controllers fill it in.`,
    KINDS.map((kind) => `[${kind}](#${kind.toLowerCase()})`).join(' · '),
    '## Fields of every kind',
    table([...rowsOf(metadata, 'metadata.'), ...commonStatus]),
    ...sections,
    '## butler.yaml',
    "The fleet's own settings, at its root.",
    table(rowsOf(fleetSettings, '')),
  ];
  return `${blocks.join('\n\n')}\n`;
}
