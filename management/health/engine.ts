import { ARGOCD_API, ARGOCD_NAMESPACE } from '../../constructs/upstream/argocd.js';
import {
  FLEET_SOURCE,
  FLUX_NAMESPACE,
  GENERATOR_API,
  KUSTOMIZE_API,
  SOURCE_API,
} from '../../constructs/upstream/flux.js';
import type { KubeClient, LiveObject, ObjectName, ResourceType } from '../../kube/index.js';
import { isBeingRestored } from '../../kube/live/recovery-records.js';
import { conditionOf, currentCondition, oneLine, type WithConditions } from '../../kube/conditions.js';
import { getAt } from '../../lib/data.js';
import type { EngineType } from '../../crds/fleet-settings.js';
import { identityOf } from '../../crds/kinds.js';
import { DEPLOYMENT, find } from '../install/cluster.js';
import { INSTALLERS } from '../install/installers.js';
import { listServed } from '../../kube/list-served.js';
import { describeCommand, underWay, type Check, type Patient } from './check.js';
import { failed, ok, warning, type Finding } from './finding.js';

type Workload = LiveObject<{ replicas?: number }, { readyReplicas?: number }>;
type FluxObject = LiveObject<{ suspend?: boolean }, WithConditions>;
type Application = LiveObject<
  unknown,
  {
    sync?: { status?: string };
    conditions?: { type: string; message?: string }[];
    operationState?: { phase?: string; message?: string; startedAt?: string };
  }
>;

const INSTALL = 'run `butleradm install`';

export async function workloadFinding(
  client: KubeClient,
  type: ResourceType,
  place: ObjectName,
  ifAbsent: string,
): Promise<Finding> {
  const subject = identityOf({ kind: type.kind, metadata: place });
  const workload = await client.get<Workload>(type, place);
  if (!workload) return failed(subject, 'it does not exist', ifAbsent);
  const [ready, wanted] = [workload.status?.readyReplicas ?? 0, workload.spec?.replicas ?? 1];
  const message = `${ready} of ${wanted} ready`;
  if (ready > 0 && ready >= wanted) return ok(subject, message);
  const remedy = wanted === 0 ? 'scale it up again' : `see why with \`kubectl describe pods -n ${place.namespace}\``;
  return (ready === 0 ? failed : warning)(subject, message, remedy);
}

/** Flux's reasons for a unit that only has not had its turn yet. */
const WAITING = ['DependencyNotReady', 'Progressing'];

function fluxFinding(patient: Patient, object: FluxObject): Finding {
  const subject = identityOf(object);
  const describe = describeCommand(object.kind, object.metadata);
  if (object.spec?.suspend)
    return warning(subject, 'it is suspended, so nothing that is merged reaches it', 'remove its spec.suspend');
  const ready = currentCondition(object, 'Ready');
  const message = oneLine(ready?.message ?? 'Flux has not looked at it yet');
  if (ready?.status === 'True') return ok(subject, message);
  if (ready?.status !== 'False' || WAITING.includes(ready.reason ?? '')) {
    const since = conditionOf(object.status, 'Ready')?.lastTransitionTime ?? object.metadata.creationTimestamp;
    return underWay(patient, since, subject, message, `see ${describe}`);
  }
  return object.kind === FLEET_SOURCE.kind
    ? failed(subject, message, `check the Git server; to give the cluster new credentials, ${INSTALL}`)
    : failed(subject, message, `mend that in the fleet; ${describe} has more`);
}

