import type * as z from 'zod';
import {
  anyValue,
  dnsLabel,
  freeform,
  list,
  matching,
  object,
  oneOf,
  optional,
  required,
  requiredSection,
  text,
} from './fields.js';

export const jsonPatchOperation = object({
  op: required(oneOf('add', 'replace', 'remove'), 'What to do.'),
  path: required(matching(/^\//, 'write a JSON pointer, such as /spec/template/spec/files/-'), 'Where to do it.'),
  value: optional(anyValue, 'The value to add or replace with.'),
});

export const patch = object({
  target: requiredSection('The Cluster API objects to change.', {
    kind: required(text, 'The kind of rendered object, such as KubeadmConfigTemplate.'),
    pool: optional(dnsLabel, "Only this pool's objects. The control plane's pool is named control-plane."),
  }),
  merge: optional(freeform, 'A JSON merge patch of the object: mappings merge, lists replace, null removes.'),
  operations: optional(list(jsonPatchOperation), 'A JSON patch of the object, applied after `merge`.'),
});
export type Patch = z.output<typeof patch>;
