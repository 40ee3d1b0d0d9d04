import { Command, Option } from 'clipanion';
import { quotaOf } from '../../gitops/listings.js';
import { findResource } from '../../gitops/operations/find.js';
import { IntentViewCommand } from '../base/view-command.js';
import { allNamespacesOption, namespaceOf } from '../input/options.js';
import { describeQuotas } from '../print/quota.js';

class Quota extends IntentViewCommand {
  static override paths = [['quota']];
  static override usage = Command.Usage({
    category: 'Clusters',
    description: 'Show what teams use, against their limits',
    examples: [
      ["One team's", '$0 quota --team payments'],
      ["Every team's, as data", '$0 quota -A -o json'],
    ],
  });
  name = Option.String({ name: 'team', required: false });
  namespace = Option.String('-n,--namespace,--team', { description: 'The team. Default: your default team, else all' });
  allNamespaces = allNamespacesOption();

  protected async run(): Promise<void> {
    const { fleet } = (await this.view()).loaded;
    const name = this.name ?? namespaceOf(this);
    const teams = name ? [findResource(fleet, 'Team', name)] : fleet.resources.all('Team');
    if (teams.length === 0) this.printer.notice('No teams, and only teams have quotas.');
    const quotas = teams.map((team) => quotaOf(team, fleet));
    this.printer.result(quotas, () => describeQuotas(quotas));
  }
}

export const commands = [Quota];
