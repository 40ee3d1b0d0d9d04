import { Group } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { Fragment, useId, type ReactNode } from 'react';
import { Link } from 'wouter';
import { ChevronRightIcon } from './icons.js';

export type Trail = readonly (readonly [label: string, href: string])[];

interface PageHeaderProps {
  readonly title: string;
  /** The pages above this one. */
  readonly trail?: Trail;
  readonly badge?: ReactNode;
  readonly summary?: ReactNode;
  /** Its actions. */
  readonly children?: ReactNode;
}

export function PageHeader({ title, trail, badge, summary, children }: PageHeaderProps): ReactNode {
  useDocumentTitle(`${title} · Butler`);
  return (
    <header className="page-header">
      <div>
        {trail && (
          <nav className="trail small" aria-label="Breadcrumb">
            {trail.map(([label, href]) => (
              <Fragment key={href}>
                <Link href={href}>{label}</Link>
                <ChevronRightIcon />
              </Fragment>
            ))}
          </nav>
        )}
        <Group gap="xs">
          <h1>{title}</h1>
          {badge}
        </Group>
        {summary && <p className="faint prose">{summary}</p>}
      </div>
      {children && <Group gap="xs">{children}</Group>}
    </header>
  );
}

interface PanelProps {
  readonly title: string;
  readonly aside?: ReactNode;
  /** For a table or a list, which reaches the edges. */
  readonly flush?: boolean;
  readonly children: ReactNode;
}

export function Panel({ title, aside, flush, children }: PanelProps): ReactNode {
  const id = useId();
  return (
    <section className="panel" aria-labelledby={id}>
      <header className="spread">
        <h2 id={id}>{title}</h2>
        {aside}
      </header>
      {flush ? children : <div className="panel-body">{children}</div>}
    </section>
  );
}

/** Leaves out those that are undefined. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="panel facts">
      {Object.entries(facts)
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
