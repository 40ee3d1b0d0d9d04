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
import { newAgeKey, valuesIn, withSecret } from '../support/secrets.js';

describeControllers('butleradm install under real Flux', fluxBinaries, () => {
  it('reports a wrong token, then syncs a private fleet, decrypts its Secret and follows an upgrade', async () => {
    const [api, gitea, key] = await Promise.all([startApiServer(), startGitea(), newAgeKey()]);
    const token = await gitea.createUser('platform');
    const { url, pushUrl } = await gitea.createRepository('platform', 'fleet', { isPrivate: true });
    const intent = await withSecret(
      fleetOf([]),
      { name: 'login' },
      { password: 'secret' },
      { recipients: [key.recipient] },
    );
    const { files, all } = synth(intent);
    const fleet = scratch();
    fleet.write({ ...intent, ...files });
    for (const args of [
      'init -q -b main',
      'add -A',
      'commit -qm Start',
      `remote add origin ${pushUrl}`,
      'push -q origin main',
    ])
      fleet.git(...args.split(' '));
    fleet.write({ token, wrong: 'not-the-token', 'platform.agekey': key.identity });

    const install = `butleradm install --kubeconfig ${api.kubeconfig} --age-key-file platform.agekey --git-token-file`;
    await fleet.ok(`${install} wrong --no-wait --engine-manifests`, await writeFluxManifests(fleet.folder));
    // The catalog's repositories are real addresses, so they are suspended before Flux sees them.
    const suspended = all('HelmRepository').map((each) =>
      JSON.stringify({ ...each, spec: { ...each.spec, suspend: true } }),
    );
    await api.kubectlOrThrow(['apply', '--server-side', '--field-manager=lab', '--filename=-'], {
      input: suspended.join('\n'),
    });
    // They stand for the pods of the Deployments that were applied.
    const flux = await startFlux(api);

    await eventually(async () => {
      const { status, stderr } = await fleet.attempt(`${install} wrong --timeout 3s`);
      expect({ status, stderr }).toEqual({
        status: 1,
        stderr: expect.stringMatching(/has not synced.*authentication/),
      });
    });
    const { stdout, stderr } = await fleet.ok(`${install} token -o json`);
    expect(JSON.parse(stdout)).toMatchObject({
      status: 'synced',
      repository: url,
      revision: fleet.git('rev-parse', 'HEAD'),
    });
    expect(stdout + stderr).not.toContain(token);

    for (const { metadata } of all('Kustomization'))
      await flux.ready('kustomization', metadata.name, metadata.namespace);
    expect(await api.get('team', 'web')).toBeDefined();
    expect(valuesIn(await api.get('secret', 'login', 'butler-system'))).toEqual({ password: 'secret' });
    expect(await fleet.json(`${install} token`)).toMatchObject({ status: 'synced', engine: { action: 'kept' } });

    const upgrade = `butleradm upgrade --kubeconfig ${api.kubeconfig}`;
    expect((await fleet.attempt(upgrade)).stderr).toMatch(/failed +backup +there is no complete one/);
    const waiting = fleet.attempt(`${upgrade} --skip-check backup --wait --timeout 3m`);
    await eventually(() => fleet.ok('butlerctl pr merge butler/fleet/butler_upgrade'));
    expect(await waiting).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/^ok +crds +all \d+ are as merged$/m),
    });
  });
});
