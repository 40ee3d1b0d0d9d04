import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { renderedAccount } from '../support/accounts.js';
import { Scratch } from '../support/cli.js';
import { cluster, filesIn, fleetOf } from '../support/fleet.js';
import { followFleet } from '../support/followed-fleet.js';
import { clusterApiBinaries, describeControllers, eventually, fluxBinaries } from '../support/lab/index.js';
import { startApiServer, startClusterApiWebhooks } from '../support/lab/index.js';
import { startController } from '../support/status-controller.js';

const off = { enabled: false };
const shop = cluster('shop', {
  addons: { cni: off, loadBalancer: off, certManager: off, storage: off, ingress: off },
  networking: {},
  // No provider runs, so no machine ever becomes ready, and none must wait for that.
  machinePools: [{ name: 'default', replicas: 2, rollout: { maxSurge: 0, maxUnavailable: 2 } }],
  patches: [
    {
      target: { kind: 'MachineDeployment' },
      merge: { metadata: { annotations: { 'machineset.cluster.x-k8s.io/skip-preflight-checks': 'All' } } },
    },
  ],
});

describeControllers(
  'what is done once, under real Flux and Cluster API',
  [...fluxBinaries, 'helm-controller', ...clusterApiBinaries],
  () => {
    let management, followed, capi, controller;
    const fleet = new Scratch();
    const sync = () => followed.sync(filesIn(fleet.cwd));
    const machines = async (): Promise<string[]> =>
      (await management.list('machines', 'web')).map(({ metadata }) => metadata.name);

    /** Waits for two Machines, of which just these were there before. */
    const expectToKeep = (kept: string[], before: string[]) =>
      eventually(
        async () => {
          const now = await machines();
          expect([now.length, now.filter((name) => before.includes(name))]).toEqual([2, kept]);
          return now;
        },
        { logs: () => `${controller.logs()}\n${capi.logs()}` },
      );

    async function expectNothingFrom(work: () => unknown) {
      const before = await machines();
      await work();
      await sync();
      await sleep(5000);
      expect(await machines()).toEqual(before);
    }

    function revertByHand() {
      fleet.git(
        'revert',
        '--no-edit',
        ...(fleet.git('log', '-1', '--format=%P').includes(' ') ? ['--mainline=1'] : []),
        'HEAD',
      );
      fleet.git('push', '--quiet');
    }

    beforeAll(async () => {
      management = await startApiServer({
        crds: ['cluster-api', 'capi-steward', 'capi-kubevirt'],
        controllerManager: true,
      });
      [followed, capi] = await Promise.all([
        followFleet(management),
        startClusterApiWebhooks(management, { reconcile: true }),
        fleet.startFleet(fleetOf([shop])),
      ]);
      fleet.env.KUBECONFIG = management.kubeconfig;
      await followed.start(filesIn(fleet.cwd));
      controller = startController(await renderedAccount(management, 'butler-controller'));
      await expectToKeep([], []);
    });

    afterAll(async () => {
      await Promise.all([controller, followed, capi, management].map((each) => each?.stop()));
      fleet.remove();
    });

    it('replaces a machine only once its cluster is resumed', async () => {
      const before = await machines();
      await expectNothingFrom(async () => {
        await fleet.land('butlerctl cluster pause shop');
        await fleet.land(`butlerctl cluster machine replace shop ${before[0]}`);
      });
      expect((await fleet.land('butlerctl cluster resume shop')).totals.machinesReplaced).toBe(1);
      await sync();
      await expectToKeep([before[1]], before);
    });

    it.each(['machine replace', 'restart'])(
      'does not repeat a %s after a revert past the gate, or a revert of that',
      async (verb) => {
        const before = await machines();
        await fleet.land(`butlerctl cluster ${verb} shop${verb === 'restart' ? '' : ` ${before[1]}`}`);
        await sync();
        await expectToKeep(verb === 'restart' ? [] : [before[0]], before);
        await expectNothingFrom(revertByHand);
        await expectNothingFrom(revertByHand);
      },
    );
  },
);
