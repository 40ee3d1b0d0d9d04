import { Option } from 'clipanion';
import { schemaAt, toJsonSchema } from '../../crds/json-schema.js';
import { API_VERSION } from '../../crds/kind.js';
import { kinds } from '../../crds/kinds.js';
import { parseYaml } from '../../gitops/intent/parse.js';
import { setConfig } from '../../gitops/operations/config.js';
import type { FieldEdit } from '../../gitops/operations/spec-edits.js';
import { getAt, isMapping } from '../../lib/data.js';
import { UsageMistake } from '../../lib/errors.js';
import { formatPath, suggest, type Path } from '../../lib/problem.js';
import { toYamlInOrder } from '../../lib/yaml.js';
import { ResourceCommands } from '../base/resource-commands.js';
import { pairsOf } from '../input/flags.js';

const config = new ResourceCommands('config', 'Settings');

/** The field of the ButlerConfig's spec that a dotted key names. */
function settingAt(key: string): { path: Path; isText: boolean } {
  const path = key.replace(/^spec\./, '').split('.');
  const schema = toJsonSchema(kinds.ButlerConfig.spec);
  for (const [depth, step] of path.entries()) {
    const parent = path.slice(0, depth);
    const fields = Object.keys(schemaAt(schema, parent)?.properties ?? {});
    if (!fields.includes(step))
      throw new UsageMistake(`there is no setting ${key}: ${suggest(step, fields, `use ${formatPath(parent)}`)}`);
  }
  return { path, isText: schemaAt(schema, path)?.type === 'string' };
}

/** As in a merge patch: a mapping sets only the fields that it names, and null removes. */
const leavesOf = (path: Path, value: unknown): FieldEdit[] =>
  isMapping(value)
    ? Object.entries(value).flatMap(([key, child]) => leavesOf([...path, key], child))
    : [[path, value ?? undefined]];

function editsOf([key, text]: [string, string]): FieldEdit[] {
  const { path, isText } = settingAt(key);
  if (text.trim() === '') throw new UsageMistake(`${key} has no value: to remove it, write ${key}=null`);
  if (isText && text !== 'null') return leavesOf(path, text);
  const parsed = parseYaml(text);
  if ('fault' in parsed) throw new UsageMistake(`the value of ${key} is ${parsed.fault.message}`);
  return leavesOf(path, parsed.documents[0]);
}

const UNSET = { apiVersion: API_VERSION, kind: 'ButlerConfig', metadata: { name: 'butler' }, spec: {} };

export const commands = [
  config.get({
    description: "Print the platform's ButlerConfig, or one setting",
    examples: [
      ['All of it', '$0 config get'],
      ['One setting', '$0 config get multiTenancy.mode'],
    ],
    flags: () => ({ key: Option.String({ required: false }) }),
    find({ fleet }, { key, printer }) {
      const all = fleet.resources.get('ButlerConfig', 'butler') ?? UNSET;
      const value = key === undefined ? all : getAt(all.spec, settingAt(key).path);
      if (value === undefined) printer.notice(`${key} is not set, so its default applies.`);
      return value as object | string | number | boolean | undefined;
    },
    describe: (value) => (typeof value === 'object' ? toYamlInOrder(value) : String(value ?? '')),
  }),
  config.change('set', {
    description: "Propose a change to the platform's settings",
    examples: [
      ['Two at once', '$0 config set multiTenancy.mode=Enforced defaultTeamLimits.maxClusters=5'],
      ['A list', "$0 config set 'defaultTimeServers=[ntp1.example.com, ntp2.example.com]'"],
      ['Back to the default', '$0 config set defaultTeamLimits=null'],
    ],
    flags: () => ({ pairs: Option.Rest({ name: 'key=value', required: 1 }) }),
    operation: ({ pairs }) => setConfig(Object.entries(pairsOf('config set', pairs) ?? {}).flatMap(editsOf)),
  }),
];
