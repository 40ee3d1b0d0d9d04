// What a change does outside the clusters and the installation, object by object.
import { layerFolder } from '../../apps/units/unit.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { identityOf } from '../../crds/kinds.js';
import { isUnder } from '../layout.js';
import { accessChanges, accessVerdict, disabledUserReasons, isAboutTrust, isToldAsAccess } from './access.js';
import { addonEffects, isToldAsAddon, together } from './addons.js';
import { actionOf, fieldChanges } from './fields.js';
import { issuerFields, signInWarning } from './issuer.js';
import { machineEffect } from './management.js';
import { ownFieldsOf } from './no-effect.js';
import { objectVerdicts, removal, rulesInPlatform, rulesOfResource } from './object-rules.js';
import { NO_EFFECTS, type Change } from './plan.js';
import { poolVerdicts } from './pools.js';
import { ObjectDiff, objectOf, type Pair, type RenderedDiff } from './rendered-diff.js';
import { disruptive, rated, type Verdict } from './rules.js';
import { secretEffect, secretVerdicts } from './secret.js';

/** The identities of the changed objects under a folder of rendered/. */
function objectsUnder({ units }: RenderedDiff, folder: string): Set<string> {
  const diffs = [...units].filter(([each]) => isUnder(each, folder)).map(([, objects]) => objects());
  return new Set(diffs.flatMap(({ before, after }) => [...before, ...after]).map(identityOf));
}

function objectChange(pair: Pair, verdicts: readonly Verdict[]): Change[] {
  const object = objectOf(pair);
  const action = actionOf(pair);
  const isResource = !!rulesOfResource(object);
  const own = action === 'update' && isResource ? ownFieldsOf(pair) : undefined;
  const fields = own?.acting ?? (action === 'update' ? fieldChanges(pair, []) : []);
  const idle = own?.notes ?? [];
  const isUntold = action === 'update' && fields.length + idle.length === 0;
  if (isUntold && verdicts.every(({ rating }) => rating === 'safe')) return [];
  const { kind, metadata } = object;
  const change = {
    ...NO_EFFECTS,
    ...{ kind, namespace: metadata.namespace, name: metadata.name, action, fields },
    ...(isResource && machineEffect(kind, pair, fields)),
    ...secretEffect(pair, fields),
  };
  const notes = [...change.notes, ...idle];
  return [rated({ ...change, notes }, change.pools.flatMap(poolVerdicts), verdicts)];
}

/** Its addons, who has access to it, and whose tokens API servers accept. */
function managementChange(objects: ObjectDiff): Change {
  const { addons, told, others, notes } = together(addonEffects(objects));
  const [access, fields] = [accessChanges(objects), issuerFields(objects)];
  const signsOut = signInWarning(fields);
  const subject = { kind: 'ManagementCluster', name: SYSTEM_NAMESPACE, action: 'update' } as const;
  return rated(
    { ...NO_EFFECTS, ...subject, addons, access, fields, notes },
    [...told, ...access.map(accessVerdict)],
    [...others, ...disabledUserReasons(objects), ...(signsOut ? [disruptive(signsOut)] : [])],
  );
}

export function platformChanges(objects: ObjectDiff, diff: RenderedDiff, isNewFleet: boolean): Change[] {
  // People write these as they are to be applied, so none is what Butler would mean by an object of that shape.
  const written = objectsUnder(diff, layerFolder('objects'));
  const copies = objectsUnder(diff, 'rendered/copies');
  const isButlers = (object: LooseManifest): boolean => !written.has(identityOf(object));
  const own = new ObjectDiff(objects.before.filter(isButlers), objects.after.filter(isButlers));
  const isAskedFor =
    isNewFleet ||
    diff.clusters.size + written.size > 0 ||
    diff.platform.pairs().some((pair) => objectOf(pair).kind === 'Secret' || rulesOfResource(objectOf(pair)));

  const management = managementChange(own);
  const isTrustTold = management.fields.length + disabledUserReasons(own).length > 0;
  const changes = objects.pairs().flatMap((pair) => {
    const object = objectOf(pair);
    const identity = identityOf(object);
    if (!isButlers(object)) return objectChange(pair, objectVerdicts(pair, { delete: removal }, `this ${object.kind}`));
    if (isToldAsAddon(pair) || isToldAsAccess(pair)) return [];
    // A namespace's file comes and goes with it.
    if (isAboutTrust(object) && (isTrustTold || (object.kind === 'ConfigMap' && actionOf(pair) !== 'update')))
      return [];
    return objectChange(
      pair,
      object.kind === 'Secret'
        ? secretVerdicts(pair, diff.readers.get(identity) ?? [], copies.has(identity))
        : objectVerdicts(pair, rulesInPlatform(object, isAskedFor), `this ${object.kind}`),
    );
  });
  const { addons, access, fields, notes } = management;
  return addons.length + access.length + fields.length + notes.length > 0 ? [...changes, management] : changes;
}
