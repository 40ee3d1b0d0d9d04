export type StringMap = Readonly<Record<string, string>>;

export interface ResourceType {
  readonly apiVersion: string;
  readonly kind: string;
  /** @default the kind's English plural, in lower case */
  readonly plural?: string;
}

export interface ObjectName {
  readonly name: string;
  /** Absent for a kind that lives in no namespace. */
  readonly namespace?: string;
}

export interface LiveMetadata extends ObjectName {
  readonly uid?: string;
  readonly resourceVersion?: string;
  readonly generation?: number;
  readonly creationTimestamp?: string;
  readonly deletionTimestamp?: string;
  readonly labels?: StringMap;
  readonly annotations?: StringMap;
  readonly finalizers?: readonly string[];
}

/** An object as the API server holds it. */
export interface LiveObject<Spec = unknown, Status = unknown> {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: LiveMetadata;
  readonly spec?: Spec;
  readonly status?: Status;
}

export interface Condition {
  readonly type: string;
  readonly status: 'True' | 'False' | 'Unknown';
  readonly reason?: string;
  readonly message?: string;
  readonly lastTransitionTime?: string;
  readonly observedGeneration?: number;
}

export function pluralOf({ kind, plural }: ResourceType): string {
  const word = kind.toLowerCase();
  if (plural) return plural;
  if (word === 'endpoints') return word;
  if (/(s|x|ch|sh)$/.test(word)) return `${word}es`;
  return /[^aeiou]y$/.test(word) ? `${word.slice(0, -1)}ies` : `${word}s`;
}

/** Empty for the core group. */
export const groupOf = ({ apiVersion }: ResourceType): string =>
  apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));

export function pathOf(type: ResourceType, { namespace, name }: Partial<ObjectName> = {}): string {
  return [
    `/${groupOf(type) ? 'apis' : 'api'}/${type.apiVersion}`,
    ...(namespace ? ['namespaces', encodeURIComponent(namespace)] : []),
    pluralOf(type),
    ...(name === undefined ? [] : [encodeURIComponent(name)]),
  ].join('/');
}
