import type { ReactNode } from 'react';

/** Butler's messages put commands between backticks. Nothing else in the text has a meaning. */
export function WithCode({ text = '' }: { text?: string }): ReactNode {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
}

export const Sentence = ({ text, faint }: { text?: string; faint?: boolean }): ReactNode => (
  <p className={faint ? 'faint small sentence' : 'sentence'}>
    <WithCode text={text} />
  </p>
);
