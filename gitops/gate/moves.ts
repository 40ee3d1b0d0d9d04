import { ADDON_LABEL, apiGroupOf, NEVER_PRUNE, type LooseManifest } from '../../constructs/manifest.js';
import { getAt } from '../../lib/data.js';
import { identityOf } from '../../crds/kinds.js';
import { fileDiagnostic } from '../diagnostic.js';
import { pairUp } from '../plan/rendered-diff.js';
import type { Rule } from './rule.js';

const keyOf = (object: LooseManifest): string => `${apiGroupOf(object.apiVersion)} ${identityOf(object)}`;

const isExempt = ({ metadata }: LooseManifest): boolean =>
  Object.entries(NEVER_PRUNE).every(([key, value]) => metadata.annotations?.[key] === value);

/** Flux uninstalls nothing when it deletes a suspended release, and an addon's values are only read. */
const isHarmless = (object: LooseManifest): boolean =>
  object.kind === 'HelmRelease'
    ? getAt(object, ['spec', 'suspend']) === true
    : object.kind === 'ConfigMap' && !!object.metadata.labels?.[ADDON_LABEL];

const EXEMPTION = Object.entries(NEVER_PRUNE)
  .map(([key, value]) => `\`${key}: ${value}\``)
  .join(' and ');

/** The old unit may prune an object before the new one adopts it, and engines read an exemption from the live object. */
export const moveRule: Rule = function* ({ diff, after: loaded }) {
  const departures = new Map<string, string>();
  const arrivals: { key: string; identity: string; to: string }[] = [];
  for (const [folder, objectsOf] of diff.units) {
    const objects = objectsOf();
    for (const [key, { before, after }] of pairUp(objects.before, objects.after, keyOf)) {
      if (before && !after && !isExempt(before) && !isHarmless(before)) departures.set(key, folder);
      if (after && !before) arrivals.push({ key, identity: identityOf(after), to: folder });
    }
  }
  for (const { key, identity, to } of arrivals) {
    const from = departures.get(key);
    if (!from) continue;
    const message = `${identity} moves from ${from} to ${to}, so the engine could delete it and create it again`;
    const isAddon = identity.startsWith('HelmRelease ') && from.endsWith('/platform/config');
    const keep = isAddon ? '`paused: true` on its ManagementAddon' : `the annotations ${EXEMPTION}`;
    const help = `merge its removal first; or, to keep it, first merge ${keep}`;
    const written = loaded.objects.get(identity)?.object;
    yield written
      ? loaded.diagnose(written, { path: ['metadata', 'name'], message, help })
      : fileDiagnostic(to, message, help);
  }
};
