import { isDeepStrictEqual } from 'node:util';
import { ADDRESS_POOL, PLATFORM_SLOTS } from '../../apps/addons/platform-addons.js';
import { NAMESPACES } from '../../apps/addons/namespaces.js';
import { APPLICATIONS } from '../../apps/addons/tenant-gitops.js';
import { ADDON_LABEL, type LooseManifest } from '../../constructs/manifest.js';
import { AUTHENTICATION_RELEASE } from '../../constructs/rights/authentication.js';
import type { HelmRelease } from '../../constructs/upstream/flux.js';
import { getAt } from '../../lib/data.js';
import { differsOnlyIn, fieldChanges } from './fields.js';
import { worst, type AddonChange, type FieldChange, type Reason } from './plan.js';
import { objectOf, yamlIn, type ObjectDiff, type Pair } from './rendered-diff.js';
import { destructive, disruptive, FieldRules, ifOnlyWidened, INDIRECT, NO_RULES, reasonsAmong, SAFE } from './rules.js';
import type { Verdict } from './rules.js';

/** What happens to one release. */
export interface AddonEffect {
  /** Absent if Helm does nothing. */
  readonly change?: AddonChange;
  /** Why it is not safe, where `change` shows that. */
  readonly told: readonly Reason[];
  /** And where it does not. */
  readonly others: readonly Reason[];
  readonly notes: readonly string[];
}

/** Helm knows a release by these, so Flux uninstalls it when one changes. */
const IDENTITY = [['releaseName'], ['targetNamespace'], ['storageNamespace'], ['chart', 'spec', 'chart']].map(
  (path) => ['spec', ...path],
);

/** Flux runs Helm only for another chart, other values or other patches. */
const RELEASE_RULES = new FieldRules({
  'spec.{chart.spec.{version,sourceRef.{name,namespace}},valuesFrom,postRenderers,suspend}': INDIRECT,
  'spec.{interval,timeout,dependsOn,install.createNamespace,{install,upgrade}.disableSchemaValidation}': SAFE,
});

const PRUNES = destructive(
  "Flux in the cluster deletes whatever it has applied that the new url, branch or path lacks, which may be all of the team's applications",
);

/** For the values of Butler's releases of plain objects. Those of any other chart are beyond a rule. */
const VALUE_RULES = new Map([
  [
    ADDRESS_POOL,
    new FieldRules({
      'objects.pool.spec.addresses': ifOnlyWidened(
        disruptive('a Service whose address leaves the pool gets another, or none'),
      ),
    }),
  ],
  [APPLICATIONS, new FieldRules({ 'objects.{source.spec.{url,ref},sync.spec.path}': PRUNES })],
  // Whose tokens are accepted is rated as access.
  [AUTHENTICATION_RELEASE, new FieldRules({ 'objects.file.data': INDIRECT })],
  [
    NAMESPACES,
    new FieldRules({
      objects: ({ before = {}, after }) =>
        Object.entries(before ?? {}).every(([name, each]) => isDeepStrictEqual(each, getAt(after, [name])))
          ? SAFE
          : undefined,
    }),
  ],
]);

const specOf = (release: LooseManifest | undefined): HelmRelease['spec'] | undefined =>
  release?.spec as HelmRelease['spec'] | undefined;

const INPUTS = ['values', 'valuesFrom', 'source', 'postRenderers'] as const;
type Inputs = Record<(typeof INPUTS)[number], unknown>;

function inputsOf(objects: ObjectDiff, side: keyof Pair, release: LooseManifest | undefined): Inputs {
  const { valuesFrom = [], chart, postRenderers } = specOf(release) ?? {};
  const [reference, ...rest] = valuesFrom;
  const isOwn = reference?.kind === 'ConfigMap';
  return {
    values: (isOwn ? yamlIn(objects.follow(side, reference), 'values.yaml') : undefined) ?? {},
    valuesFrom: isOwn ? rest : valuesFrom,
    source: chart?.spec.sourceRef.name,
    postRenderers,
  };
}

const changedInputs = (inputs: Required<Pair<Inputs>>): FieldChange[] =>
  INPUTS.flatMap((input) => {
    const named = fieldChanges(inputs, [input]);
    // Named items are compared by name, but to Helm their order is a change too.
    const isReordered = named.length === 0 && !isDeepStrictEqual(inputs.before[input], inputs.after[input]);
    return isReordered ? [{ field: input }] : named;
  });

function plainObjectVerdicts(name: string, { before, after }: Required<Pair<Inputs>>): Verdict[] {
  const [{ values: was, ...old }, { values: is, ...now }] = [before, after];
  return [
    ...(VALUE_RULES.get(name) ?? NO_RULES).verdicts({ before: was, after: is }, ` of addon ${name}`),
    ...NO_RULES.verdicts({ before: old, after: now }, ` of addon ${name}`),
  ];
}

