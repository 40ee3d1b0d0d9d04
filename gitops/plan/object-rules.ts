// The rating of the other objects that Butler renders. What is not here has no rule, and so is not safe.
import { SHARD_LABEL } from '../../constructs/engines/shards.js';
import { machineLabels } from '../../constructs/model/node-labels.js';
import { ownerFieldsOf } from '../../constructs/machines/machine-owners.js';
import { NEVER_PRUNE, type LooseManifest, type StringMap } from '../../constructs/manifest.js';
import { RENEWER } from '../../constructs/rights/renewal.js';
import { AUTOSCALER_MAX, AUTOSCALER_MIN } from '../../constructs/upstream/cluster-api.js';
import { getAt } from '../../lib/data.js';
import { API_VERSION } from '../../crds/kind.js';
import { isAppliedKind } from '../../crds/kinds.js';
import { actionOf } from './fields.js';
import { KIND_RULES, type KindRules } from './kind-rules.js';
import type { Reason } from './plan.js';
import { PROVIDER_OBJECTS } from './provider-rules.js';
import { objectOf, type Pair } from './rendered-diff.js';
import { byDefault, destructive, disruptive, FieldRules, ifOnlyAdded, INDIRECT, NO_RULES, SAFE } from './rules.js';
import { unrated, verdictOf, type Rule, type Verdict } from './rules.js';
import { TOPOLOGY_RULES } from './topology.js';

export type ObjectRules = Partial<KindRules>;

export const isNeverPruned = ({ metadata }: LooseManifest): boolean =>
  Object.entries(NEVER_PRUNE).some(([key, value]) => metadata.annotations?.[key] === value);

export const isSyncObject = ({ kind }: LooseManifest): boolean => kind === 'Kustomization' || kind === 'Application';

export const rulesOfResource = ({ apiVersion, kind }: LooseManifest): KindRules | undefined =>
  apiVersion === API_VERSION && isAppliedKind(kind) ? KIND_RULES[kind] : undefined;

/** The verdicts on one object that is created, updated or removed. `subject` names it where no rule applies. */
export function objectVerdicts(pair: Pair, rules: ObjectRules = {}, subject = objectOf(pair).kind): Verdict[] {
  const action = actionOf(pair);
  if (action === 'update') return (rules.fields ?? NO_RULES).verdicts(pair, ` of ${subject}`);
  const verdict = verdictOf(rules[action], pair);
  return verdict ? [verdict] : unrated([`${action === 'create' ? 'adding' : 'removing'} ${subject}`]);
}

export const replicas =
  (subject: string): Rule =>
  ({ before, after }) => {
    if (typeof before !== 'number' || typeof after !== 'number') return undefined;
    if (after > before) return SAFE;
    return disruptive(after > 0 ? `some pods of ${subject} stop` : `every pod of ${subject} stops`);
  };

/** Cluster API copies them to the Nodes, in place. */
const nodeLabels: Rule = ({ before = {}, after = {} }) => {
  const [old, now] = [before, after] as [StringMap, StringMap];
  if (Object.keys(old).some((key) => old[key] !== getAt(now, [key])))
    return disruptive('Nodes lose a label, so the pods of a DaemonSet that selects it are deleted');
  const ofNodes = machineLabels({ name: '', labels: now });
  return Object.keys(now).every((key) => key in old || key in ofNodes) ? SAFE : undefined;
};

/** The plan counts the machines that these add, remove and replace. */
const counted = (kind: string): Record<string, Rule> =>
  Object.fromEntries(
    [
      ['spec', 'replicas'],
      ...['/v1beta1', '/v1beta2'].flatMap((apiVersion) => ownerFieldsOf({ apiVersion, kind })?.replacing ?? []),
    ].map((path) => [path.join('.'), INDIRECT]),
  );

const FAILS_HEALTHY_NODES = destructive(
  'a health check takes healthy Nodes for unhealthy, so it deletes their machines, and then the new ones',
);

/** Cluster API copies a template's annotations to the running machines. */
const machineAnnotations: Rule = ({ after }) =>
  getAt(after, ['cluster.x-k8s.io/remediate-machine']) === undefined ? undefined : FAILS_HEALTHY_NODES;

const MACHINE_DEPLOYMENT = new FieldRules({
  ...counted('MachineDeployment'),
  [`metadata.annotations.{${AUTOSCALER_MIN},${AUTOSCALER_MAX}}`]: INDIRECT,
  'metadata.annotations.capacity.cluster-autoscaler.kubernetes.io/{cpu,memory,ephemeral-disk,labels,taints}': SAFE,
  'spec.template.metadata.labels': nodeLabels,
  'spec.template.metadata.annotations': machineAnnotations,
  // They govern the next replacement, which has a plan of its own.
  'spec.rollout.strategy.rollingUpdate.{maxSurge,maxUnavailable}': SAFE,
  'spec.template.spec.deletion.nodeDrainTimeoutSeconds': SAFE,
  // The same in v1beta1.
  'spec.{strategy.rollingUpdate.{maxSurge,maxUnavailable},template.spec.nodeDrainTimeout}': SAFE,
  'spec.rollout.strategy.type': byDefault('RollingUpdate', () => undefined),
});

/** True of a healthy Node or Machine. The other conditions, such as DiskPressure and Deleting, are false there. */
const SIGN_OF_HEALTH = /(Ready|Healthy|UpToDate)$/;

const matchesHealthyNodes = (conditions: unknown): boolean =>
  Array.isArray(conditions) &&
  conditions.some(
    (each) => getAt(each, ['status']) === (SIGN_OF_HEALTH.test(String(getAt(each, ['type']))) ? 'True' : 'False'),
  );

