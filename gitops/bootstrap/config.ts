// The file that `butleradm bootstrap` reads, in either shape.
import { CURRENT_RELEASE } from '../../apps/releases.js';
import { isSamePlace } from '../../constructs/manifest.js';
import { credentialsOf } from '../../constructs/providers/index.js';
import { getAt, isMapping, mergeValues, withValue, type Mapping } from '../../lib/data.js';
import type { EngineType } from '../../crds/fleet-settings.js';
import { fromBootstrapFile } from '../../crds/go-butler/bootstrap-file.js';
import { providersFor } from '../../crds/bootstrap-defaults.js';
import { identityOf, kinds, type Kind, type Resource } from '../../crds/kinds.js';
import { formatPath, type Path } from '../../lib/problem.js';
import { readResource } from '../../crds/read-resource.js';
import { fileDiagnostic, InvalidFleet, requireValid, tidy, type Diagnostic } from '../diagnostic.js';
import { Document, documentsOf } from '../intent/documents.js';
import { withNamespace } from '../intent/placement.js';
import { SourceFile } from '../intent/source-file.js';

export interface Written<K extends Kind = Kind> {
  readonly resource: Resource<K>;
  readonly document: Document;
}

export interface BootstrapConfig {
  readonly bootstrap: Resource<'ClusterBootstrap'>;
  readonly provider: Resource<'ProviderConfig'>;
  /** Those two, and all else that goes into the fleet. None holds a credential. */
  readonly written: readonly Written[];
  /** By entry of the provider's Secret: its value, or the file that holds it. */
  readonly credentials: Readonly<Record<string, string>>;
  readonly credentialFiles: Readonly<Record<string, string>>;
  readonly engine?: EngineType;
  /** With these, the resources are what is left without the faulty fields. */
  readonly faults: readonly Diagnostic[];
}

type GoButlerPart = Pick<BootstrapConfig, 'credentials' | 'credentialFiles' | 'engine'> & { documents: Document[] };

function readGoButlerFile(whole: Document, written: Mapping): GoButlerPart {
  const { resources, problems, ...rest } = fromBootstrapFile(written);
  const documents = resources.map(({ kind, data, writtenAt, reword }) => {
    const version = kind === 'ButlerInstallation' ? CURRENT_RELEASE.version : undefined;
    const read = readResource(kind, withValue(data, ['spec', 'version'], version));
    const document = new Document(whole.file, whole.index, [], written);
    document.content = read.value && { type: 'resource', object: read.value };
    document.reword = reword;
    document.writtenAt = (path) => writtenAt(read.writtenAt(path));
    for (const { path, message, help } of read.problems) {
      const place = writtenAt(path);
      document.problems.push({
        path: place,
        message: message.replace(formatPath(path), () => formatPath(place)),
        help,
      });
    }
    return document;
  });
  whole.problems.splice(0, Infinity, ...problems);
  return { ...rest, documents };
}

function entriesOf(secret: Document): Record<string, string> {
  const entries: Record<string, string> = {};
  for (const field of ['data', 'stringData']) {
    const block = getAt(secret.written, [field]);
    for (const [key, value] of Object.entries(isMapping(block) ? block : {})) {
      const refuse = (verdict: string, help: string): unknown =>
        secret.problems.push({ path: [field, key], message: `the entry ${key} ${verdict}`, help });
      if (typeof value !== 'string') refuse('is not read as text', 'put it in quotes');
      else if (value.startsWith('ENC[')) refuse('is encrypted', 'pipe the file through `sops decrypt` to --config -');
      else if (field === 'stringData') entries[key] = value;
      else if (/^[A-Za-z0-9+/\s]*=?=?\s*$/.test(value)) entries[key] = Buffer.from(value, 'base64').toString();
      else refuse('is not base64', 'write it under stringData');
    }
  }
  return entries;
}

const NAMESPACE: Path = ['metadata', 'namespace'];

/** Go Butler's samples are in namespace `default`. The controllers look in butler-system. */
function placed(resource: Resource): Resource {
  const paths = [NAMESPACE, ['spec', 'providerRef', 'namespace']].filter((path) => getAt(resource, path) === 'default');
  const moved = paths.reduce((rest, path) => withValue(rest, path, undefined), resource);
  return withNamespace(moved, undefined, '');
}

