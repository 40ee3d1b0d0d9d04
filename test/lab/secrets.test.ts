import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Scratch } from '../support/cli.js';
import { cluster, filesIn, fleetOf } from '../support/fleet.js';
import { describeLab, labEnv, labProgram, output } from '../support/lab/index.js';
import { fixtures } from '../support/providers/index.js';
import { newAgeKey, valuesIn } from '../support/secrets.js';

const PASSWORD = 'hunter2 "${é}",=\\';
const LEAK = new RegExp(`hunter2|${Buffer.from('hunter').toString('base64')}`);

describeLab(
  'secret set, with the real sops',
  () => {
    let fleet: Scratch, platform, backup, web;

    async function decrypt(path: string, { identity }) {
      const env = { HOME: fleet.folder, SOPS_AGE_KEY: identity };
      const args = ['decrypt', '--output-type=json', join(fleet.cwd, path)];
      return JSON.parse(await output(labProgram('sops'), args, { env }));
    }

    function run(line: string, input: string) {
      const [program, ...args] = line.split(' ');
      return fleet.run(program, args, { input });
    }

    beforeAll(async () => {
      [platform, backup, web] = await Promise.all([newAgeKey(), newAgeKey(), newAgeKey()]);
      fleet = new Scratch();
      fleet.env.PATH = labEnv.PATH;
      const shop = cluster('shop', fixtures.nutanix.clusterSpec(false, 0));
      await fleet.startFleet(fleetOf([shop], [fixtures.nutanix.provider]));
    });
    afterAll(() => fleet?.remove());

    it("proposes a provider's credential once, which each recipient decrypts in every copy", async () => {
      const line = `butleradm secret set --provider nutanix --from-env-file - --age ${platform.recipient} --age ${backup.recipient} -o json`;
      const first = await run(line, 'username=admin\npassword=hunter2-old\n');
      const second = await run(line, `# Prism\r\nusername=admin\r\npassword=${PASSWORD}\r\n`);
      expect(second).toMatchObject({ status: 0 });
      expect([first, second].map(({ stdout }) => JSON.parse(stdout).status)).toEqual(['created', 'updated']);
      expect(fleet.branches()).toHaveLength(2);
      await fleet.ok(`butlerctl pr merge ${JSON.parse(second.stdout).pullRequest.id}`);
      fleet.git('pull', '--quiet', '--ff-only');

      const original = await decrypt('fleet/platform/secrets/nutanix.yaml', platform);
      expect(valuesIn(original)).toMatchObject({ username: 'admin', password: PASSWORD });
      const copy = await decrypt('rendered/copies/web/shop/secret_web_shop-nutanix-credentials.yaml', backup);
      expect(copy).toMatchObject({ metadata: { name: 'shop-nutanix-credentials' }, data: original.data });
      expect(JSON.stringify([first, second, fleet.git('log', '--all', '--patch')])).not.toMatch(LEAK);
    });

    it("keeps a team's values byte for byte, for the team's key only, whatever sops is configured to add", async () => {
      const keystore = Buffer.from([0, 255, 10, 128]);
      const rules = { creation_rules: [{ age: platform.recipient, encrypted_regex: '^none$' }] };
      fleet.write({ '../name': keystore, '.sops.yaml': rules });
      const args = `secret set db --team web --local --age ${web.recipient} --from-file ../name --from-file 10=- --from-file 9=../name`;
      const env = { SOPS_AGE_RECIPIENTS: platform.recipient, SOPS_PGP_FP: 'ABCD' };
      expect(await fleet.run('butlerctl', args.split(' '), { input: `${PASSWORD}\n`, env })).toMatchObject({
        status: 0,
      });

      for (const path of ['fleet/teams/web/secrets/db.yaml', 'rendered/secrets/web/secret_web_db.yaml']) {
        const secret = await decrypt(path, web);
        expect([secret.data.name, valuesIn(secret)[10]]).toEqual([keystore.toString('base64'), `${PASSWORD}\n`]);
        await expect(decrypt(path, platform)).rejects.toThrow('data key');
      }
      expect(JSON.stringify(filesIn(fleet.cwd))).not.toMatch(LEAK);
      expect(await fleet.json('butlerctl secret list --local')).toMatchObject([{ name: 'db', team: 'web' }]);
    });

    it.each([
      ['butlerctl secret set other --team web --from-literal password=hunter2', '', 2, '--from-file'],
      ['butlerctl secret set other --team web --from-file password=hunter2', '', 1, 'cannot read the file'],
      ['butleradm secret set other --from-env-file -', 'hunter2\n', 1, 'line 1 of standard input'],
      [`butleradm secret set other -n web --from-file a=- --age AGE-SECRET-KEY-hunter2`, 'b', 2, 'public key'],
      [
        'butlerctl apply -f -',
        '{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: hunter2}}',
        1,
        'plain text',
      ],
    ])('refuses %s without repeating the value', async (line, input, status, message) => {
      const branches = fleet.branches();
      const result = await run(line, input);
      expect(result).toMatchObject({ status, stderr: expect.stringContaining(message) });
      expect(JSON.stringify(result)).not.toMatch(LEAK);
      expect(fleet.branches()).toEqual(branches);
    });
  },
  { needsUpstreamCrds: false },
);
