// The pages against what the real status controller writes. The console has only the rights that are rendered for it.
// The test plays Flux, and writes the status of Cluster API's objects and the releases.
import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { submit } from '../../gitops/proposals/submit.js';
import { requested } from '../../gitops/rollout/record.js';
import { nextWave } from '../../gitops/rollout/rollout.js';
import { clusterOf } from '../support/console/fleet.js';
import { type ConsoleLab, startConsoleLab } from '../support/console/lab.js';
import { button, expectText, goTo, link, openPage, phaseOf, planOf, visitAs } from '../support/console/pages.js';
import { healthOf, installation } from '../support/installation.js';
import { type Browser, startBrowser } from '../support/lab/browser.js';
import { describeLab, eventually } from '../support/lab/index.js';
import { namespaceNamed, prepareForController, startController } from '../support/status-controller.js';
import { condition, healthyStatus } from '../support/upstream-status.js';

const CRDS = ['clusters', 'machinedeployments', 'machinesets', 'machines'].map(
  (plural) => `cluster-api/cluster.x-k8s.io_${plural}.yaml`,
);
const PARTS = ['TenantCluster', 'Cluster', 'StewardControlPlane', 'MachineDeployment', 'HelmRelease'];

describeLab(
  'the console beside the status controller',
  () => {
    let browser: Browser, lab: ConsoleLab, page: Page, controller;
    const faults: string[] = [];
    const region = (name: string | RegExp) => page.getByRole('region', { name });
    const setStatus = (object: any, status: object) =>
      lab.kube.patchStatus(object, { ...object.metadata, resourceVersion: undefined }, status);
    const merge = (id: string) => eventually(async () => expect((await lab.merge(id)).status).toBe('merged'));

    async function runHealthy(namespace: string, name: string) {
      const objects = await lab.sync(namespace, name, PARTS);
      for (const each of objects.filter(healthyStatus)) await setStatus(each, healthyStatus(each));
      return objects;
    }

    beforeAll(async () => {
      const files = {
        'fleet/platform/installation.yaml': installation({ console: {} }),
        'fleet/teams/search/prod.yaml': clusterOf('search', 'prod', 32),
      };
      [browser, lab] = await Promise.all([
        startBrowser(),
        startConsoleLab({ files, apiServer: { crds: [...CRDS, 'capi-steward'], flux: true } }),
      ]);
      controller = startController(await prepareForController(lab.api), '--no-leader-elect');
      page = await visitAs(await openPage(browser, lab.url, faults), lab, 'alice', '/');
    });
    afterEach(() => expect(faults.splice(0)).toEqual([]));
    afterAll(() => Promise.all([browser, lab, controller].map((each) => each?.stop())));

    it('says which part of the platform has failed, and which are ready', async () => {
      await lab.api.apply(namespaceNamed('cert-manager'));
      const [own] = await lab.syncFolder('rendered/platform/controller', ['Deployment']);
      await setStatus(own, healthOf(own));
      const [release] = await lab.syncFolder('rendered/platform/cert-manager', ['HelmRelease']);
      const failure = { reason: 'InstallFailed', message: 'its webhook timed out', observedGeneration: 1 };
      await setStatus(release, { conditions: [condition('Ready', 'False', failure)] });
      await lab.syncFolder('rendered/platform/config', ['ButlerInstallation']);

      await goTo(page, 'Platform');
      const parts = region('Components').getByRole('listitem');
      await expectText(parts, /^cert-manager\s*Failed: its webhook timed out.*Failed$/);
      await expectText(parts, /^butler-controller\s*Ready at .*OK$/);
      await expectText(page.getByRole('alert'), /not healthy.*Failed: /);
      expect(await page.getByRole('main').textContent()).not.toMatch(/could not be checked|forbidden/i);
    });

    it('tells only platform admins why the artifacts of the namespaces cannot be made', async () => {
      const generators = await lab.syncFolder('rendered/sync', ['ArtifactGenerator']);
      const generator = generators.find(({ metadata }) => metadata.name === 'butler-namespaces');
      const failure = { reason: 'BuildFailed', message: 'cannot copy payments', observedGeneration: 1 };
      await setStatus(generator, { conditions: [condition('Ready', 'False', failure)] });
      const causeFor = async (name: string) =>
        (await (await lab.signIn(name)).ok('/api/clusters/search/prod/diagnosis')).cause;
      expect(await causeFor('alice')).toMatchObject({
        link: 'engine',
        message: 'ArtifactGenerator butler-namespaces: cannot copy payments',
      });
      expect(await causeFor('sam')).toMatchObject({ link: 'engine', message: 'It cannot read the repository' });
      await page.reload();
      await expectText(page.getByRole('main'), /butler-namespaces.*cannot copy payments/);
      await setStatus(generator, { conditions: [condition('Ready', 'True', { observedGeneration: 1 })] });
    });

    it('shows the pools of a cluster that was applied by hand', async () => {
      await lab.api.apply(clusterOf('payments', 'stray', 64, { machinePools: [{ name: 'handmade', replicas: 4 }] }));
      await eventually(async () => (await lab.signIn('alice')).ok('/api/clusters/payments/stray'));
      await page.goto('/clusters/payments/stray');
      await expectText(page.getByRole('table', { name: 'Pools' }), /handmade\s*4/);
    });

    it('says why a cluster is stuck, with the whole cause', async () => {
      const objects = await runHealthy('search', 'index');
      await page.goto('/clusters/search/index');
      await expectText(phaseOf(page), 'Running');
      const message = `Helm install failed: ${'a long way round, '.repeat(15)}the cause is a full disk`;
      const failure = { reason: 'InstallFailed', message, observedGeneration: 1 };
      const conditions = [condition('Ready', 'False', failure), condition('Stalled', 'True', failure)];
      await setStatus(
        objects.find(({ metadata }) => metadata.name === 'index-cilium'),
        { conditions },
      );
      await expectText(page.getByRole('main').locator('.notice'), /needs attention.*the cause is a full disk/);
      await expectText(region('Why it is stuck'), /Addon cilium.*the cause is a full disk.*To do: correct its version/);
      await region('Why it is stuck').getByRole('listitem', { name: 'addons: broken' }).waitFor();
    });

    it('proposes replacing a machine, and then tells who asked for that', async () => {
      await runHealthy('payments', 'shop');
      const labels = { 'cluster.x-k8s.io/cluster-name': 'shop', 'cluster.x-k8s.io/deployment-name': 'shop-default' };
      const infrastructureRef = { apiGroup: 'infrastructure.cluster.x-k8s.io', kind: 'KubevirtMachine', name: 'a' };
      await lab.api.apply({
        ...{ apiVersion: 'cluster.x-k8s.io/v1beta2', kind: 'Machine' },
        metadata: { name: 'shop-default-a', namespace: 'payments', labels },
        spec: { clusterName: 'shop', bootstrap: { dataSecretName: 'a' }, infrastructureRef },
      });
      await visitAs(page, lab, 'olga', '/clusters/payments/shop/machines');
      await link(page, 'Replace shop-default-a').click();
      await expectText(planOf(page), 'replaces 1 machine');
      await button(page, 'Propose').click();
      await page.getByText('Your proposal is open').waitFor();
      await merge('1');
      await lab.api.kubectlOrThrow(['delete', 'machine', 'shop-default-a', '--namespace=payments']);
      await page.goto('/clusters/payments/shop/history');
      await expectText(
        region('Latest merges'),
        /Replace machine shop-default-a.*#1 · asked by olga@lab\.example · merged by alice.*1 replaced/,
      );
    });

    it('draws a rollout by its stages and waves, with the health of those that are merged, and pauses it', async () => {
      const around = {
        now: Date.now(),
        reach: () => Promise.reject(new Error()),
        mergedAt: async () => 0,
        isHeld: async () => false,
      };
      const request = { goal: { kubernetesVersion: 'v1.35.0' }, canaries: ['payments/shop'] };
      const { pullRequest }: any = await submit(
        lab.workspace,
        nextWave(
          (loaded) => requested(loaded, request),
          around,
          () => {},
        ),
        {},
      );
      await merge(pullRequest.id);
      await visitAs(page, lab, 'alice', '/rollouts');
      const rollout = region(/Kubernetes v1\.35\.0/);
      await expectText(
        rollout,
        /Waiting.*1 of 3 clusters moved.*other.*Wave 1.*Merged.*Wave 2.*Next.*production.*Wave 3.*Later/,
      );
      await link(rollout, 'payments/shop: not healthy yet').waitFor();
      await runHealthy('payments', 'shop');
      await link(rollout, 'payments/shop: healthy').waitFor();

      await link(rollout, 'Pause').click();
      await button(page, 'Propose').click();
      await page.getByText('Your proposal is open').waitFor();
      await goTo(page, 'Rollouts');
      await expectText(rollout, /Paused.*An open proposal holds it/);
    });

    it('says so when the API server and the forge hang, and when they are back', async () => {
      const connection = page.getByRole('status', { name: 'Connection' });
      await goTo(page, 'Platform');
      await expectText(connection, 'Live');
      const thaws = [lab.api.freeze(), lab.gitea.freeze()];
      try {
        await page.getByText('No management cluster is within reach').waitFor();
        await page.getByText('Open proposals may be out of date').waitFor();
        await expectText(connection, 'Out of date');
        await expectText(region('Console').getByRole('listitem'), /^Forge.*Failed$/);
      } finally {
        thaws.forEach((thaw) => thaw());
      }
      await expectText(connection, 'Live');
    });
  },
  { needsBrowser: true },
);
