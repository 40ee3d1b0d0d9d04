// Finds, reads and merges kubeconfig files by kubectl's rules. An entry's fields are checked only when it is used.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { loadAll, YAMLException } from 'js-yaml';
import { getAt, isMapping } from '../lib/data.js';
import { decode } from '../lib/encoding.js';
import { reasonOf } from '../lib/node/file-errors.js';
import { GO_SCHEMA } from '../lib/yaml-schema.js';
import { KubeConfigError } from './errors.js';

export type Section = 'cluster' | 'user' | 'context';

export interface Entry {
  readonly name: string;
  readonly body: unknown;
  /** Its relative paths start from this file's folder. Absent if it came as text. */
  readonly file?: string;
}

export interface Kubeconfig extends Readonly<Record<Section, ReadonlyMap<string, Entry>>> {
  readonly currentContext?: string;
}

export const placeOf = (file?: string): string => (file ? `the kubeconfig ${file}` : 'the kubeconfig');

/** `list` is as in KUBECONFIG, unless the whole of it names a file, as one named after an ARN or a time does. */
const filesIn = (list: string, cwd: string): string[] =>
  (existsSync(resolve(cwd, list)) ? [list] : list.split(delimiter)).flatMap((path) => (path ? resolve(cwd, path) : []));

/** What `--kubeconfig`, else KUBECONFIG, else the home folder names, as one list of absolute paths. */
export const kubeconfigPath = (
  flag: string | undefined,
  { cwd, env }: { cwd: string; env: NodeJS.ProcessEnv },
): string =>
  filesIn(flag || env.KUBECONFIG || join(env.HOME || homedir(), '.kube', 'config'), cwd).join(delimiter) || cwd;

/** Errors never quote the text, which holds credentials. */
export function parseKubeconfig(text: string, file?: string): Kubeconfig {
  const broken = (why: string): KubeConfigError => new KubeConfigError(`cannot read ${placeOf(file)}: ${why}`);
  let root: unknown;
  try {
    // As in kubectl, only the first document counts, and only the last of two equal keys.
    root = loadAll(text, { schema: GO_SCHEMA, json: true })[0] ?? {};
  } catch (error) {
    const line = error instanceof YAMLException ? error.mark?.line : undefined;
    throw broken(`${line === undefined ? 'it' : `line ${line + 1}`} is not valid YAML`);
  }
  if (!isMapping(root) || (root.kind || 'Config') !== 'Config') throw broken('its kind is not Config');
  const nameAt = (holder: unknown, field: string): string => {
    const name = getAt(holder, [field]) ?? '';
    if (typeof name === 'string') return name;
    throw broken(`a ${field} is not text: put it in quotes`);
  };
  const entriesOf = (section: Section): Map<string, Entry> => {
    const items = getAt(root, [`${section}s`]) ?? [];
    if (!Array.isArray(items)) throw broken(`${section}s is not a list`);
    const entries = new Map<string, Entry>();
    for (const item of items) {
      const name = nameAt(item, 'name');
      if (entries.has(name)) throw broken(`it has two ${section}s named ${name}: rename or remove one`);
      entries.set(name, { name, body: getAt(item, [section]), file });
    }
    return entries;
  };
  const currentContext = nameAt(root, 'current-context') || undefined;
  return { cluster: entriesOf('cluster'), user: entriesOf('user'), context: entriesOf('context'), currentContext };
}

async function readKubeconfig(file: string): Promise<Kubeconfig | undefined> {
  let text: string;
  try {
    text = decode(await readFile(file));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new KubeConfigError(`cannot read ${placeOf(file)}: ${reasonOf(error)}`);
  }
  return parseKubeconfig(text, file);
}

/** The first file to name something wins, with the whole of its entry. `undefined` if none of the files exists. */
export async function readKubeconfigs(list: string): Promise<Kubeconfig | undefined> {
  const found = await Promise.all([...new Set(filesIn(list, process.cwd()))].map(readKubeconfig));
  const files = found.filter((file) => file !== undefined);
  if (files.length === 0) return undefined;
  const merged = (section: Section): Map<string, Entry> => {
    const entries = new Map<string, Entry>();
    for (const [name, entry] of files.flatMap((file) => [...file[section]]))
      if (!entries.has(name)) entries.set(name, entry);
    return entries;
  };
  const currentContext = files.find((file) => file.currentContext)?.currentContext;
  return { cluster: merged('cluster'), user: merged('user'), context: merged('context'), currentContext };
}
