// Bundles the console's pages into dist/console/public, with all that they load and the licences of what is in them.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'rolldown';

const [SOURCE, PUBLIC] = ['console/web', 'dist/console/public'];
const FONT = 'node_modules/@fontsource-variable/inter/files/inter-latin-wght-normal.woff2';
const LIBRARY_STYLES = 'node_modules/@mantine/core/styles.layer.css';

const read = (...path) => readFileSync(join(...path), 'utf8');

function write(path, content) {
  mkdirSync(dirname(join(PUBLIC, path)), { recursive: true });
  writeFileSync(join(PUBLIC, path), content);
  return `/${path}`;
}

/** Named by its content, so that a browser may keep it for ever. */
function writeAsset(name, extension, content) {
  const hash = createHash('sha256').update(content).digest('hex').slice(0, 12);
  return write(`assets/${name}-${hash}.${extension}`, content);
}

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(read(folder, 'package.json'));
  const files = readdirSync(folder).filter((file) => /^(licen[sc]e|notice|unlicense)/i.test(file));
  const text = files.map((file) => read(folder, file).trim()).join('\n\n');
  if (!text && !license) throw new Error(`${name} states no licence, so it cannot be bundled`);
  return `${name} ${version} (${license})\n\n${text || `By ${author?.name ?? author}. Its package holds no licence text.`}\n`;
}

function notices(files) {
  const folders = files.flatMap((file) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0] ?? []);
  const each = new Set([...new Set(folders)].map(noticeOf));
  return ["The console's pages include these libraries.\n", ...[...each].sort()].join(`\n${'-'.repeat(80)}\n\n`);
}

const { output } = await build({
  input: join(SOURCE, 'main.tsx'),
  platform: 'browser',
  tsconfig: join(SOURCE, 'tsconfig.json'),
  transform: { target: 'es2022', define: { 'process.env.NODE_ENV': '"production"' } },
  output: { format: 'esm', minify: true, codeSplitting: false, postBanner: '/*! Licences: /licenses.txt */' },
  write: false,
  // "use client" is for React on a server.
  onLog: (level, log, report) => (log.code === 'MODULE_LEVEL_DIRECTIVE' ? undefined : report('error', log)),
  logLevel: 'warn',
});
const [{ code, moduleIds }] = output;

rmSync(PUBLIC, { recursive: true, force: true });
const ownStyles = readdirSync(join(SOURCE, 'styles')).map((file) => read(SOURCE, 'styles', file));
const styles = [read(LIBRARY_STYLES), ...ownStyles]
  .join('\n')
  .replace('/inter.woff2', writeAsset('inter', 'woff2', readFileSync(FONT)));
write(
  'index.html',
  read(SOURCE, 'index.html')
    .replace('/console.css', writeAsset('console', 'css', styles))
    .replace('/console.js', writeAsset('console', 'js', code)),
);
write('favicon.svg', read(SOURCE, 'favicon.svg'));
write('licenses.txt', notices([...moduleIds, FONT, LIBRARY_STYLES]));
