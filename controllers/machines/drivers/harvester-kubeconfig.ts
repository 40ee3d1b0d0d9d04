import { loadAll } from 'js-yaml';
import { getAt, isMapping, type Mapping } from '../../../lib/data.js';
import { GO_SCHEMA } from '../../../lib/yaml-schema.js';
import { finalError } from '../errors.js';

const REMEDY = "download the kubeconfig from Harvester's Support page, or run `kubectl config view --minify --flatten`";

/** These would run a program or read a file of this host, such as the controller's own token. */
const NOT_SELF_CONTAINED = {
  user: ['exec', 'auth-provider', 'token-file', 'tokenFile', 'client-certificate', 'client-key'],
  cluster: ['certificate-authority'],
};

function parsed(text: string): Mapping {
  try {
    const [config] = loadAll(text, { schema: GO_SCHEMA, json: true });
    if (isMapping(config)) return config;
  } catch {
    // The parser's message quotes the file.
  }
  throw finalError('InvalidCredentials', 'the entry kubeconfig is not a kubeconfig', REMEDY);
}

/** The kubeconfig, if it holds all its credentials itself. */
export function confinedKubeconfig(text: string, insecure: boolean): string {
  const config = parsed(text);
  for (const [part, fields] of Object.entries(NOT_SELF_CONTAINED)) {
    for (const entry of [config[`${part}s`]].flat()) {
      const settings = getAt(entry, [part]);
      if (!isMapping(settings)) continue;
      const field = fields.find((each) => settings[each]);
      if (field)
        throw finalError('InvalidCredentials', `the kubeconfig uses ${field}, which is outside the Secret`, REMEDY);
      if (insecure && part === 'cluster') settings['insecure-skip-tls-verify'] = true;
    }
  }
  return JSON.stringify(config);
}
