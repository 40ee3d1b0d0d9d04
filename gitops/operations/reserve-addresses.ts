// Addresses that stay in use, though no cluster of the fleet holds them.
import type { Fleet } from '../../apps/fleet.js';
import { clip, spanOfCidr, subtract, type Span } from '../../apps/addresses/spans.js';
import { networkOfPool } from '../../apps/addresses/networks.js';
import { addressText } from '../../lib/units.js';
import type { IntentDraft } from './draft.js';

export interface InUse extends Span {
  readonly network: string;
  readonly description: string;
}

/** The fewest networks that cover exactly these addresses. */
function* cidrsOf({ first, last }: Span): Generator<string> {
  for (let start = first; start <= last;) {
    let bits = 0;
    while (start % 2 ** (bits + 1) === 0 && start + 2 ** (bits + 1) - 1 <= last) bits++;
    yield `${addressText(start)}/${32 - bits}`;
    start += 2 ** bits;
  }
}

/** Keeps the NetworkPools that cover them from handing them out. */
export function reserveAddresses(draft: IntentDraft, { resources }: Fleet, used: readonly InUse[]): void {
  for (const pool of resources.all('NetworkPool')) {
    const { cidr, reserved = [] } = pool.spec;
    const taken = reserved.map((each) => spanOfCidr(each.cidr));
    const more = used
      .filter(({ network }) => network === networkOfPool(pool))
      .flatMap(({ description, ...span }) =>
        subtract(clip([span], spanOfCidr(cidr)), taken).flatMap((free) =>
          [...cidrsOf(free)].map((each) => ({ cidr: each, description })),
        ),
      );
    for (const [index, entry] of more.entries()) draft.set(pool, ['spec', 'reserved', reserved.length + index], entry);
  }
}
