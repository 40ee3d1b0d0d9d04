// From the apps in fleet/platform/ to intent in fleet/generated/. Only `synth` may come here: apps can do anything.
import { compareText, getAt } from '../../lib/data.js';
import { identityOf } from '../../crds/kinds.js';
import { showsPrivateKey } from '../../lib/text.js';
import { fileDiagnostic, hasErrors, tidy, type Diagnostic } from '../diagnostic.js';
import { generatedDocument, isOutput, OUTPUT_MARK, TEMPLATES } from '../intent/app-output.js';
import { loadFleet, readSource, type FleetSource, type LoadedFleet } from '../intent/load.js';
import { GENERATED_FOLDER, isUnder, PLATFORM_FOLDER, withChanges, type FileChanges, type Files } from '../layout.js';
import type { WorkingTree } from '../working-tree.js';
import { carried, isCarried, keepingTemplates, type Carry } from './carry.js';
import type { Declared, Failure, ModuleReport } from './report.js';
import { runModules } from './run.js';

const isModule = (path: string): boolean =>
  isUnder(path, PLATFORM_FOLDER) && path.endsWith('.ts') && !/\/\.|\.(d|test|spec)\.ts$/.test(path);
const outputOf = (app: string): string => GENERATED_FOLDER + app.slice(PLATFORM_FOLDER.length).replace(/ts$/, 'yaml');

interface Output {
  readonly app: string;
  readonly text: string;
  /** With the line of `text` on which each starts. */
  readonly objects: readonly (Declared & { readonly line: number })[];
}

function outputFrom(app: string, declared: readonly Declared[]): Output {
  let text = `${OUTPUT_MARK}${app}. Edit that instead.\n`;
  let next = 2;
  const objects = declared.map((each) => {
    const document = generatedDocument(each.object);
    const line = next;
    text += document;
    next += document.split('\n').length - 1;
    return { ...each, line };
  });
  return { app, text, objects };
}

function diagnose(files: Files, app: string, { message, help, site }: Failure): Diagnostic {
  if (!site) return fileDiagnostic(app, message, help);
  const text = files.get(site.file)?.toString() ?? '';
  const line = text.split(/\r?\n/)[site.line - 1] ?? '';
  const column = Math.max(0, line.search(/\S/)) + 1;
  const source = /secret|password|token/i.test(text) || showsPrivateKey(text) ? undefined : line;
  return { severity: 'error', ...site, column, message, help, source, length: line.trim().length };
}

