// The objects that stand for the machines, and their way between clusters and the state.
import { butlerType, SECRET, type KubeClient, type LiveObject } from '../../kube/index.js';
import type { MachineRequest } from '../../controllers/machines/index.js';
import { talosSecretName, TALOS_SECRET_KEYS } from '../../crds/bootstrap-controller.js';
import { customResourceDefinition } from '../../crds/custom-resource-definition.js';
import { getAt } from '../../lib/data.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { identityOf, type Kind, type Resource } from '../../crds/kinds.js';
import { apply } from '../install/cluster.js';
import { listServed } from '../../kube/list-served.js';
import type { Deadline } from './deadline.js';
import type { State, StateStore } from './state.js';

const KINDS = ['ProviderConfig', 'ClusterBootstrap', 'MachineRequest'] as const;

export const CLUSTER_BOOTSTRAP = butlerType('ClusterBootstrap');

/** In the order of copying. The bootstrap controller of a management cluster does nothing until it has its Secret. */
const RECORDED = [butlerType('MachineRequest'), CLUSTER_BOOTSTRAP, SECRET];

const NAMESPACE = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: SYSTEM_NAMESPACE } };

/** What a cluster needs before it can hold the rest. */
export const foundation = (): LiveObject[] => [NAMESPACE, ...KINDS.map(customResourceDefinition)];

export async function layFoundation(client: KubeClient, deadline: Deadline): Promise<void> {
  await deadline.until(async () => {
    for (const object of foundation()) await apply(client, object);
    for (const kind of KINDS) await client.list(butlerType(kind), { namespace: SYSTEM_NAMESPACE });
    return undefined;
  });
}

const isRecorded = (value: unknown): value is LiveObject =>
  RECORDED.some(({ kind }) => kind === getAt(value, ['kind'])) &&
  getAt(value, ['type']) !== 'kubernetes.io/service-account-token';

export async function recordedIn(client: KubeClient): Promise<LiveObject[]> {
  const lists = RECORDED.map((type) => listServed(client, type, SYSTEM_NAMESPACE));
  return (await Promise.all(lists)).flat().filter(isRecorded);
}

/** Without what only means something in the cluster that it came from. */
function portable(object: LiveObject): LiveObject {
  const { name, namespace, labels, annotations, finalizers } = object.metadata;
  return { ...object, metadata: { name, namespace, labels, annotations, finalizers } };
}

export const requestsAmong = (objects: readonly LiveObject[]): MachineRequest[] =>
  objects.filter((object): object is MachineRequest => object.kind === 'MachineRequest');

/** The state lists the ClusterBootstrap, and its own ProviderConfig before any other. */
export function resourceOf<K extends Kind>({ resources }: Pick<State, 'resources'>, kind: K): Resource<K> {
  const found = resources.find((resource) => resource.kind === kind);
  if (!found) throw new Error(`the state has no ${kind}`);
  return found as Resource<K>;
}

export function talosEntry(state: State, key: keyof typeof TALOS_SECRET_KEYS): string | undefined {
  const name = talosSecretName(resourceOf(state, 'ClusterBootstrap').spec.cluster.name);
  const secret = state.objects.find(({ kind, metadata }) => kind === 'Secret' && metadata.name === name);
  const value = getAt(secret, ['data', TALOS_SECRET_KEYS[key]]);
  return typeof value === 'string' ? Buffer.from(value, 'base64').toString() : undefined;
}

/** Keeps the state up with one cluster. It forgets no object: one that has vanished there may still have a machine. */
export class Recorder {
  private readonly versions = new Map<string, bigint>();

  constructor(
    private readonly store: StateStore,
    private readonly isLeftOut: (object: LiveObject) => boolean,
  ) {}

  async record(...seen: unknown[]): Promise<void> {
    const objects = new Map(this.store.state.objects.map((object) => [identityOf(object), object]));
    for (const object of seen.filter(isRecorded)) {
      const [identity, version] = [identityOf(object), BigInt(object.metadata.resourceVersion ?? 0)];
      // Answers to several callers can overtake each other.
      if (this.isLeftOut(object) || version < (this.versions.get(identity) ?? 0n)) continue;
      this.versions.set(identity, version);
      objects.set(identity, portable(object));
    }
    await this.store.save({ objects: [...objects.values()] });
  }
}

/** Adds what the cluster lacks, with its status. What it has is newer, and stays. */
export async function copyInto(client: KubeClient, objects: readonly LiveObject[]): Promise<void> {
  for (const { kind } of RECORDED) {
    for (const { status, ...object } of objects.filter((each) => each.kind === kind)) {
      const there =
        (await client.get<LiveObject>(object, object.metadata)) ?? (await client.create<LiveObject>(object));
      if (status && !there.status) await client.patchStatus(object, there.metadata, status);
    }
  }
}
