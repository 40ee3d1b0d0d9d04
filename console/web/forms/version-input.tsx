import { Autocomplete, type AutocompleteProps } from '@mantine/core';
import type { ReactNode } from 'react';

/** Offers the known versions, and takes any other. */
export function VersionInput(props: AutocompleteProps): ReactNode {
  return (
    <Autocomplete
      withScrollArea={false}
      filter={({ options }) => options}
      comboboxProps={{ shadow: 'md' }}
      {...props}
    />
  );
}
