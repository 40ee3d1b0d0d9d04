import type { FleetCluster } from '../../apps/fleet.js';
import { qualifiedName, type Resource } from '../../crds/kinds.js';
import type { LoadedFleet } from '../intent/load.js';
import type { FileChanges } from '../layout.js';
import { IntentDraft } from './draft.js';
import { findLivingCluster, type ClusterSelector } from './find.js';

export interface OperationContext extends LoadedFleet {
  readonly draft: IntentDraft;
  /** What open proposals add or change, as they would have it. */
  readonly proposed: () => Promise<Resource[]>;
}

/** For a fleet that has no repository yet, and so no proposals. */
export const contextOf = (loaded: LoadedFleet): OperationContext => ({
  ...loaded,
  draft: new IntentDraft(loaded),
  proposed: () => Promise.resolve([]),
});

/** Something that a change leaves to be done. */
export interface NextStep {
  readonly reason: string;
  readonly command: string;
}

export interface Summary {
  /** Of the pull request. */
  readonly title: string;
  /** Names the branch. Running a command again on the same topic updates the same pull request. */
  readonly topic: readonly string[];
  /** The clusters that it is about, as `namespace/name`. A plan names none once the change is merged. */
  readonly clusters?: readonly string[];
  /** Lines for the reviewer, on what the plan cannot tell. */
  readonly notes?: readonly string[];
  /** For whoever ran the command, and not for the pull request. */
  readonly nextSteps?: readonly NextStep[];
  /** It carries a platform admin's word, as --replace-machines does. */
  readonly replaceMachines?: boolean;
  /** Changes to files that are neither intent nor rendered. */
  readonly otherFiles?: FileChanges;
}

/** Of an operation on one cluster. Its topic is the verb, the cluster, and then any `details`. */
export function aboutCluster(
  cluster: { namespace: string; name: string },
  title: string,
  [verb, ...details]: [verb: string, ...details: string[]],
): Summary {
  return { title, topic: [verb, cluster.namespace, cluster.name, ...details], clusters: [qualifiedName(cluster)] };
}

/** A change to a fleet's intent. Every front end runs it through the same validation, synthesis and plan. */
export interface Operation {
  (context: OperationContext): Summary | Promise<Summary>;
  /** It brings the fleet up to this tool, so all of rendered/ is synthesized again, and may differ. */
  readonly upgradesTool?: boolean;
  /** It reads no cluster but this one, and can be run twice. So it may be given a fleet without the other teams. */
  readonly cluster?: ClusterSelector;
}

/** An operation on one cluster that is not deleted. */
export const onCluster = (
  cluster: ClusterSelector,
  edit: (context: OperationContext, target: FleetCluster) => Summary | Promise<Summary>,
): Operation =>
  Object.assign((context: OperationContext) => edit(context, findLivingCluster(context, cluster)), { cluster });
