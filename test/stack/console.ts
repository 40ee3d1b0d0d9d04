// The steps of the scenario at the console's pages. They share the cluster `sick` with those in which things go wrong.
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { button, expectText, field, link, phaseOf, planOf } from '../support/console/pages.js';
import { eventually } from '../support/lab/index.js';
import { installConsole, signInToConsole } from '../support/stack/console.js';
import { countMachines, machinesOf } from '../support/stack/observe.js';
import type { Stack } from '../support/stack/stack.js';
import { minutes } from '../support/stack/user.js';

const SICK = '/clusters/butler-tenants/sick';

export function consoleSteps(stack: Stack) {
  let page: Page;
  const faults: string[] = [];
  const region = (name: string) => page.getByRole('region', { name, exact: true });
  return {
    install: () =>
      it('runs the console as a pod, which shows the platform as `status` does', async () => {
        await installConsole(stack);
        page = await signInToConsole(stack, faults);
        await stack.user.healthy('butleradm status');
        await page.goto('/platform');
        await expectText(region('Console'), '3 of 3 checks are fine');
        await eventually(async () => {
          const { areas } = await stack.user.json('butleradm status');
          for (const name of ['Engine', 'Components'])
            expect(await region(name).textContent()).toContain(
              areas.find(({ area }: any) => area === name.toLowerCase()).summary,
            );
        }, minutes(3));
        await expectText(region('Components').getByRole('listitem'), /^butler-console\s*Ready.*OK$/);
      }),

    async expectStuck(words: RegExp) {
      await page.goto(SICK);
      await expectText(region('Why it is stuck'), words);
    },

    scale: () =>
      it('makes the machine that the console plans, and shows it there', async () => {
        const { user } = stack;
        const workers = (await machinesOf(user, 'sick')).length + 1;
        const { made, deleted } = await countMachines(user, 'sick', async () => {
          await page.goto(`${SICK}/scale`);
          await field(page, 'Workers').fill(String(workers));
          await expectText(planOf(page), 'adds 1 machine');
          await button(page, 'Propose').click();
          await page.getByText('Your proposal is open').waitFor();
          await user.ok('butlerctl pr merge');
          await user.sync();
          await page.goto(SICK);
          await page.getByText(`${workers} of ${workers} ready`).waitFor({ timeout: minutes(10).timeout });
        });
        expect({ made, deleted }).toEqual({ made: 1, deleted: 0 });
        await expectText(phaseOf(page), 'Running');
        await link(page, 'Machines').click();
        await page
          .getByRole('row')
          .filter({ hasText: /sick-default-.*Ready/ })
          .nth(workers - 1)
          .waitFor();
        await link(page, 'History').click();
        await expectText(region('Latest merges'), /Scale \S+sick to \d workers.*asked by pat@lab\.example.*1 added/);
        expect(faults).toEqual([]);
      }),
  };
}
