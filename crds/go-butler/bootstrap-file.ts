// Go Butler's bootstrap.yaml, a plain file whose keys have no case, as the resources that say the same.
import { getAt, isMapping, withValue, type Mapping } from '../../lib/data.js';
import { ENGINE_TYPES, type EngineType } from '../fleet-settings.js';
import { API_VERSION } from '../kind.js';
import type { Kind } from '../kinds.js';
import { formatPath, startsWith, suggest, type Path, type Problem } from '../../lib/problem.js';
import { PROVIDER_TYPES } from '../provider-config.js';
import { BOOTSTRAP_KEYS, inAnother } from './bootstrap-keys.js';
import { stepsOf } from './conversion.js';

export interface BootstrapFile {
  /** Not yet checked against their schemas. */
  readonly resources: readonly {
    readonly kind: Kind;
    readonly data: Mapping;
    readonly writtenAt: (path: Path) => Path;
    /** Puts the file's own keys in place of the resource's fields, in a message or its advice. */
    readonly reword: (text: string) => string;
  }[];
  /** By entry of the provider's Secret: its value, or the file that holds it. */
  readonly credentials: Readonly<Record<string, string>>;
  readonly credentialFiles: Readonly<Record<string, string>>;
  readonly engine?: EngineType;
  readonly problems: readonly Problem[];
}

const KEYS = Object.keys(BOOTSTRAP_KEYS);
const keysUnder = (prefix: string): string[] => [
  ...new Set(KEYS.filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length).split('.')[0] ?? '')),
];

/** As Go reads them: a zero value is an absent one. */
const isUnset = (value: unknown): boolean =>
  value === null || value === '' || (Array.isArray(value) && value.length === 0);

class Translation {
  /** By the first step of a rule's target. */
  data: Mapping = {};
  readonly problems: Problem[] = [];
  private readonly origins: { target: Path; written: Path }[] = [];

  get(target: string): unknown {
    return getAt(this.data, stepsOf(target));
  }

  /** `source` is the target that it was worked out from. */
  set(target: string, value: unknown, source?: string): void {
    if (source) this.origins.push({ target: stepsOf(target), written: this.writtenAt(stepsOf(source)) });
    this.data = withValue(this.data, stepsOf(target), value);
  }

  refuse(path: Path, verdict: string, help: string): void {
    this.problems.push({ path, message: `${formatPath(path)} ${verdict}`, help });
  }

  /** The key that gave this target, or that would give it, or else the block that gave its parts. */
  writtenAt(path: Path): Path {
    const exact = this.origins.findLast(({ target }) => startsWith(path, target));
    if (exact) return exact.written;
    const provider = `providerConfig.${String(this.get('ClusterBootstrap.provider')).toLowerCase()}.`;
    const candidates = Object.entries(BOOTSTRAP_KEYS).flatMap(([key, rule]) =>
      'to' in rule && (!key.startsWith('providerConfig.') || key.startsWith(provider))
        ? [{ target: stepsOf(rule.to), written: stepsOf(key) }]
        : [],
    );
    const part = [...this.origins, ...candidates].find(({ target }) => startsWith(target, path));
    if (!part) return path.length > 1 ? this.writtenAt(path.slice(0, -1)) : [];
    return part.written.slice(0, Math.max(1, part.written.length - (part.target.length - path.length)));
  }

  read(value: unknown, written: Path = [], key = ''): void {
    if (isUnset(value)) return;
    const rule = BOOTSTRAP_KEYS[key];
    const prefix = key && `${key}.`;
    if (rule && 'to' in rule) {
      const target = stepsOf(rule.to.replace('*', String(written.find((step) => typeof step === 'number'))));
      this.origins.push({ target, written });
      this.data = withValue(this.data, target, rule.convert ? rule.convert(value) : value);
    } else if (rule) {
      if (!rule.harmless.includes(value))
        this.refuse(written, 'is a field of Go Butler that Butler cannot honour', rule.help);
    } else if (keysUnder(prefix).includes('*')) {
      if (!Array.isArray(value)) return this.refuse(written, 'is not a list', 'start each item with "- "');
      for (const [index, item] of value.entries()) this.read(item, [...written, index], `${prefix}*`);
    } else if (isMapping(value)) this.readBlock(value, written, prefix);
    else this.refuse(written, 'is not a mapping', `write any of: ${keysUnder(prefix).join(', ')}`);
  }

  private readBlock(block: Mapping, written: Path, prefix: string): void {
    const known = keysUnder(prefix);
    const seen = new Set<string>();
    const isOff = Object.entries(block).some(([name, value]) => name.toLowerCase() === 'enabled' && value === false);
    for (const [name, value] of Object.entries(block)) {
      // The settings of a part that is off did nothing. Our programs need their image whatever Go Butler's controller did.
      if (isOff && !/^(enabled|image)$/i.test(name)) continue;
      const path = [...written, name];
      const key = known.find((each) => each.toLowerCase() === name.toLowerCase());
      if (!key) {
        // With no space after its colon, a password is part of its key.
        const word = /^[\w-]*/.exec(name)?.[0] ?? '';
        const message = `unknown field ${formatPath([...written, word])}`;
        this.problems.push({ path, message, help: suggest(word, known) });
      } else if (seen.has(key)) this.refuse(path, 'is given twice', 'keep one: upper and lower case are the same here');
      else this.read(value, path, prefix + key);
      seen.add(key ?? name);
    }
  }
}

