import { hash } from 'node:crypto';
import { CLOUD_ONLY_FIELDS } from '../../crds/machine-request.js';
import { traitsOf } from '../../crds/provider-config.js';
import { machineImage } from '../../crds/providers/machines.js';
import type { Identity, Machine, MachineSpec, ProviderConfig } from './driver.js';
import { invalidRequest } from './errors.js';

export type Named = Pick<MachineSpec, 'id' | 'machineName' | 'role'>;

/** The role is in the mark, so that no worker's request can own, and so delete, a control-plane machine. */
export function identityOf({ id, machineName, role }: Named, knownID?: string): Identity {
  if (!id) throw invalidRequest(`the request for ${machineName} has no spec.id`, 'give it one');
  return { name: machineName, mark: `${role}-${id}`, knownID };
}

export function machineOf(spec: MachineSpec, config: ProviderConfig): Machine {
  const { type } = config.spec;
  const misplaced = traitsOf(type).isCloud ? undefined : CLOUD_ONLY_FIELDS.find((field) => spec[field]);
  if (misplaced) throw invalidRequest(`${misplaced} has no effect on ${type}`, 'remove it');
  const { extraDisks = [], labels = {} } = spec;
  const image = spec.image ?? machineImage(config.spec);
  if (!image) {
    const remedy = `list one, with its talosVersion, in spec.images of ProviderConfig ${config.metadata.name}`;
    throw invalidRequest(`there is no image for ${spec.machineName}`, remedy);
  }
  return { ...spec, ...identityOf(spec), extraDisks, labels, image };
}

/** A UUID that depends on the words alone. */
export const uuidOf = (...words: readonly (string | number)[]): string =>
  hash('sha256', JSON.stringify(words)).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
