import coerce from 'semver/functions/coerce.js';
import type { LooseManifest, Manifest } from '../../constructs/manifest.js';
import { getAt, withValue } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { GO_SCHEMA } from '../../lib/yaml-schema.js';
import { parseYaml } from '../../gitops/intent/parse.js';
import { FIELD_MANAGER } from './cluster.js';
import type { Installer } from './installer.js';
import { argumentsOf, imageVersionOf } from './workloads.js';

export const INSTALLED_BY = ['metadata', 'annotations', 'butler.butlerlabs.dev/installed-by'];

const CLUSTER_WIDE = /^(Namespace|CustomResourceDefinition|Cluster.*|PriorityClass|Validating.*|Mutating.*)$/;

export interface EngineManifests {
  /** In the order to apply them. */
  readonly objects: readonly LooseManifest[];
  readonly version?: string;
}

export const isOlder = (version: string | undefined, than: string | undefined): boolean =>
  (coerce(version)?.compare(coerce(than) ?? '0.0.0') ?? 0) < 0;

export function engineVersionOf(installer: Installer, controller: unknown): string | undefined {
  const version = imageVersionOf(controller);
  return version && installer.versionOf(version);
}

/** What the workloads lack for a fleet, in words that follow the engine's name. */
export function shortfallOf(installer: Installer, workloads: readonly Manifest[]): string | undefined {
  const named = (name: string): Manifest | undefined => workloads.find(({ metadata }) => metadata.name === name);
  const needed = [installer.controller.name, ...installer.companions];
  const absent = needed.find((name) => !named(name));
  if (absent) return `has no ${absent}`;
  return needed.flatMap((name) => {
    const flag = installer.missingFlagOf?.(name, argumentsOf(named(name)));
    return flag ? `runs ${name} without ${flag}` : [];
  })[0];
}

/** Refuses workloads that cannot run a fleet. `where` completes a sentence such as "Flux … is 2.8". */
export function requireUsable(installer: Installer, workloads: readonly Manifest[], where: string, help: string): void {
  const { title, controller, companions, oldestVersion } = installer;
  const needed = workloads.filter(({ metadata }) => [controller.name, ...companions].includes(metadata.name));
  const version = engineVersionOf(
    installer,
    needed.find(({ metadata }) => metadata.name === controller.name),
  );
  if (isOlder(version, oldestVersion))
    throw new ButlerError(`${title} ${where} is ${version}, and a fleet needs ${oldestVersion} or later`, help);
  for (const workload of needed) {
    const flag = installer.faultOf?.(argumentsOf(workload));
    if (!flag) continue;
    throw new ButlerError(
      `${title} ${where} runs ${workload.metadata.name} with ${flag}`,
      "remove that flag: a fleet's units refer to sources across namespaces, and Butler confines teams by other means",
    );
  }
  const shortfall = shortfallOf(installer, workloads);
  if (shortfall) throw new ButlerError(`${title} ${where} ${shortfall}`, help);
}

const isManifest = (document: unknown): document is LooseManifest =>
  [['apiVersion'], ['kind'], ['metadata', 'name']].every((path) => typeof getAt(document, path) === 'string');

export function parseEngineManifests(installer: Installer, text: string, place: string): EngineManifests {
  const { title, namespace, controller, manifestsUrl } = installer;
  const help = `pass --engine-manifests with a copy of ${manifestsUrl}`;
  const parsed = parseYaml(text, GO_SCHEMA);
  if ('fault' in parsed) throw new ButlerError(`${place}:${parsed.fault.line}: ${parsed.fault.message}`, help);
  const documents = parsed.documents.filter((document) => document !== null);
  if (!documents.every(isManifest)) throw new ButlerError(`${place} holds more than Kubernetes objects`, help);

  const objects = installer.adapt(documents).map((each) => {
    if (CLUSTER_WIDE.test(each.kind)) return each;
    if ((each.metadata.namespace ?? namespace) === namespace)
      return withValue(each, ['metadata', 'namespace'], namespace);
    throw new ButlerError(`${place} puts ${title} in ${each.metadata.namespace}, and not in ${namespace}`, help);
  });
  const workloads = objects.filter(({ apiVersion }) => apiVersion === 'apps/v1');
  requireUsable(installer, workloads, `in ${place}`, help);
  const last = workloads.find(({ metadata }) => metadata.name === controller.name) as LooseManifest;
  return {
    objects: [
      ...objects.filter((each) => !workloads.includes(each)),
      ...workloads.filter((each) => each !== last),
      withValue(last, INSTALLED_BY, FIELD_MANAGER),
    ],
    version: engineVersionOf(installer, last),
  };
}
