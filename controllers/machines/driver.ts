// What a provider must do for the machine controller. One suite tests the rules, which are in
// docs/contributing/controllers.md.
import { GROUP } from '../../crds/kind.js';
import type { Resource, SpecOf } from '../../crds/kinds.js';
import type { ProviderType, Settings } from '../../crds/provider-config.js';
import type { StringMap } from '../../kube/objects.js';

export type ProviderConfig = Pick<Resource<'ProviderConfig'>, 'metadata' | 'spec'>;
export type MachineSpec = SpecOf<'MachineRequest'>;
export type { Settings };

/** The label or tag that holds a machine's mark, where the provider allows such a key. */
export const MARK_LABEL = `${GROUP}/machine`;
/** The same, where it does not. */
export const MARK_TAG = 'butler-machine';

/** All that it takes to find a virtual machine. */
export interface Identity {
  readonly name: string;
  /** Only a virtual machine that carries this is ours. */
  readonly mark: string;
  /** The provider's id of it, if that is known. It is a hint, and never stands in for the mark. */
  readonly knownID?: string;
}

export interface Machine
  extends
    Identity,
    Pick<MachineSpec, 'cpu' | 'memoryMB' | 'diskGB' | 'instanceType' | 'publicAddress' | 'loadBalancerTarget'> {
  readonly image: string;
  readonly extraDisks: NonNullable<MachineSpec['extraDisks']>;
  readonly labels: StringMap;
}

export interface Vm {
  readonly id: string;
  /** `busy`: the provider is at work on it. `stopped`: it waits for `start`. */
  readonly state: 'busy' | 'stopped' | 'running';
  readonly addresses: readonly string[];
  readonly publicAddress?: string;
  /** What the provider says of a machine that does not run yet. */
  readonly detail?: string;
}

export interface Step {
  /** A UUID that stays the same until a task has failed for certain. An earlier machine of this mark had it too. */
  readonly key: string;
}

export interface Creation extends Step {
  /** An earlier call to create it may yet take effect. */
  readonly isInDoubt: boolean;
  readonly userData?: string;
  /** What `chooseSlot` gave. */
  readonly slot?: string;
}

/** The handle of work that the provider carries on with, if there is any. */
export type Task = string | undefined;

export interface Check {
  readonly subject: 'credentials' | 'image' | 'network' | 'placement' | 'machine';
  readonly ok: boolean;
  readonly message: string;
  /** Always there when it is not ok. */
  readonly remedy?: string;
}

/** Looks one thing up, and says what it found. It throws a ProviderError if that thing cannot be used. */
export interface Probe {
  /** For an error that has none of its own. */
  readonly remedy: string;
  run(): Promise<string>;
}

/** Every method can be repeated, takes one step, and remembers nothing. */
export interface MachineDriver {
  /** How long after a call to create it a machine may be missing from `find`. */
  readonly lagSeconds: number;
  /** Where it looks for machines, in words: all that decides which ones it can see. It holds nothing of a Secret. */
  readonly site: string;
  /** Read-only. The rest run only if that of the credentials passes. */
  readonly probes: { credentials: Probe; image(name: string): Probe; network: Probe; placement?: Probe };
  /** Throws `nameTaken` if there is none of ours, and another's has the name. */
  find(machine: Identity, slot?: string): Promise<Vm | undefined>;
  /** Throws if the provider could not make such a machine. Read-only. */
  vet?(machine: Machine): Promise<void>;
  /** Where the client picks the machine's id: a free one, which is saved before `create` gets it. */
  chooseSlot?(machine: Machine, saved: string | undefined): Promise<string>;
  /** The call that makes the machine also marks it. */
  create(machine: Machine, creation: Creation): Promise<Task>;
  /** The next step from `stopped` to `running`, unless the provider takes it by itself. */
  start?(machine: Machine, vm: Vm, step: Step): Promise<Task>;
  /** Adds it to its `loadBalancerTarget`, unless `create` does. True once it is a member, and until then the task. */
  join?(vm: Vm, target: string): Promise<true | string>;
  /** False while it runs. Throws if it failed. One that the provider has forgotten counts as done. */
  isDone?(task: string): Promise<boolean>;
  /** `gone` only when the machine, its disks and its interfaces were all seen to be absent. */
  remove(machine: Identity, step: Step, slot?: string): Promise<{ readonly gone: boolean; readonly task?: Task }>;
  close?(): void;
}

export interface DriverOptions<T extends ProviderType = ProviderType> {
  readonly settings: Settings<T>;
  readonly config: ProviderConfig;
  /** The Secret's entries. A driver has no other credentials. */
  readonly credentials: StringMap;
  /** For each call. */
  readonly timeoutSeconds: number;
  /** Skips the check of the API's certificate. */
  readonly insecure: boolean;
  readonly signal?: AbortSignal;
}
