// A sync engine applies objects one by one, and may fail half way. So a rendered resource lists the objects that
// carry it out, each with a digest, and its status can tell whether the live ones come from the same commit.
import { hash } from 'node:crypto';
import { getAt } from '../lib/data.js';
import { GROUP } from './kind.js';

export const PARTS_ANNOTATION = `${GROUP}/parts`;

interface Part {
  readonly kind: string;
  readonly metadata: { readonly name: string };
}

/** Only fields that no webhook or controller fills in or rewrites. Templates and values are named by their content. */
const TELLING_FIELDS = [
  'version',
  'template.spec.version',
  'template.spec.failureDomain',
  'template.spec.infrastructureRef.name',
  'template.spec.bootstrap.configRef.name',
  'machineTemplate.spec.infrastructureRef.name',
  'infrastructureTemplate.name',
  'chart.spec.chart',
].map((dotted) => ['spec', ...dotted.split('.')]);

const CHART_VERSION = ['spec', 'chart', 'spec', 'version'];
const VALUES = ['spec', 'valuesFrom'];

/** All that a digest reads. */
export const PART_FIELDS = [...TELLING_FIELDS, CHART_VERSION, VALUES];

export const isPart = ({ kind }: Part): boolean => /^(MachineDeployment|HelmRelease|\w+ControlPlane)$/.test(kind);

export const partKey = ({ kind, metadata }: Part): string => `${kind}/${metadata.name}`;

export function partDigest(part: Part): string {
  const sources = (getAt(part, VALUES) ?? []) as readonly { name: string }[];
  // The controller reads v1beta2, and an imported control plane may be written in v1beta1.
  const asWritten = (path: readonly string[]): unknown =>
    getAt(part, path) ?? (path[1] === 'machineTemplate' ? getAt(part, path.toSpliced(2, 1)) : undefined);
  const told = [
    ...TELLING_FIELDS.map(asWritten),
    // The API server gives a chart without a version this one.
    getAt(part, CHART_VERSION) ?? '*',
    ...sources.map(({ name }) => name),
  ];
  return hash('sha256', JSON.stringify(told)).slice(0, 8);
}

export const formatParts = (parts: readonly Part[]): string =>
  parts
    .map((part) => `${partKey(part)}=${partDigest(part)}`)
    .sort()
    .join(' ');

/** Digests by `Kind/name`. */
export const parseParts = (annotation = ''): Map<string, string> =>
  new Map([...annotation.matchAll(/(\S+)=(\S+)/g)].map(([, key = '', digest = '']) => [key, digest]));
