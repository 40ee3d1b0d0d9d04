// Announces a kubeadm control plane's address by ARP. Any change here replaces the machines of those that use it.
import { mirrored } from '../image-mirror.js';
import type { KubeadmFile } from '../upstream/cluster-api.js';
import { toYaml } from '../../lib/yaml.js';
import type { Pod } from '../upstream/kubernetes.js';

const IMAGE = 'ghcr.io/kube-vip/kube-vip:v0.9.2';
const MANIFEST = '/etc/kubernetes/manifests/kube-vip.yaml';
const HOSTS = '/etc/butler/kube-vip.hosts';
const ADMIN = '/etc/kubernetes/admin.conf';
const SUPER_ADMIN = '/etc/kubernetes/super-admin.conf';

/** Only the machine that runs `kubeadm init` has that file. The others get kubeadm-join-config.yaml. */
const onFirstMachine = (from: string, to: string): string =>
  `if [ -f /run/kubeadm/kubeadm.yaml ]; then sed -i 's#path: ${from}#path: ${to}#' ${MANIFEST}; fi`;

function staticPod(address: string, image: string): Pod {
  // With no interface named, it takes that of the default route.
  const settings = {
    address,
    port: '6443',
    vip_arp: 'true',
    vip_subnet: '32',
    cp_enable: 'true',
    cp_namespace: 'kube-system',
    vip_leaderelection: 'true',
    vip_leaseduration: '15',
    vip_renewdeadline: '10',
    vip_retryperiod: '2',
  };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'kube-vip', namespace: 'kube-system' },
    spec: {
      hostNetwork: true,
      priorityClassName: 'system-node-critical',
      containers: [
        {
          name: 'kube-vip',
          image,
          args: ['manager'],
          env: Object.entries(settings).map(([name, value]) => ({ name, value })),
          securityContext: { capabilities: { add: ['NET_ADMIN', 'NET_RAW'] } },
          volumeMounts: [
            { name: 'kubeconfig', mountPath: ADMIN, readOnly: true },
            { name: 'hosts', mountPath: '/etc/hosts', readOnly: true },
          ],
        },
      ],
      volumes: [
        { name: 'kubeconfig', hostPath: { path: ADMIN, type: 'File' } },
        { name: 'hosts', hostPath: { path: HOSTS, type: 'File' } },
      ],
    },
  };
}

export interface KubeVip {
  readonly files: KubeadmFile[];
  readonly beforeKubeadm: string;
  readonly afterKubeadm: string;
}

/** admin.conf gets its rights late in `kubeadm init`, through the very address that kube-vip is to announce. */
export const kubeVip = (address: string, imageMirror: string | undefined): KubeVip => ({
  files: [
    { path: MANIFEST, permissions: '0600', content: toYaml(staticPod(address, mirrored(IMAGE, imageMirror))) },
    // It elects a leader through the machine's own API server, under this name. hostAliases would not do: a kubelet
    // applies them only once its Node has an address, which a cloud controller gives through that very API server.
    { path: HOSTS, permissions: '0644', content: '127.0.0.1 localhost kubernetes\n' },
  ],
  beforeKubeadm: onFirstMachine(ADMIN, SUPER_ADMIN),
  afterKubeadm: onFirstMachine(SUPER_ADMIN, ADMIN),
});
