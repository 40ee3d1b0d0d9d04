import type * as z from 'zod';
import { labelSelector } from './addons.js';
import * as f from './fields.js';
import { list, object, optional, required, requiredSection, section, text } from './fields.js';
import { defineKind } from './kind.js';

const spec = object({
  goal: requiredSection('What its clusters are moved to. It has exactly one of these fields.', {
    kubernetesVersion: optional(f.version, 'A version of Kubernetes.'),
    addon: section("A version of one of the catalog's addons.", {
      name: required(f.dnsLabel, "The addon's name."),
      version: required(f.chartVersion, 'The chart version.'),
    }),
    image: optional(text, "An image that a provider lists, or latest for each cluster's own provider's."),
    profile: optional(text, 'The present revision of this profile.'),
    set: optional(f.freeform, 'Values, by the name of their field, such as machinePools.default.memory.'),
    templates: optional(f.flag, "Butler's own templates, in place of those that pools keep."),
  }),
  clusterSelector: optional(labelSelector, "Its clusters. Default: all. A team's rollout reaches only that team's."),
  order: section('Stages that run in turn. Default: development, staging, the rest, production.', {
    label: required(f.labelKey, 'The label that tells the stages apart.'),
    values: required(list(f.labelValue), 'Its values, first stage first. Clusters with another come last.'),
  }),
  canaries: optional(list(text), "The clusters that go first, as TEAM/NAME. Default: each stage's smallest."),
  excluded: optional(list(text), 'Clusters that are neither moved nor waited for, as TEAM/NAME.'),
  waveSize: optional(f.countOrPercent, 'Clusters in a wave. Default: 3, or 10 for an addon or with replaceMachines.'),
  soak: optional(f.duration, 'How long a wave must have been healthy before the next. Default: 0s.'),
  progressDeadline: optional(f.duration, 'How long a cluster may be unhealthy before the rollout halts. Default: 2h.'),
  replaceMachines: optional(f.flag, "A platform admin's word for waves that replace machines in more than 3 clusters."),
  ignoreWindows: optional(f.flag, 'Lets its waves merge outside maintenance windows.'),
  paused: optional(f.flag, 'No wave is proposed or merged.'),
  attempt: optional(
    f.integer(1),
    'Counts up when a wave is made again, as after a correction of the profile. Default: 1.',
  ),
  waves: optional(list(list(text)), 'The clusters that each merged wave has moved.'),
});
export type RolloutSpec = z.output<typeof spec>;

export const rollout = defineKind({
  description:
    'A change that is on its way through many clusters. `butleradm rollout` writes it, and removes it at the end.',
  plural: 'rollouts',
  shortNames: [],
  scope: 'Team',
  columns: {},
  spec,
});
