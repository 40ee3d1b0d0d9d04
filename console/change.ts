// A change as the pages send it. What is left out is filled in as `butlerctl` does, or stays as it is.
import * as z from 'zod';
import type { MachineShape } from '../crds/tenant-cluster.js';

const text = z
  .string()
  .max(300)
  .regex(/^\P{Cc}*$/u, 'write one line of text');
const [words, count] = [text.optional(), z.number().optional()];
const shape = {
  ...{ replicas: count, min: count, max: count, cpu: count },
  ...{ memory: words, disk: words, instanceType: words, image: words },
} satisfies Record<keyof MachineShape | 'replicas' | 'min' | 'max', z.ZodType>;
const about = { namespace: text, name: text };

/** Only the shape. What the values may be is for the schemas of the fields that they set. */
export const change = z.discriminatedUnion('action', [
  z.strictObject({
    action: z.literal('create'),
    ...{ ...about, provider: words, version: words, lbPool: words, lbPoolSize: count },
    controlPlane: z.enum(['hosted', 'standalone']).optional(),
    controlPlaneReplicas: count,
    controlPlaneAddress: words,
    bootstrap: z.enum(['kubeadm', 'talos']).optional(),
    pools: z
      .array(z.strictObject({ name: text, ...shape }))
      .max(50)
      .optional(),
    labels: z.record(text, text).optional(),
  }),
  z.strictObject({ action: z.literal('scale'), ...about, ...shape, pool: words }),
  z.strictObject({ action: z.literal('upgrade'), ...about, version: text, image: words }),
  z.strictObject({ action: z.literal('delete'), ...about }),
  z.strictObject({ action: z.literal('enable-addon'), ...about, addon: text, version: words }),
  z.strictObject({ action: z.literal('disable-addon'), ...about, addon: text }),
]);

export type Change = z.output<typeof change>;
export type CreateCluster = Extract<Change, { action: 'create' }>;
export type PoolShape = z.output<z.ZodObject<typeof shape>>;
