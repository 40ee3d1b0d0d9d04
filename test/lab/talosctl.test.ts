import { afterAll, beforeAll, expect, it } from 'vitest';
import { parse } from 'yaml';
import { probeNode } from '../../controllers/talos/probe.js';
import { applyFirstConfig, generateConfig, generateSecrets, TalosNode } from '../../controllers/talos/talosctl.js';
import { validateConfig } from '../../controllers/talos/talosctl.js';
import { describeLab, eventually, labEnv } from '../support/lab/index.js';
import { TalosNodes } from '../support/talos/nodes.js';

const options = { env: labEnv };

async function newCluster() {
  const secrets = await generateSecrets('v1.6.0', options);
  const request = { cluster: 'lab', endpoint: 'https://127.0.0.1:6443', secrets };
  return {
    authority: atob(parse(secrets).certs.os.crt),
    config: await generateConfig({ ...request, type: 'controlplane' }, options),
    talosconfig: await generateConfig({ ...request, type: 'talosconfig' }, options),
  };
}

describeLab('talosctl', () => {
  let nodes: TalosNodes;
  let ours: Awaited<ReturnType<typeof newCluster>>;
  beforeAll(async () => {
    nodes = new TalosNodes({ kubeconfig: 'kind: Config\n' });
    ours = await newCluster();
  });
  afterAll(() => nodes.stop());

  it('takes a node from maintenance mode to a running etcd', async () => {
    const address = '127.70.0.1';
    expect(await probeNode(address, ours.authority)).toBe('down');
    const standIn = await nodes.boot(address);
    expect(await probeNode(address, ours.authority)).toBe('maintenance');
    await applyFirstConfig(address, ours.config, options);
    await eventually(async () => expect(await probeNode(address, ours.authority)).toBe('ours'));

    const node = new TalosNode(address, ours.talosconfig, options);
    expect(await node.machineId()).toBe(standIn.machineId);
    expect(await node.etcd()).toEqual({ isRunning: false, isHealthy: false });
    standIn.isTimeInSync = false;
    await expect(node.bootstrap()).rejects.toMatchObject({ code: 'FailedPrecondition' });
    standIn.isTimeInSync = true;
    await node.bootstrap();
    await node.bootstrap();
    expect(await node.etcd()).toEqual({ isRunning: true, isHealthy: true });
    expect(await node.kubeconfig()).toBe('kind: Config\n');
  });

  it('tells a node of another cluster from its own', async () => {
    await nodes.boot('127.70.0.2', (await newCluster()).config);
    expect(await probeNode('127.70.0.2', ours.authority)).toBe('foreign');
  });

  it('gives up on a node that does not answer', async () => {
    await nodes.boot('127.70.0.3', ours.config);
    nodes.options.onCall = () => new Promise(() => {});
    const node = new TalosNode('127.70.0.3', ours.talosconfig, { ...options, timeoutSeconds: 0.3 });
    await expect(node.etcd()).rejects.toThrow('no answer within 0.3s');
  });

  it('repeats no key that talosctl quotes', async () => {
    const { message } = await validateConfig(ours.config.replace('    ca:', '    cax:'), 'metal', options).catch(
      (e) => e,
    );
    expect(message).toContain('cax');
    expect(message).not.toContain('LS0t');
  });

  it('says how to get talosctl', async () => {
    await expect(generateSecrets('v1.12.6', { env: { PATH: nodes.sandbox.folder } })).rejects.toThrow(
      'install talosctl',
    );
  });
});
