import * as z from 'zod';
import { KubeClient, KubeError, type ClientOptions, type ConfigSource } from '../../../kube/index.js';
import type { Deadline } from '../deadline.js';

/** Which temporary cluster a bootstrap uses. It is stored with the state. */
export const temporaryChoice = z.discriminatedUnion('type', [
  z.object({ type: z.literal('kind') }),
  z.object({ type: z.literal('local') }),
  z.object({ type: z.literal('existing'), kubeconfig: z.string(), context: z.string() }),
]);
export type TemporaryChoice = z.output<typeof temporaryChoice>;

export interface Host {
  /** The bootstrap's own, which marks whatever is made for it. */
  readonly id: string;
  /** A folder of its own, which need not exist. */
  readonly folder: string;
  readonly env: NodeJS.ProcessEnv;
  readonly imageMirror?: string;
}

/** Where the controllers work until the management cluster exists. Each step can be repeated. */
export interface TemporaryCluster {
  readonly description: string;
  readonly kubeconfig: ConfigSource;
  /** Fails if it could not be started. Changes nothing. */
  check(): Promise<void>;
  /** Takes up the one that runs, or else starts an empty one. */
  start(deadline: Deadline): Promise<void>;
  /** No VM goes with it. */
  remove(): Promise<void>;
}

export async function withClient<T>(options: ClientOptions, work: (client: KubeClient) => Promise<T>): Promise<T> {
  const client = await KubeClient.load(options);
  try {
    return await work(client);
  } finally {
    client.close();
  }
}

/** `undefined` if the cluster cannot be reached, or refuses. */
export const tryWithClient = <T>(
  options: ClientOptions,
  work: (client: KubeClient) => Promise<T>,
): Promise<T | undefined> =>
  withClient(options, work).catch((error: unknown) => {
    if (error instanceof KubeError) return undefined;
    throw error;
  });

/** Whether the API server is ready, and has made its first namespaces. */
export const answers = async (kubeconfig: ConfigSource): Promise<boolean> =>
  !!(await tryWithClient(kubeconfig, (client) => client.request({ path: '/api/v1/namespaces/default' })));

export const kubectlFor = ({ kubeconfig: { path, context } }: TemporaryCluster): string =>
  `kubectl --kubeconfig ${path}${context ? ` --context ${context}` : ''} -n butler-system`;
