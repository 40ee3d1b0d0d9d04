// Plain scalars as kubectl, Helm and Flux read them. Go's parser follows neither YAML 1.1 nor 1.2 exactly.
import { boolYaml11Tag, CORE_SCHEMA, defineScalarTag, floatCoreTag, mergeTag, NOT_RESOLVED } from 'js-yaml';

const INTEGER = /^([-+]?)(0b[01]+|0o?[0-7]+|0x[\da-f]+)$/i;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
/** After a leading dot, an underscore must stand between two digits. Elsewhere it may stand anywhere. */
const START = /^[-+\d]|^\.\d+(_\d+)*(e[-+]?\d+(_\d+)*)?$/i;

/** `undefined` for what Go takes for text, and for `.inf` and `.nan`. */
export function goNumber(source: string): number | undefined {
  if (!START.test(source)) return undefined;
  const plain = source.replaceAll('_', '');
  const [, sign, digits] = INTEGER.exec(plain) ?? [];
  if (digits) {
    const size = BigInt(digits.replace(/^0(?=\d)/, '0o'));
    const limit = { '-': 2n ** 63n + 1n, '+': 2n ** 63n }[sign ?? ''] ?? 2n ** 64n;
    if (size < limit) return Number(sign === '-' ? -size : size);
  }
  return DECIMAL.test(plain) && Number.isFinite(Number(plain)) ? Number(plain) : undefined;
}

const numberTag = defineScalarTag('tag:yaml.org,2002:int', {
  implicit: true,
  implicitFirstChars: [...'-+.0123456789'],
  resolve: (source) => goNumber(source) ?? NOT_RESOLVED,
  identify: () => false,
});

const floatTag = defineScalarTag(floatCoreTag.tagName, {
  implicit: true,
  implicitFirstChars: [...'-+.'],
  resolve: (source, ...rest) => goNumber(source) ?? floatCoreTag.resolve(source, ...rest),
  identify: () => false,
});

export const GO_SCHEMA = CORE_SCHEMA.withTags(mergeTag, numberTag, floatTag, boolYaml11Tag);
