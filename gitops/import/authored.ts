// What people wrote of an object. The rest is the server's or a controller's, and Git must not hold it still.
import type { LooseManifest, StringMap } from '../../constructs/manifest.js';
import { CLUSTER_NAME_LABEL } from '../../constructs/upstream/cluster-api.js';
import { GROUP } from '../../crds/kind.js';
import { ENGINE_KEY } from '../../crds/read-resource.js';
import { getAt, isMapping, mergeLayers, unlessEmpty, type Mapping } from '../../lib/data.js';

/** The field managers that act for people. */
const AUTHORS = /^(kubectl|helm|kustomize-controller|argocd|before-first-apply|terraform|pulumi)/i;

/** Marks of an earlier owner, and controllers' notes to themselves. */
const NOT_PEOPLES = new RegExp(
  [
    `^${GROUP}/`,
    String.raw`^(meta\.)?helm\.sh/|last-applied`,
    String.raw`^(machinedeployment\.clusters|topology\.internal\.cluster|runtime\.cluster)\.x-k8s\.io/`,
    String.raw`^cluster\.x-k8s\.io/(conversion-data|cloned-from-\w+)$|^topology\.cluster\.x-k8s\.io/owned$`,
  ].join('|'),
);

interface ManagedFields {
  readonly manager?: string;
  readonly apiVersion?: string;
  readonly fieldsV1?: Mapping;
}

const authorsOf = (object: LooseManifest): ManagedFields[] =>
  ((getAt(object, ['metadata', 'managedFields']) ?? []) as ManagedFields[]).filter(
    ({ manager = '', fieldsV1 }) => AUTHORS.test(manager) && fieldsV1,
  );

/** Argo CD may track an object by this label, which people use too. */
export const INSTANCE_LABEL = 'app.kubernetes.io/instance';

export const isAppliedByArgoCd = (object: LooseManifest): boolean =>
  authorsOf(object).some(({ manager = '' }) => manager.startsWith('argocd'));

const isToolsLabel = (object: LooseManifest, key: string): boolean =>
  key === INSTANCE_LABEL
    ? isAppliedByArgoCd(object) && !object.metadata.annotations?.['argocd.argoproj.io/tracking-id']
    : key === 'app.kubernetes.io/managed-by' && /^(Helm|butler)$/.test(object.metadata.labels?.[key] ?? '');

/** An API server drops null, and so does Kustomize. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isMapping(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, each]) => (each === null ? [] : [[key, withoutNulls(each)]])),
  );
}

function owned(value: unknown, fields: unknown): unknown {
  if (!isMapping(value) || !Object.keys(fields as Mapping).some((key) => key !== '.')) return value;
  const entries = Object.entries(value).flatMap(([key, each]): [string, unknown][] => {
    const inner = getAt(fields, [`f:${key}`]);
    return inner ? [[key, owned(each, inner)]] : [];
  });
  return Object.fromEntries(entries);
}

/** With its whole spec, and none of the server's fields. */
export function plain(object: LooseManifest): LooseManifest {
  const { apiVersion, kind, metadata, spec = {} } = withoutNulls(object) as LooseManifest;
  const authors = authorsOf(object);
  const written = getAt(mergeLayers(authors.map(({ fieldsV1 }) => fieldsV1)), ['f:metadata', 'f:annotations']);
  const peoples = (entries: StringMap = {}, isWritten: (key: string) => boolean): StringMap | undefined =>
    unlessEmpty(
      Object.fromEntries(
        Object.entries(entries).filter(
          ([key]) => key !== CLUSTER_NAME_LABEL && !ENGINE_KEY.test(key) && !NOT_PEOPLES.test(key) && isWritten(key),
        ),
      ),
    );
  const labels = peoples(metadata.labels, (key) => !isToolsLabel(object, key));
  const annotations = peoples(
    metadata.annotations,
    (key) => authors.length === 0 || !!getAt(written, [`f:${key}`]) || key.includes('cluster.x-k8s.io/'),
  );
  return {
    apiVersion,
    kind,
    metadata: { name: metadata.name, namespace: metadata.namespace, labels, annotations },
    spec,
  };
}

/**
 * For the kinds whose spec their controllers fill in, as with subnets and addresses. `filledIn` are fields that are
 * known to be, for where the server cannot say who wrote the rest.
 */
export function authored(object: LooseManifest, filledIn: readonly string[] = []): LooseManifest {
  const whole = plain(object);
  const authors = authorsOf(object).filter(({ fieldsV1 }) => getAt(fieldsV1, ['f:spec']));
  const fields = mergeLayers(authors.map(({ fieldsV1 }) => getAt(fieldsV1, ['f:spec']) as Mapping));
  if (authors.length > 0 && authors.every(({ apiVersion }) => apiVersion === object.apiVersion))
    return { ...whole, spec: owned(whole.spec, fields) };
  const isLive = !!getAt(object, ['metadata', 'managedFields']);
  const entries = Object.entries(whole.spec as Mapping).filter(
    ([key]) => !isLive || !filledIn.includes(key) || `f:${key}` in fields,
  );
  return { ...whole, spec: Object.fromEntries(entries) };
}
