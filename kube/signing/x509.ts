// Keys, signing requests and client certificates.
import 'reflect-metadata';
import { createPrivateKey, KeyObject, webcrypto, X509Certificate } from 'node:crypto';
import * as x509 from '@peculiar/x509';
import { PEM } from '../live/certificates.js';
import type { StringMap } from '../objects.js';

const { subtle } = webcrypto;
const P256 = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
/** As Kubernetes's own signers do, for an API server whose clock is behind. */
const BACKDATE_MS = 300_000;

export interface Authority {
  readonly certificate: x509.X509Certificate;
  readonly key: webcrypto.CryptoKey;
}

/** Who an API server takes the holder for, and until when. */
export interface Claims {
  readonly user: string;
  readonly groups: readonly string[];
  readonly notAfter: Date;
}

/** A new private key, and a request for it that asks for nothing. Both are PEM. */
export async function newKey(): Promise<{ key: string; request: string }> {
  const keys = await subtle.generateKey(P256, true, ['sign', 'verify']);
  const request = await x509.Pkcs10CertificateRequestGenerator.create({ keys, signingAlgorithm: P256 });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { key, request: request.toString('pem') };
}

function algorithmOf(key: KeyObject): Parameters<typeof subtle.importKey>[2] {
  if (key.asymmetricKeyType === 'rsa') return { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256' };
  const { crv = '' } = key.export({ format: 'jwk' });
  return key.asymmetricKeyType === 'ec' ? { name: 'ECDSA', namedCurve: crv } : { name: crv };
}

/** From the data of Cluster API's Secret. `undefined` unless it holds a key, and a certificate for that key. */
export async function authorityIn(data: StringMap = {}): Promise<Authority | undefined> {
  const entry = (name: string): string => Buffer.from(data[name] ?? '', 'base64').toString();
  try {
    const key = createPrivateKey(entry('tls.key'));
    const own = entry('tls.crt')
      .match(PEM)
      ?.find((pem) => new X509Certificate(pem).checkPrivateKey(key));
    if (!own) return undefined;
    const pkcs8 = key.export({ type: 'pkcs8', format: 'der' });
    return {
      certificate: new x509.X509Certificate(own),
      key: await subtle.importKey('pkcs8', pkcs8, algorithmOf(key), false, ['sign']),
    };
  } catch {
    // A parser's error could quote the Secret.
    return undefined;
  }
}

/** Takes nothing but the public key from the request, whose signature the API server has checked. */
export async function signCertificate(authority: Authority, request: string, claims: Claims): Promise<string> {
  // Given a plain string, the library would read quotes in it, and so turn oidc:"system:masters" into that group.
  const subject = new x509.Name([
    ...claims.groups.map((utf8String) => ({ O: [{ utf8String }] })),
    { CN: [{ utf8String: claims.user }] },
  ]);
  const certificate = await x509.X509CertificateGenerator.create({
    subject,
    issuer: authority.certificate.subjectName,
    publicKey: new x509.Pkcs10CertificateRequest(request).publicKey,
    signingKey: authority.key,
    notBefore: new Date(Date.now() - BACKDATE_MS),
    notAfter: claims.notAfter,
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth]),
    ],
  });
  return `${certificate.toString('pem')}\n`;
}
