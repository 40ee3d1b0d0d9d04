// How kubeconfigs of our making join the user's own.
import { existsSync, realpathSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { isSeq, parseDocument } from 'yaml';
import { homeOf } from '../../gitops/user-config.js';
import { toYamlInOrder } from '../../lib/yaml.js';
import { getAt, type Mapping } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { TOOL_ROOT } from '../../gitops/tool.js';
import { editKubeconfig, readKubeconfigFile } from '../../kube/edit-kubeconfig.js';
import { rewrite } from '../../gitops/intent/rewrite.js';
import {
  itemOf,
  kubeconfigText,
  listAt,
  named,
  noteOn,
  parseKubeconfig,
  SECTIONS,
  userAskingButler,
  type CredentialSource,
  type KubeconfigEntry,
} from '../../gitops/kubeconfig.js';
import { writePrivateFile } from '../../lib/node/private-file.js';

function realPath(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}

/** Asks butlerctl for each credential: by its name if that finds this program, since a name outlives upgrades. */
export function signedInUser(source: CredentialSource, env: NodeJS.ProcessEnv): Mapping {
  const script = join(TOOL_ROOT, 'dist/bin/butlerctl.js');
  // npx and `npm run` put folders on the PATH that kubectl will not have.
  const folders = (env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  const isOnPath = folders.some((folder) => realPath(join(folder, 'butlerctl')) === script);
  return userAskingButler(source, isOnPath ? undefined : [process.execPath, script]);
}

/** Adds the entry, or replaces Butler's earlier one. Everything else stays, comments included. */
export function mergedKubeconfig(path: string, text: string, entry: KubeconfigEntry, makeCurrent: boolean): string {
  const data = parseKubeconfig(path, text);
  const wanted: Mapping = { apiVersion: 'v1', kind: 'Config', ...data };
  for (const section of SECTIONS) {
    const items = listAt(data, `${section}s`);
    const old = named(items, entry.name);
    if (old && noteOn(getAt(old, [section]), 'target') !== entry.target) {
      throw new ButlerError(
        `${path} has another ${section} named ${entry.name}`,
        'choose a different name with --context-name',
      );
    }
    // The user may have chosen a namespace, or added a proxy.
    const { namespace = entry.namespace, 'proxy-url': proxy } = (getAt(old, [section]) ?? {}) as Record<
      string,
      string | undefined
    >;
    const item = itemOf(section, {
      ...entry,
      namespace,
      cluster: { ...entry.cluster, ...(proxy && { 'proxy-url': proxy }) },
    });
    wanted[`${section}s`] = old ? items.map((each) => (each === old ? item : each)) : [...items, item];
  }
  if (makeCurrent) wanted['current-context'] = entry.name;
  const merged =
    text.replace(/#.*/g, '').trim() === ''
      ? `${text.replace(/.$/, '$&\n')}${toYamlInOrder(wanted)}`
      : rewrite(text, wanted);
  if (merged !== undefined) return merged;
  throw new ButlerError(`cannot add to ${path} without rewriting it`, 'write a file of its own with -o');
}

/** Replaces a file, unless it is a kubeconfig for several clusters, where --merge was surely meant. */
export async function writeToFile(path: string, entry: KubeconfigEntry): Promise<void> {
  const old = (await stat(path).catch(() => undefined))?.isFile() ? await readKubeconfigFile(path) : undefined;
  const contexts = parseDocument(old?.text ?? '').get('contexts');
  if (isSeq(contexts) && contexts.items.length > 1)
    throw new ButlerError(
      `${path} is a kubeconfig with ${contexts.items.length} contexts`,
      'add to it with --merge, or name another file',
    );
  await writePrivateFile(path, kubeconfigText(entry));
}

export const mergeIntoFile = (path: string, entry: KubeconfigEntry, makeCurrent: boolean): Promise<void> =>
  editKubeconfig(path, (text) => mergedKubeconfig(path, text, entry, makeCurrent));

/** As kubectl chooses it: the first that exists, or else the last. */
export function usualKubeconfig({ cwd, env }: { cwd: string; env: NodeJS.ProcessEnv }): string {
  const listed = (env.KUBECONFIG ?? '').split(delimiter).flatMap((path) => (path ? [resolve(cwd, path)] : []));
  return listed.find((path) => existsSync(path)) ?? listed.at(-1) ?? join(homeOf(env), '.kube', 'config');
}
