// The names, repositories and versions of charts that Flux refuses, or could never find.
import { refusedUpstream } from '../../constructs/upstream/limits.js';
import type { ValuesSource } from '../../crds/addons.js';
import type { Path, Problem } from '../../lib/problem.js';

const fault = (path: Path, text: string, message: string, help: string): Problem[] => [
  { path, message, help, ...refusedUpstream([path.findLast((step) => typeof step === 'string'), text]) },
];

const CHART_NAME = /^[-a-z0-9]+((\/\.?|\.)[-a-z0-9]+)*\/?\.?$/;
/** One step of a path in a registry, by the OCI distribution specification. */
const OCI_STEP = /^[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*$/;
const LONGEST_VERSION = 256;
const LONGEST_TAG = 128;

const isOci = (repository: string): boolean => repository.startsWith('oci://');
const isOciPath = (path: string): boolean => path.split('/').every((step) => !step || OCI_STEP.test(step));

export function repositoryProblems(url: string, path: Path): Problem[] {
  const [, host = '', folder = ''] = /^\w+:\/\/([^/?#]*)(.*)/.exec(url) ?? [];
  const refuse = (what: string, help: string): Problem[] => fault(path, url, `${url} ${what}`, help);
  const port = /:([^:\]]*)$/.exec(host)?.[1] ?? '';
  if (!/^\d*$/.test(port) || Number(port) > 65_535) return refuse('has no valid port', 'put a slash after the host');
  if (isOci(url)) {
    if (isOciPath(folder)) return [];
    return refuse('is not a folder of a registry', "write it in lower case, without the chart's name, tag or digest");
  }
  const file = /\/(index\.yaml|[^/]*\.tgz)$/.exec(folder)?.[0];
  if (file) return refuse('is a file, not a repository', 'give the folder that holds index.yaml');
  return /^[^?]*%(?![\da-f]{2})/i.test(folder) ? refuse('is not a valid URL', 'write a percent sign as %25') : [];
}

export function chartNameProblems(name: string, repository: string, path: Path): Problem[] {
  const refuse = (message: string, help: string): Problem[] => fault(path, name, message, help);
  const [, folder, last] = /^(\w+:\/\/.+)\/([^/:@]+)[^/]*$/.exec(name) ?? [];
  if (name.split('/').includes('..'))
    return refuse(
      `the chart's name leads out of ${repository}`,
      'write the folder in `repository`, and only the name here',
    );
  if (last && isOci(name))
    return refuse(
      `${name} is a URL, and this field takes a name`,
      `write ${last} here, and ${folder} as the repository`,
    );
  if (!CHART_NAME.test(name) || name.length > 2048 || (isOci(repository) && !isOciPath(name))) {
    const help =
      'write its name alone, in lower-case letters, digits and hyphens; the repository and the version have their own fields';
    return refuse(`Flux takes no chart named ${name}`, help);
  }
  // Some repositories do list their charts by project.
  if (!name.endsWith('.tgz') && (isOci(repository) || !name.includes('/'))) return [];
  const message = `${repository} is unlikely to have a chart named ${name}`;
  return [
    {
      path,
      severity: 'warning',
      message,
      help: "write its name alone, without a repository's alias or a file's ending",
    },
  ];
}

/** Helm allows leading zeros in the three numbers, as in 2026.01.5, and otherwise keeps to Semantic Versioning. */
export function chartVersionProblems(version: string, repository: string, path: Path): Problem[] {
  const [, numbers = '', preRelease, build] = /^v?([\d.]+)(?:-([^+]+))?(?:\+(.+))?$/.exec(version) ?? [];
  const isValid =
    version.length <= (isOci(repository) ? LONGEST_TAG : LONGEST_VERSION) &&
    numbers.split('.').every((number) => BigInt(number) < 2n ** 64n) &&
    !preRelease?.split('.').some((part) => /^(0\d+)?$/.test(part)) &&
    !build?.split('.').includes('');
  const help = 'write it as the repository does: no part is empty, and no number after the hyphen starts with 0';
  return isValid ? [] : fault(path, version, `no chart can have the version ${version}`, help);
}

const TARGET_PATH = /^([-\w.\\/]|\[\d{1,5}\])+$/;

/** `path` is that of the list. */
export const valuesSourceProblems = (sources: readonly ValuesSource[] = [], path: Path): Problem[] =>
  sources.flatMap(({ targetPath, valuesKey = '' }, index) => {
    if (valuesKey.length > 253)
      return fault(
        [...path, index, 'valuesKey'],
        valuesKey,
        'no entry of a Secret has so long a name',
        'use at most 253 characters',
      );
    if (targetPath === undefined || (targetPath.length <= 250 && TARGET_PATH.test(targetPath))) return [];
    const help = 'use at most 250 characters, as in auth.users[0].password, with a backslash before a dot in a key';
    return fault([...path, index, 'targetPath'], targetPath, `Flux cannot set a value at ${targetPath}`, help);
  });
