import { Anchor } from '@mantine/core';
import { useState, type ReactNode } from 'react';

interface FewProps {
  readonly items: readonly ReactNode[];
  readonly most: number;
  /** What holds the button: `li` in a list. */
  readonly as?: 'li' | 'p';
}

/** The first of many, and a button for the rest. */
export function Few({ items, most, as: Holder = 'p' }: FewProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      {isOpen ? items : items.slice(0, most)}
      {items.length > most && (
        <Holder>
          <Anchor component="button" type="button" size="sm" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? 'Show fewer' : `Show ${items.length - most} more`}
          </Anchor>
        </Holder>
      )}
    </>
  );
}
