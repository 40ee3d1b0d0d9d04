// ESLint rules for the folders of docs/contributing/architecture.md. They see static, dynamic and type imports alike.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join, posix, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

const forFleets = ['lib', 'crds', 'constructs', 'apps', 'gitops'];
const belowFrontEnds = [...forFleets, 'kube', 'controllers', 'management'];

export const MAY_IMPORT = {
  lib: [],
  crds: ['lib'],
  constructs: ['lib', 'crds'],
  apps: ['lib', 'crds', 'constructs'],
  gitops: ['lib', 'crds', 'constructs', 'apps'],
  kube: ['lib', 'crds'],
  controllers: ['lib', 'crds', 'kube'],
  management: [...forFleets, 'kube', 'controllers'],
  console: belowFrontEnds,
  cli: [...belowFrontEnds, 'console'],
};

export const PURITY = 'This code is pure: no clock, randomness, environment, disk or network.';
const PURE_BUILTINS = /^(node:)?(buffer|crypto|module|path|url|util|zlib)(\/|$)/;
const IMPURE_PACKAGES = /^(execa|p-retry|proper-lockfile|undici|ws|@kubernetes\/(?!.*\/models\/)[^/]+)(\/|$)/;
const PLUMBING = /^((node:)?child_process|execa|p-retry|undici)$/;

const targetOf = (file, specifier) =>
  specifier.startsWith('.') ? posix.join(posix.dirname(file), specifier) : undefined;

/** `check` says what is wrong with an import, if anything. It gets paths from the root, and no `target` for a package. */
const importRule = (check) => ({
  create(context) {
    const file = relative(ROOT, context.filename).replaceAll(sep, '/');
    return {
      'ImportDeclaration, ImportExpression, TSImportType, ExportAllDeclaration, ExportNamedDeclaration'({ source }) {
        if (typeof source?.value !== 'string') return;
        const message = check({ file, specifier: source.value, target: targetOf(file, source.value) });
        if (message) context.report({ node: source, message });
      },
    };
  },
});

/** The two neighbouring subfolders, at any depth, that an import goes between. */
function crossing(file, target) {
  const [from, to] = [file, target].map((path) => posix.dirname(path).split('/'));
  const depth = from.findIndex((name, index) => name !== to[index]);
  return depth > 0 && depth < to.length ? [from, to].map((path) => path.slice(0, depth + 1).join('/')) : undefined;
}

const imports = new Map();

/** The project's files that a file imports, as it is on disk. */
function importsOf(target) {
  if (!imports.has(target)) {
    const file = ['.ts', '.tsx'].map((end) => join(ROOT, target.replace(/\.(js|tsx?)$/, end))).find(existsSync);
    const { importedFiles } = ts.preProcessFile(file ? readFileSync(file, 'utf8') : '');
    imports.set(
      target,
      importedFiles.flatMap(({ fileName }) => targetOf(target, fileName) ?? []),
    );
  }
  return imports.get(target);
}

/** The crossings that an import leads to, also by way of the files that lie in the folders above `file`. */
function crossingsOf(file, target) {
  const reached = new Set([target]);
  for (const each of reached) {
    if (posix.dirname(file).startsWith(`${posix.dirname(each)}/`)) importsOf(each).forEach((next) => reached.add(next));
  }
  return [...reached].map((each) => crossing(file, each)).filter(Boolean);
}

const graphs = new Map();

/** For each subfolder of a top folder, the neighbours that it imports. */
function graphOf(folder) {
  if (graphs.has(folder)) return graphs.get(folder);
  const graph = new Map();
  for (const name of readdirSync(join(ROOT, folder), { recursive: true }).filter((each) => /\.tsx?$/.test(each))) {
    const file = posix.join(folder, name.replaceAll(sep, '/'));
    for (const [from, to] of importsOf(file).flatMap((target) => crossingsOf(file, target)))
      graph.set(from, (graph.get(from) ?? new Set()).add(to));
  }
  graphs.set(folder, graph);
  return graph;
}

function shortestPath(graph, from, to) {
  const paths = new Map([[from, [from]]]);
  for (const [folder, path] of paths) {
    for (const next of graph.get(folder) ?? []) if (!paths.has(next)) paths.set(next, [...path, next]);
  }
  return paths.get(to);
}

export const layout = {
  rules: {
    folders: importRule(({ file, target }) => {
      const [[from], [to]] = [file.split('/'), target?.split('/') ?? []];
      if (!to || to === from || MAY_IMPORT[from].includes(to)) return undefined;
      return `${from}/ may import ${MAY_IMPORT[from].join(', ') || 'no other folder'}.`;
    }),
    pure: importRule(({ specifier, target }) => {
      const isImpure = isBuiltin(specifier)
        ? !PURE_BUILTINS.test(specifier)
        : IMPURE_PACKAGES.test(specifier) || target?.startsWith('lib/node/');
      return isImpure && PURITY;
    }),
    clipanion: importRule(
      ({ specifier }) => /^(clipanion|typanion)(\/|$)/.test(specifier) && 'Only cli/ parses command lines.',
    ),
    plumbing: importRule(
      ({ file, specifier }) =>
        PLUMBING.test(specifier) && !file.startsWith('lib/node/') && 'Use the plumbing in lib/node/.',
    ),
    'no-cycle': importRule(({ file, target }) => {
      for (const [from, to] of target ? crossingsOf(file, target) : []) {
        const back = shortestPath(graphOf(file.split('/')[0]), to, from);
        if (back) return `Subfolders may not import each other: ${[from, ...back].join(' → ')}.`;
      }
      return undefined;
    }),
  },
};
