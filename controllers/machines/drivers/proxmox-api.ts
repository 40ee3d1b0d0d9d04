import { getAt, isMapping } from '../../../lib/data.js';
import type { DriverOptions } from '../driver.js';
import { finalError, httpError, ProviderError, taskFailure, unlessMissing } from '../errors.js';
import { escaped, JsonApi, plainRefusal, type Answer, type ApiCall } from './json-api.js';

/** A row of the cluster's list. Its name and status come from statistics, so they lag, and an offline node has none. */
export interface Guest {
  readonly type: string;
  readonly vmid: number;
  readonly node: string;
  readonly name?: string;
  readonly tags?: string;
  readonly template?: number;
}

export type GuestConfig = Readonly<Record<string, string | number | undefined>>;

const MISSING = /^Configuration file .* does not exist|no such task/;
const PASSING =
  /already (exists|running)|is locked|lock.*timeout|can't lock|got timeout|checksum mismatch|is running|not running|quorum|interrupted/;

/** Nearly everything is a 500, so the words decide. */
function refusal(answer: Answer): ProviderError {
  const [said, errors] = ['message', 'errors'].map((key) => getAt(answer.body, [key]));
  const faults = Object.entries(isMapping(errors) ? errors : {}).map((fault) => fault.join(': '));
  const words = [typeof said === 'string' ? said.trim() : answer.statusText, ...faults].join(' ');
  const message = `Proxmox: ${words}`;
  if (MISSING.test(words)) return httpError(404, message);
  if (PASSING.test(words)) return httpError(409, message);
  if (answer.status === 404) return finalError('NotProxmox', message, 'check endpoint');
  const isProxmoxItself = answer.status === 501 || (answer.status === 500 && isMapping(answer.body));
  return isProxmoxItself ? finalError('Rejected', message) : plainRefusal(answer, message);
}

export const pathOf = ({ node, vmid }: Pick<Guest, 'node' | 'vmid'>): string => escaped`/nodes/${node}/qemu/${vmid}`;

export class ProxmoxApi extends JsonApi {
  private readonly root: string;

  constructor(options: DriverOptions<'proxmox'>) {
    const { settings, credentials } = options;
    const authorization = (): string => `PVEAPIToken=${credentials.token?.trim()}=${credentials.secret?.trim()}`;
    super(settings.endpoint, options, { authorization, refusal });
    this.root = new URL(settings.endpoint).pathname.replace(/(\/api2\/json)?\/*$/, '/api2/json');
  }

  async call<T>(path: string, call?: ApiCall): Promise<T> {
    const { data } = await this.read<{ data: T }>(this.root + path, call);
    if (data === undefined) throw new ProviderError('Unavailable', `${this.origin} does not answer like Proxmox`);
    return data;
  }

  /** Gives the id of the task that it starts. */
  async begin(method: ApiCall['method'], path: string, form: ApiCall['form'] = {}): Promise<string | undefined> {
    const call = method === 'DELETE' ? { method, query: form } : { method, form };
    return (await this.call<string | null>(path, call)) ?? undefined;
  }

  async isDone(upid: string): Promise<boolean> {
    const [, node = ''] = upid.split(':');
    const task = await unlessMissing(
      this.call<{ status: string; exitstatus?: string }>(escaped`/nodes/${node}/tasks/${upid}/status`),
    );
    if (task?.status === 'running') return false;
    const { exitstatus = 'OK' } = task ?? {};
    if (/^(OK$|WARNINGS)/.test(exitstatus)) return true;
    throw taskFailure(`Proxmox: ${exitstatus}`, { isFinal: !PASSING.test(exitstatus) && !MISSING.test(exitstatus) });
  }

  /** Work whose reply may have been lost. An open console is a task too, but not one of these. */
  async activeTask(node: string, filter: ApiCall['query']): Promise<string | undefined> {
    const query = { ...filter, source: 'active' };
    const tasks = await this.call<{ upid: string; type: string }[]>(escaped`/nodes/${node}/tasks`, { query });
    return tasks.find(({ type }) => /^(qm|resize)/.test(type))?.upid;
  }

  /** Only those that the token may see. Containers take ids too. */
  guests(): Promise<Guest[]> {
    return this.call('/cluster/resources', { query: { type: 'vm' } });
  }

  configOf(guest: Guest): Promise<GuestConfig | undefined> {
    return unlessMissing(this.call(`${pathOf(guest)}/config`));
  }

  /** Whoever has it, and whether or not the token may see it. */
  async isTaken(vmid: number): Promise<boolean> {
    try {
      await this.call('/cluster/nextid', { query: { vmid } });
      return false;
    } catch (error) {
      if (error instanceof ProviderError && error.message.includes('already exists')) return true;
      throw error;
    }
  }
}
