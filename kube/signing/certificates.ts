// The two ways to a client certificate for a tenant: asking the signer, and signing with the cluster's CA.
import { X509Certificate } from 'node:crypto';
import { ADMIN_GROUPS, AS_ADMIN, CERTIFICATES_GROUP, credentialObjects, FOR_CLUSTER } from '../../crds/credentials.js';
import { SIGNER } from '../../crds/credentials.js';
import { ButlerError } from '../../lib/errors.js';
import { poll } from '../../lib/node/retry.js';
import type { KubeClient } from '../client.js';
import { FORBIDDEN, tryGet } from '../live/reads.js';
import type { Condition, LiveObject, ObjectName, ResourceType, StringMap } from '../objects.js';
import { SECRET } from '../resource-types.js';
import { authorityIn, newKey, signCertificate, type Authority } from './x509.js';

export const SIGNING_REQUEST: ResourceType = {
  apiVersion: `${CERTIFICATES_GROUP}/v1`,
  kind: 'CertificateSigningRequest',
};

interface RequestSpec {
  readonly signerName: string;
  /** PEM, in base64. */
  readonly request: string;
  readonly expirationSeconds?: number;
  /** The API server writes these two, whatever the caller sends. */
  readonly username?: string;
  readonly groups?: readonly string[];
}

export type SigningRequest = LiveObject<RequestSpec, { conditions?: readonly Condition[]; certificate?: string }>;

export interface ClientCertificate {
  /** Both are PEM. */
  readonly certificate: string;
  readonly key: string;
  readonly expiresAt: string;
}

const ANSWER_SECONDS = 30;

const withExpiry = (certificate: string, key: string): ClientCertificate => ({
  certificate,
  key,
  expiresAt: new Date(new X509Certificate(certificate).validTo).toISOString().replace('.000', ''),
});

export const refusalOf = (request?: SigningRequest): Condition | undefined =>
  request?.status?.conditions?.find(({ type }) => type === 'Denied' || type === 'Failed');

const HELP: Partial<Record<string, string>> = {
  NoRole: "ask an admin of the cluster's team for a grant",
  NotAnOperator: 'leave out --admin, to sign in with the role that you have',
  NoAuthority: 'wait until its control plane runs',
};

/** For whoever the client is to the management cluster. With `adminSeconds`, it is an admin certificate. */
export async function requestCertificate(
  client: KubeClient,
  cluster: string,
  adminSeconds?: number,
): Promise<ClientCertificate> {
  const { key, request } = await newKey();
  const annotations = { [FOR_CLUSTER]: cluster, ...(adminSeconds && { [AS_ADMIN]: 'true' }) };
  const wanted = {
    ...SIGNING_REQUEST,
    metadata: { name: `butler-${crypto.randomUUID()}`, annotations },
    spec: {
      signerName: SIGNER,
      request: Buffer.from(request).toString('base64'),
      usages: ['digital signature', 'client auth'],
      expirationSeconds: adminSeconds,
    },
  };
  await client.create(wanted);
  const answered = await poll(() => client.get<SigningRequest>(SIGNING_REQUEST, wanted.metadata), {
    until: (found) => !!(found?.status?.certificate ?? refusalOf(found)),
    intervalMs: 100,
    timeoutMs: ANSWER_SECONDS * 1000,
  });
  const certificate = answered?.status?.certificate;
  if (certificate) return withExpiry(Buffer.from(certificate, 'base64').toString(), key);
  const { message, reason = '' } = refusalOf(answered) ?? {};
  if (message) throw new ButlerError(`no certificate for ${cluster}: ${message}`, HELP[reason]);
  throw new ButlerError(
    `no certificate for ${cluster}: butler-controller did not answer in ${ANSWER_SECONDS} s`,
    'a platform admin should check that it runs, at release 0.2.0 or later',
  );
}

/** `undefined` while the cluster has none that can sign. */
export async function readAuthority(
  client: KubeClient,
  { name, namespace }: ObjectName,
): Promise<Authority | undefined | typeof FORBIDDEN> {
  const place = { namespace, name: credentialObjects(name).authority };
  const secret = await tryGet<{ data?: StringMap }>(client, SECRET, place);
  return secret === FORBIDDEN ? secret : authorityIn(secret?.data);
}

export async function signAdminCertificate(
  authority: Authority,
  user: string,
  seconds: number,
): Promise<ClientCertificate> {
  const { key, request } = await newKey();
  const claims = { user, groups: ADMIN_GROUPS, notAfter: new Date(Date.now() + seconds * 1000) };
  return withExpiry(await signCertificate(authority, request, claims), key);
}
