import type { ComponentStatus, InstallationState } from '../../crds/butler-installation.js';
import { componentList, COMPONENTS_ANNOTATION, type Component } from '../../crds/installation/components.js';
import { currentCondition, oneLine, stampConditions, type LiveObject, type WithConditions } from '../../kube/index.js';
import { parseOrKeep } from '../../lib/data.js';
import { healthOf, type Health } from './component-health.js';
import { changing, ready, summaryFindings, unhealthy, worstOf, type Verdict } from './verdict.js';

export type InstallationStatus = InstallationState & WithConditions;

export type LiveInstallation = LiveObject<{ readonly version: string }, InstallationStatus>;

export interface ObservedInstallation {
  readonly installation: LiveInstallation;
  readonly objectOf: (component: Component) => LiveObject | undefined;
  /** Flux's Kustomization for a layer. Under Argo CD there is none. */
  readonly syncOf: (layer: string) => LiveObject<unknown, WithConditions> | undefined;
}

interface Judged {
  readonly status: ComponentStatus;
  readonly verdict: Verdict;
}

const componentsOf = ({ metadata }: LiveInstallation): Component[] | undefined =>
  componentList.safeParse(parseOrKeep(metadata.annotations?.[COMPONENTS_ANNOTATION] ?? '')).data;

/** With these, Flux only says that it is waiting. */
const NO_FAULT = ['DependencyNotReady', 'HealthCheckFailed', 'HealthCheckCanceled', 'Progressing'];

function whyNotApplied({ layer, after, version }: Component, { syncOf }: ObservedInstallation): Health {
  for (const each of [...after, layer]) {
    const { status, reason = '', message } = currentCondition(syncOf(each), 'Ready') ?? {};
    if (status !== 'False' || NO_FAULT.includes(reason)) continue;
    return { hasFailed: true, verdict: changing('SyncFailed', `Flux cannot apply layer ${each}: ${message}`) };
  }
  return { verdict: changing('NotApplied', `The engine has not applied ${version ?? 'it'} yet`) };
}

const holdsOthersBack = ({ status }: Judged): boolean =>
  !status.optional && status.state !== 'Ready' && status.state !== 'Waiting';

const namesOf = (judged: readonly Judged[]): string => judged.map(({ status }) => status.name).join(', ');

function judge(component: Component, earlier: readonly Judged[], observed: ObservedInstallation): Judged {
  const { name, layer, version, after } = component;
  const live = observed.objectOf(component);
  const health = live && healthOf(component, live);
  const last = observed.installation.status?.components?.find((each) => each.name === name);
  const installedVersion = health && (health.installedVersion ?? last?.installedVersion);
  const common = { name, layer, version, installedVersion, optional: component.optional || undefined };

  const isApplied = health && health.appliedVersion === version;
  const blockers = isApplied
    ? []
    : earlier.filter((each) => holdsOthersBack(each) && after.includes(each.status.layer));
  if (blockers.length > 0) {
    const message = `Waits for ${namesOf(blockers)}`;
    return { status: { ...common, state: 'Waiting', message }, verdict: changing('Waiting', message) };
  }
  const { verdict, hasFailed } = isApplied ? health : whyNotApplied(component, observed);
  if (verdict.state === 'ready') return { status: { ...common, state: 'Ready' }, verdict };
  const state = hasFailed ? 'Failed' : 'Progressing';
  return { status: { ...common, state, message: oneLine(verdict.message) }, verdict };
}

type Summary = Pick<InstallationStatus, 'phase' | 'version' | 'blocking'> & { readonly verdict: Verdict };

function summaryOf(judged: readonly Judged[], { spec, status: last }: LiveInstallation): Summary {
  const blockers = judged.filter(holdsOthersBack);
  const failures = judged.filter(({ status }) => status.state === 'Failed');
  const worst = worstOf(blockers.map(({ verdict }) => verdict));
  if (!worst) {
    const rest = judged.filter(({ status }) => status.state !== 'Ready');
    const message = rest.length > 0 ? `All is ready but the optional ${namesOf(rest)}` : 'Every component is ready';
    const phase = failures.length > 0 ? 'Degraded' : 'Ready';
    return { phase, version: spec?.version, verdict: ready('Ready', message) };
  }
  const message = blockers.map(({ status }) => `${status.name}: ${status.message}`).join('. ');
  const common = { version: last?.version, blocking: namesOf(blockers), verdict: { ...worst, message } };
  if (failures.some(holdsOthersBack)) return { ...common, phase: 'Failed' };
  if (!last?.version) return { ...common, phase: 'Installing' };
  const isMoving = judged.some(({ status }) => !status.optional && status.installedVersion !== status.version);
  if (isMoving) return { ...common, phase: 'Upgrading' };
  return { ...common, phase: 'Degraded', verdict: unhealthy(worst.reason, message) };
}

const NOT_RENDERED: Summary = {
  phase: 'Failed',
  verdict: unhealthy('NotRendered', 'It was not applied from rendered/, so it installs nothing. Merge it in the fleet'),
};

export function installationStatus(observed: ObservedInstallation, now: Date): InstallationStatus {
  const { installation } = observed;
  const components = componentsOf(installation);
  const judged: Judged[] = [];
  for (const component of components ?? []) judged.push(judge(component, judged, observed));
  const { verdict, ...summary } = components ? summaryOf(judged, installation) : NOT_RENDERED;
  return {
    ...summary,
    components: judged.map(({ status }) => status),
    observedGeneration: installation.metadata.generation,
    conditions: stampConditions(installation, summaryFindings(verdict), now),
  };
}
