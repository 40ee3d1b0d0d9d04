// From machines to an API server that answers. Only `butleradm bootstrap` runs this.
import { KubeClient, KubeError, type Cause } from '../../kube/index.js';
import { TalosError, TalosNode } from '../talos/talosctl.js';
import { endpointOf } from './machine-config.js';
import { advanceMachines, type Machine } from './machines.js';
import type { Pass } from './pass.js';
import { Stall, waitingOn, type Progress } from './progress.js';

/** A second call restarts an etcd that is still starting. But a node that reboots before then forgets the first. */
const ASK_AGAIN_AFTER_MS = 5 * 60_000;

const waitingForEtcd = (message: string): Cause => ({ reason: 'WaitingForEtcd', message });

export class FirstStart {
  private acceptedAt = -Infinity;

  async advance(pass: Pass): Promise<Progress> {
    const machines = await advanceMachines(pass, true);
    const controlPlanes = machines.filter(({ role }) => role === 'control-plane');
    const known = { machines, endpoint: controlPlanes[0]?.address && endpointOf(pass.spec, controlPlanes[0].address) };
    const unprovisioned = machines.filter(({ phase }) => phase === 'Provisioning' || phase === 'Deleting');
    const unconfigured = machines.filter(({ phase }) => phase !== 'Configured');
    if (unprovisioned.length > 0 || machines.some(({ phase }) => phase === 'Failed')) {
      return { ...known, phase: 'ProvisioningMachines', waiting: waitingOn('WaitingForMachines', unprovisioned) };
    }
    // A worker's API stays down until a running cluster has signed its certificate, so etcd cannot wait for it.
    if (unconfigured.some(({ role }) => role === 'control-plane')) {
      return { ...known, phase: 'ConfiguringTalos', waiting: waitingOn('WaitingForTalos', unconfigured) };
    }
    const waiting =
      (await this.startCluster(pass, controlPlanes)) ??
      (unconfigured.length > 0 ? waitingOn('WaitingForTalos', unconfigured) : undefined);
    if (waiting) return { ...known, phase: 'BootstrappingCluster', waiting };
    const message = 'the API server answers; Butler is to be installed next';
    return { ...known, phase: 'InstallingAddons', waiting: { reason: 'WaitingForInstall', message } };
  }

  private async startCluster(pass: Pass, controlPlanes: readonly Machine[]): Promise<Cause | undefined> {
    const members = controlPlanes.map(({ name, address = '', ipAddress }) => ({
      name,
      node: new TalosNode({ address, ipAddress }, pass.talosconfig, pass.talosctl),
    }));
    const [first] = members;
    if (!first) throw new Error('there is no control-plane machine');
    try {
      const states = await Promise.all(members.map(({ node }) => node.etcd()));
      if (!states.some(({ isRunning }) => isRunning)) return await this.startEtcd(pass, first.name, first.node);
      const sick = members.filter((_, index) => !states[index]?.isHealthy).map(({ name }) => name);
      if (sick.length > 0) return waitingForEtcd(`etcd is not healthy yet on ${sick.join(', ')}`);
      return await reachApiServer(pass, first.node);
    } catch (error) {
      if (error instanceof TalosError) return { reason: 'WaitingForTalos', message: error.message };
      throw error;
    }
  }

  /** Nodes cannot tell that another was bootstrapped, and two would form two clusters. So the choice is final. */
  private async startEtcd({ secret }: Pass, name: string, node: TalosNode): Promise<Cause> {
    const identity = `${name} ${await node.machineId()}`;
    if (!secret.get('firstNode') && secret.get('kubeconfig')) return waitingForEtcd('etcd has run, but is down now');
    if (!secret.get('firstNode')) await secret.set('firstNode', identity);
    if (secret.get('firstNode') !== identity) {
      const message = `${name} has been replaced since it was told to start etcd, and etcd runs on no other machine. No second one is ever told to: run \`butleradm bootstrap destroy\`, then start again`;
      throw new Stall('FirstNodeLost', message);
    }
    if (performance.now() - this.acceptedAt > ASK_AGAIN_AFTER_MS) {
      await node.bootstrap();
      this.acceptedAt = performance.now();
    }
    return waitingForEtcd(`etcd is starting on ${name}`);
  }
}

/** The kubeconfig is stored once it has worked. */
async function reachApiServer({ spec, secret, signal }: Pass, node: TalosNode): Promise<Cause | undefined> {
  const stored = secret.get('kubeconfig');
  const text = stored ?? (await node.kubeconfig()).replace(endpointOf(spec), endpointOf(spec, node.address));
  const client = await KubeClient.load({ text, timeoutSeconds: 10 });
  try {
    await client.request({ path: '/api/v1/namespaces/kube-system', signal });
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    const isSupplied = spec.cluster.controlPlaneEndpoint && !spec.network.virtualIP;
    const hint = isSupplied ? '; your load balancer must forward port 6443 to the control-plane machines' : '';
    return { reason: 'WaitingForAPIServer', message: error.message + hint };
  } finally {
    client.close();
  }
  if (!stored) await secret.set('kubeconfig', text);
  return undefined;
}
