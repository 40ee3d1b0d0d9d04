// What replicas share, all of it in the management cluster: their Secrets, and who has signed out.
import { CONFIG_MAP, SECRET, type KubeClient, type LiveObject, type StringMap } from '../../kube/index.js';
import type { ObjectName } from '../../kube/index.js';
import { FORBIDDEN, tryGet } from '../../kube/live/reads.js';
import { CONSOLE_SIGN_OUTS } from '../../crds/console.js';
import { ButlerError } from '../../lib/errors.js';
import { digestOf, type SessionData } from './sessions.js';

type WithData = LiveObject & { readonly data?: StringMap };

export interface SharedState {
  /**
   * `undefined` if there is no such Secret, or the right to read it has not been applied yet. Its `version` is new
   * after every change, also one that puts earlier entries back.
   */
  secret(name: ObjectName): Promise<{ entries: StringMap; version: string } | undefined>;
  /** When each person last signed out, and since when that has been recorded. */
  signOuts(): Promise<{ times: StringMap; since?: string }>;
  /** `null` removes an entry. */
  recordSignOuts(entries: Readonly<Record<string, string | null>>): Promise<void>;
}

export const sharedStateIn = (client: KubeClient): SharedState => ({
  async secret({ name, namespace }) {
    const found = await tryGet<WithData>(client, SECRET, { name, namespace });
    if (!found || found === FORBIDDEN) return undefined;
    const decoded = Object.entries(found.data ?? {}).map(
      ([key, value]) => [key, Buffer.from(value, 'base64').toString().trim()] as const,
    );
    return { entries: Object.fromEntries(decoded), version: `${found.metadata.uid} ${found.metadata.resourceVersion}` };
  },
  async signOuts() {
    const found = await client.get<WithData>(CONFIG_MAP, CONSOLE_SIGN_OUTS);
    if (!found) throw new ButlerError(`there is no ConfigMap ${CONSOLE_SIGN_OUTS.name}`);
    return { times: found.data ?? {}, since: found.metadata.creationTimestamp };
  },
  recordSignOuts: async (data) => void (await client.patch(CONFIG_MAP, CONSOLE_SIGN_OUTS, { data })),
});

/** Signing out ends all of a person's sessions, so there is one entry for each person at most. */
export class SignOuts {
  private readonly times = new Map<string, number>();
  /** A session from before the record began may have ended unrecorded. */
  private since = 0;

  constructor(
    private readonly shared: SharedState,
    private readonly sessionHours: number,
  ) {}

  private keyOf({ email }: SessionData): string {
    return digestOf(email.toLowerCase());
  }

  hasEnded(session: SessionData): boolean {
    return session.startedAt <= Math.max(this.since, this.times.get(this.keyOf(session)) ?? 0);
  }

  async read(): Promise<void> {
    const { times, since = '' } = await this.shared.signOuts();
    this.since = Date.parse(since) || 0;
    for (const [key, time] of Object.entries(times))
      this.times.set(key, Math.max(Date.parse(time) || 0, this.times.get(key) ?? 0));
  }

  /** It has no effect unless it is recorded, since other replicas and a restart would not know of it. */
  async end(session: SessionData): Promise<void> {
    const [key, now] = [this.keyOf(session), Math.max(Date.now(), session.startedAt)];
    await this.read();
    const spent = [...this.times].filter(([, time]) => time < now - this.sessionHours * 3600_000);
    const removals = Object.fromEntries(spent.map(([old]) => [old, null]));
    await this.shared.recordSignOuts({ ...removals, [key]: new Date(now).toISOString() });
    for (const [old] of spent) this.times.delete(old);
    this.times.set(key, now);
  }
}
