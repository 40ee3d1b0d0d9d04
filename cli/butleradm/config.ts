import { Command, Option } from 'clipanion';
import { schemaAt, toJsonSchema } from '../../crds/json-schema.js';
import { API_VERSION } from '../../crds/kind.js';
import { kinds } from '../../crds/kinds.js';
import { parseYaml } from '../../gitops/intent/parse.js';
import { setConfig } from '../../gitops/operations/config.js';
import type { Operation } from '../../gitops/operations/operation.js';
import type { FieldEdit } from '../../gitops/operations/spec-edits.js';
import { getAt, isMapping } from '../../lib/data.js';
import { UsageMistake } from '../../lib/errors.js';
import { formatPath, suggest, type Path } from '../../lib/problem.js';
import { ChangeCommand } from '../base/change-command.js';
import { IntentViewCommand } from '../base/view-command.js';
import { pairsOf } from '../input/flags.js';

const category = 'Settings';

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

class ConfigGet extends IntentViewCommand {
  static override paths = [['config', 'get']];
  static override usage = Command.Usage({
    category,
    description: "Print the platform's ButlerConfig, or one setting",
    examples: [
      ['All of it', '$0 config get'],
      ['One setting', '$0 config get multiTenancy.mode'],
    ],
  });
  key = Option.String({ required: false });

  protected async run(): Promise<void> {
    const setting = this.key === undefined ? undefined : settingAt(this.key);
    const { resources } = await this.fleet();
    const empty = { apiVersion: API_VERSION, kind: 'ButlerConfig', metadata: { name: 'butler' }, spec: {} };
    const config = resources.get('ButlerConfig', 'butler') ?? empty;
    const value = setting ? getAt(config.spec, setting.path) : config;
    if (typeof value === 'object' && value !== null) return this.printer.resource(value);
    if (value === undefined) this.printer.notice(`${this.key} is not set, so its default applies.`);
    this.printer.result(value ?? null, () => (typeof value === 'string' ? value : (JSON.stringify(value) ?? '')));
  }
}

class ConfigSet extends ChangeCommand {
  static override paths = [['config', 'set']];
  static override usage = Command.Usage({
    category,
    description: "Propose a change to the platform's settings",
    examples: [
      ['Two at once', '$0 config set multiTenancy.mode=Enforced defaultTeamLimits.maxClusters=5'],
      ['A list', "$0 config set 'defaultTimeServers=[ntp1.example.com, ntp2.example.com]'"],
      ['Back to the default', '$0 config set defaultTeamLimits=null'],
    ],
  });
  pairs = Option.Rest({ name: 'key=value', required: 1 });

  protected operation(): Operation {
    const edits = Object.entries(pairsOf('config set', this.pairs) ?? {}).flatMap(([key, text]) => {
      const { path, isText } = settingAt(key);
      if (text.trim() === '') throw new UsageMistake(`${key} has no value: to remove it, write ${key}=null`);
      if (isText && text !== 'null') return leavesOf(path, text);
      const parsed = parseYaml(text);
      if ('fault' in parsed) throw new UsageMistake(`the value of ${key} is ${parsed.fault.message}`);
      return leavesOf(path, parsed.documents[0]);
    });
    return setConfig(edits);
  }
}

export const commands = [ConfigGet, ConfigSet];
