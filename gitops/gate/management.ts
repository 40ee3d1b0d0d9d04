// Edits of the management cluster's machines that no controller can carry out.
import type { Fleet } from '../../apps/fleet.js';
import { machineOwnersIn, providerOf, type MachineOwner } from '../../apps/management/check.js';
import type { ProviderConfig } from '../../constructs/model/cluster.js';
import { FIXED_FIELDS, WORKER_SIZE_FIELDS } from '../../crds/cluster-bootstrap.js';
import { mergeValues } from '../../lib/data.js';
import { GROUP } from '../../crds/kind.js';
import { identityOf, type Resource } from '../../crds/kinds.js';
import type { Problem } from '../../lib/problem.js';
import { traitsOf } from '../../crds/provider-config.js';
import { credentialsLocation, machineImage } from '../../crds/providers/machines.js';
import type { Diagnostic } from '../diagnostic.js';
import { changeOf } from './immutable.js';
import type { ChangeUnderReview, Rule } from './rule.js';

type Bootstrap = Resource<'ClusterBootstrap'>;
type Request = Resource<'MachineRequest'>;

const FREE_REQUEST_FIELDS = ['paused', 'deletionPolicy', 'sharedAddresses'];

/** On a ProviderConfig: the address that its site had before. Nothing here can tell a new address from a new site. */
const MOVED_FROM = `${GROUP}/moved-from`;

const REMEDIES: Partial<Record<(typeof FIXED_FIELDS)[number], string>> = {
  'cluster.kubernetesVersion': 'upgrade with `talosctl upgrade-k8s`: new workers follow the control plane',
  talos: 'change running machines with talosctl; spec.cluster.workers.image chooses the Talos of new workers',
};

function* changed(
  fields: readonly string[],
  [before, after]: readonly [Resource, Resource],
  remedy: (field: string) => string,
  when = '',
): Generator<Problem> {
  for (const field of fields) {
    const change = changeOf(field, before.spec, after.spec);
    if (!change) continue;
    // Patches are anyone's text.
    const how = change.includes('{') ? '' : `: it ${change}`;
    yield {
      path: ['spec', ...field.split('.')],
      message: `spec.${field} of ${after.kind} ${after.metadata.name} is immutable${when}${how}`,
      help: `put the old value back; ${remedy(field)}`,
    };
  }
}

function* bootstrapEdits(before: Bootstrap, after: Bootstrap): Generator<Problem> {
  const startAgain = 'for the new one, bootstrap another management cluster and restore into it';
  yield* changed(FIXED_FIELDS, [before, after], (field) => REMEDIES[field as keyof typeof REMEDIES] ?? startAgain);
  if (!before.spec.cluster.workers?.replicas) return;
  if (after.spec.cluster.workers?.replicas) {
    yield* changed(WORKER_SIZE_FIELDS, [before, after], () => 'add workers for more room', ' while there are workers');
  } else {
    const message = 'the last worker cannot be removed: its pods, which include the controller, may have nowhere to go';
    yield { path: ['spec', 'cluster', 'workers', 'replicas'], message, help: 'keep at least one' };
  }
}

function requestEdits(before: Request, after: Request): Iterable<Problem> {
  const fields = Object.keys({ ...before.spec, ...after.spec }).filter((each) => !FREE_REQUEST_FIELDS.includes(each));
  return changed(fields, [before, after], () => 'for another machine, add another MachineRequest');
}

/** Pausing comes first, so that a lost file cannot end the care of the machines. */
function* bootstrapRemoval({ before, after }: ChangeUnderReview, old: Bootstrap): Generator<Diagnostic> {
  const [successor] = after.fleet.resources.all('ClusterBootstrap');
  if (old.spec.paused && !successor) return;
  yield before.diagnose(old, {
    path: ['metadata', 'name'],
    message: `ClusterBootstrap ${old.metadata.name} is ${successor ? 'renamed' : 'removed'}, but its machines would run on`,
    help: 'put it back; after `butleradm bootstrap destroy`, merge `spec.paused: true` first, then its removal',
  });
}

function addressOf({ spec }: ProviderConfig): string {
  const settings = spec[spec.type];
  const endpoint = settings && 'endpoint' in settings ? settings.endpoint : undefined;
  const port = settings && 'port' in settings ? settings.port : undefined;
  return [endpoint?.replace(/\/$/, '') ?? 'default', port].filter(Boolean).join(':');
}

