// Whether people and API servers could use an issuer, as far as its public documents tell.
import { z } from 'zod';
import { ButlerError } from '../../lib/errors.js';
import { discover, type IssuerClient } from './oidc.js';

export interface IssuerCheck {
  readonly name: string;
  readonly status: 'ok' | 'warning' | 'failed';
  readonly message: string;
  readonly remedy?: string;
}

export interface IssuerUse extends Pick<IssuerClient, 'issuer' | 'certificateAuthority'> {
  readonly scopes: readonly string[];
}

const keySet = z.object({ keys: z.unknown().array().nonempty() });

const judged = (name: string, holds: boolean, ok: string, otherwise: Omit<IssuerCheck, 'name'>): IssuerCheck =>
  holds ? { name, status: 'ok', message: ok } : { name, ...otherwise };

export async function checkIssuer({ scopes, ...client }: IssuerUse): Promise<IssuerCheck[]> {
  const found = await discover(client).catch((error: unknown) => {
    if (error instanceof ButlerError) return error;
    throw error;
  });
  if (found instanceof ButlerError) {
    return [{ name: 'discovery', status: 'failed', message: found.message, remedy: found.help }];
  }
  const { metadata, keys } = found;
  const unknownScopes = scopes.filter((scope) => metadata.scopes_supported?.includes(scope) === false);
  return [
    // A browser forgives a trailing slash. kube-apiserver does not.
    judged('discovery', metadata.issuer === client.issuer, `${client.issuer} answers`, {
      status: 'failed',
      message: `it calls itself ${metadata.issuer}, and API servers compare that letter by letter`,
      remedy: `write the issuer as ${metadata.issuer}`,
    }),
    judged('keys', keySet.safeParse(keys).success, 'it publishes its signing keys', {
      status: 'failed',
      message: `${metadata.jwks_uri ?? 'its discovery document'} gives no signing key`,
      remedy: 'have the issuer sign ID tokens with a key pair, such as RS256',
    }),
    judged('sign-in', !!metadata.authorization_endpoint && !!metadata.token_endpoint, 'it has the code flow', {
      status: 'failed',
      message: 'it names no authorization or token endpoint',
      remedy: 'use an issuer that people sign in with, not one for workloads',
    }),
    judged('scopes', unknownScopes.length === 0, `it does not rule out ${scopes.join(', ')}`, {
      status: 'warning',
      message: `it does not list ${unknownScopes.join(', ')} among its scopes`,
      remedy: 'if signing in fails, correct spec.oidc.scopes',
    }),
  ];
}
