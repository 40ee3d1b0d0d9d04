import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { fleetOf, synth } from '../support/fleet.js';
import { installation } from '../support/installation.js';
import { describeLab, labProgram, output } from '../support/lab/index.js';
import { Sandbox } from '../support/lab/sandbox.js';
import { clusterOn, fixtures, fleetOn, providerNames } from '../support/providers/index.js';
import { recipes } from '../support/recipes.js';
import { identityProvider } from '../support/rights.js';

describeLab(
  "Talos's own tool",
  () => {
    let sandbox: Sandbox;
    const talosctl = (...args: string[]) =>
      output(labProgram('talosctl'), args, { cwd: sandbox.folder, env: sandbox.env });

    beforeAll(async () => {
      sandbox = new Sandbox('talos');
      await talosctl('gen', 'secrets', '--output-file=secrets.yaml');
    });
    afterAll(() => sandbox?.close());

    /** Generates and patches a machine's configuration as the bootstrap provider does, validates it, and gives it. */
    async function validated({ generateType, talosVersion, strategicPatches, hostname }, kubernetesVersion = '1.34.3') {
      const name = talosVersion.startsWith('v1.12')
        ? { apiVersion: 'v1alpha1', kind: 'HostnameConfig', auto: 'off', hostname: 'machine-abcde' }
        : { machine: { network: { hostname: 'machine-abcde' } } };
      const patches = [...strategicPatches, ...(hostname ? [stringify(name)] : [])];
      await talosctl(
        ...['gen', 'config', 'shop', 'https://192.0.2.5:6443', '--with-secrets=secrets.yaml', '--force'],
        ...[`--talos-version=${talosVersion}`, `--kubernetes-version=${kubernetesVersion}`],
        ...[`--output-types=${generateType}`, '--output=machine.yaml', '--with-docs=false', '--with-examples=false'],
        ...patches.map((patch, index) => `--config-patch=@${sandbox.write(`patch-${index}.yaml`, patch)}`),
      );
      for (const mode of ['cloud', 'metal']) {
        await talosctl('validate', '--strict', `--mode=${mode}`, '--config=machine.yaml');
      }
      return parseAllDocuments(readFileSync(sandbox.path('machine.yaml'), 'utf8'))[0].toJS();
    }

    function configsOf(files) {
      const { get, all } = synth(files);
      const [batch, plain] = all('TalosConfigTemplate')
        .sort((a, b) => a.metadata.name.localeCompare(b.metadata.name))
        .map(({ spec }) => spec.template.spec);
      return { controlPlane: get('TalosControlPlane').spec.controlPlaneConfig.controlplane, batch, plain };
    }

    it.each(providerNames)('accepts every machine on %s', async (name) => {
      const { networking, controlPlane: own } = clusterOn(name, 'talos').spec;
      const spec = { networking: { ...networking, podCIDR: '172.20.0.0/16', serviceCIDR: '172.21.0.0/16' } };
      const { controlPlane, batch, plain } = configsOf(fleetOn(name, 'talos', spec));

      const { cluster, machine } = await validated(controlPlane);
      expect(cluster).toMatchObject({
        network: { cni: { name: 'none' }, podSubnets: ['172.20.0.0/16'], serviceSubnets: ['172.21.0.0/16'] },
        proxy: { disabled: true },
        apiServer: { certSANs: expect.arrayContaining(['api.example.com']) },
      });
      expect(machine.network?.interfaces?.[0].vip.ip).toBe(own.address);
      // Cilium's values depend on it.
      expect(machine.features.kubePrism).toEqual({ enabled: true, port: 7445 });

      expect((await validated(batch)).machine).toMatchObject({
        nodeLabels: { 'example.com/tier': '1' },
        kubelet: { extraConfig: { registerWithTaints: [{ key: 'example.com/batch', value: 'true' }] } },
      });
      expect((await validated(plain)).machine.time.servers).toEqual(['ntp.example.com']);
    });

    it('accepts a tenant whose API server takes no token of the IdentityProvider', async () => {
      const files = { ...fleetOn('harvester', 'talos'), 'fleet/platform/sso.yaml': identityProvider() };
      const { cluster, machine } = await validated(configsOf(files).controlPlane);
      expect([cluster.apiServer.extraArgs, machine.files]).toEqual([undefined, undefined]);
    });

    it('accepts the oldest format that Butler does', async () => {
      const talos = { version: 'v1.8.0', installerImage: 'registry.example.com/installer:v1.12.6' };
      const { controlPlane, batch } = configsOf(fleetOn('proxmox', 'talos', { talos }));
      expect((await validated(controlPlane)).machine.features.kubePrism.port).toBe(7445);
      expect((await validated(batch)).machine.install.image).toBe(talos.installerImage);
    });

    it("accepts the installation's mirror, with no discovery service", async () => {
      const platform = installation({ imageMirror: 'mirror.example.com/hub' });
      const files = { ...fleetOn('harvester', 'talos'), 'fleet/platform/installation.yaml': platform };
      const { cluster, machine } = await validated(configsOf(files).controlPlane);
      const mirror = { endpoints: ['https://mirror.example.com/v2/hub'], overridePath: true };
      expect(machine.registries.mirrors).toMatchObject({ 'ghcr.io': mirror, 'registry.k8s.io': mirror });
      expect(cluster.discovery.enabled).toBe(false);
      expect(machine.kubelet.image).toMatch(/^ghcr\.io\//);
    });

    it("accepts the manual's registry mirror", async () => {
      const [recipe] = recipes['A registry mirror on Talos'];
      const { plain } = configsOf(fleetOf([clusterOn('harvester', 'talos', recipe)], [fixtures.harvester.provider]));
      const { mirrors } = (await validated(plain)).machine.registries;
      expect(mirrors['docker.io'].endpoints).toEqual(['https://mirror.example.com']);
    });

    it("would refuse a control plane's patch on a worker", async () => {
      const { controlPlane } = configsOf(fleetOn('nutanix', 'talos'));
      await expect(validated({ ...controlPlane, generateType: 'worker' })).rejects.toThrow('virtual (shared) IP');
    });
  },
  { needsUpstreamCrds: false },
);
