// What a rerun may do differently from the run before it.
import { differences, getAt } from '../../lib/data.js';
import { identityOf, type Resource } from '../../crds/kinds.js';
import { formatPath, type Path } from '../../lib/problem.js';
import type { BootstrapConfig } from '../../gitops/bootstrap/config.js';
import { ButlerError } from '../../lib/errors.js';
import { requestsAmong, resourceOf } from './objects.js';
import type { State } from './state.js';

/** As the state keeps them. */
export function resourcesOf({ bootstrap, provider, written }: BootstrapConfig): Resource[] {
  const others = written.map(({ resource }) => resource).filter((each) => each !== bootstrap && each !== provider);
  return JSON.parse(JSON.stringify([bootstrap, provider, ...others])) as Resource[];
}

interface Change {
  readonly subject: Resource;
  readonly path: Path;
  readonly before: unknown;
  readonly after: unknown;
}

function changesBetween(before: readonly Resource[], after: readonly Resource[]): Change[] {
  const subjects = new Map([...before, ...after].map((each) => [identityOf(each), each]));
  const versionIn = (resources: readonly Resource[], identity: string): Resource | undefined =>
    resources.find((each) => identityOf(each) === identity);
  return [...subjects]
    .flatMap(([identity, subject]) =>
      differences(versionIn(before, identity), versionIn(after, identity)).map((each) => ({ subject, ...each })),
    )
    .filter(({ subject, path }) => subject.kind !== 'ClusterBootstrap' || formatPath(path) !== 'spec.paused');
}

/** Whether the machines that exist could stay as they are, and would still be found. */
function suitsMachines({ subject, path, before, after }: Change, state: State): boolean {
  const field = formatPath(path);
  if (subject.kind === 'ProviderConfig') {
    const isOwn = subject.metadata.name === resourceOf(state, 'ProviderConfig').metadata.name;
    return !isOwn || /^(metadata|spec\.(\w+\.(caBundle|insecure)$|limits|scope|patches))/.test(field);
  }
  if (subject.kind !== 'ClusterBootstrap') return getAt(path, [1]) !== 'imageMirror';
  if (field === 'spec.cluster.workers.replicas') return Number(after) > Number(before) && Number(before) > 0;
  return /^(metadata|spec\.network\.loadBalancerPool)/.test(field);
}

const describe = (changes: readonly Change[]): string =>
  changes
    .map(({ subject, path }) => `${formatPath(path) || 'all'} of ${subject.kind} ${subject.metadata.name}`)
    .join(', ');

/** For when the fleet holds the configuration. */
export function requireNoChanges(state: State, wanted: readonly Resource[]): void {
  const changes = changesBetween(state.resources, wanted);
  if (changes.length === 0) return;
  throw new ButlerError(
    `the config has changed, but the cluster is its fleet's now: ${describe(changes)}`,
    'put the config back as it was, and propose the change with `butlerctl apply -f`',
  );
}

/** Anything may change until a machine is requested, and less with each stage. */
export function requirePossibleChanges(state: State, wanted: readonly Resource[]): void {
  if (state.stage !== 'Building' && state.stage !== 'HandingOver') return requireNoChanges(state, wanted);
  const changes = changesBetween(state.resources, wanted);
  const isFixed = (change: Change): boolean =>
    !suitsMachines(change, state) || (state.stage === 'HandingOver' && change.subject.kind === 'ClusterBootstrap');
  const refused = requestsAmong(state.objects).length > 0 ? changes.filter(isFixed) : [];
  if (refused.length === 0) return;
  throw new ButlerError(
    `the config has changed in what the machines were made from: ${describe(refused)}`,
    'put that back as it was, or run `butleradm bootstrap destroy` and start again',
  );
}
