// Stand-ins for Talos machines, which the real talosctl talks to. Each test file takes its own range of 127.x.y.z.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Server, ServerCredentials, status } from '@grpc/grpc-js';
import { parseAllDocuments } from 'yaml';
import { validateConfig } from '../../../controllers/talos/talosctl.js';
import { labProgram } from '../lab/install.js';
import { output } from '../lab/processes.js';
import { Sandbox } from '../lab/sandbox.js';
import { MACHINE_SERVICE } from './protocol.js';

export interface TalosNodesOptions {
  /** What `talosctl kubeconfig` gets. */
  kubeconfig?: string;
  /** What `talosctl etcd snapshot` gets. talosctl opens it, so it must be a real one. */
  snapshot?: () => Buffer | Promise<Buffer>;
  /** Whether a node checks each configuration with talosctl, which takes time. @default true */
  validates?: boolean;
  /** A kubelet would register its Node now. */
  onJoin?: (node: StandInNode) => unknown;
  /** Awaited once a call has had its effect, before the reply. If it throws, the reply is lost. */
  onCall?: (call: string, node: StandInNode) => unknown;
}

const refusal = (code: status, message: string) => Object.assign(new Error(message), { code });
const decode = (pem: string) => atob(pem).replaceAll('ED25519 PRIVATE KEY', 'PRIVATE KEY');

/** The machines of one network. */
export class TalosNodes {
  /** Every machine that was ever booted, the stopped ones too. */
  readonly all: StandInNode[] = [];
  readonly sandbox = new Sandbox('talos');

  constructor(readonly options: TalosNodesOptions = {}) {}

  /** A new machine, in maintenance mode unless it is given user data. It replaces one at the same address. */
  async boot(address: string, userData?: string) {
    if (!address.startsWith('127.')) throw new Error(`${address} is not a loopback address`);
    this.at(address)?.stop();
    const node = new StandInNode(address, this);
    this.all.push(node);
    if (userData) await node.accept(userData);
    await node.start();
    return node;
  }

  at(address: string) {
    return this.all.findLast((node) => node.address === address);
  }

  /** Those that were ever sent a Bootstrap call. */
  get bootstrapped() {
    return this.all.filter(({ calls }) => calls.includes('Bootstrap'));
  }

  async stop() {
    for (const node of this.all) node.stop();
    await this.sandbox.close();
  }
}

export class StandInNode {
  readonly machineId = randomUUID().replaceAll('-', '');
  /** The name of each call that it has received. */
  readonly calls: string[] = [];
  /** As it was sent. `config` is its main document. */
  configText?: string;
  config?: any;
  hostname?: string;
  hasEtcd = false;
  /** Set it to make `address` a cloud's public one, which the node itself cannot reach. */
  privateAddress?: string;
  /** Set these to make it slow or sick. */
  isTimeInSync = true;
  joinsEtcd = true;
  isEtcdHealthy = true;
  #server?: Server;
  #isOn = false;
  #hasJoined = false;
  #work: Promise<unknown> = Promise.resolve();

  constructor(
    readonly address: string,
    private readonly network: TalosNodes,
  ) {}

  get isControlPlane() {
    return this.config?.machine.type === 'controlplane';
  }

  async accept(text: string) {
    const { options, sandbox } = this.network;
    try {
      if (options.validates !== false) await validateConfig(text, 'metal', { env: sandbox.env });
    } catch (error: any) {
      throw refusal(status.INVALID_ARGUMENT, error.message);
    }
    const [main, ...others] = parseAllDocuments(text).map((document) => document.toJS());
    this.configText = text;
    this.config = main;
    this.hostname = main.machine.network?.hostname ?? others.find(({ kind }) => kind === 'HostnameConfig')?.hostname;
  }

  /** Powers it on. */
  async start() {
    this.stop();
    this.#isOn = true;
    await this.#advance();
    await this.#wakeOthers();
  }

  stop() {
    this.#isOn = false;
    this.#server?.forceShutdown();
    this.#server = undefined;
  }

  /** A running control-plane node of its own cluster. */
  #sponsor() {
    const authority = this.config?.machine.ca.crt;
    return this.network.all.find((node) => node.#isOn && node.hasEtcd && node.config.machine.ca.crt === authority);
  }

