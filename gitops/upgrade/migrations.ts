// Fields that this release asks for and an earlier one assumed. Each is written down as it was assumed.
import { isTombstone, machineGroups, type ProviderConfig } from '../../constructs/cluster/model.js';
import { identityOf } from '../../crds/kinds.js';
import { GENERATED_FOLDER, isUnder } from '../layout.js';
import type { OperationContext } from '../operations/operation.js';

function nameTemplateNode({ fleet, objects, draft }: OperationContext, provider: ProviderConfig): string[] {
  const { templateNode, nodes: [first, ...others] = [] } = provider.spec.proxmox ?? {};
  if (templateNode || others.length === 0) return [];
  const isUsed = fleet.clusters
    .filter(({ cluster }) => cluster.provider.metadata.name === provider.metadata.name && !isTombstone(cluster))
    .some(({ cluster }) => machineGroups(cluster).some(({ group }) => /^\d+$/.test(group.image)));
  if (!isUsed) return [];
  const subject = `ProviderConfig ${provider.metadata.name}`;
  if (isUnder(objects.get(identityOf(provider))?.document.file.path ?? '', GENERATED_FOLDER))
    return [`An app declares ${subject}. Give it proxmox.templateNode there: its machines are cloned from ${first}.`];
  draft.set(provider, ['spec', 'proxmox', 'templateNode'], first);
  return [`${subject} now names ${first} as its templateNode, which its machines are cloned from.`];
}

/** Gives notes for the reviewer. */
export const migrate = (context: OperationContext): string[] =>
  [...context.fleet.providers.values()].flatMap((provider) => nameTemplateNode(context, provider));
