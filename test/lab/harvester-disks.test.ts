import { readFileSync } from 'node:fs';
import { Registry } from 'prom-client';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { KubeClient } from '../../kube/index.js';
import { harvesterDiskController } from '../../controllers/machines/drivers/harvester-disks.js';
import { runControllers } from '../../controllers/runtime/manager.js';
import { renderedAccount } from '../support/accounts.js';
import { cluster, fleetOf, harvesterProvider, resource, synth } from '../support/fleet.js';
import { describeLab, eventually, startApiServer, type ApiServer } from '../support/lab/index.js';
import { playKubeVirt, VIRTUAL_MACHINE } from '../support/machines/kubevirt.js';

const MACHINE = { apiVersion: 'infrastructure.cluster.x-k8s.io/v1alpha1', kind: 'KubevirtMachine' };
const harvester = { credentialsRef: { name: 'harvester' }, networkName: 'machines', imageName: 'talos' };
const fleet = fleetOf(
  [cluster('shop')],
  [
    harvesterProvider({ harvester }),
    resource('ButlerInstallation', 'butler', { version: '0.2.0', image: 'registry.example.com/butler' }),
  ],
);

describeLab("the StorageClass of a tenant's image", () => {
  const { spec: template } = synth(fleet).get('KubevirtMachineTemplate').spec.template;
  const stopping = new AbortController();
  const errors: string[] = [];
  let server: ApiServer;
  let admin: KubeClient;
  let running: Promise<void>;

  const classIn = (vm) => vm.spec.dataVolumeTemplates[0].spec.pvc.storageClassName;
  const classOf = async (name: string) =>
    classIn((await admin.get<any>(MACHINE, { namespace: 'default', name })).spec.virtualMachineTemplate);
  const vmOf = (name: string) => admin.get<any>(VIRTUAL_MACHINE, { namespace: 'default', name });
  const withImage = (image: string) => JSON.parse(JSON.stringify(template).replaceAll('talos', image));
  const createMachine = (name: string, spec = template) =>
    admin.create({ ...MACHINE, metadata: { namespace: 'default', name }, spec } as any);
  const createVm = (name: string, { virtualMachineTemplate: { spec } } = template) =>
    admin.create({ ...VIRTUAL_MACHINE, metadata: { namespace: 'default', name }, spec } as any);

  beforeAll(async () => {
    // It serves as Harvester too, with its images but none of its controllers.
    server = await startApiServer({ crds: ['kubevirt', 'capi-kubevirt'] });
    await (await playKubeVirt(server)).stop();
    admin = await KubeClient.load({ text: server.kubeconfigText });
    const kubeconfig = await renderedAccount(server, 'butler-provider-harvester', fleet);
    const metadata = { namespace: 'butler-system', name: 'harvester' };
    await server.apply([
      { apiVersion: 'v1', kind: 'Secret', metadata, stringData: { kubeconfig: server.kubeconfigText } },
    ]);
    const client = await KubeClient.load({ text: readFileSync(kubeconfig, 'utf8') });
    const quiet = () => undefined;
    const log = { debug: quiet, info: quiet, warn: quiet, error: (_message, { error }) => errors.push(error) };
    const options: any = { client, log, registry: new Registry() };
    running = runControllers([harvesterDiskController(client, 0.1)], options, stopping.signal);
  });
  afterAll(async () => {
    stopping.abort();
    await running;
  });

  it('is looked up, and a virtual machine that was made without it is removed, however late', async () => {
    expect(classIn(template.virtualMachineTemplate)).toBe('longhorn-talos');
    await createMachine('new');
    await eventually(async () => expect(await classOf('new')).toBe('lh-3f6c1a52'), { logs: () => errors.join('\n') });
    await createVm('new');
    await eventually(async () => expect((await vmOf('new')).metadata.finalizers).toContain('foregroundDeletion'));
  });

  it('leaves alone machines that run, classes that are stated, and images that do have the old name', async () => {
    await admin.create({
      apiVersion: 'harvesterhci.io/v1beta1',
      kind: 'VirtualMachineImage',
      metadata: { namespace: 'default', name: 'old' },
      status: { storageClassName: 'longhorn-old' },
    } as any);
    const specs = {
      running: { ...template, providerID: 'kubevirt://running' },
      stated: JSON.parse(JSON.stringify(template).replace('longhorn-talos', 'fast')),
      old: withImage('old'),
    };
    for (const [name, spec] of Object.entries(specs)) {
      await createVm(name, spec);
      await createMachine(name, spec);
    }
    // These come later, and take a pass each.
    await createMachine('last');
    await eventually(async () => expect(await classOf('last')).toBe('lh-3f6c1a52'));
    await createVm('last');
    await eventually(async () => expect((await vmOf('last')).metadata.deletionTimestamp).toBeDefined());

    const names = Object.keys(specs);
    expect(await Promise.all(names.map(classOf))).toEqual(['longhorn-talos', 'fast', 'longhorn-old']);
    for (const name of names) expect((await vmOf(name)).metadata.deletionTimestamp).toBeUndefined();
  });

  it('names an image that Harvester lacks', async () => {
    await createMachine('lost', withImage('absent'));
    await eventually(() => expect(errors).toContainEqual(expect.stringContaining('default/absent')));
  });
});
