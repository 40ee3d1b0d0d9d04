import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { recipientsOf } from '../../apps/secrets/sops-file.js';
import { rotateKey } from '../../gitops/secrets/rotate-key.js';
import { sopsRotate } from '../../gitops/secrets/sops.js';
import { operate } from '../support/change.js';
import { startFleet } from '../support/cli.js';
import { cluster, fleetOf, synth } from '../support/fleet.js';
import { describeLab, labEnv, labProgram, output, startApiServer } from '../support/lab/index.js';
import { Sandbox } from '../support/lab/sandbox.js';
import { fixtures } from '../support/providers/index.js';
import { newAgeKey, valuesIn, withSecret } from '../support/secrets.js';
import { namespaceNamed } from '../support/status-controller.js';

const LOGIN = { username: 'admin', password: 'a,b "${é}"\\' };
const DB = 'fleet/teams/web/secrets/db.yaml';

describeLab(
  'secret rotate-key, with the real sops',
  () => {
    let intent, platform, web, fresh, sandbox: Sandbox;

    const rotate = (files, request, held = [platform, web], env = labEnv) =>
      operate(
        files,
        rotateKey({ recipients: [fresh.recipient], keysOfFlux: async () => held, ...request }, sopsRotate(env)),
      );

    const sops = (args: string[], text: string, identity = '') =>
      output(labProgram('sops'), [...args, sandbox.write('secret.yaml', text)], {
        env: { HOME: sandbox.path('home'), SOPS_AGE_KEY: identity },
      });
    const decrypt = async (text: string, { identity }) => parse(await sops(['decrypt'], text, identity));

    beforeAll(async () => {
      sandbox = new Sandbox('rotate-key');
      [platform, web, fresh] = await Promise.all([newAgeKey(), newAgeKey(), newAgeKey()]);
      intent = fleetOf([cluster('shop', fixtures.nutanix.clusterSpec(false, 0))], [fixtures.nutanix.provider]);
      intent = await withSecret(intent, { provider: 'nutanix' }, LOGIN, { recipients: [platform.recipient] });
      intent = await withSecret(intent, { team: 'web', name: 'db' }, LOGIN, { recipients: [web.recipient] });
    });

    it("moves the platform's Secrets and their copies by way of both keys, and only once Flux has the new one", async () => {
      const copyIn = (files) => synth(files).files['rendered/copies/web/shop/secret_web_shop-nutanix-credentials.yaml'];
      const first = await rotate(intent, {});
      expect([first.title, first.diagnostics]).toEqual([expect.stringContaining('step 1 of 2'), []]);
      for (const key of [platform, fresh])
        expect(valuesIn(await decrypt(copyIn(first.intent), key))).toMatchObject(LOGIN);

      await expect(rotate(first.intent, {})).rejects.toThrow('Flux does not hold the new key of the platform yet');
      const second = await rotate(first.intent, {}, [fresh]);
      expect([second.title, second.diagnostics]).toEqual([expect.stringContaining('step 2 of 2'), []]);
      expect(valuesIn(await decrypt(copyIn(second.intent), fresh))).toMatchObject(LOGIN);
      expect(JSON.stringify(second.intent)).not.toContain(platform.recipient);
      expect(second.intent[DB]).toBe(intent[DB]);
      expect((await rotate(second.intent, {}, [])).changed).toEqual([]);

      // The data key is new too, so the old key's part of an earlier commit does not open this one.
      const spliced = { ...parse(copyIn(second.intent)), sops: parse(copyIn(first.intent)).sops };
      await expect(sops(['decrypt', '--ignore-mac'], JSON.stringify(spliced), platform.identity)).rejects.toThrow();
    });

    it('goes by the keys that Flux has in a real management cluster, in both commands', async () => {
      const [user, server] = await Promise.all([startFleet(), startApiServer()]);
      onTestFinished(() => server.stop());
      Object.assign(user.env, { PATH: labEnv.PATH, KUBECONFIG: server.kubeconfig });
      const put = (kind: string, name: string, namespace: string, fields: object) =>
        server.apply({ apiVersion: 'v1', kind, metadata: { name, namespace }, ...fields });
      await server.apply(['flux-system', 'butler-system'].map((name) => namespaceNamed(name)));
      await put('ConfigMap', 'butler-fleet', 'butler-system', { data: { name: 'fleet' } });
      const value = sandbox.write('value', 'hunter2');

      for (const [secret, team, keys, namespace] of [
        ['butleradm secret', '', 'sops-age', 'butler-system'],
        ['butlerctl secret', ' --team payments', 'sops-age-payments', 'payments'],
      ]) {
        const [old, next] = await Promise.all([newAgeKey(), newAgeKey()]);
        const giveFlux = (stringData: object) => put('Secret', keys, 'flux-system', { stringData });
        // Flux ignores an entry whose name has another ending.
        await giveFlux({ 'old.agekey': old.identity, 'new.txt': next.identity });
        await user.land(`${secret} set db${team} --age ${old.recipient} --from-file password=${value}`);

        const rotate = `${secret} rotate-key${team} --age ${next.recipient}`;
        expect((await user.land(rotate)).nextSteps.at(-1).command).toBe(rotate);
        expect(await user.attempt(rotate)).toMatchObject({ status: 1, stderr: expect.stringContaining('not hold') });
        await giveFlux({ 'new.agekey': next.identity });
        await user.land(rotate);

        const rendered = user.read(`rendered/secrets/${namespace}/secret_${namespace}_db.yaml`);
        expect(recipientsOf(parse(rendered))).toEqual([next.recipient]);
        expect(valuesIn(await decrypt(rendered, next))).toEqual({ password: 'hunter2' });
      }
    });

    it('takes along a Secret that was encrypted by hand, and merged between the steps', async () => {
      const first = await rotate(intent, { team: 'web' });
      const plain = 'kind: Secret\napiVersion: v1\nmetadata: { name: late }\nstringData: { z: last, a: "007" }\n';
      const late = await sops(['encrypt', `--age=${web.recipient}`, '--encrypted-regex=^(data|stringData)$'], plain);
      const path = 'fleet/teams/web/late.yaml';
      const second = await rotate({ ...first.intent, [path]: late }, { team: 'web' }, [web, fresh]);
      expect(second.diagnostics).toEqual([]);
      expect(recipientsOf(parse(second.intent[path]))).toEqual([fresh.recipient]);
      expect((await decrypt(second.intent[path], fresh)).stringData).toEqual({ z: 'last', a: '007' });
    });

    it("never opens the platform's ciphertext for a team, whatever keys the admin has", async () => {
      const stolen = intent['fleet/platform/secrets/nutanix.yaml']
        .replace(platform.recipient, web.recipient)
        .replace('name: nutanix', 'name: db')
        .replace('namespace: butler-system', 'namespace: web')
        .replace(/ {2}annotations:\n.*\n/, '');
      const env = { ...labEnv, SOPS_AGE_KEY: platform.identity };
      const change = rotate({ ...intent, [DB]: stolen }, { team: 'web', keys: [platform, web] }, [], env);
      await expect(change).rejects.toThrow('sops could not decrypt the Secret web/db');
    });

    it.each([
      ['without the present key', () => ({ keys: [fresh] }), 'no private key at hand'],
      ["to another owner's key", () => ({ team: 'web', recipients: [platform.recipient] }), 'Nothing was changed'],
      ['to a mistyped key', () => ({ recipients: [`age1${'q'.repeat(58)}`] }), 'sops refuses an age recipient'],
    ])('changes nothing %s', async (_, request, message) => {
      await expect(rotate(intent, request())).rejects.toThrow(message);
    });
  },
  { needsUpstreamCrds: false },
);