function argoFinding(patient: Patient, object: Application): Finding {
  const subject = identityOf(object);
  const describe = describeCommand(object.kind, object.metadata);
  const { sync, conditions = [], operationState } = object.status ?? {};
  const hasFailed = sync?.status !== 'Synced' && ['Failed', 'Error'].includes(operationState?.phase ?? '');
  const error = conditions.find(({ type }) => type.endsWith('Error')) ?? (hasFailed ? operationState : undefined);
  if (error) return failed(subject, oneLine(error.message ?? 'its sync has failed'), `mend that; ${describe} has more`);
  if (sync?.status === 'Synced') return ok(subject, 'Synced');
  // Argo CD never prunes what has an owner, so a cluster's old templates leave it out of sync for good.
  if (operationState?.phase === 'Succeeded')
    return warning(subject, 'it is out of sync', 'see what differs with `butlerctl drift`');
  const message = oneLine(operationState?.message ?? 'Argo CD has not synced it yet');
  const since = operationState?.startedAt ?? object.metadata.creationTimestamp;
  return underWay(patient, since, subject, message, `see ${describe}`);
}

async function sourceFinding(patient: Patient, ifAbsent: string): Promise<Finding> {
  const source = await find<FluxObject>(patient.client, { ...FLEET_SOURCE, apiVersion: SOURCE_API }, FLEET_SOURCE);
  return source
    ? fluxFinding(patient, source)
    : failed(identityOf({ ...FLEET_SOURCE, metadata: FLEET_SOURCE }), 'it does not exist', ifAbsent);
}

/** The repository, and the artifacts that are cut from it. */
const OUR_SOURCE = new RegExp(`^(${FLEET_SOURCE.name}$|butler-(platform$|namespaces$|namespace-|cluster-))`);

const SYNC_FINDINGS: Readonly<Record<EngineType, (patient: Patient) => Promise<Finding[]>>> = {
  async flux(patient) {
    const all = await listServed<FluxObject>(patient.client, { apiVersion: KUSTOMIZE_API, kind: 'Kustomization' });
    const type = { apiVersion: GENERATOR_API, kind: 'ArtifactGenerator' };
    const generators = await listServed<FluxObject>(patient.client, type, FLUX_NAMESPACE);
    const ours = [
      ...generators.filter(({ metadata }) => OUR_SOURCE.test(metadata.name)),
      ...all.filter((each) => OUR_SOURCE.test(String(getAt(each, ['spec', 'sourceRef', 'name'])))),
    ];
    return [await sourceFinding(patient, INSTALL), ...ours.map((each) => fluxFinding(patient, each))];
  },
  async argocd(patient) {
    const { client } = patient;
    const all = await listServed(client, { apiVersion: ARGOCD_API, kind: 'Application' }, ARGOCD_NAMESPACE);
    const ours = all.filter(({ metadata }) => /^butler(-|$)/.test(metadata.name));
    // Every addon and chart needs these parts of Flux, and their Application is Synced whether they work or not.
    const ifAbsent = `Argo CD installs it: see \`kubectl describe application butler-flux -n ${ARGOCD_NAMESPACE}\``;
    const ofFlux = await Promise.all([
      ...['source-controller', 'helm-controller'].map((name) =>
        workloadFinding(client, DEPLOYMENT, { name, namespace: FLUX_NAMESPACE }, ifAbsent),
      ),
      sourceFinding(patient, ifAbsent),
    ]);
    return [...ofFlux, ...ours.map((each) => argoFinding(patient, each as Application))];
  },
};

export const engineCheck: Check = {
  area: 'engine',
  noun: 'controllers and sync units',
  async run(patient) {
    const { client, fleet } = patient;
    const { engine } = fleet.intent.settings;
    const { controller, companions, shards, namespace, root } = INSTALLERS[engine];
    const others = [...companions, ...(shards?.workloads(fleet.installation?.spec.syncShards) ?? [])];
    const workloads = [controller, ...others.map((name) => ({ ...DEPLOYMENT, name }))];
    const findings = await Promise.all(
      workloads.map((each) => workloadFinding(client, each, { name: each.name, namespace }, INSTALL)),
    );
    if (!(await find(client, root, root))) {
      const remedy = (await isBeingRestored(client)) ? 'finish `butleradm restore`, which starts it last' : INSTALL;
      findings.push(failed(identityOf({ ...root, metadata: root }), 'the root sync does not exist', remedy));
    }
    return [...findings, ...(await SYNC_FINDINGS[engine](patient))];
  },
};
