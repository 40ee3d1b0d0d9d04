// The files of a new fleet.
import { join } from 'node:path';
import { DEFAULT_KUBERNETES_VERSION } from '../../constructs/cluster/resolve.js';
import { toYamlInOrder } from '../../lib/yaml.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { editorSchemas } from '../../crds/json-schema.js';
import { API_VERSION } from '../../crds/kind.js';
import type { Person } from '../git/commit.js';
import { readSource } from '../intent/load.js';
import { PLATFORM_FOLDER, SCHEMA_FOLDER, SETTINGS_FILE, type Files } from '../layout.js';
import { schemaComment } from '../operations/draft.js';
import { TOOL_ROOT } from '../tool.js';
import { WorkingTree } from '../working-tree.js';
import { toLabel } from '../../lib/text.js';

export interface Founder extends Person {
  readonly login?: string;
}

const toJsonFile = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

const readme = (name: string): string => `# ${name}

A fleet of Kubernetes clusters, managed with Butler.

- \`fleet/\` is what people write: the platform's settings, and a folder for each team.
- \`rendered/\` is what the management cluster applies. \`butlerctl synth\` writes it.

Commands such as \`butlerctl cluster create\` open a pull request, whose plan says what will happen to machines.
After editing \`fleet/\` by hand, run \`butlerctl plan\` to see the same, and \`butlerctl synth\` before you commit.
`;

/** What is not intent: settings, and help for Git, editors and people. */
export function supportFiles(settings: FleetSettings): Map<string, string> {
  const schemas = {
    [`./${SCHEMA_FOLDER}/intent.schema.json`]: 'fleet/**/*.{yaml,yml}',
    [`./${SCHEMA_FOLDER}/butler.schema.json`]: SETTINGS_FILE,
  };
  return new Map([
    [SETTINGS_FILE, schemaComment(SETTINGS_FILE, 'butler') + toYamlInOrder(settings)],
    ['README.md', readme(settings.name)],
    ['.gitattributes', 'rendered/** text eol=lf\n.butler/*.sh text eol=lf\n.butler/schemas/** linguist-generated\n'],
    ['.gitignore', '.butler-staging-*/\nnode_modules/\n'],
    ['.vscode/settings.json', toJsonFile({ 'yaml.schemas': schemas })],
    ...Object.entries(editorSchemas()).map(
      ([name, schema]) => [`${SCHEMA_FOLDER}/${name}`, toJsonFile(schema)] as const,
    ),
  ]);
}

const intentFile = (path: string, kind: string, name: string, spec: object): [string, string] => [
  path,
  schemaComment(path) + toYamlInOrder({ apiVersion: API_VERSION, kind, metadata: { name }, spec }),
];

export const configFile = (): [string, string] =>
  intentFile(`${PLATFORM_FOLDER}/config.yaml`, 'ButlerConfig', 'butler', {
    multiTenancy: { mode: 'Optional' },
    clusterDefaults: { kubernetesVersion: DEFAULT_KUBERNETES_VERSION, controlPlane: { type: 'hosted' } },
  });

export function founderFile({ name, email, login }: Founder): [string, string] {
  const userName = `user-${toLabel(login ?? email.split('@')[0] ?? '') || 'admin'}`;
  const spec = { email, displayName: name, forgeLogin: login, isPlatformAdmin: true };
  return intentFile(`${PLATFORM_FOLDER}/users/${userName}.yaml`, 'User', userName, spec);
}

export async function exampleIntent(): Promise<Files> {
  const { files } = await readSource(new WorkingTree(join(TOOL_ROOT, 'gitops/example')));
  return new Map([...files].filter(([path]) => path !== SETTINGS_FILE));
}
