import { mapFewAtOnce } from '../../kube/live/reads.js';
import { checkProvider, readSecret } from '../../controllers/machines/index.js';
import { credentialsLocation } from '../../crds/providers/machines.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { Check } from './check.js';
import { failed, ok, warning, type Finding } from './finding.js';

const PROVIDER_SECONDS = 30;

export const credentialsCheck: Check = {
  area: 'credentials',
  noun: 'checks',
  async run({ client, fleet }) {
    const findings = await mapFewAtOnce([...fleet.providers], async ([name, config]): Promise<Finding[]> => {
      const validate = `\`butleradm provider validate ${name}\``;
      const place = credentialsLocation(config);
      const credentials = place && (await readSecret(client, place));
      if (!credentials) {
        const why = place ? `there is no Secret ${qualifiedName(place)}` : 'it names no Secret';
        return [warning(`provider ${name}`, `not checked, as ${why}`, `run ${validate} with its credentials`)];
      }
      const signal = AbortSignal.timeout(PROVIDER_SECONDS * 1000);
      try {
        return (await checkProvider({ config, credentials, signal })).map(({ subject, ok: isOk, message, remedy }) =>
          isOk
            ? ok(`provider ${name}: ${subject}`, message)
            : failed(`provider ${name}: ${subject}`, message, remedy ?? `run ${validate}`),
        );
      } catch (error) {
        if (!signal.aborted) throw error;
        return [
          failed(`provider ${name}`, `no answer in ${PROVIDER_SECONDS} s`, `run ${validate} where it can be reached`),
        ];
      }
    });
    return findings.flat();
  },
};
