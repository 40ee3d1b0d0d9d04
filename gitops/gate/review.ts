import { isReleased } from '../../apps/intent.js';
import { qualifiedName } from '../../crds/kinds.js';
import { tidy, type Diagnostic } from '../diagnostic.js';
import { CommitTree } from '../git/commit-tree.js';
import { RENDERED_FOLDER, type Snapshot } from '../layout.js';
import { withPoolsBehind } from '../plan/behind.js';
import { computePlan, intentChanges } from '../plan/compute.js';
import { diffRendered } from '../plan/rendered-diff.js';
import { acceptedTextRule } from './accepted-text.js';
import { addonVersionRule } from './addon-versions.js';
import { addressRule } from './addresses.js';
import { authorRule } from './author.js';
import { baselineOf, restoredBase } from './baseline.js';
import { renewalRule } from './certificates.js';
import { chartRepositoryRule } from './chart-repositories.js';
import { editFaults } from './files.js';
import { revisionRule } from './profiles.js';
import { secretRule } from './secrets.js';
import { tombstoneRule } from './tombstones.js';
import { quotaRule, sizeRule } from './quota.js';
import { definitionRule, releaseRule } from './releases.js';
import { usageRule } from './usage.js';
import { collateralRule } from './collateral.js';
import { deletionRule, poolRemovalRule } from './deletion.js';
import { idleAnnotationRule } from './idle-annotations.js';
import { immutableRule, unknownClusterRule } from './immutable.js';
import { importedVersionRule } from './imported.js';
import { excuseRule, keptTemplateRule } from './kept-templates.js';
import { leaverRule } from './leavers.js';
import { loadBalancerRule } from './load-balancers.js';
import { managementRule } from './management.js';
import { installationRule } from './installation.js';
import { moveRule } from './moves.js';
import { offenceRule } from './offences.js';
import { unknownClusters, type ChangeUnderReview, type Rule } from './rule.js';
import { versionRule } from './versions.js';
import { pausedRule } from './waves.js';
import { heldClusters } from '../plan/pause.js';
import { pauseRule, replacementRule, restartRule } from './interventions.js';

const rules: readonly Rule[] = [
  unknownClusterRule,
  deletionRule,
  tombstoneRule,
  revisionRule,
  loadBalancerRule,
  idleAnnotationRule,
  poolRemovalRule,
  moveRule,
  immutableRule,
  managementRule,
  versionRule,
  importedVersionRule,
  addonVersionRule,
  renewalRule,
  pauseRule,
  restartRule,
  replacementRule,
  releaseRule,
  definitionRule,
  installationRule,
  collateralRule,
  pausedRule,
  excuseRule,
  acceptedTextRule,
  offenceRule,
  keptTemplateRule,
  usageRule,
  quotaRule,
  sizeRule,
  addressRule,
  secretRule,
  leaverRule,
  chartRepositoryRule,
  authorRule,
];

interface ReviewInput extends Omit<ChangeUnderReview, 'diff' | 'plan'> {
  readonly base: Snapshot;
}

export interface Review extends ChangeUnderReview, ReviewInput {
  /** The change is refused if any is an error. Its plan holds all the same. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Plans a valid change, and judges it against its base. */
export async function review(input: ReviewInput): Promise<Review> {
  const { base, after, rendered } = input;
  const diff = await diffRendered(base, rendered);
  // In a working tree, intent that is ahead of rendered/ is only an edit under way.
  const hasLostCluster = base instanceof CommitTree && unknownClusters(input.before, diff).length > 0;
  const before = await (hasLostCluster ? restoredBase : baselineOf)(base, input.before, after);
  const isNewFleet = before.source.files.size === 0 && (await base.list(RENDERED_FOLDER)).length === 0;
  const settings = {
    before: isNewFleet ? undefined : before.fleet.intent.settings,
    after: after.fleet.intent.settings,
  };
  const released = after.fleet.intent.resources.filter(isReleased).map(({ metadata }) => qualifiedName(metadata));
  const held = base instanceof CommitTree ? await heldClusters(base, rendered, diff) : undefined;
  const computed = computePlan(diff, settings, released, held);
  const plan = {
    ...computed,
    changes: withPoolsBehind(computed.changes, after.fleet),
    ...intentChanges(before.fleet, after.fleet),
  };
  const change = { ...input, before, diff, plan };
  // Warnings about files that the change leaves alone are other people's business.
  const isEdited = ({ file }: Diagnostic): boolean =>
    !after.source.files.get(file)?.equals(before.source.files.get(file) ?? Buffer.alloc(0));
  return {
    ...change,
    diagnostics: tidy([
      ...after.diagnostics.filter(isEdited),
      ...(await editFaults(base, before.source.files, after.source.files, rendered)),
      ...rules.flatMap((rule) => [...rule(change)]),
    ]),
  };
}
