import { Command, Option } from 'clipanion';
import { runBootstrapController } from '../../controllers/bootstrap/index.js';
import { ControllerCommand, secondsOf, type Program } from '../base/controller-command.js';

class Run extends ControllerCommand {
  static override paths = [Command.Default];
  static override usage = Command.Usage({
    description: "Keep the management cluster's machines as its ClusterBootstrap says",
    details:
      'It adds workers, and drains and removes them. It needs talosctl, and stops cleanly on SIGTERM. To make a management cluster, use `butleradm bootstrap`.',
    examples: [
      ['In a pod', '$0 --listen :8080'],
      ['From a workstation', '$0 --kubeconfig management.yaml'],
    ],
  });

  pollInterval = Option.String('--poll-interval', '5s', {
    description: 'How often to look at a machine that is joining or leaving. Default: 5s',
  });

  protected program(): Program {
    const pollSeconds = secondsOf('--poll-interval', this.pollInterval, 3600);
    const own = { lease: this.lease, env: this.context.env, pollSeconds };
    return (options, signal) => runBootstrapController({ ...options, ...own }, signal);
  }
}

export const commands = [Run];
