import { Button, type ButtonProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Icon } from './icons.js';

type LinkButtonProps = ButtonProps & { readonly href: string; readonly icon?: Icon; readonly 'aria-label'?: string };

export function LinkButton({ icon: Mark, ...props }: LinkButtonProps): ReactNode {
  return <Button component={Link} variant="default" leftSection={Mark && <Mark />} {...props} />;
}
