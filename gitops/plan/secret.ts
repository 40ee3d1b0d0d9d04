// What a change does to a Secret. Ciphertext differs on every run, so only its entries and keys can be compared.
import { entriesOf, recipientsOf } from '../../apps/secrets/sops-file.js';
import { PRESENT, type Change, type FieldChange } from './plan.js';
import type { Pair } from './rendered-diff.js';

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
  const entries = presenceChanges(had, has, 'entry');
  const isEntry = ({ field }: FieldChange): boolean => /^(data|stringData)\b/.test(field);
  const isRewritten = fields.some(isEntry);
  const kept = isRewritten ? has.filter((name) => had.includes(name)) : [];
  return {
    // As for new values written in the addon itself, since its readers are not among what differs.
    rating: isRewritten ? 'disruptive' : 'safe',
    fields: [
      ...entries,
      ...presenceChanges(recipientsOf(before), recipientsOf(after), 'recipient'),
      ...fields.filter((each) => !isEntry(each) && !/^sops\.(age|mac|lastmodified|version)\b/.test(each.field)),
    ],
    notes: [
      ...(kept.length > 0 ? [`encrypted again, perhaps with new values: ${kept.join(', ')}`] : []),
      ...(isRewritten ? ['any addon that reads it is upgraded'] : []),
    ],
  };
}
