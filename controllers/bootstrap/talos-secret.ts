import { randomBytes, X509Certificate } from 'node:crypto';
import { parse } from 'yaml';
import { BOOTSTRAP_LABEL, TALOS_SECRET_KEYS, talosSecretName } from '../../crds/bootstrap-controller.js';
import { getAt } from '../../lib/data.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { SECRET, type KubeClient, type LiveObject, type ObjectName, type StringMap } from '../../kube/index.js';
import { orElse } from '../../lib/errors.js';
import { Stall } from './progress.js';

type Entry = keyof typeof TALOS_SECRET_KEYS;
type Secret = LiveObject & { readonly data?: StringMap };

const RENEW_DAYS_AHEAD = 180;

const decode = (base64: unknown): string => Buffer.from(String(base64), 'base64').toString();
const placeOf = (cluster: string): ObjectName => ({ namespace: SYSTEM_NAMESPACE, name: talosSecretName(cluster) });

/** The certificate at a place in a YAML text. A parser's error would quote the text, so none is passed on. */
const certificateIn = (text: string | undefined, path: readonly string[]): X509Certificate | undefined =>
  orElse(() => new X509Certificate(decode(getAt(parse(text ?? '', { logLevel: 'error' }), path))));

/** The PEM certificate that signs those of a cluster's nodes. */
export const authorityIn = (secrets: string | undefined): string | undefined =>
  certificateIn(secrets, ['certs', 'os', 'crt'])?.toString();

/** All of a cluster that cannot be made again, and the credentials that come of it. */
export class TalosSecret {
  readonly id: string;
  readonly secrets: string;
  readonly authority: string;

  private constructor(
    private readonly client: KubeClient,
    private object: Secret,
    private readonly signal: AbortSignal,
  ) {
    const [id, secrets] = [this.get('id'), this.get('secrets')];
    const authority = authorityIn(secrets);
    if (!id || !secrets || !authority) {
      const message = `Secret ${object.metadata.name} lacks its id or its Talos secrets; restore it from a backup`;
      throw new Stall('SecretDamaged', message);
    }
    [this.id, this.secrets, this.authority] = [id, secrets, authority];
  }

  static async read(client: KubeClient, cluster: string, signal: AbortSignal): Promise<TalosSecret | undefined> {
    const object = await client.get<Secret>(SECRET, placeOf(cluster), { signal });
    return object && new TalosSecret(client, object, signal);
  }

  /** Fails if there is one already. */
  static async create(
    client: KubeClient,
    { bootstrap, cluster, secrets }: Record<'bootstrap' | 'cluster' | 'secrets', string>,
    signal: AbortSignal,
  ): Promise<TalosSecret> {
    const wanted = {
      ...SECRET,
      metadata: { ...placeOf(cluster), labels: { [BOOTSTRAP_LABEL]: bootstrap } },
      stringData: { [TALOS_SECRET_KEYS.id]: randomBytes(12).toString('hex'), [TALOS_SECRET_KEYS.secrets]: secrets },
    };
    return new TalosSecret(client, await client.create<Secret>(wanted, { signal }), signal);
  }

  get(entry: Entry): string | undefined {
    const stored = this.object.data?.[TALOS_SECRET_KEYS[entry]];
    return stored ? decode(stored) : undefined;
  }

  /** Fails with Conflict if anyone else has written since it was read. */
  async set(entry: Entry, value: string): Promise<void> {
    const { metadata } = this.object;
    const body = {
      metadata: { resourceVersion: metadata.resourceVersion },
      data: { [TALOS_SECRET_KEYS[entry]]: Buffer.from(value).toString('base64') },
    };
    this.object = await this.client.patch<Secret>(SECRET, metadata, body, { signal: this.signal });
  }

  /** The stored one, unless its certificate is in the second half of its year. */
  async talosconfig(cluster: string, generate: () => Promise<string>): Promise<string> {
    const stored = this.get('talosconfig');
    const expiry = Date.parse(certificateIn(stored, ['contexts', cluster, 'crt'])?.validTo ?? '');
    if (stored && expiry > Date.now() + RENEW_DAYS_AHEAD * 86_400_000) return stored;
    const renewed = await generate();
    await this.set('talosconfig', renewed);
    return renewed;
  }
}
