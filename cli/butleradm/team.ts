import { Command, Option } from 'clipanion';
import { kinds } from '../../crds/kinds.js';
import type { Operation } from '../../gitops/operations/operation.js';
import type { FieldEdit } from '../../gitops/operations/spec-edits.js';
import { ChangeCommand } from '../change-command.js';
import { asGibibytes, asList, asNumber, asReference, editsOf, requireSome, textOption } from '../spec-flags.js';
import { GetResourceCommand, IntentViewCommand } from '../view-command.js';

const category = 'Teams';

class TeamList extends IntentViewCommand {
  static override paths = [
    ['team', 'list'],
    ['team', 'ls'],
  ];
  static override usage = Command.Usage({
    category,
    description: 'List the teams',
    examples: [['As data', '$0 team list -o json']],
  });

  protected async run(): Promise<void> {
    const { quotaOf } = await import('../print/quota.js');
    const fleet = await this.fleet();
    const teams = fleet.resources.all('Team').map((team) => {
      const { status, amounts } = quotaOf(team, fleet);
      const { displayName, access } = team.spec;
      return {
        name: team.metadata.name,
        displayName,
        members: access?.users?.length ?? 0,
        groups: access?.groups?.length ?? 0,
        clusters: amounts.find(({ measure, provider }) => measure === 'clusters' && !provider)?.used,
        quota: status,
      };
    });
    await this.printer.list(
      teams,
      {
        NAME: ({ name }) => name,
        'DISPLAY NAME': ({ displayName }) => displayName,
        MEMBERS: ({ members }) => members,
        GROUPS: ({ groups }) => groups,
        CLUSTERS: ({ clusters }) => clusters,
        QUOTA: ({ quota }) => quota,
      },
      'No teams. Propose one with `butleradm team create NAME`.',
    );
  }
}

class TeamGet extends GetResourceCommand {
  static override paths = [['team', 'get']];
  static override usage = Command.Usage({
    category,
    description: 'Print a Team, with its members and limits',
    examples: [['Who is in payments', '$0 team get payments']],
  });
  protected readonly kind = 'Team';
}

abstract class SaveTeamCommand extends ChangeCommand {
  name = Option.String();
  displayName = textOption('--display-name', 'Its name for people');
  about = textOption('--description', 'What it does');
  provider = textOption('--provider', 'Where its clusters run unless they say otherwise');
  maxClusters = textOption('--max-clusters', 'The most clusters');
  maxNodesPerCluster = textOption('--max-nodes-per-cluster', 'The most workers in one cluster');
  maxNodes = textOption('--max-nodes', 'The most workers in all clusters');
  maxCpu = textOption('--max-cpu', 'The most virtual CPUs');
  maxMemory = textOption('--max-memory', 'The most memory, such as 512Gi');
  maxStorage = textOption('--max-storage', 'The most root disk, such as 4Ti');
  maxAddresses = textOption('--max-addresses', 'The most addresses that its clusters hold');
  allowedVersions = Option.Array('--allowed-versions', { description: 'The only Kubernetes versions or minors' });
  allowedProviders = Option.Array('--allowed-providers', { description: 'The only providers, by name or type' });
  allowedAddons = Option.Array('--allowed-addons', { description: 'The only addons' });
  deniedAddons = Option.Array('--denied-addons', { description: 'Addons that it may not enable' });
  defaultVersion = textOption('--default-k8s-version', 'The version of new clusters');
  defaultWorkers = textOption('--default-workers', 'Workers in a new pool');
  defaultCpu = textOption('--default-cpu', 'Virtual CPUs of a worker');
  defaultMemory = textOption('--default-memory', 'Memory of a worker, such as 16Gi');
  defaultDisk = textOption('--default-disk', 'Root disk of a worker, such as 100Gi');
  defaultAddons = Option.Array('--default-addons', { description: 'Addons that new clusters get' });

  protected edits(): FieldEdit[] {
    return editsOf(kinds.Team.spec, [
      ['--display-name', 'displayName', this.displayName],
      ['--description', 'description', this.about],
      ['--provider', 'providerConfigRef', asReference(this.provider)],
      ['--max-clusters', 'resourceLimits.maxClusters', asNumber(this.maxClusters)],
      ['--max-nodes-per-cluster', 'resourceLimits.maxNodesPerCluster', asNumber(this.maxNodesPerCluster)],
      ['--max-nodes', 'resourceLimits.maxTotalNodes', asNumber(this.maxNodes)],
      ['--max-cpu', 'resourceLimits.maxCPUCores', asNumber(this.maxCpu)],
      ['--max-memory', 'resourceLimits.maxMemory', this.maxMemory],
      ['--max-storage', 'resourceLimits.maxStorage', this.maxStorage],
      ['--max-addresses', 'resourceLimits.maxAddresses', asNumber(this.maxAddresses)],
      ['--allowed-versions', 'resourceLimits.allowedKubernetesVersions', asList(this.allowedVersions)],
      ['--allowed-providers', 'resourceLimits.allowedProviders', asList(this.allowedProviders)],
      ['--allowed-addons', 'resourceLimits.allowedAddons', asList(this.allowedAddons)],
      ['--denied-addons', 'resourceLimits.deniedAddons', asList(this.deniedAddons)],
      ['--default-k8s-version', 'clusterDefaults.kubernetesVersion', this.defaultVersion],
      ['--default-workers', 'clusterDefaults.workerCount', asNumber(this.defaultWorkers)],
      ['--default-cpu', 'clusterDefaults.workerCPU', asNumber(this.defaultCpu)],
      ['--default-memory', 'clusterDefaults.workerMemoryGi', asGibibytes('--default-memory', this.defaultMemory)],
      ['--default-disk', 'clusterDefaults.workerDiskGi', asGibibytes('--default-disk', this.defaultDisk)],
      ['--default-addons', 'clusterDefaults.defaultAddons', asList(this.defaultAddons)],
    ]);
  }
}

class TeamCreate extends SaveTeamCommand {
  static override paths = [['team', 'create']];
  static override usage = Command.Usage({
    category,
    description: 'Propose a new team',
    examples: [['With a quota', '$0 team create payments --display-name Payments --max-clusters 5 --max-nodes 40']],
  });

  protected async operation(): Promise<Operation> {
    return (await import('../../gitops/operations/teams.js')).createTeam(this.name, this.edits());
  }
}

class TeamUpdate extends SaveTeamCommand {
  static override paths = [['team', 'update']];
  static override usage = Command.Usage({
    category,
    description: "Propose a change to a team's limits, defaults or names",
    examples: [
      ['Raise a limit', '$0 team update payments --max-nodes 60'],
      ['Remove one', '$0 team update payments --max-clusters none'],
    ],
  });

  protected async operation(): Promise<Operation> {
    return (await import('../../gitops/operations/teams.js')).updateTeam(this.name, requireSome(this.edits()));
  }
}

class TeamDelete extends ChangeCommand {
  static override paths = [['team', 'delete']];
  static override usage = Command.Usage({
    category,
    description: 'Propose removing a team that has no clusters, with its Secrets',
    examples: [['Remove payments', '$0 team delete payments']],
  });
  name = Option.String();

  protected async operation(): Promise<Operation> {
    return (await import('../../gitops/operations/teams.js')).deleteTeam(this.name);
  }
}

export const teamCommands = [TeamList, TeamGet, TeamCreate, TeamUpdate, TeamDelete];
