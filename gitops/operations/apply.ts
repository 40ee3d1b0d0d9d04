import { isDeepStrictEqual } from 'node:util';
import { placeOfProfile, revisionOf, type Profile } from '../../apps/profiles/revisions.js';
import type { Manifest } from '../../constructs/manifest.js';
import { toYamlInOrder } from '../../lib/yaml.js';
import { getAt, jsonCopy, withValue, type Mapping } from '../../lib/data.js';
import { ISSUED_AFTER } from '../../crds/certificate-renewal.js';
import { clusterOf, identityOf, isUnappliedKind, qualifiedName, type Resource } from '../../crds/kinds.js';
import { isError } from '../../lib/problem.js';
import { withoutLiveFields } from '../../crds/read-resource.js';
import { withAssignments } from '../addresses/allocator.js';
import { assignAddresses } from './assign-addresses.js';
import { fileDiagnostic, hasErrors, InvalidFleet, tidy, type Diagnostic } from '../diagnostic.js';
import { documentsOf, type Document } from '../intent/documents.js';
import { loadEdited } from '../intent/load.js';
import { withNamespace } from '../intent/placement.js';
import { rewrite, splitDocuments } from '../intent/rewrite.js';
import type { SourceFile } from '../intent/source-file.js';
import { TEMPLATES } from '../intent/app-output.js';
import { homeFile } from './home-file.js';
import type { Operation, OperationContext } from './operation.js';
import { shortHash } from './wording.js';

export interface ApplyRequest {
  readonly files: readonly SourceFile[];
  /** For objects that name none. */
  readonly namespace?: string;
}

export interface Given {
  readonly document: Document;
  readonly object: Manifest;
  /** What to store: as the user wrote it, less what an API server adds. */
  readonly written: Mapping;
}

export function readGiven(
  { fleet }: OperationContext,
  { files, namespace }: ApplyRequest,
): { given: Given[]; faults: Diagnostic[] } {
  const given: Given[] = [];
  const faults: Diagnostic[] = [];
  for (const file of files) {
    const documents = documentsOf(file);
    if (file.syntaxError) faults.push(file.syntaxError);
    else if (documents.length === 0)
      faults.push(fileDiagnostic(file.path, 'the file holds no resource', 'name another'));
    for (const document of documents) {
      faults.push(...document.faults());
      if (!document.content) continue;
      const owner = isUnappliedKind(document.content.object.kind) ? namespace : undefined;
      const object = withNamespace(document.content.object, owner, namespace ?? fleet.defaultNamespace);
      if (given.some((other) => identityOf(other.object) === identityOf(object))) {
        const message = `${identityOf(object)} is given twice`;
        faults.push(document.diagnose({ path: ['metadata', 'name'], message, help: 'keep one' }));
        continue;
      }
      const written = withoutLiveFields(document.written as Mapping);
      const takesNamespace = namespace && object.metadata.namespace === namespace;
      given.push({
        document,
        object,
        written: takesNamespace ? withValue(written, ['metadata', 'namespace'], namespace) : written,
      });
    }
  }
  return { given, faults };
}

