// What several drivers work out in the same way.
import { hash } from 'node:crypto';
import type { InstanceType } from '../../../crds/providers/provider.js';
import { toMebibytes } from '../../../lib/units.js';
import { MARK_TAG, type Machine, type Probe } from '../driver.js';
import { finalError, invalidProvider, invalidRequest, unlessMissing } from '../errors.js';

export function instanceTypeOf({ instanceType, cpu, memoryMB }: Machine, sizes: readonly InstanceType[]): string {
  const name = instanceType ?? sizes.find((size) => size.cpu >= cpu && toMebibytes(size.memory) >= memoryMB)?.name;
  if (name) return name;
  throw invalidRequest(`no known instance type has ${cpu} CPUs and ${memoryMB} MiB`, 'set instanceType');
}

/** For a `site` where each account sees other machines. Give it the account's name, never its password. */
export const seenAs = (place: string, account = ''): string =>
  `${place}, as account ${hash('sha256', account.trim()).slice(0, 8)}`;

/** Takes turns by the number that ends a machine's name, so the choice is the same at every try. */
export const spread = <T>(choices: readonly T[], { name }: Machine): T | undefined =>
  choices[Number(/\d{1,6}$/.exec(name)?.[0] ?? 0) % choices.length];

/**
 * For the config drive of a machine that is to wait in maintenance mode. With no drive, Talos's `openstack` image, which
 * tenants need, asks a metadata service for hours.
 */
export const NO_CONFIGURATION = '#cloud-config\n{}\n';

/** Where a provider has no labels, the description holds them and the mark, one a line. */
export const descriptionOf = ({ labels }: Machine, mark: string): string =>
  [[MARK_TAG, mark], ...Object.entries(labels).filter(([key]) => key !== MARK_TAG)]
    .map((pair) => pair.join('='))
    .join('\n');

export const describesMark = (description: string | undefined, mark: string): boolean =>
  description?.split(/\r?\n/).includes(`${MARK_TAG}=${mark}`) ?? false;

export const existenceProbe = (what: string, read: () => Promise<unknown>, remedy: string): Probe => ({
  remedy,
  async run() {
    if (await unlessMissing(read())) return `the ${what} exists`;
    throw finalError('NotFound', `there is no ${what}`);
  },
});

/** Tenants can do without an existing network. */
export const OWN_NETWORKS: Probe = {
  remedy: '',
  run: () => Promise.resolve('none is named, so each tenant makes its own'),
};

export const needsNetwork = (settings: string): Error =>
  invalidProvider("the management cluster's machines need an existing network", `set ${settings}`);
