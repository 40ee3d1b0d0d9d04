import { Option } from 'clipanion';
import * as t from 'typanion';
import { parseListenAddress } from '../../controllers/runtime/endpoints.js';
import { jsonLogger, LOG_LEVELS } from '../../controllers/runtime/log.js';
import type { ProgramOptions } from '../../controllers/runtime/manager.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { KubeClient, KubeConfigError } from '../../kube/index.js';
import { ButlerError, UsageMistake } from '../../lib/errors.js';
import { DURATION, toSeconds } from '../../lib/units.js';
import { ButlerCommand } from './command.js';

export function secondsOf(flag: string, written: string, most = Infinity): number {
  const seconds = DURATION.test(written) ? toSeconds(written) : 0;
  if (seconds > most) throw new UsageMistake(`${flag} takes at most ${most}s, not ${written}`);
  if (seconds > 0) return seconds;
  throw new UsageMistake(`${flag} takes a duration such as 30s or 1h30m, not ${JSON.stringify(written)}`);
}

/** Runs until the signal aborts. */
export type Program = (options: ProgramOptions, signal: AbortSignal) => Promise<void>;

/** A program that runs in the management cluster, and stops cleanly on SIGTERM. */
export abstract class DaemonCommand extends ButlerCommand {
  kubeconfig = Option.String('--kubeconfig', {
    description: "Default: KUBECONFIG, ~/.kube/config, then the pod's account",
  });
  kubeContext = Option.String('--context', { description: "Default: the kubeconfig's current context" });
  listen = Option.String('--listen', '127.0.0.1:8080', {
    description: 'Where to serve /healthz, /readyz and /metrics. Default: 127.0.0.1:8080',
  });
  logLevel = Option.String('--log-level', {
    description: 'debug, info, warn or error. Default: info',
    validator: t.isEnum(LOG_LEVELS),
  });

  /** Checks the program's own flags, before anything is read or dialled. */
  protected abstract program(): Program;

  protected async run(): Promise<void> {
    const listen = parseListenAddress(this.listen);
    if (!listen) throw new UsageMistake(`--listen takes HOST:PORT or :PORT, not ${JSON.stringify(this.listen)}`);
    const program = this.program();
    const log = jsonLogger(this.context.stderr, this.logLevel);
    // A second signal finds no handler, and ends the process at once.
    const stop = new AbortController();
    for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stop.abort());
    try {
      const client = await KubeClient.load({ path: this.kubeconfig, context: this.kubeContext });
      await program({ client, log, listen }, stop.signal);
    } catch (error) {
      if (error instanceof KubeConfigError) {
        throw new ButlerError(error.message, "pass the management cluster's kubeconfig with --kubeconfig");
      }
      const { syscall, message } = error as NodeJS.ErrnoException;
      throw syscall === 'listen' || syscall === 'getaddrinfo'
        ? new ButlerError(message, 'choose another address with --listen')
        : error;
    } finally {
      stop.abort();
    }
  }
}

export abstract class ControllerCommand extends DaemonCommand {
  leaderElect = Option.Boolean('--leader-elect', true, {
    description: 'Write only while holding the Lease. Default: on',
  });
  leaseNamespace = Option.String('--lease-namespace', SYSTEM_NAMESPACE, {
    description: `Default: ${SYSTEM_NAMESPACE}`,
  });
  leaseDuration = Option.String('--lease-duration', '30s', {
    description: 'How long to wait for a silent leader. Default: 30s',
  });

  protected get lease(): ProgramOptions['lease'] {
    const seconds = secondsOf('--lease-duration', this.leaseDuration, 3600);
    return this.leaderElect ? { namespace: this.leaseNamespace, seconds } : undefined;
  }
}
