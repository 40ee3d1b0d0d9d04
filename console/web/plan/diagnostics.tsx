import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Diagnostic } from '../../api.js';
import { Notice } from '../ui/tone.js';
import { Sentence } from '../ui/with-code.js';

export const isError = ({ severity }: Diagnostic): boolean => severity === 'error';

export function Diagnostics({ diagnostics }: { diagnostics: readonly Diagnostic[] }): ReactNode {
  if (diagnostics.length === 0) return null;
  const errorsFirst = diagnostics.toSorted((a, b) => Number(isError(b)) - Number(isError(a)));
  return (
    <Stack component="section" gap="xs" aria-label="Diagnostics">
      {errorsFirst.map(({ severity, message, help, file, line, source }, index) => (
        <Notice key={index} tone={severity === 'error' ? 'bad' : 'warn'} title={`${severity}: ${message}`}>
          <Sentence text={help} />
          {file && (
            <pre className="listing">
              <span className="faint">{line ? `${file}:${line}` : file}</span>
              {source?.trim()}
            </pre>
          )}
        </Notice>
      ))}
    </Stack>
  );
}
