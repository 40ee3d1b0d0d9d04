// Contradictions between the parts of an installation, and between it and the rest of the fleet.
import gt from 'semver/functions/gt.js';
import type { InstallationSpec } from '../../crds/butler-installation.js';
import { getAt } from '../../lib/data.js';
import { GROUP } from '../../crds/kind.js';
import { suggest, type Path } from '../../lib/problem.js';
import { UPGRADE_ORDER } from '../../crds/release-manifest.js';
import { minorOf } from '../../lib/units.js';
import { BUILT_IN_RELEASES, releaseOf, versionOf } from '../releases.js';
import type { Context } from './model.js';
import { isPresent, MAY_BE_EXTERNAL } from './parts.js';

type Refuser = Pick<Context, 'refuse'>;

export function refuseRepeats<Key extends string>(
  { refuse }: Refuser,
  path: Path,
  items: readonly Readonly<Record<Key, string>>[],
  key: Key,
): void {
  for (const [index, item] of items.entries()) {
    if (items.findIndex((other) => other[key] === item[key]) === index) continue;
    refuse([...path, index, key], `two entries have the ${key} ${item[key]}`, 'keep one of them');
  }
}

const isOwnDefinition = (object: unknown): boolean =>
  getAt(object, ['apiVersion']) === 'apiextensions.k8s.io/v1' &&
  getAt(object, ['kind']) === 'CustomResourceDefinition' &&
  getAt(object, ['metadata', 'name']) === `${String(getAt(object, ['spec', 'names', 'plural']))}.${GROUP}`;

export function checkReleases(spec: InstallationSpec, { refuse }: Refuser): void {
  const { releases = [], pins = {} } = spec;
  refuseRepeats({ refuse }, ['releases'], releases, 'version');
  for (const [index, { crds = [], kubernetes }] of releases.entries()) {
    const stray = crds.findIndex((each) => !isOwnDefinition(each));
    if (stray >= 0) refuse(['releases', index, 'crds', stray], `this is not a CRD of ${GROUP}`, 'remove it');
    for (const [name, { min, max }] of Object.entries(kubernetes)) {
      if (minorOf(min) <= minorOf(max)) continue;
      refuse(['releases', index, 'kubernetes', name], `${min} is later than ${max}`, 'swap the two');
    }
  }

  const known = [...new Set([...BUILT_IN_RELEASES, ...releases].map(({ version }) => version))];
  const named = Object.entries(pins).map(([name, version]): [Path, string] => [['pins', name], version]);
  const unknown = [[['version'], spec.version] as [Path, string], ...named].filter(
    ([, each]) => !releaseOf(spec, each),
  );
  for (const [path, version] of unknown) {
    const help = `${suggest('', known)}; or pin it with \`butleradm upgrade --release FILE\``;
    refuse(path, `release ${version} is neither built into this tool nor in spec.releases`, help);
  }
  if (unknown.length > 0) return;

  for (const [index, component] of UPGRADE_ORDER.entries()) {
    const earlier = UPGRADE_ORDER[index - 1];
    if (!earlier || !gt(versionOf(spec, component), versionOf(spec, earlier))) continue;
    refuse(
      ['pins', pins[earlier] ? earlier : component],
      `${component} at ${versionOf(spec, component)} would be ahead of ${earlier} at ${versionOf(spec, earlier)}`,
      `go back in this order: ${UPGRADE_ORDER.toReversed().join(', ')}`,
    );
  }
}

const ONLY_WHEN_INSTALLED = [
  'enabled',
  'version',
  'values',
  'valuesFrom',
  'addresses',
  'serviceType',
  'etcd',
  'providers',
];

export function checkParts(context: Context): void {
  const { spec, parts, refuse } = context;
  for (const name of MAY_BE_EXTERNAL.filter((each) => spec[each]?.external)) {
    for (const field of ONLY_WHEN_INSTALLED.filter((each) => getAt(spec, [name, each]) !== undefined)) {
      refuse([name, field], `${name} is external, so ${field} would have no effect`, 'remove one of the two');
    }
  }
  for (const name of ['steward', 'clusterApi'] as const) {
    if (!parts[name] || isPresent(context, 'certManager')) continue;
    const help = `switch it on, set certManager.external if the cluster has it already, or switch ${name} off`;
    refuse(['certManager', 'enabled'], `the webhooks of ${name} need cert-manager, which is off`, help);
  }
  if (spec.chartMirrorSecretRef && !spec.chartMirror && !spec.imageMirror) {
    const message = 'there is no mirror, and public repositories must not be sent these credentials';
    refuse(['chartMirrorSecretRef'], message, 'set chartMirror, or remove it');
  }
}
