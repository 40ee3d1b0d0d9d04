import type { Registry } from 'prom-client';
import { BOOTSTRAP_CONTROLLER, BOOTSTRAP_LABEL, talosSecretName } from '../../crds/bootstrap-controller.js';
import { providersFor, withBootstrapDefaults, type FullBootstrapSpec } from '../../crds/bootstrap-defaults.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { Resource } from '../../crds/kinds.js';
import { butlerType, conditionOf, type KubeClient, type ResourceType } from '../../kube/index.js';
import { MACHINE_REQUEST, type MachineRequest } from '../machines/index.js';
import { Cache, keyOf } from '../runtime/cache.js';
import { DONE, type Controller, type Outcome } from '../runtime/controller.js';
import type { Logger } from '../runtime/log.js';
import { Reporter, type Notice } from '../runtime/reporter.js';
import { generateConfig, generateSecrets, TalosError } from '../talos/talosctl.js';
import { FirstStart } from './first-start.js';
import { endpointOf } from './machine-config.js';
import { requireOneSite } from './machines.js';
import { Stall, type Progress } from './progress.js';
import { statusOf, withFailures, type ClusterBootstrap } from './status.js';
import { TalosSecret } from './talos-secret.js';
import { keepUp } from './upkeep.js';

export interface BootstrapControllerOptions {
  readonly client: KubeClient;
  readonly log: Logger;
  /** @default one that nobody reads */
  readonly registry?: Registry;
  /** Its PATH leads to talosctl. @default this process's */
  readonly env?: NodeJS.ProcessEnv;
  /** How often to look at what is not ready. @default 5 */
  readonly pollSeconds?: number;
  /**
   * In a temporary cluster: the name of the one ClusterBootstrap to take as far as InstallingAddons.
   * @default it runs in the management cluster, where it makes no secrets and never starts etcd
   */
  readonly bootstraps?: string;
}

const CLUSTER_BOOTSTRAP = butlerType('ClusterBootstrap');
/** In poll intervals. A stall is looked at again too, since its cause may be mended outside the cluster. */
const POLLS_AT_REST = 12;

export class BootstrapController implements Controller {
  readonly name = 'clusterbootstrap';
  // The caches only say when to look. A pass acts on machines, so it reads the API server itself.
  private readonly bootstraps = new Cache<ClusterBootstrap>({ type: CLUSTER_BOOTSTRAP });
  private readonly requests = new Cache<MachineRequest>({ type: MACHINE_REQUEST, labelSelector: BOOTSTRAP_LABEL });
  readonly caches = [this.bootstraps, this.requests];
  private readonly firstStart = new FirstStart();
  private readonly reporter: Reporter;

  constructor(private readonly options: BootstrapControllerOptions) {
    const { client, log, registry } = options;
    this.reporter = new Reporter(client, BOOTSTRAP_CONTROLLER, log, registry);
  }

  subscribe(enqueue: (key: string) => void): void {
    this.bootstraps.onChange((before, after) => {
      const [was, is] = [before?.metadata, after?.metadata];
      const hasLostStatus = before?.status?.conditions && !after?.status?.conditions;
      if (is && (was?.uid !== is.uid || was?.generation !== is.generation || hasLostStatus)) enqueue(keyOf(is));
    });
    this.requests.onChange((before, after) => {
      const { namespace, labels } = (after ?? before)?.metadata ?? {};
      enqueue(keyOf({ namespace, name: labels?.[BOOTSTRAP_LABEL] ?? '' }));
    });
  }

  keys(): string[] {
    return this.bootstraps.keys();
  }

