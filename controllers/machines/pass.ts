import { randomUUID } from 'node:crypto';
import { credentialsLocation } from '../../crds/providers/machines.js';
import { failedWith, type KubeClient, type ObjectName, type StringMap } from '../../kube/index.js';
import { keyOf } from '../runtime/cache.js';
import type { Identity, MachineDriver, ProviderConfig } from './driver.js';
import { setCredentials, withDriver } from './drivers/index.js';
import { finalError, ProviderError } from './errors.js';
import { findOurs, Lifecycle, type Operation } from './lifecycle.js';
import { identityOf, machineOf } from './machine.js';
import { MACHINE_REQUEST, OTHER_SITE, readSecret, SEEN_AT, type MachineRequest } from './requests.js';
import { hasRun, verdictOnError, verdictOnVm, type Verdict } from './status.js';

/** One pass over one request. Each write fails with Conflict if somebody else has changed the request meanwhile. */
export class Pass {
  private lifecycle?: Lifecycle;

  constructor(
    private readonly client: KubeClient,
    /** As last read or written. */
    public request: MachineRequest,
    private readonly signal: AbortSignal,
  ) {}

  get operation(): Operation | undefined {
    return this.lifecycle?.operation ?? this.request.status?.operation;
  }

  private get identity(): Identity {
    return identityOf(this.request.spec, this.request.status?.providerID);
  }

  /** Comes before any call to the provider, so that no machine outlives what is known of it. */
  async claim(finalizer: string): Promise<void> {
    const { metadata, spec } = this.request;
    const { finalizers = [] } = metadata;
    if (spec.id && finalizers.includes(finalizer)) return;
    await this.patch({ finalizers: [...new Set([...finalizers, finalizer])] }, { id: spec.id ?? randomUUID() });
  }

  release(finalizer: string): Promise<void> {
    return this.patch({ finalizers: this.request.metadata.finalizers?.filter((other) => other !== finalizer) ?? [] });
  }

  /** `undefined` once the machine of a deleted request is gone. */
  async advance(config: ProviderConfig): Promise<Verdict | undefined> {
    try {
      const place = credentialsLocation(config);
      const credentials = place ? await this.secret(place, setCredentials(config)) : {};
      return await withDriver({ config, credentials, signal: this.signal }, async (driver) => {
        const lifecycle = (this.lifecycle = new Lifecycle(driver, this.operation));
        await this.requireSameSite(driver);
        if (!this.request.metadata.deletionTimestamp) {
          return hasRun(this.request) ? this.observe(driver) : this.provision(driver, lifecycle, config);
        }
        const waiting = await lifecycle.remove(this.identity);
        return waiting && { phase: 'Deleting', ...waiting };
      });
    } catch (error) {
      if (error instanceof ProviderError) return verdictOnError(this.request, error);
      throw error;
    }
  }

  /** That another site, or another account, lacks the machine does not show that it is gone. */
  private async requireSameSite(driver: MachineDriver): Promise<void> {
    const { seenAt } = this;
    if (!seenAt || seenAt === driver.site) return;
    if (await findOurs(driver, this.identity, this.operation?.slot)) return this.noteSite(driver.site);
    throw finalError(
      OTHER_SITE,
      `the virtual machine was last seen in ${seenAt}, and is not in ${driver.site}`,
      `put the ProviderConfig and its Secret back, or, if the machine is gone, remove the annotation ${SEEN_AT}`,
    );
  }

  private get seenAt(): string | undefined {
    return this.request.metadata.annotations?.[SEEN_AT];
  }

  private async noteSite(site: string | undefined): Promise<void> {
    if (site !== this.seenAt) await this.patch({ annotations: { [SEEN_AT]: site ?? null } });
  }

  private async provision(driver: MachineDriver, lifecycle: Lifecycle, config: ProviderConfig): Promise<Verdict> {
    const result = await lifecycle.provision(machineOf(this.request.spec, config), {
      save: (operation) => this.save(operation),
      userData: () => this.userData(),
    });
    if (!('id' in result)) return { phase: 'Creating', ...result };
    await this.noteSite(driver.site);
    return verdictOnVm(this.request, result);
  }

  /** A machine that has run holds state, so it is neither made again nor started behind its operator's back. */
  private async observe(driver: MachineDriver): Promise<Verdict> {
    const vm = await findOurs(driver, this.identity, this.operation?.slot);
    await this.noteSite(vm && driver.site);
    if (vm) return verdictOnVm(this.request, vm);
    const remedy = 'restore it, or delete this request so that a new one can take its place';
    throw finalError('MachineLost', 'the virtual machine was deleted outside Butler', remedy);
  }

  private async userData(): Promise<string | undefined> {
    const { metadata, spec } = this.request;
    if (!spec.userDataRef) return undefined;
    const { name, key } = spec.userDataRef;
    const data = (await this.secret({ name, namespace: metadata.namespace }, 'create it'))[key];
    if (data) return data;
    throw new ProviderError('WaitingForSecret', `the Secret ${name} has no entry ${key}`, { remedy: 'add it' });
  }

  /** A Secret may be on its way, so its absence is not final. */
  private async secret(place: ObjectName, remedy: string): Promise<StringMap> {
    const entries = await readSecret(this.client, place, { signal: this.signal }).catch((error) => {
      throw failedWith(error, 'Forbidden')
        ? finalError('Forbidden', error.message, 'let the controller get it')
        : error;
    });
    if (entries) return entries;
    throw new ProviderError('WaitingForSecret', `the Secret ${keyOf(place)} does not exist`, { remedy });
  }

  private async save(operation: Operation): Promise<void> {
    const { client, request, signal } = this;
    this.request = await client.patchStatus(MACHINE_REQUEST, request.metadata, { operation }, { signal });
  }

  private async patch(change: object, spec?: object): Promise<void> {
    const { client, request, signal } = this;
    const metadata = { resourceVersion: request.metadata.resourceVersion, ...change };
    this.request = await client.patch(MACHINE_REQUEST, request.metadata, { metadata, spec }, { signal });
  }
}
