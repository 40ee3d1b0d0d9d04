// What a Helm release downloads.
import type { Release, RemoteChart } from '../../constructs/addons/release.js';
import { differences, isMapping } from '../../lib/data.js';
import type { Intent } from '../intent.js';
import { CHART_IMAGES } from './chart-images.js';
import { containerImages } from './containers.js';
import { image, pairImages, type Artifact, type Need } from './model.js';

export interface ReleaseSite {
  readonly imageMirror?: string;
  readonly kubernetesVersion?: string;
  /** From `ownImageValues`. */
  readonly ownValues: ReadonlySet<string>;
}

const NAMES_IMAGE = /image(?!Pull)|(^|\.)(tag|hub|registry|repository|\w*[cC]ontainers|sidecars)(\.|$)/i;
const SWITCH = /(^|\.)(enabled?|deploy\w*|install\w*)$/;

/** Each value that may name another image or start another pod, as `path=value`. */
function imageValues(value: unknown, path = ''): string[] {
  if (isMapping(value))
    return Object.entries(value).flatMap(([key, entry]) => imageValues(entry, path ? `${path}.${key}` : key));
  const matters = NAMES_IMAGE.test(path) || (value === true && SWITCH.test(path));
  return matters ? [`${path}=${JSON.stringify(value)}`] : [];
}

function valuesIn(value: unknown): unknown[] {
  if (typeof value !== 'object' || !value) return [];
  return Object.entries(value).flatMap(([key, entry]) =>
    key === 'values' && isMapping(entry) ? [entry] : valuesIn(entry),
  );
}

/** Those that the fleet wrote itself. The data about charts holds for Butler's values only. */
export const ownImageValues = ({ resources }: Intent): Set<string> =>
  new Set(valuesIn(resources).flatMap((values) => imageValues(values)));

const placeOf = ({ repository, name }: RemoteChart): string => `${repository.replace(/\/$/, '')}/${name}`;

function chartArtifact(chart: RemoteChart, actual: RemoteChart): Artifact {
  const { repository, name, version: tag } = chart;
  // Helm writes a version's + as _ in a registry.
  const inMirror = `${placeOf(actual)}:${tag}`.replace(/^oci:\/\/(.*)/, (_, rest: string) => rest.replace('+', '_'));
  const mirror = actual.repository === repository ? undefined : inMirror;
  return { type: 'chart', source: `${placeOf(chart)}:${tag}`, tag, mirror, repository, name };
}

/** `upstream` is the release as it would be without mirrors, and `actual` as it is. */
export function releaseNeeds(upstream: Release, actual: Release, site: ReleaseSite): Need[] {
  const { chart, values } = upstream;
  const named = pairImages(containerImages(values), containerImages(actual.values), site.imageMirror);
  if (chart === 'objects' || actual.chart === 'objects') return named;

  const found = [chartArtifact(chart, actual.chart), ...named];
  const title = `chart ${chart.name} ${chart.version}`;
  const help = `find them with \`helm template\` of ${placeOf(chart)}`;
  const known = CHART_IMAGES[placeOf(chart)]?.[chart.version];
  if (!known) return [...found, { subject: `the images of ${title}`, help }];

  const isMirrored = differences(values, actual.values).length > 0;
  const images = typeof known === 'function' ? known({ ...site, values, isMirrored }) : known;
  const own = imageValues(values).filter((each) => site.ownValues.has(each));
  const paths = own.map((each) => each.slice(0, each.indexOf('=')));
  return [
    ...found,
    ...images.map((each) =>
      each
        ? image(each, isMirrored ? site.imageMirror : undefined)
        : { subject: `the image of ${title} that has the cluster's Kubernetes version as its tag`, help },
    ),
    ...(paths.length > 0 ? [{ subject: `what ${title} runs with your values for ${paths.join(', ')}`, help }] : []),
  ];
}
