// The plan in words, shared by the terminal and the pull request.
import { groupBy } from '../../lib/data.js';
import { qualifiedName } from '../../crds/kinds.js';
import { count, oneLine, someOf } from '../../lib/text.js';
import { KUBECONFIG } from './access.js';
import { describeBehind } from './behind.js';
import type { AccessChange, AddonChange, Change, FieldChange, MachineCounts } from './plan.js';
import { PRESENT, upperBoundsOf, type Plan, type PoolChange, type Rating } from './plan.js';
import { describeAmount } from './quota.js';
import { describeCost } from './describe-cost.js';

/** Changes that read the same. */
export interface Section {
  readonly action: Change['action'];
  readonly rating: Rating;
  /** Made of validated names only. */
  readonly heading: string;
  /** Plain text, one line each. They may quote anything that a user wrote. */
  readonly lines: readonly string[];
}

const MOST_NAMES = 12;
const MOST_FIELDS = 20;

const show = (value: unknown): string =>
  value === undefined ? '(none)' : typeof value === 'string' && /^\S+$/.test(value) ? value : JSON.stringify(value);

export function describeField({ field, before, after }: FieldChange): string {
  if (before === undefined && after === undefined) return `${field} changes`;
  if (before === undefined && after === PRESENT) return `${field} is added`;
  if (before === PRESENT && after === undefined) return `${field} is removed`;
  return `${field}: ${show(before)} → ${show(after)}`;
}

function describeFields(fields: readonly FieldChange[], prefix: string): string[] {
  const lines = fields.slice(0, MOST_FIELDS).map((field) => prefix + describeField(field));
  return fields.length > MOST_FIELDS ? [...lines, `${prefix}${fields.length - MOST_FIELDS} more fields change`] : lines;
}

function describePool(pool: PoolChange): string[] {
  const { name, action, after, machine, isUpperBound } = pool;
  const counts = Object.entries({
    added: pool.machinesAdded,
    removed: pool.machinesRemoved,
    replaced: pool.machinesReplaced,
  })
    .filter(([, amount]) => amount > 0)
    .map(([verb, amount]) => `${isUpperBound ? 'up to ' : ''}${count(amount, 'machine')} ${verb}`);
  const type = machine?.instanceType ? `${machine.instanceType}, ` : '';
  const shape =
    action === 'create' && machine
      ? ` (${type}${count(machine.cpu, 'CPU')}, ${machine.memory} memory, ${machine.disk} disk)`
      : '';
  const scaling = action === 'create' && after && after.min !== after.max ? `, autoscaling up to ${after.max}` : '';
  const none = action === 'create' ? 'no machines yet' : 'no machine added, removed or replaced';
  const what = { create: 'new pool', update: 'pool', delete: 'removed pool' }[action];
  return [
    `${what} ${name}: ${counts.join(', ') || none}${shape}${scaling}`,
    ...describeFields([...pool.scaledBy, ...pool.replacedBy], '  because '),
  ];
}

function describeAddons(addons: readonly AddonChange[]): string[] {
  const installed = addons
    .filter(({ action }) => action === 'install')
    .map(({ name, after }) => (after ? `${name} ${after}` : name));
  const others = addons.flatMap(({ name, action, before, after, fields }) => {
    if (action === 'install') return [];
    const what = {
      upgrade: `${before} → ${after}`,
      reconfigure: 'reconfigured',
      reinstall: 'uninstalled and installed again, which may lose its data',
      remove: 'uninstalled',
    }[action];
    return [`addon ${name}: ${what}`, ...describeFields(fields, '  ')];
  });
  return [...others, ...(installed.length > 0 ? [`addons installed: ${installed.join(', ')}`] : [])];
}

/** Nobody is left out, however many there are: the one that a reviewer would object to may be the last. */
function describeAccess(access: readonly AccessChange[]): string[] {
  const alike = groupBy(access, ({ to, before, after }) => {
    if (to === KUBECONFIG) return `${after ? 'may' : 'may no longer'} get ${to}`;
    if (before && after) return `goes from ${before} to ${after} of ${to}`;
    return after ? `gains ${after} access to ${to}` : `loses ${before} access to ${to}`;
  });
  return [...alike].map(([what, who]) => `${what}: ${who.map(({ kind, name }) => `${kind} ${show(name)}`).join(', ')}`);
}

