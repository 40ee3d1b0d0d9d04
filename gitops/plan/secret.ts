// What a change does to a Secret. Ciphertext differs on every run, so only its entries and keys can be compared.
import { entriesOf, recipientsOf } from '../../apps/secrets/sops-file.js';
import { NEVER_PRUNE } from '../../constructs/manifest.js';
import { isNeverPruned, objectVerdicts, removal } from './object-rules.js';
import { PRESENT, type Change, type FieldChange } from './plan.js';
import type { Pair } from './rendered-diff.js';
import { disruptive, FieldRules, SAFE, type Verdict } from './rules.js';

function presenceChanges(before: readonly string[], after: readonly string[], noun: string): FieldChange[] {
  return [
    ...before.filter((name) => !after.includes(name)).map((name) => ({ field: `${noun} ${name}`, before: PRESENT })),
    ...after.filter((name) => !before.includes(name)).map((name) => ({ field: `${noun} ${name}`, after: PRESENT })),
  ];
}

/** What to say of a Secret that is updated, instead of the `fields` that differ. */
export function secretEffect({ before, after }: Pair, fields: readonly FieldChange[]): Partial<Change> {
  if (!before || !after || after.kind !== 'Secret') return {};
  const [had, has] = [entriesOf(before), entriesOf(after)];
  const isEntry = ({ field }: FieldChange): boolean => /^(data|stringData)\b/.test(field);
  const kept = fields.some(isEntry) ? has.filter((name) => had.includes(name)) : [];
  return {
    fields: [
      ...presenceChanges(had, has, 'entry'),
      ...presenceChanges(recipientsOf(before), recipientsOf(after), 'recipient'),
      ...fields.filter((each) => !isEntry(each) && !/^sops\.(age|mac|lastmodified|version)\b/.test(each.field)),
    ],
    notes: kept.length > 0 ? [`encrypted again, perhaps with new values: ${kept.join(', ')}`] : [],
  };
}

const FIELD_RULES = new FieldRules({
  // As for new values written in the addon itself.
  '{data,stringData}': disruptive('any addon that reads it is upgraded'),
  'sops.age': ({ before, after }) => {
    const [had = [], has = []] = [before, after].map((age) => recipientsOf({ sops: { age } }));
    return had.every((each) => has.includes(each))
      ? SAFE
      : disruptive('the engine can no longer decrypt it, unless it holds a key that stays');
  },
  'sops.{mac,lastmodified,version}': SAFE,
  [`metadata.{labels,annotations.{${Object.keys(NEVER_PRUNE).join()}}}`]: SAFE,
});

/** `readers` are the addons that name it already. A copy is of a provider's credentials, or of a PlatformAddon's Secret. */
export function secretVerdicts(pair: Pair, readers: readonly string[], isCopy: boolean): Verdict[] {
  const { before } = pair;
  // A copy is pruned only once nothing needs it.
  const isSwept = isCopy && !!before && !isNeverPruned(before);
  return objectVerdicts(pair, {
    create: readers.length > 0 ? disruptive(`the addons that read it are upgraded: ${readers.join(', ')}`) : SAFE,
    delete: isSwept ? SAFE : removal,
    fields: FIELD_RULES,
  });
}
