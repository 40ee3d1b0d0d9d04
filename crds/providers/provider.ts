import type * as z from 'zod';
import type { Problem } from '../../lib/problem.js';
import type { PolicyRule } from '../policy-rule.js';

export interface InstanceType {
  readonly name: string;
  readonly cpu: number;
  readonly memory: string;
}

/** The most that a machine can be given at its first boot. */
export interface UserDataLimit {
  /** What sets the limit, for a message. */
  readonly holder: string;
  readonly bytes: number;
  /** It counts the data after gzip. */
  readonly isCompressed?: boolean;
  /** Some of the vendor's releases take more. */
  readonly variesByRelease?: boolean;
}

type Family = readonly [nameOf: (cpu: number) => string, gibibytesPerCpu: number];

/** Every family in every size, the smallest size first. Given from least memory to most, the first fit is cheapest. */
export const sizesOf = (families: readonly Family[], cpus = [2, 4, 8, 16, 32, 48, 64]): InstanceType[] =>
  cpus.flatMap((cpu) => families.map(([nameOf, perCpu]) => ({ name: nameOf(cpu), cpu, memory: `${cpu * perCpu}Gi` })));

/** What synthesis, the gate and the controllers must all know of a provider. */
export interface ProviderTraits<Settings> {
  /** A cloud takes user data, instance types and public addresses. Elsewhere a machine boots with no configuration. */
  readonly isCloud: boolean;
  /** A cluster on it has got a Ready Node in the tests. Its page in the manual says the same. */
  readonly hasReachedReadyNode?: boolean;
  /** The entries that its Secret must have. */
  readonly credentialKeys: readonly string[];
  /** Where machines come in named sizes: those to choose from, cheapest first. */
  readonly instanceTypes?: readonly InstanceType[];
  /** Of what its machine driver sends. */
  readonly userDataLimit?: UserDataLimit;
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
