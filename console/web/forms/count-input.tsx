import { TextInput, type TextInputProps } from '@mantine/core';
import type { ReactNode } from 'react';

type CountInputProps = Omit<TextInputProps, 'onChange'> & { readonly onChange: (typed: string) => void };

/** It keeps whatever is typed, for the server to judge. A field that drops the dot would make 25 of 2.5. */
export function CountInput({ onChange, ...props }: CountInputProps): ReactNode {
  return (
    <TextInput inputMode="numeric" autoComplete="off" onChange={({ target }) => onChange(target.value)} {...props} />
  );
}
