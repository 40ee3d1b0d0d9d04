// Everything around Butler: the network, Gitea, the hypervisor, an empty management cluster and a user's checkout.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, describe } from 'vitest';
import { skip } from '../lab/describe.js';
import { startGitea } from '../lab/index.js';
import type { Kubectl } from '../lab/kubectl.js';
import { startHarvester } from './harvester.js';
import { SERVED_NAMES, startInternet } from './internet.js';
import { KUBERNETES_VERSIONS } from './machine-images.js';
import { startManagementCluster } from './management-cluster.js';
import { GATEWAY, startNetwork } from './network.js';
import { run, whyNoStack } from './run.js';
import { User } from './user.js';

const STOCK_IMAGE = { name: 'default/rocky-9', storageClassName: 'longhorn-rocky-9' };
export const PREPARED_IMAGES = KUBERNETES_VERSIONS.map((version: string, index: number) => ({
  name: `default/kube-${version}`,
  storageClassName: `lh-3f6c1a5${index}`,
  kubernetesVersion: `v${version}`,
}));

/** Later builds of the newest. The provider says that both hold Kubernetes, but the first lacks it. */
export const [BROKEN_BUILD, MENDED_BUILD] = ['broken', 'mended'].map((build) => ({
  ...PREPARED_IMAGES.at(-1)!,
  name: `default/kube-${build}`,
  storageClassName: `lh-${build}`,
}));

export type Stack = Awaited<ReturnType<typeof startStack>>;

async function startStack() {
  const network = await startNetwork(SERVED_NAMES);
  const internet = await startInternet(network);
  const [gitea, harvester] = await Promise.all([
    startGitea({ address: GATEWAY }),
    startHarvester(network, [
      STOCK_IMAGE,
      ...PREPARED_IMAGES,
      { ...BROKEN_BUILD, kubernetesVersion: undefined },
      MENDED_BUILD,
    ]),
  ]);
  const token = await gitea.createUser('alice');
  const repository = await gitea.createRepository('alice', 'fleet', { isPrivate: true });
  const user = new User({ GITEA_TOKEN: token, NODE_EXTRA_CA_CERTS: network.caFile });
  return {
    ...{ internet, harvester, gitea, user, token, remote: repository.pushUrl },
    async newManagementCluster(name: string) {
      user.connect(await startManagementCluster(network, name));
    },
  };
}

const DUMPED = 'nodes pods services events butler cluster-api fluxcd kustomizations helmreleases tenantcontrolplanes';

async function dump(name: string, { kubectl }: Kubectl) {
  for (const kind of DUMPED.split(' ')) {
    const { status, stdout } = await kubectl([
      'get',
      kind,
      '--all-namespaces',
      '--output=yaml',
      '--request-timeout=10s',
    ]);
    if (status === 0) writeFileSync(join(run.logs, `${name}.${kind}.yaml`), stdout);
  }
}

/** The stack is there once the suite's first test runs. */
export function describeStack(title: string, suite: (stack: Stack) => void) {
  const reason = whyNoStack();
  if (reason) return skip(title, reason);
  describe(title, () => {
    const stack = {} as Stack;
    beforeAll(async () => void Object.assign(stack, await startStack()));
    afterAll(() => stack.harvester?.stop());
    afterEach(async ({ task }) => {
      if (task.result?.state !== 'fail') return;
      for (const [name, cluster] of stack.user.clusters) await dump(name, cluster);
      if (!process.env.BUTLER_STACK_HOLD) return;
      console.error(
        `"${task.name}" failed: ${task.result.errors?.[0].message}\nThe stack runs on in ${run.folder} until Ctrl-C.`,
      );
      await sleep(2 ** 31 - 1);
    }, 0);
    suite(stack);
  });
}
