import lt from 'semver/functions/lt.js';
import type { Fleet } from '../../apps/fleet.js';
import { Resources, type Intent } from '../../apps/intent.js';
import type { Layers } from '../../apps/profiles/layers.js';
import { pinnedBy } from '../../apps/profiles/revisions.js';
import { resolveFleet } from '../../apps/resolve-fleet.js';
import { DEFAULT_NAMESPACE } from '../../apps/tenancy.js';
import type { LooseManifest, Manifest } from '../../constructs/manifest.js';
import { compareText, groupBy, memoized } from '../../lib/data.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { identityOf, type Resource } from '../../crds/kinds.js';
import { isError, suggest, type Problem } from '../../lib/problem.js';
import { fileDiagnostic, tidy, type Diagnostic } from '../diagnostic.js';
import { GENERATED_FOLDER, INTENT_FOLDER, isUnder, SETTINGS_FILE, teamOfFile, withChanges } from '../layout.js';
import type { FileChanges, Files, Snapshot } from '../layout.js';
import { documentsOf, type Document } from './documents.js';
import { importedPlaceOf, placementProblem, withNamespace } from './placement.js';
import { keyDiagnostic, keyFaults, type KeyFault } from './private-keys.js';
import { layered, traced } from './profiles.js';
import { readSettings } from './settings.js';
import { SourceFile } from './source-file.js';
import { strayFaults } from './strays.js';

/** butler.yaml and all of fleet/. */
export interface FleetSource {
  readonly files: Files;
  readonly links: readonly string[];
  /** By identity: documents outside the fleet that objects were copied from. Their faults are shown there. */
  readonly origins?: ReadonlyMap<string, Document>;
}

export interface LoadedObject {
  /** A cluster has its effective spec, with all that its profile gives. */
  readonly object: Manifest;
  readonly document: Document;
  /** What the spec of a cluster with a profile is made of. */
  readonly layers?: Layers;
}

export interface LoadedFleet {
  readonly source: FleetSource;
  /** It may be rendered only if no diagnostic is an error. */
  readonly fleet: Fleet;
  readonly diagnostics: readonly Diagnostic[];
  /** By identity, as `identityOf` gives it. */
  readonly objects: ReadonlyMap<string, LoadedObject>;
  /** The identities of those that have an error. */
  readonly faulty: ReadonlySet<string>;
  /** Points a problem at the place where its subject is written. */
  readonly diagnose: (subject: Manifest, problem: Problem) => Diagnostic;
}

/** Whether a TypeScript app declares it. */
export const isGenerated = ({ objects }: LoadedFleet, object: Manifest): boolean =>
  isUnder(objects.get(identityOf(object))?.document.file.path ?? '', GENERATED_FOLDER);

export const sourcePaths = async (snapshot: Snapshot): Promise<string[]> => [
  SETTINGS_FILE,
  ...(await snapshot.list(INTENT_FOLDER)),
];

export async function readSource(
  snapshot: Snapshot,
  only: (path: string) => boolean = () => true,
): Promise<FleetSource> {
  const paths = (await sourcePaths(snapshot)).filter(only);
  const links = await Promise.all([SETTINGS_FILE, INTENT_FOLDER].map((each) => snapshot.links(each)));
  return { files: await snapshot.read(paths), links: links.flat() };
}

export const isIntentFile = (path: string): boolean =>
  path !== SETTINGS_FILE &&
  /\.(ya?ml|json)$/i.test(path) &&
  !/\/(\.[^/]*|package(-lock)?\.json|tsconfig[^/]*\.json)$/.test(path);

export const keyFaultsIn = ({ files }: FleetSource): KeyFault[] =>
  [...files].flatMap(([path, bytes]) => keyFaults(bytes, path, isIntentFile(path)));

// By content, so that loading an edited fleet parses only the files that the edit replaced.
const parseFile = memoized((bytes: Buffer, path: string, mayBeOfFirstRelease: boolean) => {
  const file = new SourceFile(path, bytes, { mayBeOfFirstRelease });
  return { file, documents: documentsOf(file) };
});

function readDocuments(
  { files, links }: FleetSource,
  { tool }: FleetSettings,
): { documents: Document[]; diagnostics: Diagnostic[]; unreadable: string[] } {
  const diagnostics = links.map((path) =>
    fileDiagnostic(path, 'links and submodules are not followed', 'put the files themselves here'),
  );
  const mayBeOfFirstRelease = !tool || lt(tool.version, '0.2.0');
  const documents: Document[] = [];
  const unreadable: string[] = [];
  for (const [path, bytes] of [...files].sort(([a], [b]) => compareText(a, b))) {
    if (!isIntentFile(path)) {
      diagnostics.push(...strayFaults(path, bytes));
      continue;
    }
    const { file, documents: ofFile } = parseFile(bytes, path, mayBeOfFirstRelease);
    // With no pin, nothing tells whether the value was written for this release or for that one.
    if (file.keptReading) diagnostics.push({ ...file.keptReading, severity: tool ? 'warning' : 'error' });
    if (file.syntaxError) diagnostics.push(file.syntaxError);
    if (file.syntaxError && ofFile.length === 0) unreadable.push(file.text);
    for (const document of ofFile) {
      if (document.content) documents.push(document);
      else {
        diagnostics.push(...document.faults());
        unreadable.push(JSON.stringify(document.written));
      }
    }
  }
  return { documents, diagnostics, unreadable };
}

/** The same object each time, which is how an unchanged resource is recognized. */
const placed = memoized((document: Document, written: Manifest, defaultNamespace: string) =>
  withNamespace(written, teamOfFile(document.file.path), defaultNamespace),
);