export const heldNote = (name: string): string => `addon ${name} is paused, so this has no effect until it is resumed`;

/** Our chart of plain objects is the same chart to Helm, whether it comes from Git or ready-made. */
function withoutDelivery(release: Pair): Pair {
  const { before, after } = release;
  const [old, now] = [specOf(before), specOf(after)];
  const isOurs = [old, now].every((spec) => spec?.chartRef ?? spec?.chart?.spec.sourceRef.kind === 'GitRepository');
  if (!before || !after || !isOurs || !old?.chartRef === !now?.chartRef) return release;
  return { before: { ...before, spec: { ...old, chart: now?.chart, chartRef: now?.chartRef } }, after };
}

function addonEffect(objects: ObjectDiff, release: Pair, isNewCluster: boolean): AddonEffect {
  const { labels, name: objectName } = objectOf(release).metadata;
  const name = labels?.[ADDON_LABEL] ?? objectName;
  const [old, now] = [specOf(release.before), specOf(release.after)];
  const [before, after] = [old?.chart?.spec.version, now?.chart?.spec.version];
  // Our chart of plain objects has no version.
  const isChart = !!(before ?? after);
  function effect(
    action: AddonChange['action'],
    fields: readonly FieldChange[],
    told: readonly Reason[],
    verdicts: readonly Verdict[] = [],
  ): AddonEffect {
    const others = reasonsAmong(verdicts);
    const rating = worst([...told, ...others].map((each) => each.rating));
    return { change: { name, before, after, action, rating, fields }, told, others, notes: [] };
  }

  if (!old) {
    if (now?.suspend) return { told: [], others: [], notes: [`addon ${name} is paused, so it is not installed yet`] };
    const takesOver = name === PLATFORM_SLOTS.cni && !isNewCluster;
    return effect('install', [], [], takesOver ? [disruptive('Cilium takes over the pod network')] : []);
  }
  if (!now) {
    if (old.suspend)
      return { told: [], others: [disruptive(`addon ${name} is paused, so it stays, but is not managed`)], notes: [] };
    return effect('remove', [], [(isChart ? destructive : disruptive)(`addon ${name} is uninstalled`)]);
  }
  const moved = fieldChanges(release, ...IDENTITY);
  if (moved.length > 0)
    return effect('reinstall', moved, [destructive(`addon ${name} is uninstalled and installed again`)]);

  const inputs = {
    before: inputsOf(objects, 'before', release.before),
    after: inputsOf(objects, 'after', release.after),
  };
  const fields = changedInputs(inputs);
  const verdicts = RELEASE_RULES.verdicts(release, ` of addon ${name}`);
  if (old.suspend && !now.suspend)
    verdicts.push(disruptive(`addon ${name} is resumed, which applies all that was merged while it was paused`));
  const isHeld = now.suspend && (before !== after || fields.length > 0);
  const notes = isHeld ? [heldNote(name)] : [];
  if (before !== after)
    return { ...effect('upgrade', fields, [disruptive(`addon ${name} gets another version`)], verdicts), notes };

  const settings = fieldChanges(release, ['spec', 'suspend'], ['spec', 'timeout'], ['spec', 'dependsOn']);
  if (fields.length + settings.length === 0) return { told: [], others: reasonsAmong(verdicts), notes };
  const told =
    isChart && fields.length > 0 ? [disruptive(`addon ${name} gets other values, which may restart it`)] : [];
  if (!isChart) verdicts.push(...plainObjectVerdicts(name, inputs));
  return { ...effect('reconfigure', [...fields, ...settings], told, verdicts), notes };
}

export const addonEffects = (objects: ObjectDiff, isNewCluster = false): AddonEffect[] =>
  objects.pairs('HelmRelease').map((release) => addonEffect(objects, withoutDelivery(release), isNewCluster));

/** Whether `addonEffects` covers this object's change: it is a release, or the values of one. */
export function isToldAsAddon(pair: Pair): boolean {
  const { kind, metadata } = objectOf(pair);
  if (kind !== 'ConfigMap' || !metadata.labels?.[ADDON_LABEL]) return kind === 'HelmRelease';
  return differsOnlyIn('data', pair);
}

export const together = (
  effects: readonly AddonEffect[],
): Omit<AddonEffect, 'change'> & { readonly addons: AddonChange[] } => ({
  addons: effects.flatMap(({ change }) => change ?? []),
  told: effects.flatMap(({ told }) => told),
  others: effects.flatMap(({ others }) => others),
  notes: effects.flatMap(({ notes }) => notes),
});
