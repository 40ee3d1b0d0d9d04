import type { ReactNode } from 'react';
import { SearchXIcon } from '../ui/icons.js';
import { PageHeader } from '../ui/layout.js';
import { LinkButton } from '../ui/link-button.js';
import { EmptyPanel } from '../ui/states.js';

export function NotFoundPage(): ReactNode {
  return (
    <>
      <PageHeader title="Not found" />
      <EmptyPanel
        icon={SearchXIcon}
        title="There is nothing here"
        action={<LinkButton href="/">Go to the fleet</LinkButton>}
      >
        The address may be wrong, or it names something that you cannot see.
      </EmptyPanel>
    </>
  );
}
