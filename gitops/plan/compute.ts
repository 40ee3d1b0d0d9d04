import type { Engine } from '../../constructs/engines/engine.js';
import { ADDON_LABEL } from '../../constructs/manifest.js';
import { compareText } from '../../crds/data.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { identityOf } from '../../crds/kinds.js';
import { accessChanges, accessRating, disabledUserNotes, isToldAsAccess } from './access.js';
import { addonChanges } from './addons.js';
import { clusterChange } from './cluster-change.js';
import { actionOf, fieldChanges } from './fields.js';
import { installationChanges } from './installation.js';
import { issuerFields, signInWarning } from './issuer.js';
import { machineEffect } from './management.js';
import { NO_EFFECTS, RATINGS, totalOf, worst, type Change, type Plan } from './plan.js';
import type { ObjectDiff, RenderedDiff } from './rendered-diff.js';
import { secretEffect } from './secret.js';

function platformChanges(objects: ObjectDiff): Change[] {
  const changes = objects.pairs().flatMap((pair): Change[] => {
    const object = pair.after ?? pair.before;
    // A release and its values are told as an addon, and bindings as access, below.
    if (!object || object.metadata.labels?.[ADDON_LABEL] || isToldAsAccess(pair)) return [];
    const action = actionOf(pair);
    const fields = action === 'update' ? fieldChanges(pair, []) : [];
    if (action === 'update' && fields.length === 0) return [];
    const { name, namespace } = object.metadata;
    return [
      {
        ...NO_EFFECTS,
        kind: object.kind,
        namespace,
        name,
        action,
        rating: action === 'delete' ? 'disruptive' : 'safe',
        fields,
        ...machineEffect(object.kind, pair, fields),
        ...secretEffect(pair, fields),
      },
    ];
  });
  const [addons, access, notes] = [addonChanges(objects), accessChanges(objects), disabledUserNotes(objects)];
  const fields = issuerFields(objects);
  if (addons.length + access.length + notes.length + fields.length === 0) return changes;
  const signsOut = signInWarning(fields);
  if (signsOut) notes.push(signsOut);
  const rating = worst([
    ...addons.map((addon) => addon.rating),
    ...access.map(accessRating),
    signsOut ? 'disruptive' : 'safe',
  ]);
  return [
    ...changes,
    {
      ...NO_EFFECTS,
      kind: 'ManagementCluster',
      name: SYSTEM_NAMESPACE,
      action: 'update',
      rating,
      addons,
      access,
      fields,
      notes,
    },
  ];
}

const isCluster = (change: Change): number => Number(change.kind === 'TenantCluster');
const nameOf = ({ kind, ...metadata }: Change): string => identityOf({ kind, metadata });

const byImportance = (a: Change, b: Change): number =>
  RATINGS.indexOf(a.rating) - RATINGS.indexOf(b.rating) ||
  Number(b.action === 'delete') - Number(a.action === 'delete') ||
  isCluster(b) - isCluster(a) ||
  compareText(nameOf(a), nameOf(b));

/** From rendered manifests alone, so that it cannot disagree with what the engine applies. */
export function computePlan({ clusters, platform }: RenderedDiff, engine: Engine): Plan {
  const installation = installationChanges(platform);
  const changes = [
    ...installation.changes,
    ...[...clusters].map(([name, objects]) => clusterChange(name, objects(), platform, engine)),
    ...platformChanges(installation.rest),
  ];
  return {
    rating: worst(changes.map(({ rating }) => rating)),
    totals: totalOf(changes.flatMap(({ pools }) => pools)),
    changes: changes.sort(byImportance),
  };
}