function resourcesIn(documents: readonly Document[], converted: readonly Document[]): Written[] {
  const found = new Map<string, Written>();
  for (const document of [...converted, ...documents]) {
    if (document.content?.type !== 'resource') continue;
    const resource = placed(document.content.object);
    const earlier = found.get(identityOf(resource));
    const refuse = (message: string, help: string): unknown =>
      document.problems.push({ path: ['kind'], message, help });
    if (kinds[resource.kind].scope === 'Team' || resource.kind === 'MachineRequest') {
      refuse(`a ${resource.kind} is no part of a bootstrap`, 'remove it: clusters come by pull request afterwards');
    } else if (earlier && !(converted.includes(earlier.document) && kinds[resource.kind].scope === 'Global')) {
      refuse(`${identityOf(resource)} is given twice`, 'keep one');
    } else {
      const spec = mergeValues(earlier?.resource.spec, resource.spec);
      found.set(identityOf(resource), { resource: { ...resource, spec } as Resource, document });
    }
  }
  return [...found.values()];
}

const ofKind = <K extends Kind>(written: readonly Written[], kind: K): Written<K>[] =>
  written.filter(({ resource }) => resource.kind === kind) as unknown as Written<K>[];

interface Contents {
  readonly documents: readonly Document[];
  readonly goButler?: GoButlerPart;
  readonly written: readonly Written[];
  readonly faults: () => Diagnostic[];
}

function contentsOf(path: string, bytes: Buffer): Contents {
  // Any line may be a password, even under a misspelt key.
  const file = new SourceFile(path, bytes, { isSensitive: true });
  if (file.syntaxError) throw new InvalidFleet([file.syntaxError]);
  const documents = documentsOf(file);
  const [first] = documents;
  const plain = first && isMapping(first.written) && !first.written.kind && !first.written.apiVersion && first.written;
  const goButler = first && plain ? readGoButlerFile(first, plain) : undefined;
  const converted = goButler?.documents ?? [];
  const written = resourcesIn(documents, converted);
  const faults = (): Diagnostic[] => tidy([...documents, ...converted].flatMap((document) => document.faults()));
  return { documents, goButler, written, faults };
}

/** From a bootstrap's config, or from the fleet's own file. */
export function readProviderConfigs(path: string, bytes: Buffer): Resource<'ProviderConfig'>[] {
  const { written, faults } = contentsOf(path, bytes);
  requireValid(faults());
  return ofKind(written, 'ProviderConfig').map(({ resource }) => resource);
}

/** Fails only if there is not enough to go on checking. */
export function readBootstrapConfig(path: string, bytes: Buffer): BootstrapConfig {
  const { documents, goButler, written, faults } = contentsOf(path, bytes);
  const lacking = (message: string, help: string): InvalidFleet =>
    new InvalidFleet(faults().length > 0 ? faults() : [fileDiagnostic(path, message, help)]);

  const [bootstrap, ...others] = ofKind(written, 'ClusterBootstrap').map(({ resource }) => resource);
  if (!bootstrap || others.length > 0)
    throw lacking('the file must hold one ClusterBootstrap', "write one, or give Go Butler's bootstrap.yaml");
  const providers = ofKind(written, 'ProviderConfig').map(({ resource }) => resource);
  const [provider, another] = providersFor(bootstrap.spec, providers);
  if (another) throw lacking(`several ProviderConfigs have type ${bootstrap.spec.provider}`, 'set spec.providerRef');
  if (!provider?.spec[provider.spec.type]) {
    const name = bootstrap.spec.providerRef?.name ?? `of type ${bootstrap.spec.provider}`;
    const settings = `${goButler ? 'providerConfig' : 'spec'}.${bootstrap.spec.provider}`;
    throw lacking(
      `the file has no ProviderConfig ${name} with its settings`,
      `add ${provider ? settings : 'it, after a line of ---'}`,
    );
  }

  const { secret: place } = credentialsOf(provider);
  const credentials = { ...goButler?.credentials };
  for (const document of documents) {
    if (document.content?.type !== 'secret') continue;
    const { name, namespace = place.namespace } = document.content.object.metadata;
    if (isSamePlace({ name, namespace }, place)) Object.assign(credentials, entriesOf(document));
    else {
      const help = `name it ${place.name} in ${place.namespace}, or add it later with \`butleradm secret set\``;
      document.problems.push({ path: ['metadata', 'name'], message: `the Secret ${name} is not the provider's`, help });
    }
  }
  const { credentialFiles = {}, engine } = goButler ?? {};
  return { bootstrap, provider, written, credentials, credentialFiles, engine, faults: faults() };
}
