// Flux reaches a cluster through its admin kubeconfig, whose certificate lasts a year unless its provider renews it.
import { X509Certificate } from 'node:crypto';
import { load } from 'js-yaml';
import { getAt } from '../../lib/data.js';
import type { KubeClient } from '../../kube/client.js';
import { failedWith } from '../../kube/errors.js';
import type { ObjectName } from '../../kube/objects.js';
import { SECRET } from '../../kube/resource-types.js';
import { PEM, WARNING_DAYS } from '../../kube/live/certificates.js';
import { orElse } from '../../lib/errors.js';
import { keyOf } from '../runtime/cache.js';
import { timestampOf, type Finding } from '../../kube/conditions.js';

export const KUBECONFIG_CONDITION = 'KubeconfigValid';

const MINUTE_MS = 60_000;
const WARNING_MS = WARNING_DAYS * 24 * 60 * MINUTE_MS;

export interface KubeconfigCheck {
  readonly finding: Finding;
  readonly recheckAt: number;
  /** Public, and the only part of the Secret that viewers need to sign in. */
  readonly certificateAuthority?: string;
}

function certificatesAt(secret: unknown, path: readonly (string | number)[]): X509Certificate[] {
  const decoded = (value: unknown): Buffer => Buffer.from(typeof value === 'string' ? value : '', 'base64');
  // A parser's error would quote the Secret.
  return orElse(() => {
    const kubeconfig = load(decoded(getAt(secret, ['data', 'value'])).toString());
    const blocks = decoded(getAt(kubeconfig, path)).toString().match(PEM) ?? [];
    return blocks.map((block) => new X509Certificate(block));
  }, []);
}

function expiryOf(secret: unknown): Date | undefined {
  const [certificate] = certificatesAt(secret, ['users', 0, 'user', 'client-certificate-data']);
  return certificate && new Date(certificate.validTo);
}

const authorityOf = (secret: unknown): string | undefined =>
  certificatesAt(secret, ['clusters', 0, 'cluster', 'certificate-authority-data']).join('') || undefined;

/** Messages give the date, not the days left, so that they hold still. */
function judge(secretName: string, secret: unknown, now: Date): Omit<Finding, 'type'> {
  if (!secret) return { status: 'Unknown', reason: 'NotFound', message: `There is no Secret ${secretName}` };
  const expiry = expiryOf(secret);
  if (!expiry) {
    return { status: 'Unknown', reason: 'NoCertificate', message: `Secret ${secretName} holds no client certificate` };
  }
  const left = expiry.getTime() - now.getTime();
  const fact = `The certificate in Secret ${secretName} ${left > 0 ? 'expires' : 'expired'} at ${timestampOf(expiry)}`;
  if (left > WARNING_MS) return { status: 'True', reason: 'Valid', message: fact };
  const message = `${fact}, and addons cannot be managed without it. Check why the control plane's provider has not renewed it`;
  return { status: 'False', reason: left > 0 ? 'KubeconfigExpiresSoon' : 'KubeconfigExpired', message };
}

/** Reads each cluster's kubeconfig by name a few times a day, and remembers only the verdict and the CA. */
export class KubeconfigChecker {
  private readonly checks = new Map<string, KubeconfigCheck>();

  constructor(private readonly client: KubeClient) {}

  async check(cluster: ObjectName, now: Date, signal: AbortSignal): Promise<KubeconfigCheck> {
    const known = this.checks.get(keyOf(cluster));
    if (known && known.recheckAt > now.getTime()) return known;
    const name = `${cluster.name}-kubeconfig`;
    let certificateAuthority: string | undefined;
    const verdict = await this.client.get(SECRET, { namespace: cluster.namespace, name }, { signal }).then(
      (secret) => {
        certificateAuthority = authorityOf(secret);
        return judge(name, secret, now);
      },
      (error: unknown) => {
        if (!failedWith(error, 'Forbidden')) throw error;
        return {
          status: 'Unknown',
          reason: 'Forbidden',
          message: `The controller may not get Secret ${name}`,
        } as const;
      },
    );
    const recheckAt = now.getTime() + (verdict.status === 'True' ? 6 * 60 : 10) * MINUTE_MS;
    const check = { finding: { type: KUBECONFIG_CONDITION, ...verdict }, recheckAt, certificateAuthority };
    this.checks.set(keyOf(cluster), check);
    return check;
  }

  forget(key: string): void {
    this.checks.delete(key);
  }
}
