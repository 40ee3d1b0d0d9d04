import * as z from 'zod';
import { annotations, dnsLabel, dnsName, integer, labels, list, object, oneOf, optional, required } from './fields.js';
import { text, timestamp } from './fields.js';

export const GROUP = 'butler.butlerlabs.dev';
export const VERSION = 'v1alpha1';
export const API_VERSION = `${GROUP}/${VERSION}`;
export const SYSTEM_NAMESPACE = 'butler-system';

export const metadata = object({
  name: required(dnsName, 'Its name. Changing it makes another resource.'),
  namespace: optional(dnsLabel, "Its namespace. In a team's folder, the team's name."),
  labels: optional(labels, 'Labels to select it by.'),
  annotations: optional(annotations, 'Notes for people and tools.'),
});
export type Metadata = z.output<typeof metadata>;

const condition = object({
  type: required(text, 'What the condition is about.'),
  status: required(oneOf('True', 'False', 'Unknown'), 'Whether it holds.'),
  reason: required(text, 'Why, in one word.'),
  message: optional(z.string(), 'Why, for people.'),
  lastTransitionTime: required(timestamp, 'When the status last changed.'),
  observedGeneration: optional(integer(0), 'The generation that it was worked out from.'),
});

/** A status with the fields that every kind has. */
export const statusWith = (fields: z.ZodRawShape): z.ZodType =>
  object({
    ...fields,
    conditions: optional(list(condition), 'What holds now, and why.'),
    observedGeneration: optional(integer(0), 'The generation that this status describes.'),
  });

/** The fields that were given to `statusWith`. */
export type StateOf<Fields extends z.ZodRawShape> = Readonly<z.output<z.ZodObject<Fields>>>;

/** `Team` kinds live in a cluster's namespace, `Platform` kinds in butler-system, `Global` kinds in none. */
type Scope = 'Team' | 'Platform' | 'Global';

export interface KindDefinition<Spec extends z.ZodType = z.ZodType, OwnScope extends Scope = Scope> {
  readonly description: string;
  readonly plural: string;
  readonly shortNames: readonly string[];
  readonly scope: OwnScope;
  /** What `kubectl get` prints: the heading, and the JSONPath of its value. */
  readonly columns: Readonly<Record<string, string>>;
  readonly spec: Spec;
  readonly status: z.ZodType;
}

export const defineKind = <Spec extends z.ZodType, OwnScope extends Scope>(
  definition: Omit<KindDefinition<Spec, OwnScope>, 'status'> & { readonly status?: z.ZodType },
): KindDefinition<Spec, OwnScope> => ({ status: statusWith({}), ...definition });
