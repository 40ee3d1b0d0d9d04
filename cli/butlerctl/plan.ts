import { Command, Option } from 'clipanion';
import { planWorkingTree } from '../../gitops/gate/working-tree.js';
import { diffOption } from '../base/command.js';
import { FleetCommand } from '../base/fleet-command.js';
import { printReview } from '../print/plan.js';

class Plan extends FleetCommand {
  static override paths = [['plan']];
  static override usage = Command.Usage({
    category: 'The working tree',
    description: "Show what merging the working tree's intent would do",
    examples: [
      ['Against the base branch', '$0 plan'],
      ['As data', '$0 plan --base origin/main -o json'],
    ],
  });
  override diff = diffOption();
  base = Option.String('--base', {
    description: 'The commit to merge into. Default: the base branch, as last fetched',
  });

  protected async run(): Promise<number> {
    return printReview(this.printer, await planWorkingTree(this.workspace(), this.base));
  }
}

export const commands = [Plan];