  async reconcile(key: string, signal: AbortSignal): Promise<Outcome> {
    const { client, pollSeconds = 5, bootstraps } = this.options;
    const [namespace, name = ''] = key.split('/');
    // Whoever may write in a team's namespace must not get to make machines.
    if (namespace !== SYSTEM_NAMESPACE || name !== (bootstraps ?? name)) return DONE;
    const bootstrap = await client.get<ClusterBootstrap>(CLUSTER_BOOTSTRAP, { namespace, name }, { signal });
    if (!bootstrap || bootstrap.metadata.deletionTimestamp) return DONE;
    if (bootstrap.spec.paused) {
      const waiting = { reason: 'Paused', message: 'spec.paused is set' };
      await this.report(bootstrap, { phase: bootstrap.status?.phase ?? 'Pending', waiting }, signal);
      return DONE;
    }
    const progress = await this.advance(bootstrap, signal).then(withFailures, (error): Progress => {
      if (!(error instanceof Stall || error instanceof TalosError)) throw error;
      const reason = error instanceof Stall ? error.reason : 'TalosctlFailed';
      return { phase: 'Failed', isStalled: true, waiting: { reason, message: error.message } };
    });
    await this.report(bootstrap, progress, signal);
    const isAtRest = progress.isStalled || !progress.waiting;
    return { kind: 'recheck', afterSeconds: pollSeconds * (isAtRest ? POLLS_AT_REST : 1) };
  }

  private async advance(bootstrap: ClusterBootstrap, signal: AbortSignal): Promise<Progress> {
    const { client, env, bootstraps } = this.options;
    const { name } = bootstrap.metadata;
    const cluster = bootstrap.spec.cluster.name;
    const talosctl = { env, signal };
    const secret = await TalosSecret.read(client, cluster, signal);
    if (!secret && !bootstraps) {
      const message = `there is no Secret ${talosSecretName(cluster)}: \`butleradm bootstrap\` or \`butleradm restore\` brings it`;
      return { phase: 'Pending', waiting: { reason: 'WaitingForSecret', message } };
    }
    const spec = await this.specOf(bootstrap, signal);
    const requests = await this.listed<MachineRequest>(MACHINE_REQUEST, signal);
    if (!secret && requests.some(({ metadata }) => metadata.labels?.[BOOTSTRAP_LABEL] === name)) {
      const message = `it has machines, but Secret ${talosSecretName(cluster)} is gone; put it back, or run \`butleradm bootstrap destroy\``;
      throw new Stall('SecretLost', message);
    }
    if (!secret) {
      const made = await generateSecrets(spec.talos.version, talosctl);
      await TalosSecret.create(client, { bootstrap: name, cluster, secrets: made }, signal);
      // That took seconds, in which it may have been paused.
      return { phase: 'Pending', waiting: { reason: 'SecretsSaved', message: 'its Talos secrets are saved' } };
    }
    const request = { type: 'talosconfig', cluster, endpoint: endpointOf(spec), secrets: secret.secrets } as const;
    const talosconfig = await secret.talosconfig(cluster, () => generateConfig(request, talosctl));
    const pass = { client, name, spec, secret, talosconfig, requests, talosctl, signal };
    requireOneSite(pass);
    return bootstraps ? this.firstStart.advance(pass) : keepUp(pass);
  }

  private async listed<T>(type: ResourceType, signal: AbortSignal): Promise<T[]> {
    return (await this.options.client.list<T>(type, { namespace: SYSTEM_NAMESPACE, signal })).items;
  }

  private async specOf({ spec }: ClusterBootstrap, signal: AbortSignal): Promise<FullBootstrapSpec> {
    const items = await this.listed<Resource<'ProviderConfig'>>(butlerType('ProviderConfig'), signal);
    const [provider, ...others] = providersFor(spec, items);
    if (provider?.spec.type === spec.provider && others.length === 0) return withBootstrapDefaults(spec, provider);
    const named = spec.providerRef ? ` named ${spec.providerRef.name}` : '';
    throw new Stall(
      'InvalidProvider',
      `it needs exactly one ${spec.provider} ProviderConfig${named} in ${SYSTEM_NAMESPACE}`,
    );
  }

  private report(bootstrap: ClusterBootstrap, progress: Progress, signal: AbortSignal): Promise<void> {
    const status = statusOf(bootstrap, progress);
    const { reason = '', message = '' } = conditionOf(status, 'Ready') ?? {};
    const notice: Notice = { type: progress.isStalled ? 'Warning' : 'Normal', reason, message };
    const notices = conditionOf(bootstrap.status, 'Ready')?.reason === reason ? [] : [notice];
    return this.reporter.setStatus(bootstrap, status, signal, notices);
  }
}
