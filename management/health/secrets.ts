import { neededSecrets, type NeededSecret } from '../../apps/secrets/needed.js';
import { isPlatformCopy, originalOf } from '../../apps/secrets/platform-values.js';
import { engineOf } from '../../constructs/engines/index.js';
import { SECRET } from '../../kube/index.js';
import { mapFewAtOnce } from '../../kube/live/reads.js';
import { getAt } from '../../lib/data.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { Check, Patient } from './check.js';
import { failed, ok } from './finding.js';

function howToSet({ fleet }: Patient, { name, namespace = '', provider }: NeededSecret): string {
  if (!engineOf(fleet.intent.settings).decryptsSops)
    return `create it: \`kubectl create secret generic ${name} -n ${namespace}\``;
  if (isPlatformCopy(name)) return `run \`butleradm secret set ${originalOf({ name }).name}\``;
  if (provider) return `run \`butleradm secret set --provider ${provider}\``;
  return fleet.resources.get('Team', namespace)
    ? `run \`butlerctl secret set ${name} --team ${namespace}\``
    : `run \`butleradm secret set ${name} -n ${namespace}\``;
}

function howToGet(patient: Patient, secret: NeededSecret): string {
  if (secret.source === 'install') return 'run `butleradm install --age-key-file FILE`';
  return secret.source === 'git'
    ? 'it is in the fleet: mend its sync unit, or supply its age key'
    : howToSet(patient, secret);
}

export const secretsCheck: Check = {
  area: 'secrets',
  noun: 'Secrets',
  run: (patient) =>
    mapFewAtOnce(neededSecrets(patient.fleet), async (secret) => {
      const subject = qualifiedName(secret);
      const live = await patient.client.get(SECRET, secret);
      if (!live)
        return failed(subject, `it is missing, and is needed for ${secret.neededBy}`, howToGet(patient, secret));
      const lacking = (secret.keys ?? []).filter((key) => !getAt(live, ['data', key]));
      return lacking.length > 0
        ? failed(subject, `it lacks ${lacking.join(', ')}`, howToSet(patient, secret))
        : ok(subject, 'present');
    }),
};