/** What Go Butler works out from several keys. */
function settle(file: Translation, type: string): void {
  const [cluster, pool] = ['ClusterBootstrap.cluster', 'ClusterBootstrap.network.loadBalancerPool'];
  if (String(file.get(`${cluster}.topology`)).toLowerCase() === 'single-node') {
    if (file.get(`${cluster}.controlPlane`)) file.set(`${cluster}.controlPlane.replicas`, 1);
    file.set(`${cluster}.workers`, undefined);
  }
  for (const role of file.get('aside.instanceType') ? ['controlPlane', 'workers'] : []) {
    if (role === 'controlPlane' || file.get(`${cluster}.${role}`))
      file.set(`${cluster}.${role}.instanceType`, file.get('aside.instanceType'), 'aside.instanceType');
  }
  if (file.get('aside.addressPool') && !file.get(pool))
    file.set(pool, file.get('aside.addressPool'), 'aside.addressPool');

  const [image, version] = ['ProviderConfig.images.0', 'ClusterBootstrap.talos.version'];
  if (file.get('aside.imageFamily') && !file.get(image))
    file.set(`${image}.name`, `family/${String(file.get('aside.imageFamily'))}`, 'aside.imageFamily');
  if (!file.get(version))
    file.refuse(file.writtenAt(stepsOf(version)), 'is missing', "add the version of the machines' Talos image");
  // Without a name, its schema says which key is missing. Without a version, any will do to go on checking.
  file.set(`${image}.talosVersion`, file.get(version) ?? 'v1.12.6', version);

  file.set('ProviderConfig.type', type, 'ClusterBootstrap.provider');
  const secret = type === 'harvester' ? 'harvester-kubeconfig' : `${type}-credentials`;
  file.set(`ProviderConfig.${type}.credentialsRef`, { name: secret });
}

function textsIn(file: Translation, group: string): Record<string, string> {
  const entries = Object.entries(file.get(group) ?? {}).filter(([key, value]) => {
    const path = file.writtenAt([group, key]);
    if (typeof value !== 'string') file.refuse(path, 'is not read as text', 'put it in quotes');
    else if (key === 'token' && !value.includes('!'))
      file.refuse(path, 'is not an API token', "write a token's ID, USER@REALM!NAME, with its value as the password");
    return typeof value === 'string';
  });
  return Object.fromEntries(entries);
}

function inOwnWords(text: string, kind: string, type: string): string {
  const keys = Object.entries(BOOTSTRAP_KEYS).filter(
    ([key]) => !key.startsWith('providerConfig.') || key.startsWith(`providerConfig.${type}.`),
  );
  return text.replace(/\bspec\.([\w.]*\w)/g, (whole, field: string) => {
    const target = `${kind}.${field}`;
    const [key, rule] = keys.find(([, each]) => 'to' in each && `${each.to}.`.startsWith(`${target}.`)) ?? [];
    if (key && rule && 'to' in rule) return key.slice(0, key.length - (rule.to.length - target.length));
    return kind.startsWith('Butler') ? `${whole} (${inAnother(kind)})` : whole;
  });
}

export function fromBootstrapFile(written: Mapping): BootstrapFile {
  const file = new Translation();
  const valueOf = (block: unknown, key: string): [string, unknown] =>
    Object.entries(isMapping(block) ? block : {}).find(([name]) => name.toLowerCase() === key.toLowerCase()) ?? [
      key,
      null,
    ];
  const [providerKey, provider] = valueOf(written, 'provider');
  const type = PROVIDER_TYPES.find((each) => each === String(provider).toLowerCase());
  if (!type) {
    file.refuse(
      [providerKey],
      provider ? 'is not one of ours' : 'is missing',
      suggest(String(provider), PROVIDER_TYPES),
    );
    return { resources: [], credentials: {}, credentialFiles: {}, problems: file.problems };
  }
  let rest = written;
  const [blocksKey, blocks] = valueOf(written, 'providerConfig');
  for (const other of PROVIDER_TYPES.filter((each) => each !== type)) {
    const [key, block] = valueOf(blocks, other);
    if (block) file.refuse([blocksKey, key], `has no effect on ${type}`, 'remove it');
    rest = withValue(rest, [blocksKey, key], undefined);
  }
  file.read(rest);
  settle(file, type);

  const engine = ENGINE_TYPES.find((each) => each === String(file.get('aside.engine')).toLowerCase());
  if (file.get('aside.engine') && !engine)
    file.refuse(file.writtenAt(['aside', 'engine']), 'is not an engine of ours', `use ${ENGINE_TYPES.join(' or ')}`);
  const names = {
    ClusterBootstrap: file.get('ClusterBootstrap.cluster.name'),
    ProviderConfig: type,
    ButlerInstallation: 'butler',
    ButlerConfig: 'butler',
  };
  const resources = Object.entries(names)
    .filter(([kind]) => file.get(kind))
    .map(([kind, name]) => ({
      kind: kind as Kind,
      data: { apiVersion: API_VERSION, kind, metadata: { name }, spec: file.get(kind) },
      reword: (text: string): string => inOwnWords(text, kind, type),
      writtenAt: ([part, ...path]: Path): Path =>
        file.writtenAt(part === 'spec' ? [kind, ...path] : ['ClusterBootstrap', 'cluster', 'name']),
    }));
  const [credentials, credentialFiles] = [textsIn(file, 'credentials'), textsIn(file, 'credentialFiles')];
  return { resources, credentials, credentialFiles, engine, problems: file.problems };
}
