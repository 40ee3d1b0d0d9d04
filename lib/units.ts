// Sizes, durations, versions and addresses, between their written form and numbers.

export const SIZE = /^(\d+(?:\.\d+)?)(Mi|Gi|Ti)$/;
const MEBIBYTES: Record<string, number> = { Mi: 1, Gi: 1024, Ti: 1024 * 1024 };

export function toMebibytes(size: string): number {
  const [, amount, unit = ''] = SIZE.exec(size) ?? [];
  return Math.ceil(Number(amount) * (MEBIBYTES[unit] ?? NaN));
}

export const toGibibytes = (size: string): number => Math.ceil(toMebibytes(size) / 1024);

/** One spelling for each size, so that 8192Mi and 8Gi name the same template. */
export const formatSize = (mebibytes: number): string =>
  mebibytes % 1024 === 0 ? `${mebibytes / 1024}Gi` : `${mebibytes}Mi`;

export const DURATION = /^(\d+[hms])+$/;
const SECONDS: Record<string, number> = { d: 86400, h: 3600, m: 60, s: 1 };

export const toSeconds = (duration: string): number =>
  [...duration.matchAll(/(\d+)([dhms])/g)].reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * (SECONDS[unit] ?? 0),
    0,
  );

export const withoutV = (version: string): string => version.replace(/^v/, '');

/** With a `v` if `other` has one. */
export const speltLike = (version: string, other: string): string =>
  `${other.startsWith('v') ? 'v' : ''}${withoutV(version)}`;

/** 34 for v1.34.3. */
export const minorOf = (version: string): number => Number(version.split('.')[1]);

export interface AddressRange {
  readonly start: string;
  readonly end: string;
}

export const addressNumber = (address: string): number =>
  address.split('.').reduce((number, octet) => number * 256 + Number(octet), 0);

export const addressText = (number: number): string =>
  [24, 16, 8, 0].map((shift) => (number >>> shift) & 255).join('.');

export function rangeOfCidr(cidr: string): AddressRange {
  const [address = '', prefix] = cidr.split('/');
  const size = 2 ** (32 - Number(prefix));
  const first = Math.floor(addressNumber(address) / size) * size;
  return { start: addressText(first), end: addressText(first + size - 1) };
}

/** Reads `A-B`, a CIDR or one address. The ends are not checked. */
export function parseRange(text: string): AddressRange {
  if (/^(\d+\.){3}\d+\/\d+$/.test(text)) return rangeOfCidr(text);
  const [start = '', ...rest] = text.split('-').map((end) => end.trim());
  return { start, end: rest.length > 0 ? rest.join('-') : start };
}

export const formatRange = ({ start, end }: AddressRange): string => (start === end ? start : `${start}-${end}`);

/** Both ends are part of it. */
export interface Span {
  readonly first: number;
  readonly last: number;
}

export const spanOf = ({ start, end }: AddressRange): Span => ({
  first: addressNumber(start),
  last: addressNumber(end),
});

export const meets = (a: Span, b: Span): boolean => a.first <= b.last && b.first <= a.last;

export const overlaps = (a: AddressRange, b: AddressRange): boolean => meets(spanOf(a), spanOf(b));

/** As kubectl takes it: `key=value:Effect`, or `key:Effect`. */
export function parseTaint(written: string): { key: string; value?: string; effect: string } | undefined {
  const [, key, value, effect = ''] = /^([^=:]+)(?:=([^:]*))?:(.+)$/.exec(written) ?? [];
  return key ? { key, ...(value && { value }), effect } : undefined;
}