/** Butler arranges the checks by a cluster's pools, so they may follow a change of its spec, and nothing else. */
function healthCheckRules(followsSpec: boolean): ObjectRules {
  const rearranged = (): Verdict | undefined => (followsSpec ? SAFE : undefined);
  return {
    create: ({ after }) =>
      Object.values(getAt(after, ['spec', 'checks']) ?? {}).some(matchesHealthyNodes)
        ? FAILS_HEALTHY_NODES
        : rearranged(),
    delete: rearranged,
    fields: new FieldRules({
      'spec.{selector,remediation.triggerIf.unhealthyLessThanOrEqualTo}': rearranged,
      'spec.checks.unhealthy{Node,Machine}Conditions': ({ before, after }) =>
        matchesHealthyNodes(after) ? FAILS_HEALTHY_NODES : before && after ? undefined : rearranged(),
    }),
  };
}

const HEALTH_CHECKS = { following: healthCheckRules(true), alone: healthCheckRules(false) };

const COMES_AND_GOES = { create: INDIRECT, delete: INDIRECT };

/** Which artifact holds a unit's folder. */
const SOURCE_OF_UNIT = { 'spec.sourceRef.{kind,name}': SAFE };

const OF_CLUSTERS: Readonly<Record<string, ObjectRules>> = {
  Cluster: { fields: new FieldRules(TOPOLOGY_RULES) },
  MachineDeployment: { ...COMES_AND_GOES, fields: MACHINE_DEPLOYMENT },
  KubeadmControlPlane: {
    fields: new FieldRules({
      ...counted('KubeadmControlPlane'),
      'spec.machineTemplate.metadata.annotations': machineAnnotations,
      'spec.machineTemplate.spec.deletion.nodeDrainTimeoutSeconds': SAFE,
    }),
  },
  TalosControlPlane: { fields: new FieldRules(counted('TalosControlPlane')) },
  ...Object.fromEntries(PROVIDER_OBJECTS.map(([kind, rules]) => [kind, { fields: new FieldRules(rules) }])),
  // Its patch only gives the cluster's releases their shard.
  Kustomization: {
    fields: new FieldRules({ ...SOURCE_OF_UNIT, [`{metadata.labels.${SHARD_LABEL},spec.patches}`]: SAFE }),
  },
  // The source of a team's own chart, which comes and goes with its addon.
  HelmRepository: {
    ...COMES_AND_GOES,
    fields: new FieldRules({ 'spec.{url,type}': disruptive("an addon's chart comes from another repository") }),
  },
};

/** The rules for an object of a running cluster. */
export function rulesInCluster(
  object: LooseManifest,
  cluster: string,
  isSpecChanged: boolean,
): ObjectRules | undefined {
  const { kind, metadata } = object;
  if (kind === 'MachineHealthCheck') return isSpecChanged ? HEALTH_CHECKS.following : HEALTH_CHECKS.alone;
  // A template does nothing until a pool refers to it.
  if (kind.endsWith('Template')) return COMES_AND_GOES;
  // The autoscaler keeps to the bounds of the pools.
  const isAutoscaler = metadata.name === `${cluster}-autoscaler` && /^(Deployment|ServiceAccount|Role.*)$/.test(kind);
  // The right to ask for a renewal, which is rated as the restart that it is.
  const isRenewer = metadata.name === `${cluster}-${RENEWER}` && kind.startsWith('Role');
  return (
    rulesOfResource(object) ??
    OF_CLUSTERS[kind] ??
    ((isAutoscaler || isRenewer) && isSpecChanged ? COMES_AND_GOES : undefined)
  );
}

/** What Butler adds to the platform for a new team, provider or catalog entry. None of it touches what runs. */
const FOUNDATIONS = new RegExp(
  `^(${[
    'Namespace|ServiceAccount|ConfigMap|(Cluster)?Role(Binding)?|CustomResourceDefinition|DaemonSet',
    'ValidatingAdmissionPolicy(Binding)?|Kustomization|ArtifactGenerator|Application|AppProject|(Helm|Git)Repository|\\w+Identity',
  ].join('|')})$`,
);

const ROLE = new FieldRules({ rules: ifOnlyAdded(disruptive('a role loses rights')) });

const UPDATES_OF_PLATFORM: Readonly<Record<string, FieldRules>> = {
  Role: ROLE,
  ClusterRole: ROLE,
  // The order of the layers, and which of them must be healthy first.
  Kustomization: new FieldRules({ ...SOURCE_OF_UNIT, 'spec.{dependsOn,wait,timeout,healthCheckExprs}': SAFE }),
};

/** The rules for an object that Butler renders for the platform. `isAskedFor` if any intent changes with it. */
export const rulesInPlatform = (object: LooseManifest, isAskedFor: boolean): ObjectRules =>
  rulesOfResource(object) ?? {
    create: isAskedFor && FOUNDATIONS.test(object.kind) ? SAFE : undefined,
    // A shared source of charts goes only when no entry of the catalog names it.
    delete: isAskedFor && object.kind === 'HelmRepository' ? SAFE : removal,
    fields: UPDATES_OF_PLATFORM[object.kind],
  };

export function removal({ before }: Pair<unknown>): Reason {
  const object = before as LooseManifest;
  if (isNeverPruned(object)) return disruptive('it stays in the management cluster, but is no longer managed');
  if (/^(PersistentVolume(Claim)?|HelmRelease)$/.test(object.kind))
    return destructive('its data may be deleted with it');
  return disruptive('whatever relies on it stops working');
}
