// Follows the references between a fleet's rendered objects.
import { posix } from 'node:path';
import { generatedSecretNames } from '../../constructs/model/names.js';
import { FLUX_RELEASE } from '../../constructs/engines/argocd-flux.js';
import { infrastructureOf } from '../../constructs/providers/index.js';
import { FLEET_SOURCE } from '../../constructs/upstream/flux.js';
import { objectsIn } from './fleet.js';

/** What each key refers to, where the reference does not say. */
const kindByKey = {
  secretRef: 'Secret',
  credentialsRef: 'Secret',
  clientSecret: 'Secret',
  secret: 'Secret',
  providerConfigRef: 'ProviderConfig',
  clusterName: 'Cluster',
  serviceAccountName: 'ServiceAccount',
};
const typedKeys = /Ref$|^(infrastructureTemplate|valuesFrom|subjects|sources)$/;

function* referencesIn(value, key: string, owner) {
  if (Array.isArray(value)) {
    for (const item of value) yield* referencesIn(item, key, owner);
    return;
  }
  // A binding for nobody needs no role.
  if (key === 'roleRef' && !owner.subjects?.length) return;
  // People and groups are names at an identity provider, not objects.
  if (key === 'subjects' && value.kind !== 'ServiceAccount') return;
  const implied = key === 'dependsOn' ? owner.kind : key === 'project' && owner.kind === 'Application' && 'AppProject';
  const kind = (typedKeys.test(key) && value?.kind) || implied || kindByKey[key];
  if (kind)
    yield typeof value === 'string' ? { kind, name: value } : { ...value, kind, name: value.name ?? value.secretName };
  else if (value && typeof value === 'object') {
    for (const [inner, child] of Object.entries(value)) yield* referencesIn(child, inner, owner);
  }
}

/** What source-watcher would make of these files. */
function generatedArtifacts(files: Record<string, string>, objects: any[]) {
  const generators = objects.filter(({ kind }) => kind === 'ArtifactGenerator');
  return generators.flatMap(({ metadata: { namespace }, spec: { pathPattern, artifacts } }) => {
    const folder = new RegExp(`^${pathPattern?.replace('@fleet/', '').replace(/\{\w+\}/, '([^/]+)')}/`);
    const captures = pathPattern ? new Set(Object.keys(files).flatMap((path) => folder.exec(path)?.[1] ?? [])) : [''];
    const names = [...captures].flatMap((capture) => artifacts.map(({ name }) => name.replace(/\{\w+\}/, capture)));
    return names.map((name) => ({ kind: 'ExternalArtifact', metadata: { name, namespace } }));
  });
}

/** Secrets that `secret set` writes or a controller generates, and what the engine is installed with. */
function suppliedElsewhere(objects: any[]) {
  const all = (kind) => objects.filter((object) => object.kind === kind);
  const secrets = all('ProviderConfig').flatMap((provider) => {
    const { secret, sharedCopies = [], copiesFor } = infrastructureOf(provider).credentials;
    return [
      secret,
      ...sharedCopies,
      ...all('TenantCluster').flatMap((each) => copiesFor?.({ ...each, provider }) ?? []),
    ];
  });
  const beside = ({ metadata }, name) => ({ name, namespace: metadata.namespace });
  const generated = [
    ...all('TenantCluster').flatMap((each) => generatedSecretNames(each).map((name) => beside(each, name))),
    ...all('AzureMachineTemplate').map((each) => beside(each, `${each.metadata.name}-azure-json`)),
  ];
  return [
    ...[...secrets, ...generated, FLEET_SOURCE].map((metadata) => ({ kind: 'Secret', metadata })),
    ...(all('Kustomization').length > 0 ? [{ kind: FLEET_SOURCE.kind, metadata: FLEET_SOURCE }] : []),
    { kind: 'AppProject', metadata: { name: 'default' } },
    // From the ButlerInstallation, or from whoever runs the status controller without one.
    { kind: 'ServiceAccount', metadata: { name: 'butler-controller', namespace: 'butler-system' } },
  ];
}

function resolves(reference, owner, candidate) {
  const { kind, name, apiVersion, apiGroup } = reference;
  const { namespace } = candidate.metadata;
  const wanted = reference.namespace ?? owner.metadata.namespace ?? namespace;
  return (
    candidate.kind === kind &&
    candidate.metadata.name === name &&
    (!namespace || namespace === wanted || kind === 'ProviderConfig') &&
    (!apiVersion || apiVersion === (candidate.apiVersion ?? 'v1')) &&
    (!apiGroup || candidate.apiVersion.startsWith(`${apiGroup}/`))
  );
}

/** Each reference to an object or a folder that is not there, in words. */
export function danglingReferences(files: Record<string, string>, objects = objectsIn(files)): string[] {
  const candidates = [...objects, ...suppliedElsewhere(objects), ...generatedArtifacts(files, objects)];
  const hasFolder = (path) => Object.keys(files).some((file) => file.startsWith(posix.join(path, '/')));
  return objects
    .filter(({ kind }) => kind !== 'CustomResourceDefinition')
    .flatMap((owner) => {
      const { kind, metadata, spec } = owner;
      const source = spec?.source?.repoURL === FLUX_RELEASE.repoURL ? undefined : spec?.source;
      const folders = [spec?.path, source?.path, spec?.chart?.spec.chart.match(/^\.\/.*/)?.[0]].filter(Boolean);
      const references = [...referencesIn(owner, '', owner)].filter((each) => each.name);
      return [
        ...folders.filter((path) => !hasFolder(path)),
        ...references
          .filter((reference) => !candidates.some((candidate) => resolves(reference, owner, candidate)))
          .map((reference) => `${reference.kind} ${reference.name}`),
      ].map((missing) => `${kind} ${metadata.name} needs ${missing}`);
    });
}
