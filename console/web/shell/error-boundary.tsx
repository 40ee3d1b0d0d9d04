import { Button } from '@mantine/core';
import { Component, type ReactNode } from 'react';
import { CircleAlertIcon } from '../ui/icons.js';
import { EmptyPanel } from '../ui/states.js';

interface Props {
  /** Going elsewhere clears the error. */
  readonly path: string;
  readonly children: ReactNode;
}

/** Keeps the navigation when a page fails, as it may when the server was upgraded under it. */
export class ErrorBoundary extends Component<Props, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error): { error: Error } => ({ error });

  override componentDidUpdate({ path }: Props): void {
    if (this.state.error && path !== this.props.path) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    const reload = <Button onClick={() => location.reload()}>Reload</Button>;
    return (
      <EmptyPanel role="alert" icon={CircleAlertIcon} title="This page could not be shown" action={reload}>
        {this.state.error.message}
      </EmptyPanel>
    );
  }
}
