// Which of an addon's PlatformAddons a command means, and what a new one is called.
import { formatSelector, termsOf } from '../../apps/addons/selector.js';
import type { Fleet } from '../../apps/fleet.js';
import type { LabelSelector } from '../../crds/addons.js';
import type { Resource } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import { toLabel } from '../../lib/text.js';
import { shortHash } from './wording.js';

type PlatformAddon = Resource<'PlatformAddon'>;

export const platformAddonsOf = ({ resources }: Fleet, addon: string): PlatformAddon[] =>
  resources.all('PlatformAddon').filter(({ spec }) => spec.addon === addon);

export const hasSelector = ({ spec }: PlatformAddon, selector: LabelSelector | undefined): boolean =>
  formatSelector(spec.clusterSelector) === formatSelector(selector);

export const listed = (all: readonly PlatformAddon[]): string =>
  all
    .map(({ metadata, spec }) => `${metadata.name} (${formatSelector(spec.clusterSelector) || 'every cluster'})`)
    .join(', ');

export function onlyOne(all: readonly PlatformAddon[], what: string): PlatformAddon | undefined {
  if (all.length <= 1) return all[0];
  throw new ButlerError(`several PlatformAddons install ${what}`, `name one: ${listed(all)}`);
}

/** `name` is its own or its addon's. Among an addon's several, no selector means the one for every cluster. */
export function platformAddonFor(fleet: Fleet, name: string, selector?: LabelSelector): PlatformAddon | undefined {
  const named = fleet.resources.get('PlatformAddon', name);
  if (named && (!selector || named.spec.addon !== name)) return named;
  const all = platformAddonsOf(fleet, name);
  const alike = all.filter((each) => hasSelector(each, selector));
  return onlyOne(selector || alike.length > 0 ? alike : all, name);
}

/** `dev` means the one named dev or grafana-dev, else the one that selects a label with that value. */
export function environmentOf(fleet: Fleet, addon: string, word: string): PlatformAddon | undefined {
  const all = platformAddonsOf(fleet, addon);
  const tests: ((each: PlatformAddon) => boolean)[] = [
    ({ metadata }) => metadata.name === word,
    ({ metadata }) => metadata.name === `${addon}-${word}`,
    ({ spec }) => formatSelector(spec.clusterSelector) === word,
    ({ spec }) => termsOf(spec.clusterSelector).some((term) => term.operator === 'In' && term.values.includes(word)),
  ];
  return onlyOne(tests.map((test) => all.filter(test)).find(({ length }) => length > 0) ?? [], `${addon} for ${word}`);
}

/** The addon's bare name is left to the one for every cluster, which then sorts first, so that the others win over it. */
export function newName({ resources }: Fleet, addon: string, selector?: LabelSelector): string {
  const words = termsOf(selector).flatMap(({ key, operator, values }) => [
    ...(operator === 'NotIn' || operator === 'DoesNotExist' ? ['not'] : []),
    ...(values.every((value) => /^(true|yes|on|)$/.test(value)) ? [key.replace(/.*\//, '')] : values),
  ]);
  const suffixes = [words.join(), formatSelector(selector)].map(toLabel);
  const names = suffixes.map((suffix) => [addon, suffix].filter(Boolean).join('-'));
  return names.find((name) => !resources.get('PlatformAddon', name)) ?? `${addon}-${shortHash(termsOf(selector))}`;
}
