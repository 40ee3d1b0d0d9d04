// Every image, chart and manifest that a fleet downloads.
import { compareText, groupBy, withValue } from '../../lib/data.js';
import type { Kind, Resource } from '../../crds/kinds.js';
import type { Path } from '../../lib/problem.js';
import type { Fleet } from '../fleet.js';
import type { Intent } from '../intent.js';
import { resolveFleet } from '../resolve-fleet.js';
import { engineNeeds, type EngineReleases } from './engines.js';
import { isArtifact, type Artifact, type Need, type Unknown } from './model.js';
import { clusterNeeds, platformNeeds, type Needs, type Twins } from './needs.js';

export interface ListOptions {
  readonly engines: EngineReleases;
  /** @default the installation's */
  readonly imageMirror?: string;
  /** Each cluster is also taken at each of these. */
  readonly kubernetesVersions?: readonly string[];
}

type Needed<T> = T & { readonly neededBy: readonly string[] };

export interface ArtifactList {
  readonly artifacts: readonly Needed<Artifact>[];
  /** The list is whole only if this is empty. */
  readonly unknown: readonly Needed<Unknown>[];
}

const withField = (intent: Intent, kind: Kind, path: Path, value: unknown): Intent => ({
  ...intent,
  resources: intent.resources.map((each): Resource =>
    each.kind === kind ? withValue(each, ['spec', ...path], value) : each,
  ),
});

/** What is wrong with a fleet that is only supposed, such as a machine image that is not listed yet, changes no name. */
function twinsOf(intent: Intent): Twins<Fleet> {
  const resolve = (each: Intent): Fleet => resolveFleet(each, () => undefined);
  const without = (each: Intent, field: string): Intent => withField(each, 'ButlerInstallation', [field], undefined);
  return [resolve(['imageMirror', 'chartMirror'].reduce(without, intent)), resolve(intent)];
}

const keyOf = (need: Need): string =>
  isArtifact(need) ? `${need.type} ${need.source} ${need.mirror ?? ''}` : need.subject;

function merged(all: Needs): Needed<Need>[] {
  const uses = all.flatMap(([user, needs]) => needs.map((need) => ({ user, need })));
  return [...groupBy(uses, ({ need }) => keyOf(need))]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, same]) =>
      same[0] ? [{ ...same[0].need, neededBy: [...new Set(same.map(({ user }) => user))] }] : [],
    );
}

export function listArtifacts(fleet: Fleet, options: ListOptions): ArtifactList {
  const { engines, imageMirror = fleet.installation?.spec.imageMirror, kubernetesVersions = [] } = options;
  const intent = withField(fleet.intent, 'ButlerInstallation', ['imageMirror'], imageMirror);
  const fleets = twinsOf(intent);
  const needs = merged([
    ['engine', engineNeeds(intent.settings.engine, engines, imageMirror)],
    ...platformNeeds(fleets),
    ...clusterNeeds(fleets),
    ...kubernetesVersions.flatMap((version) =>
      clusterNeeds(twinsOf(withField(intent, 'TenantCluster', ['controlPlane', 'version'], version)), ` at ${version}`),
    ),
  ]);
  return {
    artifacts: needs.filter((each): each is Needed<Artifact> => isArtifact(each)),
    unknown: needs.filter((each): each is Needed<Unknown> => !isArtifact(each)),
  };
}