function reportProblems(files: Files, { file, declared, failures }: ModuleReport): Diagnostic[] {
  if (failures.length > 0) return failures.map((failure) => diagnose(files, file, failure));
  const existing = files.get(outputOf(file));
  if (declared) {
    const keeping = declared.find(({ object }) => object.kind === 'TenantCluster' && getAt(object, TEMPLATES));
    if (keeping) {
      const help = `remove it: Butler keeps that field in ${outputOf(file)}`;
      return [diagnose(files, file, { message: 'an app cannot set spec.templates', help, site: keeping.site })];
    }
    if (!existing || isOutput(existing)) return [];
    const message = `this file was written by hand, and the output of ${file} belongs here`;
    return [fileDiagnostic(outputOf(file), message, 'rename one of them')];
  }
  // A lost line must not read as "remove all that it declared".
  const text = files.get(file)?.toString() ?? '';
  const looksLikeAnApp = /\bnew (\w+\.)?App\(/.test(text) && !/^export (?!default)/m.test(text);
  if (!isOutput(existing) && !looksLikeAnApp) return [];
  const help = `end it with app.synth()${isOutput(existing) ? `, or remove ${outputOf(file)} if it is no longer an app` : ''}`;
  return [fileDiagnostic(file, 'the app never calls app.synth()', help)];
}

/** Output is not for editing, and may not be written at all, so a fault is shown where the app makes the object. */
function pointedAtApp(files: Files, diagnostic: Diagnostic, output: Output | undefined): Diagnostic {
  if (!output) return diagnostic;
  const { object, site } = output.objects.findLast(({ line }) => line <= diagnostic.line) ?? {};
  const message = object ? `${identityOf(object)}: ${diagnostic.message}` : diagnostic.message;
  return { ...diagnose(files, output.app, { message, help: diagnostic.help, site }), severity: diagnostic.severity };
}

/** Only an API server knows the scope of other kinds. */
const NAMESPACED = new Set([
  ...['ConfigMap', 'CronJob', 'DaemonSet', 'Deployment', 'HorizontalPodAutoscaler', 'Ingress', 'Job', 'NetworkPolicy'],
  ...['PersistentVolumeClaim', 'Pod', 'Role', 'RoleBinding', 'Service', 'ServiceAccount', 'StatefulSet'],
]);

const namespaceWarnings = (files: Files, { app, objects }: Output): Diagnostic[] =>
  objects
    .filter(({ object }) => NAMESPACED.has(object.kind) && !object.metadata.namespace)
    .map(({ object, site }) => {
      const message = `${identityOf(object)} has no namespace, so the sync engine may refuse it`;
      return { ...diagnose(files, app, { message, help: 'give one to it or its Chart', site }), severity: 'warning' };
    });

export interface Generated {
  /** The fleet as it is with `changes`. Absent if an app failed. */
  readonly loaded?: LoadedFleet;
  /** What must change in fleet/generated/, and the pinned defaults that it needs. */
  readonly changes: FileChanges;
  readonly diagnostics: readonly Diagnostic[];
}

interface Run {
  readonly outputs: ReadonlyMap<string, Output>;
  readonly changes: FileChanges;
  readonly loaded: LoadedFleet;
  readonly warnings?: readonly Diagnostic[];
}

async function withOutput(
  tree: WorkingTree,
  source: FleetSource,
  reports: readonly ModuleReport[],
  carry: Carry = (object) => object,
  besides: FileChanges = new Map(),
): Promise<Run> {
  const outputs = new Map<string, Output>();
  for (const { file, declared = [] } of reports) {
    const objects = declared.map((each) => ({ ...each, object: carry(each.object) }));
    if (objects.length > 0) outputs.set(outputOf(file), outputFrom(file, objects));
  }
  const changes = new Map(besides);
  for (const [path, content] of source.files) {
    if (isUnder(path, GENERATED_FOLDER) && isOutput(content) && !outputs.has(path)) changes.set(path, null);
  }
  for (const [path, { text }] of outputs) if (!(await tree.holds(path, text))) changes.set(path, text);
  return { outputs, changes, loaded: loadFleet({ ...source, files: withChanges(source.files, changes) }) };
}

async function withCarried(
  tree: WorkingTree,
  source: FleetSource,
  reports: readonly ModuleReport[],
  pinsRunning: boolean,
): Promise<Run> {
  const bare = await withOutput(tree, source, reports);
  const objects = reports.flatMap(({ declared = [] }) => declared.map(({ object }) => object));
  if (!objects.some(isCarried)) return bare;
  const earlier = loadFleet(source, bare.loaded);
  const { carry, files, warnings } = await carried(objects, earlier, bare.loaded, pinsRunning);
  const keeping = (keep: Carry): Promise<Run> =>
    withOutput(tree, source, reports, (object) => keep(carry(object)), files);
  let run = await keeping(keepingTemplates(earlier, true));
  // Only with the apps' new output can it be told which templates still hold.
  if (!hasErrors(run.loaded.diagnostics) && run.loaded.fleet.clusters.some(({ lapsed }) => lapsed.length > 0))
    run = await keeping(keepingTemplates(run.loaded, false));
  const { objects: known, diagnose } = run.loaded;
  const placed = [...warnings].flatMap(([identity, problem]) => {
    const subject = known.get(identity)?.object;
    return subject ? [diagnose(subject, problem)] : [];
  });
  return { ...run, warnings: placed };
}

/**
 * Runs the fleet's apps, if it has any, and validates it with their output. It writes nothing. A `check` accepts an
 * output that pins fewer defaults than it could, as those of release 0.1.0 do.
 */
export async function generateIntent(tree: WorkingTree, { check = false } = {}): Promise<Generated> {
  const source = await readSource(tree);
  const { files } = source;
  const modules = [...files.keys()].filter(isModule).sort(compareText);
  const reports = modules.length > 0 ? await runModules(tree.root, modules) : [];
  const problems = tidy(reports.flatMap((report) => reportProblems(files, report)));
  if (problems.length > 0) return { changes: new Map(), diagnostics: problems };

  const { outputs, changes, loaded, warnings = [] } = await withCarried(tree, source, reports, !check);
  const diagnostics = tidy([
    ...[...loaded.diagnostics, ...warnings].map((each) => pointedAtApp(files, each, outputs.get(each.file))),
    ...[...outputs.values()].flatMap((output) => namespaceWarnings(files, output)),
  ]);
  return { loaded, changes, diagnostics };
}

export const staleOutput = (changes: FileChanges): Diagnostic[] =>
  [...changes].map(([path, text]) =>
    fileDiagnostic(
      path,
      text === null ? 'no app gives this generated file any more' : 'this generated file is not what its app gives',
      'run `butlerctl synth`, and commit the result',
    ),
  );
