import { Command, Option } from 'clipanion';
import { runStatusController } from '../../controllers/status/index.js';
import { ControllerCommand, secondsOf, type Program } from '../base/controller-command.js';

class Run extends ControllerCommand {
  static override paths = [Command.Default];
  static override usage = Command.Usage({
    description:
      'Keep the status of clusters, addons and teams current, and sign the certificates of people who sign in',
    details:
      'It runs in the management cluster, deletes only the machines that a merged change names, and stops cleanly on SIGTERM.',
    examples: [
      ['In a pod', '$0 --listen :8080'],
      ['From a workstation', '$0 --kubeconfig management.yaml'],
    ],
  });

  provisioningTimeout = Option.String('--provisioning-timeout', {
    description: 'How long a new cluster may take before it is Failed. Default: 1h',
  });
  checkKubeconfigs = Option.Boolean('--check-kubeconfigs', false, {
    description:
      "Warn before a cluster's admin kubeconfig expires, and ask one that is not ready why. Needs the right to read those Secrets",
  });

  protected program(): Program {
    const timeout = this.provisioningTimeout;
    const own = {
      lease: this.lease,
      provisioningTimeoutSeconds: timeout === undefined ? undefined : secondsOf('--provisioning-timeout', timeout),
      checksKubeconfigs: this.checkKubeconfigs,
    };
    return (options, signal) => runStatusController({ ...options, ...own }, signal);
  }
}

export const commands = [Run];
