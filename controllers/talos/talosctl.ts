import { isIP } from 'node:net';
import { runTalosctl, TalosError, type RunOptions } from './program.js';

export { TalosError, type RunOptions } from './program.js';

/** An older one writes the secrets to a file named `-`, and gives a Node of Talos 1.12 no host name. */
const OLDEST_MINOR = 12;

export async function requireRecentTalosctl(options?: RunOptions): Promise<void> {
  const [version, minor] = /\bv1\.(\d+)\S*/.exec(await runTalosctl('version', ['--client', '--short'], options)) ?? [];
  if (Number(minor) < OLDEST_MINOR)
    throw new TalosError(`talosctl ${version} is too old: install 1.${OLDEST_MINOR}, which also serves an older Talos`);
}

/** Takes seconds. A bundle for Talos before v1.7 has no RSA key, and takes none. */
export const generateSecrets = (talosVersion: string, options?: RunOptions): Promise<string> =>
  runTalosctl('gen secrets', [`--talos-version=${talosVersion}`, '--output-file=-'], options);

export interface ConfigRequest {
  readonly type: 'controlplane' | 'worker' | 'talosconfig';
  readonly cluster: string;
  readonly endpoint: string;
  readonly secrets: string;
  /** More flags of `talosctl gen config`, without their dashes. */
  readonly flags?: readonly (readonly [name: string, value: string])[];
}

/** The same secrets give the same machine configuration, but a new talosconfig, which is valid for a year. */
export function generateConfig(request: ConfigRequest, options?: RunOptions): Promise<string> {
  const { type, cluster, endpoint, secrets, flags = [] } = request;
  const args = [
    { flag: '--with-secrets', content: secrets },
    ...[`--output-types=${type}`, '--output=-', '--with-docs=false', '--with-examples=false'],
    ...flags.map(([name, value]) => `--${name}=${value}`),
    ...['--', cluster, endpoint],
  ];
  return runTalosctl('gen config', args, options);
}

export async function validateConfig(config: string, mode: 'metal' | 'cloud', options?: RunOptions): Promise<void> {
  await runTalosctl('validate', [{ flag: '--config', content: config }, `--mode=${mode}`], options);
}

export interface NodeAddresses {
  /** Where this process reaches it. */
  readonly address: string;
  /**
   * The one on its interface. A control plane passes each call on to it, and a cloud's firewall would stop one to its
   * public address.
   * @default `address`
   */
  readonly ipAddress?: string;
}

function target({ address, ipAddress = address }: NodeAddresses): string[] {
  // talosctl would read a comma as a second node.
  const invalid = [address, ipAddress].find((each) => !isIP(each));
  if (invalid !== undefined) throw new TalosError(`${JSON.stringify(invalid)} is not an IP address`);
  return [`--endpoints=${address}`, `--nodes=${ipAddress}`];
}

/** For a node in maintenance mode, which has no identity yet and asks for none. */
export async function applyFirstConfig(address: string, config: string, options?: RunOptions): Promise<void> {
  const noIdentity = { flag: '--talosconfig', content: 'contexts: {}\n' };
  const args = ['--insecure', noIdentity, ...target({ address }), { flag: '--file', content: config }];
  await runTalosctl('apply-config', args, options);
}

export interface ServiceState {
  readonly isRunning: boolean;
  readonly isHealthy: boolean;
}

/** One configured node, reached directly: the virtual IP is there only while etcd is. */
export class TalosNode {
  constructor(
    private readonly addresses: NodeAddresses,
    private readonly talosconfig: string,
    private readonly options?: RunOptions,
  ) {}

  get address(): string {
    return this.addresses.address;
  }

  /** The same for as long as the machine keeps its disk. One that is made again has another. */
  async machineId(): Promise<string> {
    const id = (await this.run('read', '/etc/machine-id')).trim();
    if (!id) throw new TalosError(`${this.address} has no machine id yet`, 'FailedPrecondition');
    return id;
  }

  /** Until it is bootstrapped or has joined, etcd is not running but preparing. */
  async etcd(): Promise<ServiceState> {
    const [, state, health] = /^\S+\s+etcd\s+(\S+)\s+(\S+)/m.exec(await this.run('service')) ?? [];
    return { isRunning: state === 'Running', isHealthy: state === 'Running' && health === 'OK' };
  }

  /** Starts a new etcd cluster. It succeeds too if this node has done so before. */
  async bootstrap(): Promise<void> {
    await this.run('bootstrap').catch((error) => {
      if (!(error instanceof TalosError && error.code === 'AlreadyExists')) throw error;
    });
  }

  kubeconfig(): Promise<string> {
    return this.run('kubeconfig', '--merge=false', '--', '-');
  }

  async saveEtcdSnapshot(path: string): Promise<void> {
    await this.run('etcd snapshot', '--', path);
  }

  private async run(command: string, ...args: string[]): Promise<string> {
    const identity = { flag: '--talosconfig', content: this.talosconfig };
    return runTalosctl(command, [identity, ...target(this.addresses), ...args], this.options);
  }
}
