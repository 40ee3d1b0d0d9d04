// One management cluster in the making: its ClusterBootstrap, a provider that boots stand-in nodes, and the controller.
import { expect } from 'vitest';
import { bootstrapController } from '../../../controllers/bootstrap/index.js';
import { butlerType, SECRET, type KubeClient } from '../../../kube/index.js';
import { MACHINE_REQUEST, readSecret } from '../../../controllers/machines/index.js';
import { jsonLogger } from '../../../controllers/runtime/log.js';
import { generateSecrets } from '../../../controllers/talos/talosctl.js';
import { eventually, labEnv, type ApiServer } from '../lab/index.js';
import { bootstrapOf } from './intent.js';
import { registerNode } from './kubelet.js';
import { TalosNodes } from './nodes.js';

const namespace = 'butler-system';
const BOOTSTRAP = butlerType('ClusterBootstrap');
let sites = 0;
let sharedSecrets: Promise<string> | undefined;

export class Site {
  readonly nodes: TalosNodes;
  /** The machines that the provider holds, by the id of their request. They outlive the requests. */
  readonly machines = new Map<string, string>();
  readonly deleted: string[] = [];
  readonly logged: string[] = [];
  readonly #subnet = `127.70.${(sites += 1)}`;
  #hosts = 0;

  constructor(
    server: ApiServer,
    readonly client: KubeClient,
    readonly name: string,
  ) {
    this.nodes = new TalosNodes({
      validates: false,
      kubeconfig: server.kubeconfigText,
      onJoin: (node) => registerNode(server, node),
    });
  }

  /** With `quickSecrets`, it is given Talos secrets that take no time to make. */
  async create(edits = {}, { quickSecrets = true } = {}) {
    await this.client.create(bootstrapOf(edits, this.name));
    if (!quickSecrets) return;
    const stringData = {
      id: `${this.name}-id`,
      'secrets.yaml': await (sharedSecrets ??= generateSecrets('v1.6.0', { env: labEnv })),
    };
    await this.client.create({ ...SECRET, metadata: { name: `${this.name}-talos`, namespace }, stringData } as any);
  }

  close = () => Promise.all([this.client.delete(BOOTSTRAP, { name: this.name, namespace }), this.nodes.stop()]);
  edit = (spec: object) => this.client.patch(BOOTSTRAP, { name: this.name, namespace }, { spec });
  status = async () => (await this.client.get<any>(BOOTSTRAP, { name: this.name, namespace })).status;
  secret = (name = `${this.name}-talos`) => readSecret(this.client, { name, namespace });
  node = (suffix: string) => this.nodes.all.findLast(({ hostname }) => hostname === `${this.name}-${suffix}`)!;

  async requests() {
    const labelSelector = `butler.butlerlabs.dev/bootstrap=${this.name}`;
    return (await this.client.list<any>(MACHINE_REQUEST, { labelSelector })).items;
  }

  /** One round of the machine controller's work. */
  async provide() {
    for (const { metadata, spec, status } of await this.requests()) {
      const place = { name: metadata.name, namespace };
      if (metadata.deletionTimestamp) {
        if (spec.role === 'worker') this.lose(spec.id);
        await this.client.patch(MACHINE_REQUEST, place, { metadata: { finalizers: null } });
      } else if (!status) {
        if (!this.machines.has(spec.id)) {
          const userData = spec.userDataRef && (await this.secret(spec.userDataRef.name))?.[spec.userDataRef.key];
          this.machines.set(spec.id, (await this.nodes.boot(`${this.#subnet}.${++this.#hosts}`, userData)).address);
        }
        await this.client.patch(MACHINE_REQUEST, place, { metadata: { finalizers: ['example.com/machine'] } });
        const ready = { type: 'Ready', status: 'True', reason: 'Running', lastTransitionTime: '2026-01-01T00:00:00Z' };
        const address = this.machines.get(spec.id)!;
        const ipAddress = spec.publicAddress ? address.replace('127.70.', '127.73.') : address;
        if (spec.publicAddress) this.nodes.at(address)!.privateAddress = ipAddress;
        const running = {
          phase: 'Running',
          providerID: spec.id,
          ipAddress,
          publicAddress: spec.publicAddress && address,
        };
        await this.client.patchStatus(MACHINE_REQUEST, place, { ...running, conditions: [ready] });
      }
    }
  }

  lose(id: string) {
    this.nodes.at(this.machines.get(id) ?? '')?.stop();
    this.machines.delete(id);
    this.deleted.push(id);
  }

  /** As when the temporary cluster is made again: only the spec and the Secret are left. */
  async forget() {
    for (const { metadata } of await this.requests()) {
      await this.client.patch(MACHINE_REQUEST, metadata, { metadata: { finalizers: null } });
      await this.client.delete(MACHINE_REQUEST, metadata);
    }
    await this.client.patchStatus(BOOTSTRAP, { name: this.name, namespace }, null as any);
  }

  controller({ isTemporary = true } = {}) {
    const log = jsonLogger({ write: (line) => this.logged.push(line) }, 'debug');
    return bootstrapController({
      client: this.client,
      log,
      env: labEnv,
      ...(isTemporary && { bootstraps: this.name }),
    });
  }

  /** One pass, by default of a process that has just started. Gives the status afterwards. */
  async pass(controller = this.controller(), signal = new AbortController().signal) {
    await controller.reconcile(`${namespace}/${this.name}`, signal);
    return this.status();
  }

  /** Takes turns with the provider until the Ready condition has this reason. */
  until(reason: string, { isTemporary = true } = {}) {
    const turn = async () => {
      await this.provide();
      const status = await this.pass(this.controller({ isTemporary }));
      expect(status.conditions[0], status.conditions[0].message).toMatchObject({ reason });
      return status;
    };
    return eventually(turn, { interval: 100, timeout: 40_000 });
  }
}
