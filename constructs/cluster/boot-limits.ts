// How much a machine can be told at its first boot: the limits of Cluster API's schemas, and of the clouds' user data.
import { gzipSync } from 'node:zlib';
import type { UserDataLimit } from '../../crds/providers/provider.js';
import { getAt, isMapping } from '../../lib/data.js';
import { formatPath, type Path, type Problem } from '../../lib/problem.js';
import { formatBytes } from '../../lib/size.js';
import { toYaml } from '../../lib/yaml.js';
import { specOf, type PoolObjects } from '../machines/machine-owners.js';
import { machineGroups, type Cluster, type MachineGroup } from '../model/cluster.js';
import { infrastructureOf } from '../providers/index.js';
import { LARGEST_DATA, refusedUpstream } from '../upstream/limits.js';
import type { OwnTemplates } from './own-templates.js';

/** By a field of a KubeadmConfig: the most entries that it may have, and the most characters in a text. */
const KUBEADM_LIMITS: Partial<Record<string, { entries?: number; characters?: number }>> = {
  files: { entries: 200 },
  content: { characters: 10_240 },
  ...Object.fromEntries(
    ['boot', 'preKubeadm', 'postKubeadm'].map((step) => [`${step}Commands`, { entries: 1000, characters: 10_240 }]),
  ),
  ...Object.fromEntries(
    ['certSANs', 'extraArgs', 'kubeletExtraArgs', 'taints', 'users', 'mounts'].map((name) => [name, { entries: 100 }]),
  ),
  value: { characters: 1024 },
  servers: { entries: 100, characters: 512 },
  sshAuthorizedKeys: { entries: 100, characters: 2048 },
};

/** What the bootstrap provider adds to our configuration, in bytes. On a control plane it is mostly the cluster's keys. */
const ADDED = {
  kubeadm: { 'control-plane': { plain: 13_300, compressed: 8100 }, worker: { plain: 1500, compressed: 600 } },
  talos: { 'control-plane': { plain: 11_400, compressed: 6700 }, worker: { plain: 3000, compressed: 1900 } },
};

/** No limit is reached by less than this of a pool's own settings, with a line of YAML for each. */
const HARMLESS_BYTES = 1000;
const LINE_BYTES = 10;

/** Cheap, so that few clusters without patches need a trial rendering. */
export function hasBulkySettings({ spec }: Cluster): boolean {
  const bytesOf = (entries: readonly unknown[]): number =>
    entries.length === 0 ? 0 : JSON.stringify(entries).length + entries.length * LINE_BYTES;
  const { sshAuthorizedKey = [], timeServers = [], controlPlane, machinePools } = spec;
  const shared = bytesOf([sshAuthorizedKey, timeServers, controlPlane.certSANs ?? []].flat());
  const own = machinePools.map(({ labels = {}, taints = [] }) => bytesOf([...Object.entries(labels), ...taints]));
  return shared + Math.max(0, ...own) > HARMLESS_BYTES;
}

interface Excess {
  readonly path: Path;
  readonly amount: number;
  readonly limit: number;
  readonly unit: 'entries' | 'characters';
}

function* excessesIn(value: unknown, path: Path = []): Generator<Excess> {
  const unit = Array.isArray(value) ? 'entries' : 'characters';
  const field = unit === 'entries' ? path.at(-1) : path.findLast((step) => typeof step === 'string');
  const limit = KUBEADM_LIMITS[String(field)]?.[unit] ?? Infinity;
  const amount = Array.isArray(value) || typeof value === 'string' ? [...value].length : 0;
  if (amount > limit) yield { path, amount, limit, unit };
  const children = Array.isArray(value) ? value.entries() : Object.entries(isMapping(value) ? value : {});
  for (const [step, child] of children) yield* excessesIn(child, [...path, step]);
}

