// Whether one component of an installation is healthy at the version that is wanted.
import { OPERATOR_API, VERSION_LABEL, type Component } from '../../crds/installation/components.js';
import { conditionOf, currentCondition, type LiveObject, type WithConditions } from '../../kube/index.js';
import type { LiveRelease } from '../../kube/observed.js';
import { installedVersionOf, releaseState } from './releases.js';
import { because, changing, failed, ifTrue, ready, type Verdict } from './verdict.js';

export interface Health {
  /** The version that its object asks for. */
  readonly appliedVersion?: string;
  /** Absent where the object does not say. */
  readonly installedVersion?: string;
  readonly verdict: Verdict;
  /** It has gone wrong, though its controller may keep trying. */
  readonly hasFailed?: boolean;
}

type Counts = Partial<Record<'replicas' | 'updatedReplicas' | 'availableReplicas', number>>;
type LiveDeployment = LiveObject<{ readonly replicas?: number }, WithConditions & Counts>;
type LiveProvider = LiveObject<{ readonly version?: string }, WithConditions & { readonly installedVersion?: string }>;
type LiveOther = LiveObject<unknown, WithConditions>;

const HEALTHY = ready('Ready', 'It is healthy');

function ofDeployment({ metadata, spec, status = {} }: LiveDeployment): Health {
  const appliedVersion = metadata.labels?.[VERSION_LABEL];
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0, observedGeneration = 0 } = status;
  if (observedGeneration < (metadata.generation ?? 0)) {
    return { appliedVersion, verdict: changing('Progressing', 'Kubernetes has not seen the change yet') };
  }
  const wanted = spec?.replicas ?? 1;
  if (updatedReplicas >= wanted && availableReplicas >= wanted && replicas === updatedReplicas) {
    return { appliedVersion, installedVersion: appliedVersion, verdict: HEALTHY };
  }
  // Pods of the old version count as available too.
  const fresh = Math.max(0, availableReplicas - (replicas - updatedReplicas));
  const look = `see kubectl describe pods -n ${metadata.namespace} -l app.kubernetes.io/name=${metadata.name}`;
  const summary = because(`${fresh} of ${wanted} pods are ready`, ifTrue(conditionOf(status, 'ReplicaFailure')));
  const hasFailed = conditionOf(status, 'Progressing')?.reason === 'ProgressDeadlineExceeded';
  return { appliedVersion, hasFailed, verdict: (hasFailed ? failed : changing)('PodsNotReady', `${summary}; ${look}`) };
}

function ofRelease(release: LiveRelease): Health {
  const { phase, verdict } = releaseState(release);
  const appliedVersion = release.spec?.chart?.spec?.version;
  const installedVersion = appliedVersion && installedVersionOf(release);
  return { appliedVersion, installedVersion, verdict, hasFailed: phase === 'Failed' };
}

function ofProvider({ spec, status }: LiveProvider): Health {
  const versions = { appliedVersion: spec?.version, installedVersion: status?.installedVersion };
  if (ifTrue(conditionOf(status, 'Ready')) && versions.installedVersion === versions.appliedVersion) {
    return { ...versions, verdict: HEALTHY };
  }
  const trouble = status?.conditions?.filter((each) => each.status === 'False') ?? [];
  // Ready is false while its pods start. The others are false when the operator cannot go on.
  const hasFailed = trouble.some(({ type, reason }) => type !== 'Ready' && !reason?.startsWith('Waiting'));
  const message = because("Cluster API's operator has not got it ready", ...trouble);
  return { ...versions, hasFailed, verdict: changing('ProviderNotReady', message) };
}

function ofCondition(object: LiveOther, type: string): Health {
  const condition = currentCondition(object, type);
  if (ifTrue(condition)) return { verdict: HEALTHY };
  const message = condition?.message || `It is not ${type.toLowerCase()} yet`;
  return { hasFailed: condition?.status === 'False', verdict: changing(`Not${type}`, message) };
}

export function healthOf({ object: { apiVersion, kind } }: Component, live: LiveObject): Health {
  if (apiVersion === OPERATOR_API) return ofProvider(live as LiveProvider);
  switch (kind) {
    case 'Deployment':
      return ofDeployment(live as LiveDeployment);
    case 'HelmRelease':
      return ofRelease(live as LiveRelease);
    case 'ClusterIssuer':
      return ofCondition(live as LiveOther, 'Ready');
    case 'CustomResourceDefinition': {
      const version = live.metadata.labels?.[VERSION_LABEL];
      const isServed = !!ifTrue(conditionOf((live as LiveOther).status, 'Established'));
      const verdict = isServed ? HEALTHY : changing('NotEstablished', 'The API server does not serve them yet');
      return { appliedVersion: version, installedVersion: version, verdict };
    }
    default:
      // A DataStore says nothing of its health.
      return { verdict: HEALTHY };
  }
}
