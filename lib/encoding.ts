import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';

const textOf = (bytes: Buffer, fatal = true): string =>
  new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal }).decode(bytes);

/**
 * The text, with line feeds only, and without the marks of files that were joined into it.
 * Throws on bytes that are neither UTF-8 nor marked UTF-16, unless `fatal` is false.
 */
export const decode = (bytes: Buffer, { fatal = true } = {}): string =>
  textOf(bytes, fatal)
    .replace(/\r\n?/g, '\n')
    .replace(/^\ufeff/gm, '');

/** `text` saved the way that `original` was. */
export function encodeLike(original: Buffer, text: string): Buffer {
  const encoding = getBOMEncoding(original);
  const lines = textOf(original).includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
  const bytes = Buffer.from(encoding ? `\ufeff${lines}` : lines, encoding?.startsWith('utf-16') ? 'utf16le' : 'utf8');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