/** The field of the intent that becomes this one of a KubeadmConfig, unless a patch wrote it. */
function originOf({ path }: Excess, config: unknown, pool: Path): Path | undefined {
  if (getAt(config, [...path.slice(0, -1), 'name']) === 'node-labels') return [...pool, 'labels'];
  const origins = {
    taints: [...pool, 'taints'],
    certSANs: ['spec', 'controlPlane', 'certSANs'],
    servers: ['spec', 'timeServers'],
    sshAuthorizedKeys: ['spec', 'sshAuthorizedKey'],
  };
  return path.map((step) => getAt(origins, [step]) as Path | undefined).find(Boolean);
}

function* schemaProblems(config: unknown, { name }: MachineGroup, pool: Path): Generator<Problem> {
  for (const excess of excessesIn(config)) {
    const { path, amount, limit, unit } = excess;
    const origin = originOf(excess, config, pool);
    const isFile = path.at(-1) === 'content';
    yield {
      path: origin ?? ['spec', 'patches'],
      message: `${origin?.at(-1) ?? formatPath(path)} of pool ${name} would have ${amount} ${unit}, and Cluster API takes ${limit}`,
      help: isFile ? 'put the content in a Secret, and name that in contentFrom' : `use at most ${limit}`,
      ...refusedUpstream([name, path.filter((step) => typeof step === 'string')], amount),
    };
  }
}

/** An estimate, which leaves out the files that come from Secrets. */
export function userDataBytes(
  text: string,
  bootstrap: Cluster['spec']['bootstrap'],
  role: MachineGroup['role'],
  { isCompressed }: Pick<UserDataLimit, 'isCompressed'>,
): number {
  const { plain, compressed } = ADDED[bootstrap][role];
  return isCompressed ? compressed + gzipSync(text).length : plain + Buffer.byteLength(text);
}

export function* userDataProblems(bytes: number, limit: UserDataLimit, whose: string, path: Path): Generator<Problem> {
  if (bytes <= limit.bytes) return;
  // Rounded, since zlib's releases differ by a few bytes.
  const amount = Math.ceil(bytes / 100) * 100;
  yield {
    path,
    severity: limit.variesByRelease ? 'warning' : 'error',
    message: `the user data of ${whose} would have about ${formatBytes(amount)}${limit.isCompressed ? ' compressed' : ''}, and ${limit.holder} takes ${formatBytes(limit.bytes)}`,
    help: 'shorten the patches and other boot settings, or put large files in the image',
    ...refusedUpstream(['userData', whose], amount),
  };
}

const IN_A_SECRET: UserDataLimit = { holder: 'a Secret', bytes: LARGEST_DATA };

function configOf({ bootstrap, config }: PoolObjects): unknown {
  return bootstrap ? getAt(specOf(bootstrap), ['template', 'spec']) : (config?.controlplane ?? config);
}

export function* bootLimitProblems(cluster: Cluster, own: OwnTemplates): Generator<Problem> {
  const { bootstrap } = cluster.spec;
  const infrastructure = infrastructureOf(cluster.provider);
  for (const { group, path } of machineGroups(cluster)) {
    const objects = own.of(group.name);
    if (!objects) continue;
    const config = configOf(objects);
    const ofSchema = bootstrap === 'kubeadm' ? [...schemaProblems(config, group, path)] : [];
    yield* ofSchema;
    if (ofSchema.length > 0) continue;
    const text = toYaml(config);
    const machine = getAt(objects.machine, ['spec', 'template', 'spec']);
    const ofProvider = infrastructure.userDataLimitOf
      ? infrastructure.userDataLimitOf(machine)
      : infrastructure.userDataLimit;
    const [problem] = [IN_A_SECRET, ofProvider ?? []].flat().flatMap((limit) => {
      const bytes = userDataBytes(text, bootstrap, group.role, limit);
      return [
        ...userDataProblems(bytes, limit, `pool ${group.name}`, cluster.spec.patches ? ['spec', 'patches'] : path),
      ];
    });
    if (problem) yield problem;
  }
}