function defaultNamespaceIn(documents: readonly Document[]): string {
  for (const { content } of documents) {
    if (content?.type !== 'resource' || content.object.kind !== 'ButlerConfig') continue;
    return content.object.spec.defaultNamespace ?? DEFAULT_NAMESPACE;
  }
  return DEFAULT_NAMESPACE;
}

export function intentOf(
  settings: FleetSettings,
  objects: Iterable<LoadedObject>,
  unreadable: readonly string[],
): Intent {
  const byType = groupBy([...objects], ({ document }) => document.content?.type);
  const ofType = (type: 'resource' | 'secret' | 'other'): Manifest[] =>
    byType.get(type)?.map(({ object }) => object) ?? [];
  return {
    settings,
    resources: ofType('resource') as Resource[],
    secrets: ofType('secret') as LooseManifest[],
    objects: ofType('other') as LooseManifest[],
    unreadable,
  };
}

/** Reads and validates a fleet, and finds all its faults in one pass. What `earlier` shares with it is not worked out again. */
export function loadFleet(source: FleetSource, earlier?: LoadedFleet): LoadedFleet {
  const { settings, diagnostics: ofSettings } = readSettings(source.files.get(SETTINGS_FILE));
  const { documents, diagnostics, unreadable } = readDocuments(source, settings);
  diagnostics.push(...keyFaultsIn(source).map((fault) => keyDiagnostic(settings, fault)));
  const defaultNamespace = defaultNamespaceIn(documents);

  const imports = new Set(
    documents.map(({ content }) => content?.type === 'resource' && importedPlaceOf(content.object)),
  );
  const objects = new Map<string, LoadedObject>();
  const faulty = new Set<string>();
  for (const document of documents) {
    const { content, file } = document;
    if (!content) continue;
    const object = content.type === 'other' ? content.object : placed(document, content.object, defaultNamespace);
    const identity = identityOf(object);
    const shown = source.origins?.get(identity) ?? document;
    diagnostics.push(...shown.faults());
    const first = objects.get(identity)?.document.diagnose({ path: ['metadata', 'name'], message: '', help: '' });
    const problem = first
      ? {
          path: ['metadata', 'name'],
          message: `${identity} is declared twice: also at ${first.file}:${first.line}`,
          help: 'keep one, or rename one',
        }
      : placementProblem(object, file.path, imports);
    if (problem && !shown.isEcho(problem)) diagnostics.push(shown.diagnose(problem));
    if (problem || shown.problems.some(isError) || file.syntaxError) faulty.add(identity);
    if (!first) objects.set(identity, { object, document });
  }

  const documentOf = (subject: Manifest): Document => {
    const found = objects.get(identityOf(subject));
    if (!found) throw new Error(`${identityOf(subject)} is not part of this fleet`);
    return source.origins?.get(identityOf(subject)) ?? found.document;
  };
  const declared = new Resources(intentOf(settings, objects.values(), unreadable));
  const placeOf = (subject: Manifest, problem: Problem): [Document, Problem] => {
    const { object, layers } = objects.get(identityOf(subject)) ?? {};
    const [owner, own] = layers
      ? traced(object as Resource<'TenantCluster'>, layers, problem, declared)
      : [subject, problem];
    return [documentOf(owner), own];
  };
  /** Without its profile, whatever else a cluster lacks is only an echo. */
  const unresolved = new Set<Manifest>();
  const report = (subject: Manifest, given: Problem): void => {
    if (isError(given)) faulty.add(identityOf(subject));
    const [document, problem] = placeOf(subject, given);
    if (!unresolved.has(subject) && !document.isEcho(problem)) diagnostics.push(document.diagnose(problem));
  };
  const onProfiles = declared.all('TenantCluster').filter(({ spec }) => spec.profile);
  for (const own of onProfiles) {
    const { object, layers, problems } = layered(own, declared);
    if (!layers && declared.mayBeUnreadable('ClusterProfile')) unresolved.add(own);
    for (const problem of problems) report(own, problem);
    const entry = objects.get(identityOf(own));
    if (entry && layers) objects.set(identityOf(own), { ...entry, object, layers });
    else unresolved.add(own);
  }
  const fleet = resolveFleet(intentOf(settings, objects.values(), unreadable), report, earlier?.fleet);
  for (const own of onProfiles) {
    const { revision, defaults } = pinnedBy(own, declared);
    if ([revision, defaults].some((each) => each && faulty.has(identityOf(each)))) faulty.add(identityOf(own));
  }

  const teams = fleet.resources.all('Team').map(({ metadata }) => metadata.name);
  for (const { object, document } of objects.values()) {
    const team = teamOfFile(document.file.path);
    if (!team || fleet.resources.get('Team', team) || fleet.resources.mayBeUnreadable('Team', team)) continue;
    const help = `declare it under fleet/platform/, or move the file${teams.length > 0 ? `: ${suggest(team, teams)}` : ''}`;
    report(object, {
      path: ['metadata', 'namespace'],
      message: `the file is in the folder of ${team}, but there is no such Team`,
      help,
    });
  }

  const diagnose = (subject: Manifest, given: Problem): Diagnostic => {
    const [document, problem] = placeOf(subject, given);
    return document.diagnose(problem);
  };
  return { source, fleet, objects, faulty, diagnose, diagnostics: tidy([...ofSettings, ...diagnostics]) };
}

/** The fleet as it is with these changes to its files. */
export const loadEdited = (earlier: LoadedFleet, changes: FileChanges, origins = earlier.source.origins): LoadedFleet =>
  loadFleet({ ...earlier.source, files: withChanges(earlier.source.files, changes), origins }, earlier);
