import { Option } from 'clipanion';
import * as t from 'typanion';
import { toSeconds } from '../lib/units.js';
import type { ClusterSelector } from '../gitops/operations/find.js';
import type { Context } from './command.js';

export const countOption = (flag: string, description: string): number | undefined =>
  Option.String(flag, { description, validator: t.cascade(t.isNumber(), [t.isInteger(), t.isAtLeast(0)]) });

/** Go Butler's commands take it, so scripts may pass it. */
export const ignoredOption = (flag: string): string | undefined => Option.String(flag, { hidden: true });

export const readLocalOption = (): boolean =>
  Option.Boolean('--local', false, { description: 'Read the working tree instead of the merged fleet' });

export const namespaceOption = (): string | undefined =>
  Option.String('-n,--namespace,--team', {
    description: "The cluster's team or namespace. Default: your default team, else any",
  });

export const allNamespacesOption = (): boolean =>
  Option.Boolean('-A,--all-namespaces', false, { description: 'Ignore your default team' });

export const namespaceOf = (command: {
  namespace?: string;
  allNamespaces?: boolean;
  context: Context;
}): string | undefined =>
  command.allNamespaces ? undefined : (command.namespace ?? (command.context.env.BUTLER_NAMESPACE || undefined));

export const selectorOf = (command: { name: string; namespace?: string; context: Context }): ClusterSelector => ({
  name: command.name,
  namespace: namespaceOf(command),
});

const isLifetime = t.makeValidator<unknown, string>({
  test: (value, state): value is string => {
    if (typeof value === 'string' && /^(\d{1,5}[dhm])+$/.test(value) && toSeconds(value) > 0) return true;
    state?.errors?.push(`.: write days, hours or minutes, such as 7d or 1h30m, not ${String(value)}`);
    return false;
  },
});

export const ttlOption = (description: string): string | undefined =>
  Option.String('--ttl', { description, validator: isLifetime });

const MINUTE = 60_000;

/** To the minute, so that running a command again at once proposes the same. */
export const expiryAfter = (ttl: string): string =>
  new Date(Math.ceil(Date.now() / MINUTE) * MINUTE + toSeconds(ttl) * 1000).toISOString().replace('.000', '');
