// The console proposes with a forge account of its own, so it signs who asked into the commit's message.
import { createPublicKey, sign, verify, type KeyObject } from 'node:crypto';
import * as z from 'zod';
import type { Author } from './rule.js';
import type { CommitTree } from '../git/commit-tree.js';
import type { Commit } from '../git/git.js';

const PREFIX = 'Butler-Request: v1.';
const TRAILER = /^Butler-Request: v1\.([\w-]+)\.([\w-]+)$/m;

const request = z.object({
  email: z.string(),
  /** Of the groups that their identity provider gave them, those that the fleet names. */
  groups: z.array(z.string()),
  identityProvider: z.string().optional(),
  fleet: z.string(),
  branch: z.string(),
  parent: z.string(),
  tree: z.string(),
  signedAt: z.iso.datetime(),
});

/** Who asked for which tree, on top of which commit. */
export type SignedRequest = z.output<typeof request>;
export type Identity = Pick<SignedRequest, 'email' | 'groups' | 'identityProvider'>;

/** Somebody whom the console has signed in, and proposes for. */
export interface Requester {
  readonly identity: Identity;
  readonly name: string;
  readonly fleet: string;
  readonly key: KeyObject;
}

export const authorOf = ({ email, groups, identityProvider }: Identity): Author => ({
  verifiedEmail: email,
  groups,
  identityProvider,
});

/** As `ButlerConfig.spec.console.signingKeys` has it. */
export const publicKeyOf = (key: KeyObject): string => `ed25519:${createPublicKey(key).export({ format: 'jwk' }).x}`;

export function signedTrailer(
  { identity, fleet, key }: Requester,
  subject: Pick<SignedRequest, 'branch' | 'parent' | 'tree'>,
): string {
  const { email, groups, identityProvider } = identity;
  const signedAt = new Date().toISOString();
  const fields: SignedRequest = { email, groups, identityProvider, fleet, ...subject, signedAt };
  const signed = PREFIX + Buffer.from(JSON.stringify(fields)).toString('base64url');
  return `${signed}.${sign(null, Buffer.from(signed), key).toString('base64url')}`;
}

/** Whether a message claims to be signed. */
export const hasSignature = (message: string): boolean => TRAILER.test(message);

/** `undefined` unless one of these keys has signed it. */
export function verifiedRequest(message: string, keys: readonly string[]): SignedRequest | undefined {
  const [, payload = '', signature = ''] = TRAILER.exec(message) ?? [];
  const isSignedBy = (written: string): boolean =>
    verify(
      null,
      Buffer.from(PREFIX + payload),
      createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: written.replace('ed25519:', '') } }),
      Buffer.from(signature, 'base64url'),
    );
  if (!payload || !keys.some(isSignedBy)) return undefined;
  return request.safeParse(JSON.parse(Buffer.from(payload, 'base64url').toString())).data;
}

/** The newest commit that claims to be signed, among those that `head` has and the base lacks. */
export const signedCommitIn = ({ git, commit: base }: CommitTree, head: string): Promise<Commit | undefined> =>
  git.firstCommit([`--grep=^${PREFIX}`, `${base}..${head}`]);
