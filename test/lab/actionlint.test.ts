import { expect, it } from 'vitest';
import { withGate } from '../support/forges/gate-files.js';
import { nightFleet } from '../support/forges/night-contract.js';
import { describeLab, labProgram, run } from '../support/lab/index.js';

describeLab('the workflows', suite, { needsUpstreamCrds: false });

function suite() {
  const lint = (input: string) => run(labProgram('actionlint'), ['-no-color', '-'], { input });

  it.for(['github', 'gitea'])(
    'of %s satisfy actionlint, which would notice text pasted into a script',
    async (forge) => {
      const files = await withGate(
        {},
        { forge, path: 'fleets/prod', baseBranch: 'release/1', rolloutSchedule: '*/15 * * * *' },
        nightFleet({ autoApproval: { forgeLogin: 'approver' } }),
      );
      const workflows = Object.entries(files).filter(([path]) => path.includes('/workflows/'));

      expect(workflows).toHaveLength(forge === 'gitea' ? 4 : 3);
      for (const [path, text] of workflows) expect(await lint(text), path).toMatchObject({ status: 0, stdout: '' });
      const careless = workflows[0][1].replace('$AUTHOR', () => '${{ github.event.pull_request.title }}');
      expect((await lint(careless)).stdout).toContain('potentially untrusted');
    },
  );
}
