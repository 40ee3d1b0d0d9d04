import type * as z from 'zod';
import type { Problem } from '../../lib/problem.js';
import type { PolicyRule } from '../policy-rule.js';
import type { InstanceType } from './sizes.js';

/** What synthesis, the gate and the controllers must all know of a provider. */
export interface ProviderTraits<Settings> {
  /** A cloud takes user data, instance types and public addresses. Elsewhere a machine boots with no configuration. */
  readonly isCloud: boolean;
  /** The entries that its Secret must have. */
  readonly credentialKeys: readonly string[];
  /** Where machines come in named sizes: those to choose from, cheapest first. */
  readonly instanceTypes?: readonly InstanceType[];
  /** Where the management cluster's machines are looked for, and what a new one must share with them. */
  readonly siteSettings: readonly string[];
  /** What butler-provider needs to look up facts for tenants' machines. */
  readonly lookUpRules?: readonly PolicyRule[];

  /** The root disk, as Linux names it. */
  rootDevice(settings?: Settings): string;
  /** The image that its settings name, which is used when none of `spec.images` suits. */
  stockImage?(settings?: Settings): string | undefined;
  /** What `siteSettings` stand for where one side of a change leaves them out. Writing these out moves nothing. */
  impliedSite?(before?: Settings, after?: Settings): Partial<Settings>;
  /** Faults of settings that would do for tenants, but not for the management cluster's machines. */
  managementProblems?(settings?: Settings): Problem[];
}

export const defineProvider = <Schema extends z.ZodObject>(
  settings: Schema,
  traits: ProviderTraits<z.output<Schema>> & { readonly siteSettings: readonly (keyof z.output<Schema>)[] },
): ProviderTraits<z.output<Schema>> & { readonly settings: Schema } => ({ ...traits, settings });
