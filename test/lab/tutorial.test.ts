// Runs the tutorial's shell blocks as they are written. cli/help.test.ts parses those that need a management cluster.
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratch } from '../support/cli.js';
import { describeLab, labEnv } from '../support/lab/index.js';
import { blocksOf } from '../support/manual.js';
import { runScript } from '../support/shell.js';

const PAGE = 'docs/tutorial.md';
const CANNOT_RUN = /^(npm|docker|butleradm (install|sweep)|butlerctl cluster (watch|kubeconfig))\b/;

describeLab(
  'the tutorial',
  () => {
    it('runs as far as it can without a management cluster, and prints the plans that it shows', async () => {
      const user = scratch();
      user.git('init', '--quiet', '--bare', '--initial-branch=main', join(user.folder, 'acme/fleet.git'));
      user.git('config', '--global', `url.${user.folder}/.insteadOf`, 'https://git.example.com/');
      user.write({ 'harvester.yaml': 'apiVersion: v1\nkind: Config\n' });

      const script = blocksOf(PAGE, 'sh').filter((block) => !CANNOT_RUN.test(block));
      const result = await runScript(user, script.join('\n'), { PATH: labEnv.PATH });

      expect(result).toMatchObject({ status: 0 });
      const plans = blocksOf(PAGE, 'text');
      expect(plans).toHaveLength(2);
      for (const plan of plans) expect(result.stdout).toContain(plan);

      user.cwd = join(user.folder, 'fleet');
      expect(user.read('rendered/clusters/payments/shop/cluster.yaml')).toContain('kind: MachineDeployment');
      expect(user.git('show', 'origin/main:fleet/teams/payments/shop.yaml')).toMatch(/state: Deleted/);
      expect(await user.json('butlerctl pr list')).toEqual([]);
    });
  },
  { needsUpstreamCrds: false },
);