function* siteEdits(was: ProviderConfig, now: ProviderConfig, when: string): Generator<Problem> {
  const { type } = was.spec;
  const remedy = 'add another ProviderConfig for new clusters';
  yield* changed(['type'], [was, now], () => remedy, when);
  if (now.spec.type !== type) return;
  const traits = traitsOf(type);
  const spec = { [type]: traits.impliedSite?.(was.spec[type], now.spec[type]) };
  const stated = (provider: ProviderConfig): Resource => mergeValues({ spec }, provider) as Resource;
  const fields = traits.siteSettings.map((field) => `${type}.${field}`);
  yield* changed(fields, [stated(was), stated(now)], () => remedy, when);

  const [from, to] = [addressOf(was), addressOf(now)];
  if (from === to || now.metadata.annotations?.[MOVED_FROM] === from) return;
  yield {
    path: ['spec', type, 'endpoint'],
    message: `spec.${type}.endpoint of ProviderConfig ${now.metadata.name} moves from ${from} to ${to}${when}`,
    help: `if that is the same site, add the annotation \`${MOVED_FROM}: "${from}"\`; else put it back, and ${remedy}`,
  };
}

/** A cluster that names no image boots the provider's stock one, which tenants may want to be another system. */
function* imageEdits(owner: MachineOwner, was: ProviderConfig, now: ProviderConfig): Generator<Problem> {
  if (owner.kind !== 'ClusterBootstrap' || (owner.spec.cluster.workers?.image ?? owner.spec.talos?.image)) return;
  const image = machineImage(now.spec);
  if (image === machineImage(was.spec) || now.spec.images?.some((each) => each.talosVersion)) return;
  yield {
    path: ['spec', now.spec.type],
    message: `new machines of ClusterBootstrap ${owner.metadata.name} would boot ${image}, which is not known to be Talos`,
    help: 'list a Talos image with its talosVersion in spec.images',
  };
}

/** A request that goes with this change still needs its provider, to delete its machine. */
function* providerEdits({ before, after }: ChangeUnderReview, old: MachineOwner): Generator<Diagnostic> {
  const was = providerOf(old, before.fleet.resources);
  if (!was) return;
  const now = after.fleet.resources.get('ProviderConfig', was.metadata.name);
  const secret = credentialsLocation(now ?? was);
  for (const key of [identityOf(was), ...(secret ? [identityOf({ kind: 'Secret', metadata: secret })] : [])]) {
    const removed = !after.objects.has(key) && before.objects.get(key)?.object;
    const message = `${key} is removed, but the machines of ${old.kind} ${old.metadata.name} need it`;
    const help = 'put it back, until those machines are gone';
    if (removed) yield before.diagnose(removed, { path: ['metadata', 'name'], message, help });
  }
  if (!now) return;
  const when = ` while ${old.kind} ${old.metadata.name} uses it`;
  const problems = [...siteEdits(was, now, when), ...imageEdits(old, was, now)];
  for (const problem of problems) yield after.diagnose(now, problem);
}

/** A warning, since the controllers may also be run by hand. */
function* idleEdits({ installation }: Fleet, before: Bootstrap, after: Bootstrap): Generator<Problem> {
  const off = (['bootstrap', 'providers'] as const).filter((part) => installation?.spec[part]?.enabled === false);
  if (off.length === 0 || before.spec.cluster.workers?.replicas === after.spec.cluster.workers?.replicas) return;
  yield {
    severity: 'warning',
    path: ['spec', 'cluster', 'workers', 'replicas'],
    message: `no worker will come or go while the ButlerInstallation has ${off.join(' and ')} switched off`,
    help: 'give it spec.image, and switch them on',
  };
}

export const managementRule: Rule = function* (change) {
  const { before, after } = change;
  for (const old of machineOwnersIn(before.fleet.resources)) {
    const now = after.fleet.resources.get(old.kind, old.metadata.name);
    if (!now && old.kind === 'ClusterBootstrap') {
      yield* bootstrapRemoval(change, old);
      continue;
    }
    yield* providerEdits(change, old);
    if (!now) continue;
    const problems =
      old.kind === 'ClusterBootstrap'
        ? [...bootstrapEdits(old, now as Bootstrap), ...idleEdits(after.fleet, old, now as Bootstrap)]
        : requestEdits(old, now as Request);
    for (const problem of problems) yield after.diagnose(now, problem);
  }
};
