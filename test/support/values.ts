// Text and values that YAML readers and writers get wrong.
import fc from 'fast-check';

export const AMBIGUOUS_WORDS =
  'on no y Yes OFF null Null 0755 0o17 0x1F 1e3 e3 123e456 1_000 12:30 ~ = << 1.30 .inf .5 2001-01-01 +1 -'.split(' ');

export const anyText = fc.oneof(
  fc.string({
    unit: fc.constantFrom(...'aeyn01x:#-_. \n\t\r"\'\\=<~!&*%@`|>?,[]{}$é\u0085\u2028\u007f\0'),
    maxLength: 8,
  }),
  fc.constantFrom(...AMBIGUOUS_WORDS, 'constructor', 'toString', '${HOME}', '{{ .Values }}'),
  fc.string({ unit: 'grapheme', maxLength: 4 }),
);

const key = fc.oneof(anyText, fc.string()).filter((text) => text !== '__proto__');

export const anyValue = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    anyText,
    fc.integer(),
    fc.constantFrom(0.5, -1e-7, 1e21),
    fc.boolean(),
    fc.constant(null),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
})).value;
