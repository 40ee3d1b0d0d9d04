import { Command, Option } from 'clipanion';
import type { Operation } from '../../gitops/operations/operation.js';
import { ChangeCommand } from '../change-command.js';
import { GetResourceCommand, IntentViewCommand } from '../view-command.js';
import { ProviderValidate } from './provider-validate.js';

const category = 'Providers';

class ProviderList extends IntentViewCommand {
  static override paths = [
    ['provider', 'list'],
    ['provider', 'ls'],
  ];
  static override usage = Command.Usage({
    category,
    description: 'List the places where machines can run',
    examples: [['As data', '$0 provider list -o json']],
  });

  protected async run(): Promise<void> {
    const { resources, clusters } = await this.fleet();
    const providers = resources.all('ProviderConfig').map((provider) => ({
      name: provider.metadata.name,
      type: provider.spec.type,
      team: provider.spec.scope?.teamRef?.name,
      kubernetesVersions: [
        ...new Set(provider.spec.images?.flatMap(({ kubernetesVersion }) => kubernetesVersion ?? [])),
      ],
      clusters: clusters.filter(({ cluster }) => cluster.provider === provider).length,
    }));
    await this.printer.list(
      providers,
      {
        NAME: ({ name }) => name,
        PROVIDER: ({ type }) => type,
        TEAM: ({ team }) => team,
        'IMAGES FOR': ({ kubernetesVersions }) => kubernetesVersions.join(','),
        CLUSTERS: ({ clusters }) => clusters,
      },
      'No providers. Propose one with `butleradm provider create --from-file FILE`.',
    );
  }
}

class ProviderGet extends GetResourceCommand {
  static override paths = [['provider', 'get']];
  static override usage = Command.Usage({
    category,
    description: 'Print a ProviderConfig',
    examples: [['To edit it', '$0 provider get lab > lab.yaml']],
  });
  protected readonly kind = 'ProviderConfig';
}

abstract class SaveProviderCommand extends ChangeCommand {
  name = Option.String({ required: false });
  file = Option.String('-f,--from-file', { required: true, description: 'A ProviderConfig, or - for standard input' });
  protected abstract readonly verb: 'create' | 'update';

  protected async operation(): Promise<Operation> {
    const [{ saveProvider }, { readSourceFiles }] = await Promise.all([
      import('../../gitops/operations/providers.js'),
      import('../input.js'),
    ]);
    return saveProvider(this.verb, await readSourceFiles([this.file], this.context), this.name);
  }
}

class ProviderCreate extends SaveProviderCommand {
  static override paths = [['provider', 'create']];
  static override usage = Command.Usage({
    category,
    description: 'Propose a new provider',
    examples: [['From a file', '$0 provider create --from-file lab.yaml']],
  });
  protected readonly verb = 'create';
}

class ProviderUpdate extends SaveProviderCommand {
  static override paths = [['provider', 'update']];
  static override usage = Command.Usage({
    category,
    description: "Propose a change to a provider's settings",
    examples: [['See first which machines it would replace', '$0 provider update lab --from-file lab.yaml --dry-run']],
  });
  protected readonly verb = 'update';
}

class ProviderDelete extends ChangeCommand {
  static override paths = [['provider', 'delete']];
  static override usage = Command.Usage({
    category,
    description: 'Propose removing a provider that no cluster uses',
    examples: [['Remove lab', '$0 provider delete lab']],
  });
  name = Option.String();

  protected async operation(): Promise<Operation> {
    return (await import('../../gitops/operations/providers.js')).deleteProvider(this.name);
  }
}

export const providerCommands = [
  ProviderList,
  ProviderGet,
  ProviderCreate,
  ProviderUpdate,
  ProviderDelete,
  ProviderValidate,
];
