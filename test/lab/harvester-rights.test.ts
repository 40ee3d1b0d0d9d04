import { expect, it } from 'vitest';
import { checkProvider } from '../../controllers/machines/index.js';
import { harvesterProvider } from '../support/fleet.js';
import { describeLab, eventually, startApiServer } from '../support/lab/index.js';
import { documentedRole, documentedUser, playKubeVirt } from '../support/machines/kubevirt.js';

describeLab("a Harvester user's rights", () => {
  it("pass the check when they are the manual's, and are named when one is missing", async () => {
    const api = await startApiServer({ crds: ['kubevirt'] });
    const { settings, stop } = await playKubeVirt(api);
    await stop();
    const config: any = harvesterProvider({ harvester: { ...settings, credentialsRef: { name: 'harvester' } } });
    const credentials = { kubeconfig: await documentedUser(api, 'default') };
    const faults = async () => (await checkProvider({ config, credentials })).filter(({ ok }) => !ok);
    await eventually(async () => expect(await faults()).toEqual([]));

    const role = documentedRole();
    await api.apply({ ...role, rules: role.rules.filter(({ resources }) => resources[0] !== 'datavolumes') });
    const message = 'in default, the user may not get datavolumes';
    await eventually(async () => expect(await faults()).toMatchObject([{ message }]));
  });
});
