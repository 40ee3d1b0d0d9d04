// When a cluster's certificates end.
import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { connect } from 'node:tls';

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
  return ([text, ...decoded].join('\n').match(PEM) ?? []).flatMap((pem) => {
    try {
      return [reportOn(source, new X509Certificate(pem), now)];
    } catch {
      return [];
    }
  });
}

/** What the API server presents to anyone. It is read, not trusted: an expired one is the point, and nothing is sent. */
export function servedCertificate(endpoint: string, now: Date): Promise<CertificateReport> {
  return new Promise((resolve, reject) => {
    const { hostname, port } = new URL(endpoint);
    const host = hostname.replace(/^\[|\]$/g, '');
    const socket = connect({
      host,
      port: Number(port || 443),
      servername: isIP(host) ? undefined : host,
      rejectUnauthorized: false,
    });
    // Not the socket's own timeout, which each byte starts again.
    const timer = setTimeout(
      () => socket.destroy(new Error(`no answer in ${HANDSHAKE_SECONDS} s`)),
      HANDSHAKE_SECONDS * 1000,
    );
    socket.on('close', () => clearTimeout(timer));
    socket.on('error', reject).on('secureConnect', () => {
      const certificate = socket.getPeerX509Certificate();
      socket.destroy();
      if (certificate) resolve(reportOn(endpoint, certificate, now));
      else reject(new Error('it presents no certificate'));
    });
  });
}
