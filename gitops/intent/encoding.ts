const MARKS = [
  { encoding: 'utf-8', mark: Buffer.from([0xef, 0xbb, 0xbf]) },
  { encoding: 'utf-16le', mark: Buffer.from([0xff, 0xfe]) },
  { encoding: 'utf-16be', mark: Buffer.from([0xfe, 0xff]) },
];

const markOf = (bytes: Buffer): (typeof MARKS)[number] | undefined =>
  MARKS.find(({ mark }) => mark.every((byte, index) => byte === bytes[index]));

const decodeExactly = (bytes: Buffer): string =>
  new TextDecoder(markOf(bytes)?.encoding ?? 'utf-8', { fatal: true }).decode(bytes);

/** The text, with line feeds only, and without the marks of files that were joined into it. Throws on bytes that are neither UTF-8 nor marked UTF-16. */
export const decode = (bytes: Buffer): string =>
  decodeExactly(bytes)
    .replace(/\r\n?/g, '\n')
    .replace(/^\ufeff/gm, '');

/** `text` saved the way that `original` was. */
export function encodeLike(original: Buffer, text: string): Buffer {
  const { encoding = 'utf-8', mark = Buffer.alloc(0) } = markOf(original) ?? {};
  const lines = decodeExactly(original).includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
  const body = Buffer.from(lines, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return Buffer.concat([mark, encoding === 'utf-16be' ? body.swap16() : body]);
}
