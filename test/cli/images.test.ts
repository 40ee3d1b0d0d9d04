import { expect, it } from 'vitest';
import { startFleet } from '../support/cli.js';
import { cluster, fleetOf, harvesterProvider } from '../support/fleet.js';
import { installation } from '../support/installation.js';

it('lists what a fleet downloads, and says beside it what is not known', async () => {
  const fleet = await startFleet(fleetOf([cluster('shop')], [harvesterProvider(), installation()]));

  const table = await fleet.attempt('butleradm images');
  expect(table).toMatchObject({ status: 0, stderr: '' });
  expect(table.stdout).toMatch(/^image +registry.k8s.io\/kube-apiserver:v1.34.3 +cluster web\/shop$/m);

  const flags = [
    '--mirror',
    'mirror.example.com',
    '--kubernetes-version',
    '1.35.99',
    '--kubernetes-version',
    'v1.35.0',
  ];
  const data = await fleet.attempt('butleradm images', ...flags, '-o', 'json');
  const { artifacts, unknown } = JSON.parse(data.stdout);
  expect(artifacts).toContainEqual({
    type: 'image',
    source: 'registry.k8s.io/kube-apiserver:v1.35.0',
    tag: 'v1.35.0',
    mirror: 'mirror.example.com/kube-apiserver:v1.35.0',
    neededBy: ['cluster web/shop at v1.35.0'],
  });
  expect(unknown).toMatchObject([{ subject: 'the pause image of kubeadm v1.35.99' }]);
  expect(data.stderr).toContain('not known: the pause image of kubeadm v1.35.99, for cluster web/shop at v1.35.99');

  for (const [flag, value, help] of [
    ['--mirror', 'https://mirror.example.com', 'write a registry with no scheme'],
    ['--kubernetes-version', '1.35', 'give all three parts'],
  ]) {
    const refused = await fleet.attempt('butleradm images', flag, value);
    expect(refused).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(`${flag}.*${help}`) });
  }
});
