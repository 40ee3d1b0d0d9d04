// Helm values are committed, and copied into ConfigMaps, as plain text.
import type { Manifest } from '../../constructs/manifest.js';
import { isMapping, type Mapping } from '../../lib/data.js';
import { formatPath, type Path, type Problem } from '../../lib/problem.js';
import { privateKeyAt } from '../../lib/text.js';
import type { Report, Resources } from '../intent.js';

const SECRET_NAME =
  /(^| )(pass(word|wd|phrase)?|token|(api|access|private|encryption|license) ?key|(client|cookie|jwt|shared|session|api) ?secret)$/;
/** These as often name a Secret, or one of its entries, as hold the secret itself. */
const AMBIGUOUS_NAME = /(^| )secret( key)?$/;
const REFERENCE_NAME = /(^| )(existing|ref|secret keys)( |$)/;
/** A variable, a template or a file that is filled in later. */
const INDIRECTION = /^(\$[A-Z_]+$|\$\w*[{(]|\{\{|\/[\w./-]+$|true$|false$)/;
const SECRET_TEXT = /-----BEGIN [A-Z ]*PRIVATE KEY-----|:\/\/[^\s/:@]*:(?!\$|\{\{)[^\s/@]+@/;

const wordsOf = (key: string | number): string =>
  String(key)
    .replace(/([a-z0-9])([A-Z])/g, '$1 $2')
    .replace(/[^A-Za-z0-9]+/g, ' ')
    .toLowerCase();

function looksSecret(value: string, path: Path, siblings: Mapping): boolean {
  // That is an error, wherever it stands.
  if (privateKeyAt(value) !== undefined) return false;
  if (SECRET_TEXT.test(value)) return true;
  if (value === '' || INDIRECTION.test(value)) return false;
  const [parent = '', key = ''] = ['', ...path].slice(-2).map(wordsOf);
  // An environment variable is a `name` and a `value`.
  const name = key === 'value' && typeof siblings.name === 'string' ? wordsOf(siblings.name) : key;
  if (REFERENCE_NAME.test(name) || REFERENCE_NAME.test(parent)) return false;
  if (SECRET_NAME.test(name)) return true;
  if (!AMBIGUOUS_NAME.test(name)) return false;
  if (name.endsWith('secret')) return !/^[a-z0-9.-]+$/.test(value);
  return !Object.keys(siblings).some((other) => /^(name|secretName|existing.*)$/.test(other));
}

export function* secretsIn(value: unknown, path: Path, siblings: Mapping = {}): Generator<Path> {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* secretsIn(item, [...path, index]);
  } else if (isMapping(value)) {
    for (const [key, entry] of Object.entries(value)) yield* secretsIn(entry, [...path, key], value);
  } else if ((typeof value === 'string' || typeof value === 'number') && looksSecret(String(value), path, siblings)) {
    yield path;
  }
}

/** The Helm values of each part of an installation. */
function* partValues(part: Mapping, at: Path): Generator<[Path, Mapping]> {
  for (const [key, entry] of Object.entries(part)) {
    if (!isMapping(entry)) continue;
    if (key === 'values') yield [at, entry];
    else yield* partValues(entry, [...at, key]);
  }
}

const plainSecret = (at: Path, path: Path, help: string): Problem => ({
  severity: 'warning',
  path: at,
  message: `the value of ${formatPath(path)} looks like a credential, and would be in Git as plain text`,
  help,
  isSensitive: true,
});

export function warnOfPlainSecrets(resources: Resources, report: Report): void {
  function check(owner: Manifest, at: Path, values: Mapping | undefined, takesValuesFrom = false): void {
    const help = takesValuesFrom
      ? 'put it in a Secret, and name that in `valuesFrom`'
      : "put it in a Secret, and name that in a TenantAddon's `valuesFrom` or in the chart's own option";
    for (const path of secretsIn(values, []))
      report(owner, plainSecret(['spec', ...at, 'values', ...path], path, help));
  }
  for (const addon of [...resources.all('TenantAddon'), ...resources.all('ManagementAddon')]) {
    check(addon, [], addon.spec.values, true);
  }
  for (const installation of resources.all('ButlerInstallation')) {
    for (const [at, values] of partValues(installation.spec, [])) check(installation, at, values, true);
    for (const [index, { config }] of (installation.spec.dex?.connectors ?? []).entries()) {
      for (const path of secretsIn(config, [])) {
        const at = ['spec', 'dex', 'connectors', index, 'config', ...path];
        report(installation, plainSecret(at, path, "put it in a Secret, and name that in the connector's `secrets`"));
      }
    }
  }
  for (const addon of resources.all('PlatformAddon')) check(addon, [], addon.spec.values, true);
  for (const each of resources.all('AddonDefinition')) check(each, ['defaults'], each.spec.defaults?.values);
  for (const cluster of [...resources.all('TenantCluster'), ...resources.all('ClusterProfile')]) {
    for (const [slot, addon] of Object.entries(cluster.spec.addons ?? {}))
      check(cluster, ['addons', slot], addon?.values);
  }
}
