// Arithmetic on runs of IPv4 addresses.
import { addressText, formatRange, meets, rangeOfCidr, spanOf, type AddressRange, type Span } from '../../lib/units.js';

export { meets, spanOf, type Span };

export const spanOfCidr = (cidr: string): Span => spanOf(rangeOfCidr(cidr));
export const spanOfAddress = (address: string): Span => spanOf({ start: address, end: address });
export const rangeOf = ({ first, last }: Span): AddressRange => ({ start: addressText(first), end: addressText(last) });
export const formatSpan = (span: Span): string => formatRange(rangeOf(span));
export const sizeOf = ({ first, last }: Span): number => last - first + 1;
export const totalOf = (spans: readonly Span[]): number => spans.reduce((sum, span) => sum + sizeOf(span), 0);
export const contains = (outer: Span, inner: Span): boolean => outer.first <= inner.first && inner.last <= outer.last;

/** Without the network's own address and its broadcast address. */
export function hostsOf(cidr: string): Span {
  const all = spanOfCidr(cidr);
  return sizeOf(all) > 2 ? { first: all.first + 1, last: all.last - 1 } : all;
}

/** Leaves out those that end before they start. */
export const inOrder = <T extends Span>(spans: readonly T[]): T[] =>
  spans.filter((span) => sizeOf(span) > 0).sort((a, b) => a.first - b.first);

export const clip = (spans: readonly Span[], { first, last }: Span): Span[] =>
  inOrder(spans.map((span) => ({ first: Math.max(span.first, first), last: Math.min(span.last, last) })));

export const largestOf = (spans: readonly Span[]): Span | undefined =>
  spans.toSorted((a, b) => sizeOf(b) - sizeOf(a))[0];

/** In order, with neighbours joined. */
export function union(spans: readonly Span[]): Span[] {
  const joined: { first: number; last: number }[] = [];
  for (const { first, last } of inOrder(spans)) {
    const previous = joined.at(-1);
    if (previous && first <= previous.last + 1) previous.last = Math.max(previous.last, last);
    else joined.push({ first, last });
  }
  return joined;
}

export function subtract(spans: readonly Span[], taken: readonly Span[]): Span[] {
  const holes = union(taken).reverse();
  const left: Span[] = [];
  for (const span of union(spans)) {
    let { first } = span;
    for (let hole = holes.at(-1); hole && hole.first <= span.last; hole = holes.at(-1)) {
      if (hole.first > first) left.push({ first, last: hole.first - 1 });
      first = Math.max(first, hole.last + 1);
      if (hole.last > span.last) break;
      holes.pop();
    }
    if (first <= span.last) left.push({ first, last: span.last });
  }
  return left;
}

/** Every span that overlaps another is in at least one pair. */
export function* overlappingPairs<T extends Span>(spans: readonly T[]): Generator<[T, T]> {
  let furthest: T | undefined;
  for (const span of inOrder(spans)) {
    if (furthest && span.first <= furthest.last) yield [furthest, span];
    if (!furthest || span.last > furthest.last) furthest = span;
  }
}

/** A binary search for one of `spans` that overlaps a given one. */
export function overlapFinder<T extends Span>(spans: readonly T[]): (span: Span) => T | undefined {
  const outermost: T[] = [];
  for (const span of inOrder(spans)) if (span.last > (outermost.at(-1)?.last ?? -1)) outermost.push(span);
  return (span) => {
    let [low, high] = [0, outermost.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((outermost[middle]?.last ?? 0) < span.first) low = middle + 1;
      else high = middle;
    }
    const found = outermost[low];
    return found && meets(found, span) ? found : undefined;
  };
}
