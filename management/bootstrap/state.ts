// ~/.butler/bootstrap/NAME/state.json: all that a rerun or `destroy` needs, even with no cluster left to ask.
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { LiveObject } from '../../kube/index.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { getAt } from '../../lib/data.js';
import type { Resource } from '../../crds/kinds.js';
import { fleetChoice } from '../../gitops/bootstrap/fleet-site.js';
import { ButlerError } from '../../lib/errors.js';
import { userFolder } from '../../gitops/user-config.js';
import { readIfThere, tidyBeside, writePrivateFile } from '../../lib/node/private-file.js';
import { whileHolding } from './lock.js';
import { StateKey } from './state-key.js';
import { temporaryChoice } from './temporary/temporary-cluster.js';

/** Format 1 had no `sealed`, and held all in plain text. */
const FORMAT = 2;

const manifest = <T>(): z.ZodType<T> => z.custom<T>((value) => typeof getAt(value, ['metadata', 'name']) === 'string');

const schema = z.object({
  id: z.uuid(),
  /**
   * Whose the machines are. Building: the controllers' in this process. HandingOver: nobody's, while the objects are
   * copied. Installing and Done: the new cluster's. Destroying: `destroy`'s.
   */
  stage: z.enum(['Building', 'HandingOver', 'Installing', 'Done', 'Destroying']),
  /** The configuration, as it is being carried out. */
  resources: z
    .array(manifest<Resource>())
    .refine((all) => ['ClusterBootstrap', 'ProviderConfig'].every((kind) => all.some((each) => each.kind === kind))),
  credentials: z.record(z.string(), z.string()),
  fleet: fleetChoice,
  installsEngine: z.boolean(),
  /** Absent once it is removed. */
  temporaryCluster: temporaryChoice.optional(),
  /** What the controllers have written: the ClusterBootstrap, its MachineRequests and its Secrets. */
  objects: z.array(manifest<LiveObject>()),
  /** The credentials as they were proposed. Encrypting them again would change the pull request. */
  encrypted: z.object({ digest: z.string(), secret: manifest<LooseManifest>() }).optional(),
});
export type State = z.output<typeof schema>;

/** Without its key, the rest of the file still says which machines were made. */
const fileSchema = z.discriminatedUnion('format', [
  z.looseObject({ format: z.literal(1) }),
  z.looseObject({ format: z.literal(FORMAT), objects: z.array(z.unknown()), sealed: z.string() }),
]);
const sealedSchema = z.looseObject({ secrets: z.array(z.unknown()) });

const statesFolder = (env: NodeJS.ProcessEnv): string => join(userFolder(env), 'bootstrap');
export const stateFolder = (env: NodeJS.ProcessEnv, name: string): string => join(statesFolder(env), name);
export const stateFile = (folder: string): string => join(folder, 'state.json');

/** The files that are the user's to keep. */
export const keyFiles = (
  env: NodeJS.ProcessEnv,
  name: string,
): Record<'kubeconfig' | 'talosconfig' | 'ageKey', string> => ({
  kubeconfig: join(userFolder(env), `${name}-kubeconfig`),
  talosconfig: join(userFolder(env), `${name}-talosconfig`),
  ageKey: join(userFolder(env), `${name}.agekey`),
});

/** The clusters that have a state on this machine. */
export const knownClusters = (env: NodeJS.ProcessEnv): string[] =>
  (existsSync(statesFolder(env)) ? readdirSync(statesFolder(env)) : []).filter((name) =>
    existsSync(stateFile(stateFolder(env, name))),
  );

function parseJson(text = ''): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's message would quote the file.
    return undefined;
  }
}

async function unsealed(path: string, written: unknown, key: StateKey): Promise<unknown> {
  const { data: file } = fileSchema.safeParse(written);
  if (file?.format !== FORMAT) return file;
  const { data: sealed } = sealedSchema.safeParse(parseJson(await key.decrypt(file.sealed, path)));
  return sealed && { ...file, ...sealed, objects: [...file.objects, ...sealed.secrets] };
}

async function parseState(path: string, text: string, key: StateKey): Promise<State> {
  const written = parseJson(text);
  const format = getAt(written, ['format']);
  if (typeof format === 'number' && format > FORMAT)
    throw new ButlerError(`a newer Butler wrote ${path}, in format ${format}`, 'use that version');
  const { data } = schema.safeParse(await unsealed(path, written, key));
  if (data) return data;
  throw new ButlerError(`${path} is damaged`, 'put back a copy: it is the only record of which machines were made');
}

/** Runs `work` with the cluster's state, if it has one, while no other process does so. */
export function withState<T>(
  env: NodeJS.ProcessEnv,
  name: string,
  work: (store: StateStore | undefined) => Promise<T>,
): Promise<T> {
  const folder = stateFolder(env, name);
  return whileHolding(folder, async () => {
    for (const path of Object.values(keyFiles(env, name))) await tidyBeside(path);
    return work(await StateStore.open(folder, env));
  });
}

/** Use it only while the folder's lock is held. */
export class StateStore {
  readonly key: StateKey;
  private written?: State;
  private lastWrite: Promise<unknown> = Promise.resolve();

  constructor(
    readonly folder: string,
    private current: State,
    env: NodeJS.ProcessEnv,
  ) {
    this.key = new StateKey(env, basename(folder));
  }

  static async open(folder: string, env: NodeJS.ProcessEnv): Promise<StateStore | undefined> {
    const path = stateFile(folder);
    const text = await readIfThere(path);
    if (text === undefined) return undefined;
    return new StateStore(folder, await parseState(path, text, new StateKey(env, basename(folder))), env);
  }

  get state(): State {
    return this.current;
  }

  /** Resolves once the change is on disk. */
  save(change: Partial<State> = {}): Promise<void> {
    this.current = { ...this.current, ...change };
    const write = this.lastWrite.then(async () => {
      const state = this.current;
      if (!isDeepStrictEqual(state, this.written)) await this.write(state);
      this.written = state;
    });
    this.lastWrite = write.catch(() => undefined);
    return write;
  }

  /** A remote's URL may hold a token, and the digest of `encrypted` would confirm a guess at the credentials. */
  private async write({ credentials, encrypted, fleet, objects: all, ...plain }: State): Promise<void> {
    const secrets = all.filter(({ kind }) => kind === 'Secret');
    const objects = all.filter((each) => !secrets.includes(each));
    const sealed = await this.key.encrypt(JSON.stringify({ credentials, encrypted, fleet, secrets }));
    const text = JSON.stringify({ format: FORMAT, ...plain, objects, sealed }, null, 2);
    await writePrivateFile(stateFile(this.folder), `${text}\n`);
  }
}
