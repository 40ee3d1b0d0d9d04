// Fleets as the first release left them, and their upgrade.
import { join } from 'node:path';
import { upgradeButler } from '../../gitops/upgrade/upgrade.js';
import { operate, snapshotOf, withBase } from './change.js';
import { filesIn, PROJECT } from './fleet.js';

export type Texts = Record<string, string>;

export const fixture = (name: string): Texts => filesIn(join(PROJECT, 'test/fixtures', name));

export const where = (files: Texts, isWanted: (path: string) => boolean): Texts =>
  Object.fromEntries(Object.entries(files).filter(([path]) => isWanted(path)));

export const intentIn = (files: Texts) => where(files, (path) => /^(butler\.yaml$|fleet\/)/.test(path));

/** The intent of `stored`, on a base with its stored rendered/ and not with today's. */
export const asMerged = (stored: Texts) => withBase(intentIn(stored), snapshotOf(stored));

/** `all` is every file once the upgrade is merged. */
export async function upgraded(stored: Texts) {
  const request = { toolSources: {}, repository: async () => snapshotOf(stored), liveChecks: async () => [] };
  const change = await operate(asMerged(stored), upgradeButler(request));
  const all = Object.entries({ ...stored, ...Object.fromEntries(change.files) }).filter(([, text]) => text !== null);
  return { ...change, all: Object.fromEntries(all.map(([path, text]) => [path, String(text)])) };
}

/** All that Cluster API makes machines from, by object. Only the drain timeout is left out: it is changed in place. */
export function machineSpecs(objects: any[]): Record<string, unknown> {
  const lessDeletion = (spec) => ({ ...spec, deletion: undefined });
  const specOf = ({ apiVersion, kind, spec }) => {
    if (kind === 'MachineDeployment')
      return [spec.selector, spec.rollout?.after, spec.template.metadata, lessDeletion(spec.template.spec)];
    if (kind === 'KubeadmControlPlane') return { ...spec, machineTemplate: lessDeletion(spec.machineTemplate.spec) };
    if (kind === 'TalosControlPlane' || kind.endsWith('Template')) return [apiVersion, spec];
    return undefined;
  };
  const entries = objects.map((each) => [
    `${each.kind} ${each.metadata.namespace}/${each.metadata.name}`,
    specOf(each),
  ]);
  return Object.fromEntries(entries.filter(([, spec]) => spec));
}
