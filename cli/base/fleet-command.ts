import { Option } from 'clipanion';
import { Workspace } from '../../gitops/workspace.js';
import { ButlerCommand, formatOption } from './command.js';

export abstract class WorkspaceCommand extends ButlerCommand {
  repo = Option.String('--repo', { description: 'The fleet. Default: BUTLER_REPO, then this folder or one above' });

  workspace(): Workspace {
    return Workspace.find(this.repo, this.environment);
  }
}

/** Works on a fleet, and prints its result as text, JSON or YAML. */
export abstract class FleetCommand extends WorkspaceCommand {
  override format = formatOption();
}
