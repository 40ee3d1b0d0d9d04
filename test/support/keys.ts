// Keys of every usual form, made for the test that uses them.
import { generateKeyPairSync, randomBytes } from 'node:crypto';

const linesOf = (data: Buffer, width: number) => data.toString('base64').match(new RegExp(`.{1,${width}}`, 'g'))!;
const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const pem = (options) => String(privateKey.export({ format: 'pem', ...options }));
const openssh = linesOf(Buffer.concat([Buffer.from('openssh-key-v1\0'), randomBytes(240)]), 70).join('\n');

export const PUBLIC_KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILFU3o8FcxOCsqDLhFLZtVdufd3sdVF1HSXMZKtl/TVw';

export const PRIVATE_KEYS = {
  openssh: `-----BEGIN OPENSSH PRIVATE KEY-----\n${openssh}\n-----END OPENSSH PRIVATE KEY-----\n`,
  'openssh without its markers': openssh,
  pkcs8: pem({ type: 'pkcs8' }),
  'with a passphrase': pem({ type: 'sec1', cipher: 'aes-128-cbc', passphrase: 'secret' }),
  'on one line': pem({ type: 'sec1' }).replaceAll('\n', ' '),
  'in JSON': JSON.stringify({ key: pem({ type: 'pkcs8' }) }),
  'in base64': btoa(pem({ type: 'pkcs8' })),
  putty: `PuTTY-User-Key-File-3: ssh-ed25519\nPrivate-Lines: 1\n${randomBytes(36).toString('base64')}\n`,
  age: `AGE-SECRET-KEY-1${randomBytes(29).toString('hex').toUpperCase()}`,
};

/** The lines of the key's data that `text` gives away. */
export const leaked = (key: string, text: string): string[] =>
  (key.replaceAll('\\n', '\n').match(/[A-Za-z0-9+/]{24,}/g) ?? []).filter((data) => text.includes(data.slice(0, 24)));