function describeChange(change: Change): string[] {
  const { action, notes, pools, controlPlaneRestartedBy, addons, access, peakExtra, fields, behind } = change;
  const lines = [
    ...(action === 'update' ? [] : notes),
    ...(controlPlaneRestartedBy.length > 0
      ? ['control plane: its pods restart', ...describeFields(controlPlaneRestartedBy, '  because ')]
      : []),
    ...pools.flatMap(describePool),
    ...(peakExtra
      ? [`while replacing: up to ${count(peakExtra.cpu, 'CPU')} and ${peakExtra.memory} of memory extra`]
      : []),
    ...describeAddons(addons),
    ...describeAccess(access),
    ...describeFields(fields, ''),
    ...(action === 'update' ? notes : []),
    ...describeBehind(behind),
    ...(behind ? ['`butlerctl cluster update-templates` mends that, and replaces their machines'] : []),
  ];
  // Keys and values are users' text, which must not start a line of its own or steer a terminal.
  return lines.map(oneLine);
}

const safeName = (name: string): string => name.replace(/[^\w./:-]/g, '?');

export const sectionsOf = (plan: Plan): Section[] => [
  ...changeSections(plan),
  ...profileSections(plan),
  ...quotaSections(plan),
  ...costSections(plan),
];

const profileSections = ({ profiles = [] }: Plan): Section[] =>
  profiles.map(({ name, action, after, fields, behind }) => ({
    action,
    rating: 'safe',
    heading: `${action} profile ${safeName(name)}${after ? `${action === 'update' ? ' to' : ' at'} revision ${after}` : ''}`,
    lines: [
      ...describeFields(fields, ''),
      ...(behind.length > 0
        ? [
            `${count(behind.length, 'cluster')} will be behind: ${someOf(behind, MOST_NAMES)}`,
            `nothing changes in them until \`butleradm rollout --all --profile ${name}\``,
          ]
        : []),
    ].map(oneLine),
  }));

export const isEmpty = ({ changes, profiles = [] }: Plan): boolean => changes.length + profiles.length === 0;

const quotaSections = ({ quotas = [] }: Plan): Section[] =>
  quotas.map(({ team, amounts }) => ({
    action: 'update',
    rating: 'safe',
    heading: `quota of team ${safeName(team)}`,
    lines: amounts.map(describeAmount),
  }));

const costSections = ({ costs = [] }: Plan): Section[] =>
  [...groupBy(costs, ({ team }) => team)].map(([team, same]) => ({
    action: 'update',
    rating: 'safe',
    heading: `monthly cost of ${safeName(team)}`,
    lines: same.map(describeCost),
  }));

function changeSections({ changes }: Plan): Section[] {
  const described = changes.map((change) => ({ change, lines: describeChange(change) }));
  const groups = groupBy(described, ({ change: { kind, action, rating }, lines }) =>
    [kind, action, rating, ...lines].join('\n'),
  );
  return [...groups.values()].flatMap((group) =>
    group.slice(0, 1).map(({ change: { kind, action, rating }, lines }) => {
      const names = group.map(({ change }) => safeName(qualifiedName(change)));
      const noun = kind === 'TenantCluster' ? 'cluster' : safeName(kind);
      if (kind === 'ManagementCluster') return { action, rating, heading: 'update the management cluster', lines };
      if (names.length === 1) return { action, rating, heading: `${action} ${noun} ${names.join()}`, lines };
      const many = kind === 'TenantCluster' ? 'clusters' : `${noun} objects`;
      return {
        action,
        rating,
        heading: `${action} ${names.length} ${many}`,
        lines: [someOf(names, MOST_NAMES), ...lines],
      };
    }),
  );
}

export function describeTotals(plan: Plan): string {
  const uncertain = upperBoundsOf(plan);
  const total = (key: keyof MachineCounts): string => `${uncertain.includes(key) ? 'up to ' : ''}${plan.totals[key]}`;
  return `${total('machinesAdded')} added, ${total('machinesRemoved')} removed, ${total('machinesReplaced')} replaced`;
}

export const NO_CHANGES = 'No changes: nothing that the engine applies would differ.';
