import { isDeepStrictEqual } from 'node:util';
import { ADDON_LABEL, type LooseManifest } from '../../constructs/manifest.js';
import type { HelmRelease } from '../../constructs/upstream/flux.js';
import { getAt } from '../../crds/data.js';
import { parseRange } from '../../crds/units.js';
import { fieldChanges, givesUpAddresses } from './fields.js';
import type { AddonChange, FieldChange } from './plan.js';
import { yamlIn, type ObjectDiff, type Pair } from './rendered-diff.js';

/** Helm knows a release by these, so Flux uninstalls it when one changes. */
const IDENTITY = [['releaseName'], ['targetNamespace'], ['storageNamespace'], ['chart', 'spec', 'chart']].map(
  (path) => ['spec', ...path],
);

const specOf = (release: LooseManifest | undefined): HelmRelease['spec'] | undefined =>
  release?.spec as HelmRelease['spec'] | undefined;

function inputsOf(objects: ObjectDiff, side: keyof Pair, release: LooseManifest | undefined): object {
  const { valuesFrom = [], chart } = specOf(release) ?? {};
  const reference = valuesFrom.find(({ kind }) => kind === 'ConfigMap');
  return {
    values: yamlIn(objects.follow(side, reference), 'values.yaml') ?? {},
    valuesFrom: valuesFrom.filter(({ kind }) => kind !== 'ConfigMap'),
    source: chart?.spec.sourceRef.name,
  };
}

/** A Service whose address leaves MetalLB's pool gets another, or none. */
function losesAddresses({ before, after }: Pair<object>): boolean {
  const [old, now] = [before, after].map((inputs) =>
    getAt(inputs, ['values', 'objects', 'pool', 'spec', 'addresses', 0]),
  );
  return typeof old === 'string' && typeof now === 'string' && givesUpAddresses(parseRange(old), parseRange(now));
}

function addonChange(objects: ObjectDiff, release: Pair): AddonChange[] {
  const { labels, name: objectName = '' } = (release.after ?? release.before)?.metadata ?? {};
  const [before, after] = [specOf(release.before)?.chart.spec.version, specOf(release.after)?.chart.spec.version];
  const common = { name: labels?.[ADDON_LABEL] ?? objectName, before, after };
  // Our chart of plain objects has no version, and no pods to restart or volumes to lose.
  const runsPods = !!(before ?? after);
  if (!release.before) return [{ ...common, action: 'install', rating: 'safe', fields: [] }];
  if (!release.after)
    return [{ ...common, action: 'remove', rating: runsPods ? 'destructive' : 'disruptive', fields: [] }];

  const moved = fieldChanges(release, ...IDENTITY);
  if (moved.length > 0) return [{ ...common, action: 'reinstall', rating: 'destructive', fields: moved }];
  const inputs = {
    before: inputsOf(objects, 'before', release.before),
    after: inputsOf(objects, 'after', release.after),
  };
  const fields = ['values', 'valuesFrom', 'source'].flatMap((input): FieldChange[] => {
    const named = fieldChanges(inputs, [input]);
    // Named items are compared by name, but to Helm their order is a change too.
    const isReordered =
      named.length === 0 && !isDeepStrictEqual(getAt(inputs.before, [input]), getAt(inputs.after, [input]));
    return isReordered ? [{ field: input }] : named;
  });
  if (before !== after) return [{ ...common, action: 'upgrade', rating: 'disruptive', fields }];
  const settings = fieldChanges(
    release,
    ['spec', 'suspend'],
    ['spec', 'timeout'],
    ['spec', 'dependsOn'],
    ['spec', 'postRenderers'],
  );
  if (fields.length + settings.length === 0) return [];
  return [
    {
      ...common,
      action: 'reconfigure',
      rating: (runsPods && fields.length > 0) || losesAddresses(inputs) ? 'disruptive' : 'safe',
      fields: [...fields, ...settings],
    },
  ];
}

export const addonChanges = (objects: ObjectDiff): AddonChange[] =>
  objects.pairs('HelmRelease').flatMap((release) => addonChange(objects, release));
