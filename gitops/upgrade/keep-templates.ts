// Writes a pool's present templates into its intent, wherever this tool would render others.
import { isDeepStrictEqual } from 'node:util';
import type { FleetCluster } from '../../apps/fleet.js';
import { concernsInfrastructure, poolsConcerned } from '../../apps/newer-rules.js';
import {
  MACHINE_OWNERS,
  objectsOfPool,
  specOf,
  verbatim,
  type PoolObjects,
} from '../../constructs/machines/machine-owners.js';
import { isTombstone, largestSize, machineGroups, type Cluster } from '../../constructs/model/cluster.js';
import { importedTemplates, OwnTemplates } from '../../constructs/cluster/own-templates.js';
import { clusterProblems } from '../../constructs/cluster/rules.js';
import { contentHash } from '../../constructs/hash.js';
import type { Manifest } from '../../constructs/manifest.js';
import { getAt, jsonCopy, unlessEmpty, withValue } from '../../lib/data.js';
import type { KeptTemplates } from '../../crds/kept-templates.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { Patch } from '../../crds/patch.js';
import { formatPath, isError, isErrorInEveryRelease } from '../../lib/problem.js';
import { ButlerError } from '../../lib/errors.js';
import type { LoadedFleet } from '../intent/load.js';
import type { IntentDraft } from '../operations/draft.js';
import { machineCausesIn } from '../plan/causes.js';
import { differencesAt } from '../plan/fields.js';
import type { PresentRendering } from './present-rendering.js';

const outOfDate = (what: string, release: string): ButlerError =>
  new ButlerError(
    `rendered/ is behind the intent in ${what}, so it does not tell which templates to keep`,
    `run \`butlerctl synth\` with Butler ${release} and merge that first, or put the change back until after the upgrade`,
  );

/** Or an edit that was never rendered would be recorded as what the kept templates stand for, and have no effect. */
export async function requireCurrentPlatform(
  { fleet }: LoadedFleet,
  present: PresentRendering,
  release: string,
): Promise<void> {
  for (const before of await present.ofPlatform()) {
    const isProvider = before.kind === 'ProviderConfig';
    const after = fleet.resources.get(isProvider ? 'ProviderConfig' : 'ButlerInstallation', before.metadata.name);
    if (after && differencesAt({ before, after }, isProvider ? ['spec'] : ['spec', 'imageMirror']).length > 0)
      throw outOfDate(`${before.kind} ${before.metadata.name}`, release);
  }
}

/** Through JSON's eyes, which see no field that is `undefined`. */
const differ = (a: unknown, b: unknown): boolean => contentHash(a, 64) !== contentHash(b, 64);

function differingParts(
  present: PoolObjects,
  own: PoolObjects,
): Pick<KeptTemplates, 'machine' | 'bootstrap' | 'config'> {
  const [machine, bootstrap] = (['machine', 'bootstrap'] as const).map((part) => {
    const [template, ours] = [present, own].map((objects) => objects[part] && verbatim(objects[part]));
    return differ(template, ours) ? template : undefined;
  });
  return { machine, bootstrap, config: differ(present.config, own.config) ? present.config : undefined };
}

/** Whether all that a patch did lies in what a pool can keep. */
function isHeldByTemplates({ target: { kind }, merge, operations = [] }: Patch): boolean {
  if (kind.endsWith('Template')) return true;
  const config = MACHINE_OWNERS[kind]?.config;
  if (!config) return false;
  const mergesOnlyThere = !merge || isDeepStrictEqual(withValue(merge, config, undefined), { spec: {} });
  return mergesOnlyThere && operations.every(({ path }) => path.startsWith(`/${config.join('/')}/`));
}

/** Any other patch that no longer fits would stop having its effect on the running cluster. */
function requirePatchesHeld({ metadata, provider }: Cluster, { patchProblems }: OwnTemplates, release: string): void {
  const lost = patchProblems.find(({ misfit }) => misfit && !isHeldByTemplates(misfit));
  if (!lost) return;
  const owner =
    lost.owner === 'cluster' ? `cluster ${qualifiedName(metadata)}` : `ProviderConfig ${provider.metadata.name}`;
  throw new ButlerError(
    `the upgrade would lose ${formatPath(lost.path)} of ${owner}: ${lost.message}`,
    `write that edit as a patch of its own with \`merge\`, which creates what is missing, and merge that with Butler ${release} first`,
  );
}

function templatesToKeep(
  { source, cluster }: FleetCluster,
  rendered: readonly Manifest[],
  from: string,
): Record<string, KeptTemplates> | undefined {
  const before = rendered.find(({ kind }) => kind === 'TenantCluster');
  const problems = clusterProblems(cluster, source.spec);
  if (!before || problems.some(isErrorInEveryRelease)) return source.spec.templates;
  const own = new OwnTemplates(cluster);
  requirePatchesHeld(cluster, own, from);
  const faults = [...problems, ...own.patchProblems].filter((each) => isError(each) && !each.offence);
  // Butler's own cluster object would take away an endpoint or a failure domain that is in use.
  const keepsInfrastructure = faults.some(concernsInfrastructure);

  const entries = machineGroups(cluster).flatMap(({ group }): [string, KeptTemplates][] => {
    const [present, ours] = [objectsOfPool(rendered, group.name), own.of(group.name)];
    if (!present || !ours) return [];
    const [unrendered] = machineCausesIn({ before, after: cluster }, group.name);
    if (unrendered) throw outOfDate(`${unrendered.field} of cluster ${qualifiedName(cluster.metadata)}`, from);

    const parts = differingParts(present, ours);
    const isAtFault = faults.some((fault) => poolsConcerned(cluster, fault).includes(group.name));
    if (!isAtFault && (!unlessEmpty(parts) || largestSize(group) === 0)) return [];
    const earlier = getAt(before, ['spec', 'templates', group.name]) as KeptTemplates | undefined;
    const infrastructure =
      present.infrastructure && (keepsInfrastructure || earlier?.infrastructure)
        ? specOf(present.infrastructure)
        : undefined;
    const insteadOf = own.digest(group.name, !!infrastructure);
    return [[group.name, { release: earlier ? earlier.release : from, insteadOf, ...parts, infrastructure }]];
  });
  return unlessEmpty(jsonCopy({ ...importedTemplates(source.spec), ...Object.fromEntries(entries) }));
}

/** `from` is the release that rendered `present`. Gives the number of pools that keep their templates. */
export async function keepTemplates(
  { fleet }: LoadedFleet,
  draft: IntentDraft,
  present: PresentRendering,
  from: string,
): Promise<number> {
  let pools = 0;
  for (const each of fleet.clusters.filter(({ cluster }) => !isTombstone(cluster))) {
    const templates = templatesToKeep(each, await present.ofCluster(each), from);
    if (differ(templates, each.source.spec.templates)) draft.setTemplates(each.source, templates);
    pools += Object.values(templates ?? {}).filter(({ insteadOf }) => insteadOf).length;
  }
  return pools;
}
