import { Option } from 'clipanion';
import { listProviders } from '../../gitops/listings.js';
import { findResource } from '../../gitops/operations/find.js';
import { deleteProvider, saveProvider } from '../../gitops/operations/providers.js';
import { nameArgument, ResourceCommands } from '../base/resource-commands.js';
import { readSourceFiles } from '../input/files.js';

const providers = new ResourceCommands('provider', 'Providers');

const providerFlags = () => ({
  name: Option.String({ required: false }),
  file: Option.String('-f,--from-file', { required: true, description: 'A ProviderConfig, or - for standard input' }),
});

export const commands = [
  providers.list({
    description: 'List the places where machines can run',
    examples: [['As data', '$0 provider list -o json']],
    items: ({ fleet }) => listProviders(fleet),
    columns: {
      NAME: ({ name }) => name,
      PROVIDER: ({ type }) => type,
      TEAM: ({ team }) => team,
      'IMAGES FOR': ({ kubernetesVersions }) => kubernetesVersions.join(','),
      CLUSTERS: ({ clusters }) => clusters,
    },
    whenEmpty: 'No providers. Propose one with `butleradm provider create --from-file FILE`.',
  }),
  providers.get({
    description: 'Print a ProviderConfig',
    examples: [['To edit it', '$0 provider get lab > lab.yaml']],
    flags: nameArgument,
    find: ({ fleet }, { name }) => findResource(fleet, 'ProviderConfig', name),
  }),
  providers.change('create', {
    description: 'Propose a new provider',
    examples: [['From a file', '$0 provider create --from-file lab.yaml']],
    flags: providerFlags,
    operation: async ({ name, file, context }) => saveProvider('create', await readSourceFiles([file], context), name),
  }),
  providers.change('update', {
    description: "Propose a change to a provider's settings",
    examples: [['See first which machines it would replace', '$0 provider update lab --from-file lab.yaml --dry-run']],
    flags: providerFlags,
    operation: async ({ name, file, context }) => saveProvider('update', await readSourceFiles([file], context), name),
  }),
  providers.change('delete', {
    description: 'Propose removing a provider that no cluster uses',
    examples: [['Remove lab', '$0 provider delete lab']],
    flags: nameArgument,
    operation: ({ name }) => deleteProvider(name),
  }),
];
