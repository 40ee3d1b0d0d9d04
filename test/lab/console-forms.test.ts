// `butleradm console` on a phone, while somebody else merges.
import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { enableAddon } from '../../gitops/operations/addons.js';
import { deleteCluster } from '../../gitops/operations/delete-cluster.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { scaleCluster } from '../../gitops/operations/pools.js';
import { createProfile } from '../../gitops/operations/profiles.js';
import { mergePullRequest } from '../../gitops/proposals/merge.js';
import { submit } from '../../gitops/proposals/submit.js';
import type { Workspace } from '../../gitops/workspace.js';
import { clusterOf, emailOf } from '../support/console/fleet.js';
import { button, expectText, field, goTo, link, openLocalConsole, planOf, rowOf } from '../support/console/pages.js';
import { resource } from '../support/fleet.js';
import { type Browser, startBrowser } from '../support/lab/browser.js';
import { describeLab } from '../support/lab/index.js';
import { Sandbox } from '../support/lab/sandbox.js';

const IDLE = { namespace: 'search', name: 'idle' };
const LONG_ADDRESS = emailOf('a-very-long-name-'.repeat(4));

describeLab(
  "the console's forms",
  () => {
    let browser: Browser, sandbox: Sandbox, page: Page, workspace: Workspace;
    const faults: string[] = [];
    const main = () => page.getByRole('main');

    async function land(operation: Operation) {
      const { pullRequest }: any = await submit(workspace, operation, {});
      expect((await mergePullRequest(await workspace.connect(), pullRequest)).status).toBe('merged');
    }
    async function propose(plan: string | RegExp) {
      await expectText(planOf(page), plan);
      await button(page, 'Propose').click();
      await page.getByText('Your proposal is open').waitFor();
    }
    async function merge() {
      await button(page, 'Merge').click();
      await button(page.getByRole('dialog'), 'Merge').click();
      await page.getByText('This proposal is merged').waitFor();
    }

    beforeAll(async () => {
      [browser, sandbox] = [await startBrowser(), new Sandbox('console-forms')];
      const many = Array.from({ length: 25 }, (_, index) =>
        clusterOf('search', `c${index}`, 40 + 8 * index, {
          controlPlane: { version: index < 3 ? 'v1.33.1' : 'v1.33.10' },
        }),
      );
      const machinePools = [
        { name: 'default', replicas: 0 },
        { name: 'batch', autoscaling: { min: 1, max: 4 } },
      ];
      const files = {
        'fleet/teams/search/many.yaml': many.slice(1),
        'fleet/teams/search/c0.yaml': many[0],
        'fleet/teams/search/idle.yaml': clusterOf('search', 'idle', 32, { machinePools }),
        'fleet/platform/long.yaml': resource('Team', 'long', {
          access: { users: [{ name: LONG_ADDRESS, role: 'admin' }] },
        }),
      };
      ({ page, workspace } = await openLocalConsole(sandbox, browser, files, faults));
      await land(createProfile({ name: 'small', team: 'butler-system' }, [[['machinePools', 'web'], { replicas: 2 }]]));
      await land(deleteCluster({ namespace: 'search', name: 'c0' }));
    });
    afterEach(async () => {
      if (await page.evaluate('document.documentElement.scrollWidth - innerWidth'))
        faults.push(`${page.url()} is too wide`);
      expect(faults.splice(0)).toEqual([]);
    });
    afterAll(() => Promise.all([browser?.stop(), sandbox?.close()]));

    it('has its search on the first screen, counts no deleted cluster, and lists just the version that is clicked', async () => {
      await expectText(rowOf(page, 'c0'), 'Deleted');
      await expectText(main(), /27 clusters · 79–82 workers/);
      expect((await page.getByRole('searchbox').boundingBox())!.y).toBeLessThan(600);
      await link(page.getByRole('region', { name: 'Kubernetes versions' }), 'v1.33.1').click();
      await rowOf(page, 'c3').waitFor({ state: 'detached' });
      expect(await page.getByRole('row').getByRole('link').allTextContents()).toEqual(['c1', 'c2']);
    });

    it('comes back to the same page of a table, in the same order, and to the same search', async () => {
      await goTo(page, 'Fleet');
      await button(page, 'Name').click();
      await button(page, 'Name').click();
      await button(page, '2').click();
      await link(page, 'c1').click();
      await page.getByRole('heading', { name: 'c1' }).waitFor();
      await page.goBack();
      await rowOf(page, 'c1').waitFor();
      expect(await page.getByRole('row').getByRole('link').allTextContents()).toEqual(['c2', 'c1', 'c0']);

      await goTo(page, 'Addons');
      await page.getByRole('searchbox').pressSequentially('grafana');
      await link(page, 'Enable Grafana').click();
      await page.goBack();
      expect(await page.getByRole('searchbox').inputValue()).toBe('grafana');
    });

    it('keeps what is typed for each pool, as it is typed, and follows Git in the other fields', async () => {
      await page.goto('/clusters/search/idle/scale');
      await field(page, 'Workers').fill('');
      await field(page, 'Workers').pressSequentially('2.5');
      await expectText(page.getByRole('alert'), 'whole number');
      await field(page, 'Pool').selectOption('batch');
      await field(page, 'Most workers').fill('6');
      await field(page, 'CPUs').fill('8');
      await expectText(planOf(page), /replaces up to \d machines.*lets pool batch autoscale from 1 to 6 machines/);
      await field(page, 'Pool').selectOption('default');
      await land(scaleCluster({ ...IDLE, disk: '77Gi' }));
      await expect.poll(() => field(page, 'Disk').inputValue(), { timeout: 60_000 }).toBe('77Gi');
      expect(await field(page, 'Workers').inputValue()).toBe('2.5');
    });

    it('merges the plan that it shows, and stops when that has grown', async () => {
      await page.reload();
      await field(page, 'Memory').fill('32Gi');
      await propose('touches no machine');
      await land(scaleCluster({ ...IDLE, replicas: 2 }));
      await goTo(page, 'Proposals');
      await expectText(page.getByRole('row'), /Disruptive.*Behind\s*2 replaced/);
      await page.getByRole('link', { name: /Resize search\/idle/ }).click();
      await button(page, 'Merge').click();
      await expectText(page.getByRole('dialog'), 'replaces 2 machines');
      // The click comes before the page has heard of the other merge.
      await page.route(
        '**/merge',
        async (route) => {
          await land(scaleCluster({ ...IDLE, replicas: 20 }));
          await route.continue();
        },
        { times: 1 },
      );
      await button(page.getByRole('dialog'), 'Merge').click();
      await expectText(page.getByRole('alert'), 'does more than its plan said');
      await expectText(planOf(page), 'replaces 20 machines');
      await merge();
    });

    it('asks for the bounds of an autoscaled pool, and warns of a name that is proposed already', async () => {
      await page.goto('/clusters/new?team=payments');
      await field(page, 'Name').fill('cart');
      await field(page, 'Profile').selectOption('small');
      await field(page, 'Autoscale').check();
      await expectText(
        page.getByRole('group', { name: 'Pool web' }),
        /Fewest workers\s*Give a number.*Most workers\s*Give a number/,
      );
      expect(await button(page, 'Propose').isDisabled()).toBe(true);
      await field(page, 'Fewest workers').fill('1');
      await field(page, 'Most workers').fill('3');
      await propose('lets pool web autoscale from 1 to 3 machines');

      await page.goto('/clusters/new?team=payments');
      await field(page, 'Name').fill('cart');
      await expectText(main(), /This name is proposed already.*replaces your open proposal/);
    });

    it("edits an addon's values, warns when Git's have changed, and calls a downgrade one", async () => {
      const shop = { namespace: 'payments', name: 'shop' };
      await land(enableAddon(shop, 'grafana', { values: { replicas: 2 } }));
      await page.goto('/clusters/payments/shop/addons');
      await link(page, 'Edit grafana').click();
      const values = page.getByRole('textbox', { name: 'Helm values' });
      expect(await values.inputValue()).toBe('replicas: 2\n');
      await values.fill('replicas: 3\n');
      await land(enableAddon(shop, 'grafana', { values: { replicas: 4 } }));
      await page.getByText('Its values have changed in Git').waitFor();
      await button(page, 'Start again from Git').click();
      expect(await values.inputValue()).toBe('replicas: 4\n');
      await field(page, 'Version').fill('9.0.0');
      await expectText(planOf(page), 'grafana downgraded');
    });

    it("keeps a member's role in view beside a long address, and changes it", async () => {
      await page.goto('/teams/long');
      const { x, width } = (await page.getByRole('cell', { name: 'Admin', exact: true }).boundingBox())!;
      expect(x + width).toBeLessThanOrEqual(390);
      await link(page, `Edit ${LONG_ADDRESS}`).click();
      await field(page, 'Role').selectOption('viewer');
      await propose(/disruptive.*admin becomes viewer/);
    });

    it('grants a role for a day, and reverts that from the history', async () => {
      await page.goto('/clusters/payments/shop/access');
      await link(page, 'Grant access').click();
      await field(page, 'Email').fill(emailOf('gus'));
      await field(page, 'It lasts').selectOption('A day');
      await propose(/gus@lab\.example gains viewer access/);
      await merge();
      await page.goto('/clusters/payments/shop/history');
      await page.getByRole('link', { name: /^Revert Make gus.* until / }).click();
      await expectText(planOf(page), /gus@lab\.example loses viewer access/);
    });
  },
  { needsBrowser: true },
);
