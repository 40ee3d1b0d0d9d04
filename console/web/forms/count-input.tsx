import { NumberInput, type NumberInputProps } from '@mantine/core';
import type { ReactNode } from 'react';

type CountInputProps = Omit<NumberInputProps, 'onChange'> & { readonly onChange: (typed: string) => void };

export function CountInput({ onChange, ...props }: CountInputProps): ReactNode {
  return (
    <NumberInput
      allowDecimal={false}
      allowNegative={false}
      hideControls
      onChange={(value) => onChange(String(value))}
      {...props}
    />
  );
}
