import { Option } from 'clipanion';
import * as t from 'typanion';
import type { ClusterSelector } from '../../gitops/operations/find.js';
import { DURATION, toSeconds } from '../../lib/units.js';
import type { Context } from '../context.js';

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

export const selectorOption = (): string[] | undefined =>
  Option.Array('-l,--selector', { description: 'The clusters, by label: env=prod, "region in (eu,us)", !frozen' });

export const allNamespacesOption = (): boolean =>
  Option.Boolean('-A,--all-namespaces', false, { description: 'Ignore your default team' });

type Scoped = { namespace?: string; allNamespaces?: boolean; context: Context };

export const namespaceOf = (command: Scoped): string | undefined =>
  command.allNamespaces ? undefined : (command.namespace ?? (command.context.env.BUTLER_NAMESPACE || undefined));

export const selectorOf = (command: Scoped & { name: string }): ClusterSelector => ({
  name: command.name,
  namespace: namespaceOf(command),
});

const isTextThat = (holds: (text: string) => boolean, advice: string): t.StrictValidator<unknown, string> =>
  t.makeValidator<unknown, string>({
    test: (value, state): value is string => {
      if (typeof value === 'string' && holds(value)) return true;
      state?.errors?.push(`${state.p ?? '.'}: ${advice}, not ${String(value)}`);
      return false;
    },
  });

const AGE = /^(\d{1,5}[dhm])+$/;
const isDuration = isTextThat((text) => DURATION.test(text), 'write a duration such as 90s, 15m or 1h30m');
const isLifetime = isTextThat(
  (text) => AGE.test(text) && toSeconds(text) > 0,
  'write days, hours or minutes, such as 7d or 1h30m',
);

export const ttlOption = (description: string): string | undefined =>
  Option.String('--ttl', { description, validator: isLifetime });

const MINUTE = 60_000;

/** To the minute, so that running a command again at once proposes the same. */
export const expiryAfter = (ttl: string): string =>
  new Date(Math.ceil(Date.now() / MINUTE) * MINUTE + toSeconds(ttl) * 1000).toISOString().replace('.000', '');

export const kubeContextOption = (): string | undefined =>
  Option.String('--context', { description: "The kubeconfig's context for the management cluster" });

export const durationOption = (flag: string, description: string): string | undefined =>
  Option.String(flag, { description, validator: isDuration });

export const timeoutOption = (description: string): string | undefined => durationOption('--timeout', description);

export const portOption = (description: string): number | undefined =>
  Option.String('--port', {
    description,
    validator: t.cascade(t.isNumber(), [t.isInteger(), t.isInInclusiveRange(1, 65535)]),
  });

export const isContextName = t.cascade(t.isString(), [t.matchesRegExp(/^[a-z0-9][\w.-]{0,99}$/i)]);

const isPast = isTextThat(
  (text) =>
    AGE.test(text) ||
    (/^\d{4}-\d\d-\d\d(T.*(Z|[+-]\d\d:\d\d))?$/.test(text) &&
      new Date(text.slice(0, 10)).toJSON()?.startsWith(text.slice(0, 10)) &&
      !Number.isNaN(Date.parse(text))),
  'write an age such as 30d or 12h, a day such as 2027-01-31, or a time such as 2027-01-31T12:00:00Z',
);

export const sinceOption = (description: string): string | undefined =>
  Option.String('--since', { description, validator: isPast });

/** A day starts at midnight UTC. */
export const timeSince = (since: string): Date =>
  new Date(AGE.test(since) ? Date.now() - toSeconds(since) * 1000 : since);
