// When a cluster's certificates end.
import { X509Certificate } from 'node:crypto';
import { request } from 'node:https';
import type { TLSSocket } from 'node:tls';
import { orElse } from '../../lib/errors.js';
import { proxyAgent, proxyFor } from '../proxy.js';

export const WARNING_DAYS = 30;
const CRITICAL_DAYS = 7;
const HANDSHAKE_SECONDS = 3;
const DAY = 86_400_000;

export interface CertificateReport {
  /** Where it was found. */
  readonly source: string;
  readonly subject: string;
  readonly issuer: string;
  readonly expiresAt: string;
  readonly daysLeft: number;
  readonly status: 'OK' | 'Warning' | 'Critical' | 'Expired';
}

export const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
/** A PEM certificate in base64, as kubeconfigs and talosconfigs hold them. */
const ENCODED_PEM = /LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0t[A-Za-z0-9+/=]+/g;

const nameOf = (distinguished = ''): string =>
  /^CN=(.*)$/m.exec(distinguished)?.[1] ?? distinguished.replaceAll('\n', ', ');

function reportOn(source: string, { subject, issuer, validTo }: X509Certificate, now: Date): CertificateReport {
  const end = new Date(validTo);
  const daysLeft = Math.floor((end.getTime() - now.getTime()) / DAY);
  const status =
    daysLeft < 0 ? 'Expired' : daysLeft < CRITICAL_DAYS ? 'Critical' : daysLeft < WARNING_DAYS ? 'Warning' : 'OK';
  return {
    source,
    subject: nameOf(subject),
    issuer: nameOf(issuer),
    expiresAt: end.toISOString().replace('.000', ''),
    daysLeft,
    status,
  };
}

/** Every certificate in the text, as PEM or encoded once more. */
export function certificatesIn(source: string, text: string, now: Date): CertificateReport[] {
  const decoded = (text.match(ENCODED_PEM) ?? []).map((each) => Buffer.from(each, 'base64').toString());
  const blocks = [text, ...decoded].join('\n').match(PEM) ?? [];
  return blocks.flatMap((pem) => orElse(() => reportOn(source, new X509Certificate(pem), now), []));
}

/** What the API server presents to anyone. It is read, not trusted: an expired one is the point, and nothing is sent. */
export async function servedCertificate(endpoint: string, now: Date, proxyUrl?: string): Promise<CertificateReport> {
  const signal = AbortSignal.timeout(HANDSHAKE_SECONDS * 1000);
  const proxy = proxyFor(endpoint, proxyUrl, process.env);
  const agent = proxy ? await proxyAgent(proxy, endpoint, { signal }) : false;
  const call = request(endpoint, { agent, protocol: 'https:', rejectUnauthorized: false });
  const certificate = await new Promise<X509Certificate | undefined>((resolve, reject) => {
    signal.onabort = () => reject(new Error(`no answer in ${HANDSHAKE_SECONDS} s`));
    call
      .on('error', reject)
      .on('response', ({ statusCode }) => reject(new Error(`the proxy answered HTTP ${statusCode}`)));
    call.on('socket', (socket: TLSSocket) =>
      socket.on('secureConnect', () => resolve(socket.getPeerX509Certificate())),
    );
  }).finally(() => call.destroy());
  if (!certificate) throw new Error('it presents no certificate');
  return reportOn(endpoint, certificate, now);
}
