import { Option } from 'clipanion';
import { apply } from '../../gitops/operations/apply.js';
import { ResourceCommands } from '../base/resource-commands.js';
import { readSourceFiles } from '../input/files.js';
import { namespaceOf } from '../input/options.js';

export const commands = [
  new ResourceCommands('', 'Clusters').change('apply', {
    description: 'Propose the resources in a file, new or changed',
    examples: [['Propose a cluster with its addons', '$0 apply -f shop.yaml']],
    flags: () => ({
      files: Option.Array('-f,--filename', {
        required: true,
        description: 'A file, a folder, or - for standard input',
      }),
      namespace: Option.String('-n,--namespace,--team', { description: 'For clusters and addons that name none' }),
    }),
    operation: async (flags) =>
      apply({ files: await readSourceFiles(flags.files, flags.context), namespace: namespaceOf(flags) }),
  }),
];
