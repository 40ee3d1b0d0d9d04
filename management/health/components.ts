import { butlerType, ignoring, type LiveObject } from '../../kube/index.js';
import { conditionOf, oneLine, type WithConditions } from '../../kube/conditions.js';
import type { ComponentStatus } from '../../crds/butler-installation.js';
import { getAt } from '../../lib/data.js';
import { API_VERSION, SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { identityOf, APPLIED_KINDS, type Kind } from '../../crds/kinds.js';
import { STATUS_CONTROLLER } from '../../crds/status-controller.js';
import { DEPLOYMENT, find } from '../install/cluster.js';
import { listServed } from '../../kube/list-served.js';
import { describeCommand, underWay, type Check, type Patient } from './check.js';
import { workloadFinding } from './engine.js';
import { etcdPlacement } from './etcd-placement.js';
import { failed, ok, warning, type Finding } from './finding.js';

type Installation = LiveObject<
  unknown,
  WithConditions & { blocking?: string; phase?: string; components?: ComponentStatus[] }
>;
type Reported = LiveObject<unknown, WithConditions & { phase?: string; failureMessage?: string }>;

const SEE_ENGINE = 'the engine applies it, so mend any problem of the engine first';
const notApplied = (subject: string): Finding => failed(subject, 'it is merged, but not in the cluster', SEE_ENGINE);

function componentFinding(patient: Patient, { status, metadata }: Installation, component: ComponentStatus): Finding {
  const { name, state, layer, optional, installedVersion, version } = component;
  if (state === 'Ready') return ok(name, ['Ready', installedVersion ?? version].filter(Boolean).join(' at '));
  const message = oneLine([state, component.message].filter(Boolean).join(': '));
  if (state === 'Waiting')
    return warning(name, message, `it follows once these are ready: ${status?.blocking ?? 'the components before it'}`);
  const object = patient.fleet.installation?.components.find((each) => each.name === name)?.object;
  const remedy = object
    ? `see ${describeCommand(object.kind, object)}; its settings are in the ButlerInstallation`
    : `see the objects in rendered/platform/${layer}`;
  // The phase tells of components that others wait for. One that was ready before is down, not on its way.
  if (state === 'Failed' || (status?.phase === 'Degraded' && !optional)) return failed(name, message, remedy);
  const since = conditionOf(status, 'Ready')?.lastTransitionTime ?? metadata.creationTimestamp;
  return underWay(patient, since, name, message, remedy);
}

async function installationFindings(patient: Patient): Promise<Finding[]> {
  const [wanted] = patient.fleet.resources.all('ButlerInstallation');
  if (!wanted)
    return [
      warning(
        'ButlerInstallation',
        'the fleet has none, so its components are not known',
        'add one: see docs/reference/platform.md',
      ),
    ];
  const subject = identityOf(wanted);
  const live = await find<Installation>(patient.client, wanted, wanted.metadata);
  if (!live) return [notApplied(subject)];
  const remedy = `see \`kubectl logs deployment/${STATUS_CONTROLLER} -n ${SYSTEM_NAMESPACE}\``;
  const { components = [], observedGeneration } = live.status ?? {};
  if (components.length === 0) return [failed(subject, `${STATUS_CONTROLLER} has not reported on it`, remedy)];
  return [
    ...(observedGeneration === live.metadata.generation
      ? []
      : [warning(subject, 'its status is of an earlier change', remedy)]),
    ...components.map((each) => componentFinding(patient, live, each)),
  ];
}

/** Of the management cluster's own machines and addons. */
async function resourceFindings(patient: Patient, kind: Kind): Promise<Finding[]> {
  const objects = await listServed<Reported>(patient.client, butlerType(kind));
  return objects.map((object) => {
    const { metadata, status } = object;
    const [subject, ready] = [identityOf(object), conditionOf(status, 'Ready')];
    if (ready?.status === 'True') return ok(subject, status?.phase ?? 'Ready');
    const message = oneLine(status?.failureMessage ?? ready?.message ?? 'no controller has reported on it');
    const remedy = `see ${describeCommand(kind, metadata)}`;
    if (status?.phase === 'Failed') return failed(subject, message, remedy);
    return underWay(patient, ready?.lastTransitionTime ?? metadata.creationTimestamp, subject, message, remedy);
  });
}

export const componentsCheck: Check = {
  area: 'components',
  noun: 'components',
  async run(patient) {
    const place = { name: STATUS_CONTROLLER, namespace: SYSTEM_NAMESPACE };
    // Every status below is its work, and stays as it was when it stops.
    const isRendered = patient.fleet.installation?.components.some(({ object }) => object.name === STATUS_CONTROLLER);
    const isThere = isRendered || (await find(patient.client, DEPLOYMENT, place));
    const findings = await Promise.all([
      isThere ? workloadFinding(patient.client, DEPLOYMENT, place, SEE_ENGINE) : [],
      installationFindings(patient),
      etcdPlacement(patient),
      ...(['ClusterBootstrap', 'MachineRequest', 'ManagementAddon'] as const).map((kind) =>
        resourceFindings(patient, kind),
      ),
    ]);
    return findings.flat();
  },
};

export const apiCheck: Check = {
  area: 'api',
  noun: 'checks',
  async run({ client, fleet }) {
    const { gitVersion } = await client.request<{ gitVersion: string }>({ path: '/version' });
    const discovery = await client.request({ path: `/apis/${API_VERSION}` }).catch(ignoring('NotServed'));
    const served = ((getAt(discovery, ['resources']) ?? []) as { kind: string }[]).map(({ kind }) => kind);
    const absent = APPLIED_KINDS.filter((kind) => !served.includes(kind));
    const findings = [
      ok('API server', `Kubernetes ${gitVersion}`),
      absent.length > 0
        ? failed('CRDs', `the cluster lacks ${absent.join(', ')}`, SEE_ENGINE)
        : ok('CRDs', `all ${APPLIED_KINDS.length} are served`),
    ];
    for (const wanted of [...fleet.resources.all('ButlerConfig'), ...fleet.providers.values()]) {
      const subject = identityOf(wanted);
      const live = await find(client, wanted, wanted.metadata);
      findings.push(live ? ok(subject, 'present') : notApplied(subject));
    }
    return findings;
  },
};
