import { expect, it } from 'vitest';
import { traitsOf } from '../../../crds/provider-config.js';
import { PUBLISHED_SIZES } from '../../support/providers/published-sizes.js';

it.each(['aws', 'azure', 'gcp'] as const)(
  'every instance type of %s has the size that its vendor publishes',
  (type) => {
    const published = Object.entries(PUBLISHED_SIZES[type]).flatMap(([family, sizes]) =>
      [...sizes.matchAll(/(\w+)=(\d+)\/(\S+)/g)].map(
        ([, size, cpu, gib]) => `${family.replace('*', size!)} ${cpu} ${gib}Gi`,
      ),
    );
    const known = traitsOf(type).instanceTypes!.map(({ name, cpu, memory }) => `${name} ${cpu} ${memory}`);
    expect(known.sort()).toEqual(published.sort());
  },
);
