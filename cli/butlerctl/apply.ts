import { Command, Option } from 'clipanion';
import { apply } from '../../gitops/operations/apply.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { ChangeCommand } from '../base/change-command.js';
import { readSourceFiles } from '../input/files.js';
import { namespaceOf } from '../input/options.js';

class Apply extends ChangeCommand {
  static override paths = [['apply']];
  static override usage = Command.Usage({
    category: 'Clusters',
    description: 'Propose the resources in a file, new or changed',
    examples: [['Propose a cluster with its addons', '$0 apply -f shop.yaml']],
  });
  files = Option.Array('-f,--filename', { required: true, description: 'A file, a folder, or - for standard input' });
  namespace = Option.String('-n,--namespace,--team', { description: 'For clusters and addons that name none' });

  protected async operation(): Promise<Operation> {
    return apply({ files: await readSourceFiles(this.files, this.context), namespace: namespaceOf(this) });
  }
}

export const commands = [Apply];
