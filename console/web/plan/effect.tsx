import { VisuallyHidden } from '@mantine/core';
import type { PropsWithChildren, ReactNode } from 'react';
import type { FieldChange } from '../../../gitops/plan/plan.js';
import { ArrowRightIcon } from '../ui/icons.js';
import { visible } from '../ui/words.js';

type EffectProps = PropsWithChildren<{ title: string; detail?: string }>;

/** One row of a change: what is affected, and how. */
export function Effect({ title, detail, children }: EffectProps): ReactNode {
  return (
    <div className="effect">
      <h4>
        {title} {detail && <span>{detail}</span>}
      </h4>
      <div>{children}</div>
    </div>
  );
}

const show = (value: unknown): string =>
  value === undefined
    ? 'none'
    : visible(typeof value === 'string' && /^\S+$/.test(value) ? value : JSON.stringify(value));

export function BeforeAfter({ before, after }: { before?: unknown; after?: unknown }): ReactNode {
  return (
    <span className="cause">
      <del className="value">{show(before)}</del>
      <ArrowRightIcon className="faint" />
      <VisuallyHidden> becomes </VisuallyHidden>
      <ins className="value">{show(after)}</ins>
    </span>
  );
}

export function Fields({ fields, areCauses }: { fields: readonly FieldChange[]; areCauses?: boolean }): ReactNode {
  if (fields.length === 0) return null;
  return (
    <ul>
      {fields.map(({ field, before, after }, index) => (
        <li className="cause" key={index}>
          {areCauses && <span className="faint">because </span>}
          <code>{visible(field)}</code>{' '}
          {before === undefined && after === undefined ? 'changes' : <BeforeAfter before={before} after={after} />}
        </li>
      ))}
    </ul>
  );
}
