import { expect, it } from 'vitest';
import { scratch } from '../support/cli.js';
import { writeFluxManifests } from '../support/engine-manifests.js';
import { fleetOf, synth } from '../support/fleet.js';
import {
  describeControllers,
  eventually,
  fluxBinaries,
  startApiServer,
  startFlux,
  startGitea,
} from '../support/lab/index.js';
import { freeAddress } from '../support/lab/ports.js';
import { valuesIn } from '../support/secrets.js';

describeControllers('install --webhook-url', [...fluxBinaries, 'notification-controller'], () => {
  it('has a push wake Flux, and says what is left to do where the token may not add a webhook', async () => {
    const [api, gitea, receiver, events] = await Promise.all([
      startApiServer(),
      startGitea(),
      freeAddress(),
      freeAddress(),
    ]);
    const [owner, stranger] = [await gitea.createUser('platform'), await gitea.createUser('stranger')];
    const { pushUrl } = await gitea.createRepository('platform', 'fleet');
    const intent = { ...fleetOf([]), 'butler.yaml': 'forge: gitea\n' };
    const fleet = scratch();
    fleet.write({ ...intent, ...synth(intent).files });
    for (const args of [
      'init -q -b main',
      'add -A',
      'commit -qm Start',
      `remote add origin ${pushUrl}`,
      'push -q origin main',
    ])
      fleet.git(...args.split(' '));
    const line = `butleradm install --kubeconfig ${api.kubeconfig} --no-wait -o json --webhook-url http://${receiver}/`;
    async function install(token: string, ...more: string[]) {
      fleet.env.GITEA_TOKEN = token;
      const { stdout, stderr } = await fleet.ok(line, ...more);
      return { ...JSON.parse(stdout).webhook, said: stdout + stderr };
    }

    const refused = await install(stranger, '--engine-manifests', await writeFluxManifests(fleet.folder));
    expect(refused).toMatchObject({ action: 'manual', said: expect.stringMatching(/no webhook yet.*403/) });
    expect(refused.said).not.toContain(valuesIn(await api.get('secret', 'butler-webhook', 'flux-system')).token);
    expect(await install(owner)).toMatchObject({ action: 'added', url: refused.url });
    expect(await install(owner)).toMatchObject({ action: 'kept', url: refused.url });
    expect((await gitea.api('GET', '/repos/platform/fleet/hooks')).body).toHaveLength(1);

    // The source would otherwise fetch by itself. Nothing is to be applied, as the catalog names real addresses.
    const patch = (object: string, spec: object) =>
      api.kubectlOrThrow(['patch', object, '-n', 'flux-system', '--type=merge', '-p', JSON.stringify({ spec })]);
    await patch('gitrepository/flux-system', { interval: '24h' });
    await patch('kustomization/butler', { suspend: true });
    const flux = await startFlux(api);
    await flux.run('notification-controller', `--receiverAddr=${receiver}`, `--events-addr=${events}`);
    await Promise.all([flux.ready('receiver', 'butler'), flux.ready('gitrepository', 'flux-system')]);
    const unsigned = {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'x-github-event': 'push' },
      body: '{}',
    };
    expect((await fetch(refused.url, unsigned)).status).toBe(400);

    fleet.git('commit', '--allow-empty', '--message=Merge');
    fleet.git('push', '--quiet', 'origin', 'main');
    await eventually(async () => {
      const { status } = await flux.ready('gitrepository', 'flux-system');
      expect(status.artifact.revision).toContain(fleet.git('rev-parse', 'HEAD'));
    }, flux);
  });
});
