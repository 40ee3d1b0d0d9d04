// What the operations on teams, users, identity providers and the platform's settings share.
import { getAt, isMapping, withValue } from '../../lib/data.js';
import { API_VERSION } from '../../crds/kind.js';
import { identityOf, type Kind, type Resource } from '../../crds/kinds.js';
import { formatPath, type Path } from '../../lib/problem.js';
import { readResource } from '../../crds/read-resource.js';
import { ButlerError } from '../../lib/errors.js';
import { homeFile } from './home-file.js';
import type { OperationContext } from './operation.js';
import { shortHash } from './wording.js';

/** A field of a spec, and its new value. `undefined` removes it. */
export type FieldEdit = readonly [path: Path, value: unknown];

/** Faults are told by field, since the file that would hold them is never written. */
export function requireReadable(kind: Kind, object: object): void {
  const { problems } = readResource(kind, { ...object });
  const [first, ...others] = problems;
  if (!first) return;
  if (others.length === 0) throw new ButlerError(first.message, first.help);
  throw new ButlerError(problems.map(({ message, help }) => `${message} (${help})`).join('; '), 'put these right');
}

export function addResource({ fleet, draft }: OperationContext, kind: Kind, name: string, spec: object): void {
  const object = { apiVersion: API_VERSION, kind, metadata: { name }, spec };
  if (fleet.resources.get(kind, name))
    throw new ButlerError(`${identityOf(object)} already exists`, 'update it, or choose another name');
  requireReadable(kind, object);
  draft.add(homeFile(fleet, object), object);
}

/** A mapping that loses its last field goes too. */
export function editSpec({ draft }: OperationContext, resource: Resource, edits: readonly FieldEdit[]): void {
  let edited = resource;
  const set = (path: Path, value: unknown): void => {
    edited = withValue(edited, path, value);
    draft.set(resource, path, value);
    const parent = getAt(edited, path.slice(0, -1));
    const isEmptied = (isMapping(parent) || Array.isArray(parent)) && Object.keys(parent).length === 0;
    if (path.length > 2 && isEmptied) set(path.slice(0, -1), undefined);
  };
  for (const [path, value] of edits) set(['spec', ...path], value);
  requireReadable(resource.kind, edited);
}

export const withEdits = (edits: readonly FieldEdit[]): object =>
  edits.reduce((spec, [path, value]) => withValue(spec, path, value), {});

const fieldsOf = (edits: readonly FieldEdit[]): string[] =>
  [...new Set(edits.map(([path]) => formatPath(path)))].sort();

export function describeEdits(edits: readonly FieldEdit[]): string {
  const fields = fieldsOf(edits);
  return fields.length > 2 ? `${fields[0]} and ${fields.length - 1} more fields` : fields.join(' and ');
}

/** Edits of other fields get another pull request, and so do names that a branch would spell alike. */
export const topicOfEdits = (edits: readonly FieldEdit[]): string => shortHash(fieldsOf(edits));