/** The user's own text, comments and all, where the document has any of its own. */
function textOf({ document: { file, index, prefix }, written }: Given): string {
  const own = prefix.length === 0 && !file.syntaxError && !/^\s*\{/.test(file.text) && splitDocuments(file.text)[index];
  const text = (own && rewrite(own, written)) || toYamlInOrder(written);
  return `${text.replace(/^(%.*|---|\.\.\.)\s*\n/gm, '').trimEnd()}\n`;
}

function store({ fleet, objects, draft }: OperationContext, given: readonly Given[]): void {
  const newTeams = given.filter(({ object }) => object.kind === 'Team').map(({ object }) => object.metadata.name);
  for (const each of given) {
    const { object, written } = each;
    const existing = objects.get(identityOf(object));
    if (existing) {
      // A file from elsewhere knows nothing of kept templates or renewals, and leaving them out could replace machines.
      const kept = (object.kind === 'TenantCluster' ? [TEMPLATES, ISSUED_AFTER] : []).filter(
        (path) => !getAt(object, path) && getAt(existing.object, path),
      );
      const complete = <T>(wanted: T): T =>
        kept.reduce((whole, path) => withValue(whole, path, getAt(existing.object, path)), wanted);
      if (!isDeepStrictEqual(existing.object, complete(object))) draft.replace(existing.object, complete(written));
      continue;
    }
    const beside = objects.get(`TenantCluster ${clusterOf(object)}`)?.document.file.path;
    const isNewTeam = newTeams.includes(object.metadata.namespace ?? '') || undefined;
    const file = beside && !beside.startsWith('fleet/generated/') ? beside : homeFile(fleet, object, isNewTeam);
    draft.add(file, textOf(each));
  }
}

/** Stores the objects, and refuses with faults that point into the user's files rather than the fleet's copies. */
export function storeGiven(context: OperationContext, given: readonly Given[], faults: readonly Diagnostic[]): void {
  store(context, given);
  const origins = new Map(given.map(({ object, document }) => [identityOf(object), document]));
  const result = loadEdited(context, context.draft.changes(), origins);
  // What a faulty file lacks, such as the addresses that it would be given, is not worth a warning yet.
  const diagnostics = tidy([...faults, ...result.diagnostics.filter((each) => !hasErrors(faults) || isError(each))]);
  if (hasErrors(diagnostics)) throw new InvalidFleet(diagnostics);
}

/** Fills in the addresses that clusters need, ask for or already hold. */
async function withAddresses(context: OperationContext, given: readonly Given[]): Promise<Given[]> {
  const arriving = given.flatMap(({ document: { content }, object }) =>
    content?.type === 'resource' ? [object as Resource] : [],
  );
  const assigned = await assignAddresses(context, arriving);
  return given.map(({ document, object, written }) => {
    const own = object.kind === 'TenantCluster' ? assigned.get(qualifiedName(object.metadata)) : undefined;
    return { document, object: withAssignments(object, own), written: withAssignments(written, own) };
  });
}

/** A cluster that names no revision keeps the one that it has, so that applying a file never stands in for a rollout. */
function withRevisions({ fleet, objects }: OperationContext, given: readonly Given[]): Given[] {
  return given.map((each) => {
    const reference = each.object.kind === 'TenantCluster' && (each.object as Resource<'TenantCluster'>).spec.profile;
    if (!reference || reference.revision) return each;
    const { name, namespace } = placeOfProfile(reference.name);
    const identity = identityOf({ kind: 'ClusterProfile', metadata: { name, namespace } });
    const profile = (given.find(({ object }) => identityOf(object) === identity) ?? objects.get(identity))?.object as
      Profile | undefined;
    const present = fleet.resources.get('TenantCluster', each.object.metadata.name, each.object.metadata.namespace)
      ?.spec.profile;
    const { revision, defaults = undefined } =
      present?.name === reference.name ? present : { revision: profile && revisionOf(profile.spec) };
    const pinned = <T>(object: T): T =>
      withValue(object, ['spec', 'profile'], jsonCopy({ ...reference, revision, defaults }));
    return { ...each, object: pinned(each.object), written: pinned(each.written) };
  });
}

export const apply =
  (request: ApplyRequest): Operation =>
  async (context) => {
    const { given, faults } = readGiven(context, request);
    storeGiven(
      context,
      hasErrors(faults) ? given : await withAddresses(context, withRevisions(context, given)),
      faults,
    );
    const identities = given.map(({ object }) => identityOf(object));
    const [first = '', ...rest] = identities;
    return {
      title: `Apply ${first}${rest.length > 1 ? ` and ${rest.length} more` : rest.map((other) => ` and ${other}`).join('')}`,
      topic: ['apply', first, ...(rest.length > 0 ? [shortHash(identities.toSorted())] : [])],
      clusters: [...new Set(given.flatMap(({ object }) => clusterOf(object) ?? []))],
    };
  };
