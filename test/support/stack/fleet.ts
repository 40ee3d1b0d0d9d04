// The scenario's intent.
import { join } from 'node:path';
import { parse } from 'yaml';
import { resource } from '../fleet.js';
import { installation } from '../installation.js';
import { labProgram, output } from '../lab/index.js';
import { blocksOf } from '../manual.js';
import { type Artifact, MIRROR } from './internet.js';
import { KUBERNETES_VERSIONS } from './machine-images.js';
import { addressOf } from './network.js';
import type { Stack } from './stack.js';

const walkthrough = blocksOf('README.md', 'sh').join('\n');
export const README_PROVIDER = parse(/<<'YAML'\n([^]*?)\nYAML/.exec(walkthrough)![1]);
export const README_CREATE = /^butlerctl cluster create .*/m.exec(walkthrough)![0];

export const VERSIONS: string[] = KUBERNETES_VERSIONS.map((version: string) => `v${version}`);
export const VIRTUAL_IP = addressOf(40);

export const platform = (mirrors: object) =>
  installation({
    metallb: { addresses: [{ start: addressOf(200), end: addressOf(220) }] },
    ...mirrors,
  });

const without = (...fields: string[]) => ({
  addons: Object.fromEntries(fields.map((field) => [field, { enabled: false }])),
});

/** docs/contributing/testing.md says why neither Cilium nor Longhorn runs. */
export const SHOP = resource('TenantCluster', 'shop', without('cni', 'storage'));
export const bare = (name: string, spec = {}) =>
  resource('TenantCluster', name, { ...without('cni', 'storage', 'loadBalancer', 'certManager', 'ingress'), ...spec });

/** A fleet on Gitea with a platform, a provider and its credentials. */
export async function foundFleet({ user, remote, harvester }: Stack) {
  await user.ok('butleradm init fleet --forge gitea --remote', remote);
  user.cwd = join(user.folder, 'fleet');
  const key = user.file('platform.agekey', await output(labProgram('age-keygen'), []));
  const recipient = (await output(labProgram('age-keygen'), ['-y', key])).trim();
  await user.land('butleradm provider create --from-file', user.file('provider.yaml', README_PROVIDER));
  const entry = `kubeconfig=${user.file('harvester.yaml', harvester.kubeconfig)}`;
  await user.land(`butleradm secret set --provider lab --age ${recipient} --from-file`, entry);
  await user.land(
    'butlerctl apply -f',
    user.file('platform.yaml', platform({ chartMirror: `oci://${MIRROR}/charts` })),
  );
}

/** What `butleradm images` lists for the fleet as it is merged. The test network then serves those by their upstream names. */
export async function listArtifacts({ user, internet }: Stack, ...flags: string[]): Promise<Artifact[]> {
  const { artifacts } = await user.json(`butleradm images --mirror ${MIRROR}`, ...flags);
  internet.publish(artifacts);
  return artifacts;
}
