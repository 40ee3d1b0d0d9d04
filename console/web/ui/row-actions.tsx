import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'wouter';

interface RowActionsProps {
  /** What they act on, for those who hear a link without its row. */
  readonly of: string;
  /** By their labels. */
  readonly links: Readonly<Record<string, string | false>>;
}

export const RowActions = ({ of, links }: RowActionsProps): ReactNode => (
  <Group component="span" gap="sm" wrap="nowrap">
    {Object.entries(links).map(
      ([label, href]) =>
        href && (
          <Link key={label} href={href} aria-label={`${label} ${of}`}>
            {label}
          </Link>
        ),
    )}
  </Group>
);
