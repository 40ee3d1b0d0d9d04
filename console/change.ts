// A change as the pages send it. What is left out is filled in as `butlerctl` does, or stays as it is.
import * as z from 'zod';
import { role } from '../crds/fields.js';
import type { MachineShape } from '../crds/tenant-cluster.js';

const text = z
  .string()
  .max(300)
  .regex(/^\P{Cc}*$/u, 'write one line of text');
const words = text.optional();
/** Text is what was typed in place of a number. */
const count = z.union([z.number(), text]).optional();
const shape = {
  ...{ replicas: count, min: count, max: count, cpu: count },
  ...{ memory: words, disk: words, instanceType: words, image: words },
} satisfies Record<keyof MachineShape | 'replicas' | 'min' | 'max', z.ZodType>;
const about = { namespace: text, name: text };
const labels = z.record(text, text).optional();
const who = { kind: z.enum(['user', 'group']), who: text };
const member = { namespace: text, ...who, identityProvider: words };

/** Only the shape. What the values may be is for the schemas of the fields that they set. */
export const change = z.discriminatedUnion('action', [
  z.strictObject({
    action: z.literal('create'),
    ...{ ...about, profile: words, provider: words, version: words, lbPool: words, lbPoolSize: count },
    controlPlane: z.enum(['hosted', 'standalone']).optional(),
    controlPlaneReplicas: count,
    controlPlaneAddress: words,
    bootstrap: z.enum(['kubeadm', 'talos']).optional(),
    pools: z
      .array(z.strictObject({ name: text, ...shape }))
      .max(50)
      .optional(),
    labels,
  }),
  z.strictObject({ action: z.literal('scale'), ...about, ...shape, pool: words }),
  z.strictObject({ action: z.literal('upgrade'), ...about, version: text, image: words }),
  z.strictObject({
    action: z.literal('add-pool'),
    ...{ ...about, ...shape, pool: text, labels, failureDomain: words },
    taints: z.array(text).optional(),
  }),
  z.strictObject({ action: z.enum(['remove-pool', 'restart']), ...about, pool: text }),
  z.strictObject({ action: z.enum(['delete', 'pause', 'resume']), ...about }),
  z.strictObject({ action: z.literal('replace-machine'), ...about, machine: text }),
  z.strictObject({ action: z.literal('revert'), ...about, commit: z.string().regex(/^[0-9a-f]{40,64}$/) }),
  z.strictObject({
    action: z.literal('enable-addon'),
    ...{ ...about, addon: text, version: words },
    /** YAML. */
    values: z.string().optional(),
    resetsValues: z.boolean().optional(),
  }),
  z.strictObject({ action: z.literal('disable-addon'), ...about, addon: text }),
  z.strictObject({ action: z.literal('grant'), ...about, ...who, role, expiresAt: words }),
  z.strictObject({ action: z.literal('revoke'), ...about, ...who }),
  z.strictObject({ action: z.enum(['add-member', 'change-member']), ...member, role }),
  z.strictObject({ action: z.literal('remove-member'), ...member }),
  z.strictObject({ action: z.literal('steer-rollout'), ...about, verb: z.enum(['pause', 'resume', 'abort']) }),
]);

export type Change = z.output<typeof change>;
export type ChangeOf<Action extends Change['action']> = Change & { action: Action };
export type CreateCluster = ChangeOf<'create'>;
export type PoolShape = z.output<z.ZodObject<typeof shape>>;
