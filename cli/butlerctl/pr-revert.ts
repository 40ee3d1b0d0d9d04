import { Option } from 'clipanion';
import { revertChange } from '../../gitops/history/revert.js';
import { ResourceCommands } from '../base/resource-commands.js';

export const commands = [
  new ResourceCommands('pr', 'Proposals').change('revert', {
    description: "Propose undoing a merged change, on today's base",
    details:
      'It says what cannot come back, such as a Kubernetes version or a deleted cluster. It never removes a cluster.',
    examples: [
      ['By its pull request', '$0 pr revert 12'],
      ['By its commit', '$0 pr revert 3f6c1a5 --dry-run'],
    ],
    flags: () => ({ change: Option.String({ name: 'number or commit' }) }),
    operation(flags) {
      const workspace = flags.workspace();
      return revertChange(workspace, flags.change, flags.local ? workspace.tree : undefined);
    },
  }),
];
