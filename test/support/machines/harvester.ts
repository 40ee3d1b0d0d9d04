// A real API server with KubeVirt's CRDs, behind a front that can fail.
import type { ApiServer } from '../lab/index.js';
import { forward, startFront, type Authority, type Call, type Reply } from './front.js';
import { CLAIM, INSTANCE, playKubeVirt, VIRTUAL_MACHINE } from './kubevirt.js';
import type { Site } from './site.js';

const namespace = 'machines';
const refusal = (code: number, reason: string, message: string): Reply => ({
  status: code,
  body: { kind: 'Status', status: 'Failure', code, reason, message },
});

export async function startHarvester(authority: Authority, api: ApiServer) {
  const kubevirt = await playKubeVirt(api, { namespace });
  const { client } = kubevirt;
  let failure: Reply | undefined;
  let isCrowded = false;
  const front = await startFront(authority, (call) => {
    const cause = call.method === 'POST' && call.path.endsWith('/virtualmachines') && failure;
    if (cause) return ((failure = undefined), cause);
    if (isCrowded && call.query.has('limit')) call.query.set('limit', '1');
    return forward(api.url, call, api.ca);
  });
  const kubeconfig = api.kubeconfigText.replace(api.url, front.url);
  const trusting = kubeconfig.replace(btoa(api.ca), btoa(front.ca));

  const site = {
    front,
    kubevirt,
    settings: { namespace, networkName: 'machines' },
    credentials: { kubeconfig: trusting },
    image: 'talos',
    wrong: {
      credentials: { kubeconfig: trusting.replace(api.token, 'wrong-harvester-token') },
      image: 'absent',
      network: { networkName: 'absent' },
      trust: { credentials: { kubeconfig } },
    },
    throttled: refusal(429, 'TooManyRequests', 'Too many requests, please try again later.'),
    isWrite: ({ method, path }: Call) => method !== 'GET' && !path.endsWith('reviews'),
    tick: kubevirt.sync,
    async reset() {
      [failure, isCrowded] = [undefined, false];
      for (const each of [...(await kubevirt.virtualMachines()), ...(await kubevirt.volumes())]) {
        await client.delete(each, each.metadata);
      }
      await kubevirt.sync();
    },
    async machines() {
      const volumes = await kubevirt.volumes();
      const sizeOf = ({ persistentVolumeClaim: { claimName } }: any) =>
        parseInt(volumes.find(({ metadata }) => metadata.name === claimName).spec.resources.requests.storage);
      return (await kubevirt.virtualMachines()).map(({ metadata: { name, labels }, spec: { template } }) => {
        const address = kubevirt.guests().find((guest) => guest.name === name)?.address;
        const { domain, volumes = [] } = template.spec;
        const size = {
          cpu: domain.cpu?.cores,
          memoryMB: parseInt(domain.memory?.guest),
          disksGB: volumes.filter((each: any) => each.persistentVolumeClaim).map(sizeOf),
        };
        return { name, isRunning: !!address, address, labels: JSON.stringify(labels), ...size };
      });
    },
    async inventory() {
      const lists = await Promise.all(
        [VIRTUAL_MACHINE, INSTANCE, CLAIM].map((type) => client.list(type, { namespace })),
      );
      return lists.flatMap(({ items }) => items.map(({ metadata }) => metadata.uid!));
    },
    async addForeign(name: string) {
      const spec = { runStrategy: 'Halted', template: { spec: { domain: { devices: {} } } } };
      await client.create({ ...VIRTUAL_MACHINE, metadata: { namespace, name }, spec } as any);
    },
    async crowd() {
      isCrowded = true;
      for (const name of ['a-first', 'a-second']) await site.addForeign(name);
    },
    failNext(cause: string) {
      failure =
        cause === 'quota'
          ? refusal(403, 'Forbidden', 'virtualmachines.kubevirt.io is forbidden: exceeded quota: default')
          : refusal(500, 'InternalError', 'failed calling webhook "virtualmachine-validator.kubevirt.io"');
    },
  };
  return site satisfies Site;
}
