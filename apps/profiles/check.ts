// A profile's own faults, which show when it is edited and not only once a rollout reaches a cluster.
import { resolveCluster } from '../../constructs/cluster/resolve.js';
import { clusterProblems } from '../../constructs/cluster/rules.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { getAt } from '../../lib/data.js';
import { isError, type Problem } from '../../lib/problem.js';
import type { Platform } from '../fleet.js';
import type { Report } from '../intent.js';
import { mayUse } from '../tenancy.js';
import { asRevision, DEFAULTS, profileOfRevision, type Profile } from './revisions.js';

const NAME = ['metadata', 'name'];

function* ownProblems({ metadata, spec }: Profile, { resources }: Platform): Generator<Problem> {
  const { name, namespace = '' } = metadata;
  if (name === DEFAULTS || !/^[^.]{1,40}$/.test(name)) {
    const help = `use at most 40 characters, no dots, and another word than ${DEFAULTS}`;
    yield { path: NAME, message: `${name} cannot name a profile`, help };
  }
  const isOwned = resources.get('Team', namespace) ?? resources.mayBeUnreadable('Team', namespace);
  if (namespace !== SYSTEM_NAMESPACE && !isOwned) {
    const message = `a profile belongs to the platform or to a team, and ${namespace} is no team`;
    yield { path: ['metadata', 'namespace'], message, help: "remove the line, or move it to a team's folder" };
  }
  const names = spec.machinePools?.map((pool) => pool.name) ?? [];
  for (const [index, pool] of names.entries()) {
    const path = ['spec', 'machinePools', index, 'name'];
    if (names.indexOf(pool) < index) yield { path, message: `there are two pools named ${pool}`, help: 'rename one' };
  }
}

/**
 * The faults that its values give a cluster on every provider that the cluster could use. They are only warnings, since
 * the cluster's own fields may make them right.
 */
function trialProblems({ metadata, spec }: Profile, { resources, providers, config }: Platform): Problem[] {
  const team = resources.get('Team', metadata.namespace ?? '');
  const [first = [], ...others] = [...providers.values()]
    .filter((each) => (spec.providerConfigRef ?? each.metadata).name === each.metadata.name)
    .filter((each) => !team || mayUse(each, team))
    .map((provider) => {
      const wanted = { metadata: { name: 'c', namespace: metadata.namespace }, spec };
      return clusterProblems(resolveCluster(wanted, provider, { platform: config, team: team?.spec }), spec);
    });
  return (
    first
      .filter((problem) => isError(problem) && getAt({ spec }, problem.path) !== undefined)
      // `cluster create` turns that into a range.
      .filter(({ path }) => path.at(-1) !== 'lbPoolSize')
      .filter(({ message }) => others.every((problems) => problems.some((other) => other.message === message)))
      .map((problem) => ({
        ...problem,
        severity: 'warning',
        message: `a cluster that overrides nothing could not take this profile: ${problem.message}`,
      }))
  );
}

export function checkProfiles(platform: Platform, report: Report): void {
  const { resources } = platform;
  for (const profile of resources.all('ClusterProfile')) {
    const problems = [...ownProblems(profile, platform)];
    for (const problem of problems.length > 0 ? problems : trialProblems(profile, platform)) report(profile, problem);

    const path = ['spec', 'providerConfigRef', 'name'];
    const wanted = profile.spec.providerConfigRef?.name;
    const provider = wanted && resources.follow('ProviderConfig', wanted, profile, path, report);
    const team = resources.get('Team', profile.metadata.namespace ?? '');
    if (!provider || !team || mayUse(provider, team)) continue;
    const message = `ProviderConfig ${wanted} is for team ${provider.spec.scope?.teamRef?.name} only`;
    report(profile, { path, message, help: 'choose another provider' });
  }
  for (const revision of resources.all('ClusterProfileRevision')) {
    const name = profileOfRevision(revision);
    if (asRevision({ ...revision, metadata: { name } }).metadata.name === revision.metadata.name) continue;
    report(revision, {
      path: NAME,
      message: `revision ${revision.metadata.name} has been edited, so its name no longer fits its content`,
      help: `put it back as it was, and edit ${name === DEFAULTS ? 'the cluster' : `profile ${name}`} instead`,
    });
  }
}