  #wakeOthers() {
    return Promise.all(this.network.all.map((node) => node.#advance()));
  }

  #advance() {
    return (this.#work = this.#work.then(async () => {
      const sponsor = this.#sponsor();
      if (!this.#isOn) return;
      if (sponsor && this.isControlPlane && this.joinsEtcd) this.hasEtcd = true;
      // A worker has no key to sign with, so its API is down until a running cluster gives it a certificate.
      const authority = (this.isControlPlane ? this : sponsor)?.config.machine.ca;
      if (!this.#server && (authority || !this.config)) await this.#listen(authority);
      if (!sponsor || this.#hasJoined) return;
      this.#hasJoined = true;
      await this.network.options.onJoin?.(this);
    }));
  }

  async #listen(authority?: { crt: string; key: string }) {
    const { sandbox } = this.network;
    const signer = authority && [
      ...['-CA', sandbox.write(`${this.machineId}-ca.crt`, decode(authority.crt))],
      ...['-CAkey', sandbox.write(`${this.machineId}-ca.key`, decode(authority.key))],
    ];
    const [key, certificate] = [sandbox.path(`${this.machineId}.key`), sandbox.path(`${this.machineId}.crt`)];
    await output(labProgram('openssl'), [
      ...['req', '-x509', '-days', '7', '-newkey', 'ed25519', '-noenc', '-keyout', key, '-out', certificate],
      ...['-subj', `/CN=${authority ? (this.hostname ?? 'talos') : 'maintenance-service.talos.dev'}`],
      ...['-addext', 'basicConstraints=critical,CA:FALSE', '-addext', `subjectAltName=IP:${this.address}`],
      ...(signer ?? []),
    ]);
    if (!this.#isOn) return;
    const pair = { private_key: readFileSync(key), cert_chain: readFileSync(certificate) };
    const roots = authority ? Buffer.from(decode(authority.crt)) : null;
    const server = (this.#server = new Server());
    const handlers = Object.entries(MACHINE_SERVICE).map(([name, { responseStream }]) => [
      name,
      (call: any, reply: any) =>
        this.#handle(name, call, !authority).then(
          (answer) => (responseStream ? call.write(answer, () => call.end()) : reply(null, answer)),
          (error) => (responseStream ? call.emit('error', error) : reply(error)),
        ),
    ]);
    server.addService(MACHINE_SERVICE, Object.fromEntries(handlers));
    await new Promise((resolve, reject) =>
      server.bindAsync(`${this.address}:50000`, ServerCredentials.createSsl(roots, [pair], !!authority), (error) =>
        error ? reject(error) : resolve(undefined),
      ),
    );
  }

  async #handle(name: string, { request, metadata }: any, isMaintenance: boolean) {
    // A control plane dials the node that a call names, even if that is itself.
    const [named] = metadata.get('nodes');
    if (!isMaintenance && named !== (this.privateAddress ?? this.address))
      throw refusal(status.UNAVAILABLE, `dial tcp ${named}:50000: i/o timeout`);
    this.calls.push(name);
    if (isMaintenance && name !== 'ApplyConfiguration') {
      throw refusal(status.UNIMPLEMENTED, 'API is not implemented in maintenance mode');
    }
    const answer = await this.#answer(name, request);
    try {
      await this.network.options.onCall?.(name, this);
      return answer;
    } finally {
      if (isMaintenance) this.#reboot();
    }
  }

  /** Once the reply has left. */
  #reboot() {
    const server = this.#server;
    setImmediate(() =>
      server?.tryShutdown(() => {
        if (this.#server === server) void this.start();
      }),
    );
  }

  async #answer(name: string, request: any): Promise<object> {
    const metadata = { hostname: this.address };
    switch (name) {
      case 'ApplyConfiguration':
        await this.accept(request.data.toString());
        return { messages: [{}] };
      case 'Bootstrap':
        return { messages: [{ metadata: { ...metadata, ...(await this.#bootstrap()) } }] };
      case 'Version':
        return { messages: [{ metadata, version: { tag: 'v1.12.6' } }] };
      case 'ServiceList': {
        const state = this.hasEtcd ? 'Running' : 'Preparing';
        const health = { unknown: !this.hasEtcd, healthy: this.hasEtcd && this.isEtcdHealthy };
        const etcd = { id: 'etcd', state, health, events: { events: [{ msg: state, state, ts: { seconds: 1 } }] } };
        return { messages: [{ metadata, services: this.isControlPlane ? [etcd] : [] }] };
      }
      case 'Read':
        return { bytes: Buffer.from(this.machineId) };
      case 'Kubeconfig':
        return { bytes: await this.#kubeconfigArchive() };
      default:
        return { bytes: await this.network.options.snapshot?.() };
    }
  }

  /** Talos puts a refusal inside a successful reply. */
  async #bootstrap() {
    const refuse = (code: status, name: string, message: string) => ({
      error: `rpc error: code = ${name} desc = ${message}`,
      status: { code, message },
    });
    const tooEarly = (message: string) => refuse(status.FAILED_PRECONDITION, 'FailedPrecondition', message);
    if (!this.isControlPlane) return tooEarly('bootstrap can only be performed on a control plane node');
    if (!this.isTimeInSync) return tooEarly('time is not in sync yet');
    if (this.hasEtcd) return refuse(status.ALREADY_EXISTS, 'AlreadyExists', 'etcd data directory is not empty');
    this.hasEtcd = true;
    await this.#wakeOthers();
    return {};
  }

  async #kubeconfigArchive() {
    const { sandbox, options } = this.network;
    const archive = sandbox.path(`${randomUUID()}.tgz`);
    sandbox.write('kubeconfig', options.kubeconfig ?? '');
    await output('tar', ['-czf', archive, 'kubeconfig'], { cwd: sandbox.folder });
    return readFileSync(archive);
  }
}
