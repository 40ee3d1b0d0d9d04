// Changes to a fleet in memory, through the real pipeline and gate.
import { unitsOf } from '../../apps/units/index.js';
import { requireValid } from '../../gitops/diagnostic.js';
import { reviewIntent } from '../../gitops/gate/check.js';
import type { Review } from '../../gitops/gate/review.js';
import type { Author } from '../../gitops/gate/rule.js';
import type { Snapshot } from '../../gitops/layout.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { Overlay } from '../../gitops/overlay.js';
import { prepareChange, type PrepareOptions } from '../../gitops/proposals/prepare.js';
import { render } from '../../gitops/render/render.js';
import { type FleetFiles, load, toText } from './fleet.js';

const nothing: Snapshot = {
  list: async () => [],
  read: async () => new Map(),
  holds: async () => false,
  links: async () => [],
};

export const snapshotOf = (files: FleetFiles) =>
  new Overlay(nothing, new Map(Object.entries(files).map(([path, content]) => [path, toText(content)])));

const bases = new WeakMap<FleetFiles, Snapshot>();

/** The fleet with its rendered/, as a base branch has it. */
export function merged(files: FleetFiles) {
  if (!bases.has(files)) {
    const { fleet, diagnostics } = load(files);
    requireValid(diagnostics);
    bases.set(files, snapshotOf({ ...Object.fromEntries(render(unitsOf(fleet))), ...files }));
  }
  return bases.get(files)!;
}

/** Makes `base` what `files` are merged as, in place of their rendering by this tool. */
export function withBase<F extends FleetFiles>(files: F, base: Snapshot): F {
  bases.set(files, base);
  return files;
}

/** A review, with its errors picked out, and in words. */
function withErrors<T extends Review>(review: T) {
  const errors = review.diagnostics.filter(({ severity }) => severity === 'error');
  return { ...review, errors, refusals: errors.map(({ message, help }) => `${message}: ${help}`) };
}

/** The plan and the gate's verdict on an edit by hand. */
export const judge = async (before: FleetFiles, after: FleetFiles, author?: Author) =>
  withErrors(await reviewIntent(snapshotOf(after), merged(before), author));

/** Runs an operation. `files` is what it writes, and `intent` the fleet's files once that is merged. */
export async function operate(before: FleetFiles, operation: Operation, options?: PrepareOptions) {
  const change = await prepareChange(merged(before), operation, options);
  const intent = Object.fromEntries([...change.after.source.files].map(([path, bytes]) => [path, bytes.toString()]));
  bases.set(intent, new Overlay(merged(before), change.files));
  return { ...withErrors(change), changed: [...change.files.keys()], intent };
}
