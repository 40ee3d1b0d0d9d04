// Password hashes, as PHC strings. Each names its own costs, so that those can rise without locking anyone out.
import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { ButlerError } from '../../lib/errors.js';

const SHORTEST = 12;
const LONGEST = 1024;
const KEY_BYTES = 32;
/** 32 MiB for each attempt. */
const COSTS = { ln: 15, r: 8, p: 3 };
const HASH = /^\$scrypt\$ln=(1[4-7]),r=8,p=([1-9])\$([\w+/]{22,})\$([\w+/]{43})$/;

const unpadded = (bytes: Buffer): string => bytes.toString('base64').replace(/=+$/, '');

const derive = (password: string, salt: Buffer, { ln, r, p }: typeof COSTS): Promise<Buffer> =>
  new Promise((resolve, reject) =>
    scrypt(password.normalize('NFKC'), salt, KEY_BYTES, { N: 2 ** ln, r, p, maxmem: 2 ** 28 }, (error, key) =>
      error ? reject(error) : resolve(key),
    ),
  );

export async function hashPassword(password: string): Promise<string> {
  if (password.length < SHORTEST || password.length > LONGEST || /[\r\n]/.test(password))
    throw new ButlerError(`a password is one line of ${SHORTEST} to ${LONGEST} characters`, 'choose another');
  const salt = randomBytes(16);
  const { ln, r, p } = COSTS;
  return `$scrypt$ln=${ln},r=${r},p=${p}$${unpadded(salt)}$${unpadded(await derive(password, salt, COSTS))}`;
}

/** It takes as long without a hash, so that the time does not tell who has one. */
export async function isPasswordOf(hash: string | undefined, password: string): Promise<boolean> {
  const [, ln, p, salt = '', key] = HASH.exec(hash ?? '') ?? [];
  const costs = key ? { ...COSTS, ln: Number(ln), p: Number(p) } : COSTS;
  const derived = await derive(password, Buffer.from(salt, 'base64'), costs);
  return !!key && timingSafeEqual(derived, Buffer.from(key, 'base64'));
}
