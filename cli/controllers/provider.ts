import { Command, Option } from 'clipanion';
import * as t from 'typanion';
import { runMachineController } from '../../controllers/machines/index.js';
import { PROVIDER_TYPES } from '../../crds/provider-config.js';
import { UsageMistake } from '../../lib/errors.js';
import { ControllerCommand, secondsOf, type Program } from '../base/controller-command.js';

class Run extends ControllerCommand {
  static override paths = [Command.Default];
  static override usage = Command.Usage({
    description: "Create and delete the management cluster's virtual machines",
    details: 'It takes the MachineRequests of one type of provider, and stops cleanly on SIGTERM.',
    examples: [
      ['In a pod', '$0 --type proxmox --listen :8080'],
      ['From a workstation', '$0 --type aws --kubeconfig management.yaml'],
    ],
  });

  type = Option.String('--type', {
    description: `Required: ${PROVIDER_TYPES.join(', ')}`,
    validator: t.isEnum(PROVIDER_TYPES),
  });
  pollInterval = Option.String('--poll-interval', '5s', {
    description: 'How often to ask about a machine that is being created or deleted. Default: 5s',
  });

  protected program(): Program {
    if (!this.type) throw new UsageMistake(`pass --type, with one of ${PROVIDER_TYPES.join(', ')}`);
    const pollSeconds = secondsOf('--poll-interval', this.pollInterval, 3600);
    const own = { lease: this.lease, type: this.type, pollSeconds };
    return (options, signal) => runMachineController({ ...options, ...own }, signal);
  }
}

export const commands = [Run];
