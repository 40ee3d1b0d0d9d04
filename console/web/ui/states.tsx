// What stands in for content that is absent, on its way, or failed.
import { Button, EmptyState, Skeleton, Stack, VisuallyHidden } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { isRefusal, RequestError } from '../data/client.js';
import { CircleAlertIcon, LockIcon, SearchXIcon, type Icon } from './icons.js';
import { LinkButton } from './link-button.js';
import { Notice } from './tone.js';
import { Sentence, WithCode } from './with-code.js';

interface EmptyProps {
  readonly icon: Icon;
  readonly title: string;
  readonly action?: ReactNode;
  readonly children?: ReactNode;
}

export function Empty({ icon: Mark, title, action, children }: EmptyProps): ReactNode {
  return (
    <EmptyState
      className="empty"
      size="sm"
      withIndicatorBackground
      icon={<Mark />}
      title={<p className="sentence">{title}</p>}
      description={children && <span className="sentence">{children}</span>}
    >
      {action && <EmptyState.Actions>{action}</EmptyState.Actions>}
    </EmptyState>
  );
}

export function EmptyPanel({ role, ...empty }: EmptyProps & { role?: 'alert' | 'status' }): ReactNode {
  return (
    <div className="panel" role={role}>
      <Empty {...empty} />
    </div>
  );
}

export function Loading({ what, heights = [48, 140, 280] }: { what: string; heights?: readonly number[] }): ReactNode {
  return (
    <Stack role="status" aria-busy>
      <VisuallyHidden>Loading {what}</VisuallyHidden>
      {heights.map((height, index) => (
        <Skeleton key={index} height={height} radius={12} />
      ))}
    </Stack>
  );
}

const helpOf = (error: Error): string | undefined => (error instanceof RequestError ? error.help : undefined);

export function ErrorNotice({ error }: { error: Error | null }): ReactNode {
  return (
    error && (
      <Notice tone="bad" title={error.message}>
        <Sentence text={helpOf(error)} />
      </Notice>
    )
  );
}

function Failure({ error, query }: { error: Error; query: UseQueryResult }): ReactNode {
  const status = error instanceof RequestError ? error.status : 0;
  const retry = (
    <Button variant="default" onClick={() => void query.refetch()}>
      Try again
    </Button>
  );
  return (
    <EmptyPanel
      role="alert"
      icon={{ 403: LockIcon, 404: SearchXIcon }[status] ?? CircleAlertIcon}
      title={error.message}
      action={isRefusal(error) ? <LinkButton href="/">Go to the fleet</LinkButton> : retry}
    >
      <WithCode text={helpOf(error)} />
    </EmptyPanel>
  );
}

interface LoadedProps<Data> {
  readonly query: UseQueryResult<Data>;
  readonly what: string;
  readonly children: (data: Data) => ReactNode;
}

/** What was loaded stays on the screen through a failed refresh, unless the server now refuses it. */
export function Loaded<Data>({ query, what, children }: LoadedProps<Data>): ReactNode {
  const { data, error } = query;
  if (error && (data === undefined || isRefusal(error))) return <Failure error={error} query={query} />;
  if (data === undefined) return <Loading what={what} />;
  return (
    <>
      {error instanceof RequestError && error.status > 0 && (
        <Notice tone="warn" title={`Could not refresh ${what}`}>
          <p className="sentence">{error.message}</p>
        </Notice>
      )}
      {children(data)}
    </>
  );
}
