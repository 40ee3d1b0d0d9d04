import { API_VERSION, SYSTEM_NAMESPACE, type Metadata } from '../../crds/kind.js';
import { kinds, type Kind, type Resource, type SpecOf } from '../../crds/kinds.js';
import { formatPath, isError, type Problem } from '../../lib/problem.js';
import { readResource } from '../../crds/read-resource.js';

/** The same fields as the kind has in YAML. */
export interface ResourceProps<K extends Kind> {
  /** @default the construct's id as the name; for a team's kinds, the chart's namespace */
  readonly metadata?: Partial<Metadata>;
  readonly spec: SpecOf<K>;
}

export class InvalidProps extends Error {
  constructor(
    readonly subject: string,
    readonly problems: readonly Problem[],
  ) {
    const lines = problems.map(({ path, message, help }) => {
      const field = formatPath(path);
      return `\n  ${message.includes(field) ? '' : `${field}: `}${message}: ${help}`;
    });
    super(`${subject} is not valid:${lines.join('')}`);
  }
}

export function requireNoErrors({ kind, metadata }: Resource, problems: readonly Problem[]): void {
  if (problems.some(isError)) throw new InvalidProps(`${kind} ${metadata.name}`, problems.filter(isError));
}

/** Throws unless the props pass the kind's schema. */
export function resourceFrom<K extends Kind>(
  kind: K,
  props: ResourceProps<K> | undefined,
  defaults: { readonly name: string; readonly namespace?: string },
): Resource<K> {
  const { name = defaults.name, namespace: given, ...rest } = props?.metadata ?? {};
  const implied = { Team: defaults.namespace, Platform: SYSTEM_NAMESPACE, Global: undefined }[kinds[kind].scope];
  const metadata = { name, namespace: given ?? implied, ...rest };
  const { value, problems } = readResource(kind, { ...props, apiVersion: API_VERSION, kind, metadata });
  if (!value || problems.length > 0) throw new InvalidProps(`${kind} ${name}`, problems);
  // Reading drops a sync engine's annotations, which an app outside a fleet may want.
  return { ...value, metadata } as Resource<K>;
}
