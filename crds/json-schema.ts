import * as z from 'zod';
import { fleetSettings } from './fleet-settings.js';
import { object, required } from './fields.js';
import { API_VERSION, metadata } from './kind.js';
import { KINDS, kinds, type Kind } from './kinds.js';
import type { Path } from '../lib/problem.js';

/** The part of JSON Schema that our schemas come out as. */
export interface JsonSchema {
  readonly [keyword: string]: unknown;
  readonly type?: string;
  readonly description?: string;
  readonly enum?: readonly string[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly required?: readonly string[];
  readonly properties?: Readonly<Record<string, JsonSchema>>;
  readonly additionalProperties?: JsonSchema | boolean;
  readonly items?: JsonSchema;
}

export function toJsonSchema(schema: z.ZodType): JsonSchema {
  const { $schema, ...converted } = z.toJSONSchema(schema, { target: 'draft-7', unrepresentable: 'any' });
  return converted as JsonSchema;
}

export function schemaAt(root: JsonSchema, path: Path): JsonSchema | undefined {
  return path.reduce<JsonSchema | undefined>((schema, step) => {
    if (typeof step === 'number') return schema?.items;
    return schema?.properties && Object.hasOwn(schema.properties, step) ? schema.properties[step] : undefined;
  }, root);
}

/** Rewrites a schema and all that it contains, innermost first. */
export function mapSchema(schema: JsonSchema, rewrite: (schema: JsonSchema) => JsonSchema): JsonSchema {
  const { properties, items, additionalProperties } = schema;
  return rewrite({
    ...schema,
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([key, each]) => [key, mapSchema(each, rewrite)])),
    }),
    ...(items && { items: mapSchema(items, rewrite) }),
    ...(typeof additionalProperties === 'object' && { additionalProperties: mapSchema(additionalProperties, rewrite) }),
  });
}

export const resourceSchema = (kind: Kind): z.ZodType =>
  object({
    apiVersion: required(z.enum([API_VERSION]), `Always ${API_VERSION}.`),
    kind: required(z.enum([kind]), kinds[kind].description),
    metadata: required(metadata, 'Its name and labels.'),
    spec: required(kinds[kind].spec, 'What is wanted.'),
  });

const DRAFT = 'http://json-schema.org/draft-07/schema#';

/** Editors cannot ignore letter case, so they are given the lower-case words too. */
const forEditors = (schema: z.ZodType): JsonSchema =>
  mapSchema(toJsonSchema(schema), ({ 'x-kubernetes-validations': _rules, ...each }) =>
    each.enum ? { ...each, enum: [...new Set(each.enum.flatMap((word) => [word, word.toLowerCase()]))] } : each,
  );

/** By file name: one schema for butler.yaml, and one for every document under fleet/. */
export const editorSchemas = (): Record<string, JsonSchema> => ({
  'butler.schema.json': {
    $schema: DRAFT,
    title: 'Butler fleet settings',
    ...forEditors(fleetSettings),
    required: [],
  },
  'intent.schema.json': {
    $schema: DRAFT,
    title: 'Butler intent',
    type: 'object',
    required: ['apiVersion', 'kind'],
    properties: { kind: { type: 'string', examples: KINDS } },
    allOf: KINDS.map((kind) => ({
      if: { required: ['kind'], properties: { kind: { const: kind } } },
      then: forEditors(resourceSchema(kind)),
    })),
  },
});
