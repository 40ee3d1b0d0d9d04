// A machine's way from nothing to running and back, one repeatable step at a time. It needs no cluster.
import { isIPv4 } from 'node:net';
import type { MachineRequestState } from '../../crds/machine-request.js';
import { timestampOf, type Cause } from '../../kube/conditions.js';
import type { Identity, Machine, MachineDriver, Step, Task, Vm } from './driver.js';
import { ProviderError, unlessFailing } from './errors.js';
import { uuidOf } from './machine.js';

export type Operation = NonNullable<MachineRequestState['operation']>;

export interface CreationInputs {
  /** Stores the operation. A machine is created only after this has succeeded. */
  save(operation: Operation): Promise<void>;
  userData(): Promise<string | undefined>;
}

export const usableAddresses = ({ addresses }: Vm, shared: readonly string[] = []): string[] =>
  addresses.filter((address) => isIPv4(address) && !/^(169\.254|0)\./.test(address) && !shared.includes(address));

/** Another's machine of the same name counts as none. */
export const findOurs = (driver: MachineDriver, machine: Identity, slot?: string): Promise<Vm | undefined> =>
  unlessFailing('NameTaken', driver.find(machine, slot));

export class Lifecycle {
  constructor(
    private readonly driver: MachineDriver,
    /** Worth saving after every step, even one that threw. */
    public operation: Operation = {},
  ) {}

  /** The machine once it runs, and until then what it waits for. */
  async provision(machine: Machine, inputs: CreationInputs): Promise<Vm | Cause> {
    if (await this.isBusy()) return { reason: 'Creating', message: 'the provider is at work on it' };
    const vm = await this.driver.find(machine, this.operation.slot);
    if (!vm) return this.create(machine, inputs);
    this.note({ createSentAt: undefined });
    if (vm.state === 'running') return this.join(machine, vm);
    if (vm.state === 'stopped') await this.follow(this.driver.start?.(machine, vm, this.stepFor(machine, 'start')));
    return { reason: 'Starting', message: vm.detail ?? 'it is starting' };
  }

  /** `undefined` once nothing of it is left, and until then what it waits for. */
  async remove(machine: Identity): Promise<Cause | undefined> {
    const deleting = { reason: 'Deleting', message: 'the provider is deleting it' };
    if (await this.isBusy()) return deleting;
    const { slot, createSentAt } = this.operation;
    if (createSentAt && (await findOurs(this.driver, machine, slot))) this.note({ createSentAt: undefined });
    const { gone, task } = await this.spending(this.driver.remove(machine, this.stepFor(machine, 'remove'), slot));
    this.note({ task });
    if (!gone) return deleting;
    return this.isInDoubt ? { reason: 'Settling', message: 'a call to create it may still take effect' } : undefined;
  }

  private async create(machine: Machine, inputs: CreationInputs): Promise<Cause> {
    await this.driver.vet?.(machine);
    const userData = await inputs.userData();
    const { createSentAt: earlier, slot: saved } = this.operation;
    const slot = await this.driver.chooseSlot?.(machine, saved);
    const creation = { ...this.stepFor(machine, 'create'), slot, userData, isInDoubt: this.isInDoubt };
    await inputs.save({ ...this.operation, slot, createSentAt: timestampOf(new Date()) });
    this.note({ slot, createSentAt: timestampOf(new Date()) });
    try {
      await this.follow(this.driver.create(machine, creation));
    } catch (error) {
      const { isUncertain, spendsKey } =
        error instanceof ProviderError ? error.details : { isUncertain: true, spendsKey: false };
      if (!isUncertain && !spendsKey) this.note({ createSentAt: earlier });
      throw error;
    }
    return { reason: 'Creating', message: 'the provider has been asked for it' };
  }

  private async join({ loadBalancerTarget: target }: Machine, vm: Vm): Promise<Vm | Cause> {
    const task = !target || !this.driver.join || (await this.driver.join(vm, target));
    if (task === true) return vm;
    this.note({ task });
    return { reason: 'Joining', message: `it is joining ${target}` };
  }

  private get isInDoubt(): boolean {
    const { createSentAt } = this.operation;
    return !!createSentAt && Date.now() - Date.parse(createSentAt) < this.driver.lagSeconds * 1000;
  }

  private async isBusy(): Promise<boolean> {
    const { task } = this.operation;
    if (task && this.driver.isDone && !(await this.spending(this.driver.isDone(task)))) return true;
    this.note({ task: undefined });
    return false;
  }

  private async follow(call: Promise<Task> | undefined): Promise<void> {
    this.note({ task: call && (await this.spending(call)) });
  }

  private async spending<T>(call: Promise<T>): Promise<T> {
    try {
      return await call;
    } catch (error) {
      if (error instanceof ProviderError && error.details.spendsKey) {
        this.note({ attempt: (this.operation.attempt ?? 0) + 1, task: undefined, createSentAt: undefined });
      }
      throw error;
    }
  }

  private stepFor({ mark }: Identity, verb: string): Step {
    return { key: uuidOf(mark, verb, this.operation.attempt ?? 0) };
  }

  private note(change: Operation): void {
    this.operation = { ...this.operation, ...change };
  }
}
