import type * as z from 'zod';
import { defineKind } from './kind.js';
import { tenantCluster } from './tenant-cluster.js';

const cluster = tenantCluster.spec;
const { controlPlane, networking } = cluster.shape;

const spec = cluster
  .omit({ profile: true, teamRef: true, state: true, expiresAt: true, templates: true, imported: true })
  .omit({ paused: true, restarts: true, replacements: true })
  .extend({
    controlPlane: controlPlane
      .unwrap()
      .omit({ address: true, certificatesIssuedAfter: true })
      .optional()
      .describe('The control plane.'),
    networking: networking
      .unwrap()
      .pick({ podCIDR: true, serviceCIDR: true, lbPoolSize: true })
      .optional()
      .describe('Its networks.'),
  });
export type ClusterProfileSpec = z.output<typeof spec>;

const lacking = (part: z.ZodObject, whole: z.ZodObject, prefix = ''): string[] =>
  Object.keys(whole.shape).flatMap((key) => (key in part.shape ? [] : [prefix + key]));

/** The fields of a cluster's spec that no two clusters can share. */
export const PER_CLUSTER_FIELDS = [
  ...lacking(spec, cluster),
  ...lacking(spec.shape.controlPlane.unwrap(), controlPlane.unwrap(), 'controlPlane.'),
  ...lacking(spec.shape.networking.unwrap(), networking.unwrap(), 'networking.'),
];

const common = { shortNames: [], scope: 'Team', columns: {}, spec } as const;

export const clusterProfile = defineKind({
  ...common,
  description: 'Settings that clusters share. An edit reaches a cluster only when a rollout moves it there.',
  plural: 'clusterprofiles',
});

export const clusterProfileRevision = defineKind({
  ...common,
  description:
    "A profile as it once was, or the defaults that a team's clusters have pinned. Butler writes it, and it never changes.",
  plural: 'clusterprofilerevisions',
});
