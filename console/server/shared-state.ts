// What replicas share, all of it in the management cluster: their Secrets, and who has signed out.
import { CONFIG_MAP, SECRET, type KubeClient, type LiveObject, type StringMap } from '../../kube/index.js';
import type { ObjectName } from '../../kube/index.js';
import { FORBIDDEN, tryGet } from '../../kube/live/reads.js';
import { CONSOLE_SIGN_OUTS } from '../../crds/console.js';
import { digestOf, type SessionData } from './sessions.js';

type WithData = LiveObject & { readonly data?: StringMap };

export interface SharedState {
  /** `undefined` if there is no such Secret, or the right to read it has not been applied yet. */
  secret(name: ObjectName): Promise<StringMap | undefined>;
  /** When each person last signed out. */
  signOuts(): Promise<StringMap>;
  /** `null` removes an entry. */
  recordSignOuts(entries: Readonly<Record<string, string | null>>): Promise<void>;
}

export const sharedStateIn = (client: KubeClient): SharedState => ({
  async secret({ name, namespace }) {
    const found = await tryGet<WithData>(client, SECRET, { name, namespace });
    if (!found || found === FORBIDDEN) return undefined;
    const entries = Object.entries(found.data ?? {});
    return Object.fromEntries(entries.map(([key, value]) => [key, Buffer.from(value, 'base64').toString().trim()]));
  },
  signOuts: async () => (await client.get<WithData>(CONFIG_MAP, CONSOLE_SIGN_OUTS))?.data ?? {},
  recordSignOuts: async (data) => void (await client.patch(CONFIG_MAP, CONSOLE_SIGN_OUTS, { data })),
});

/** Signing out ends all of a person's sessions, so there is one entry for each person at most. */
export class SignOuts {
  private readonly times = new Map<string, number>();

  constructor(
    private readonly shared: SharedState,
    private readonly sessionHours: number,
  ) {}

  private keyOf({ email }: SessionData): string {
    return digestOf(email.toLowerCase());
  }

  hasEnded(session: SessionData): boolean {
    return session.startedAt <= (this.times.get(this.keyOf(session)) ?? 0);
  }

  async read(): Promise<void> {
    for (const [key, time] of Object.entries(await this.shared.signOuts()))
      this.times.set(key, Math.max(Date.parse(time) || 0, this.times.get(key) ?? 0));
  }

  async end(session: SessionData): Promise<void> {
    const [key, now] = [this.keyOf(session), Math.max(Date.now(), session.startedAt)];
    this.times.set(key, now);
    await this.read();
    const spent = [...this.times].filter(([, time]) => time < now - this.sessionHours * 3600_000);
    for (const [old] of spent) this.times.delete(old);
    const removals = Object.fromEntries(spent.map(([old]) => [old, null]));
    await this.shared.recordSignOuts({ ...removals, [key]: new Date(now).toISOString() });
  }
}
