// A test host: systemd, cloud-init and whatever they start, in namespaces of its own.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, openSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { output } from '../lab/processes.js';
import { makeGroups } from './cgroups.js';
import { machineImages } from './machine-images.js';
import { addressOf, GATEWAY, HOST_NUMBERS, ip, type Network, podRangeOf, podRoutes } from './network.js';
import { run } from './run.js';

export type TestHost = Awaited<ReturnType<typeof bootHost>>;

export interface HostOptions {
  name: string;
  /** For an image that holds containerd and this version of Kubernetes. Without it, the image is a stock Debian. */
  preparedFor?: string;
  /** The image is set up for kubeadm too, as those of Kubernetes's image-builder are. */
  isConfigured?: boolean;
  userData?: string;
}

const scripts = join(import.meta.dirname, 'host');
const crictl = spawnSync('sh', ['-c', 'command -v crictl'], { encoding: 'utf8' }).stdout.trim();
const freeNumbers = [...HOST_NUMBERS];

/** These would change the machine itself, or wait for devices. */
const MASKED = `systemd-sysctl systemd-modules-load systemd-udevd systemd-udev-trigger systemd-binfmt systemd-remount-fs
  systemd-pstore systemd-random-seed systemd-networkd-wait-online networking console-getty getty-static iscsid open-iscsi
  rpcbind`
  .split(/\s+/)
  .map((name) => `${name}.service`)
  .concat('iscsid.socket', 'rpcbind.socket', 'nfs-client.target', 'timers.target', 'proc-sys-fs-binfmt_misc.automount');

const DOES_NOTHING = '#!/bin/sh\n';

export const configureNode = (version: string) => `sysctl -q net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1
pause=$(kubeadm config images list --kubernetes-version ${version} | grep pause)
mkdir -p /etc/containerd
containerd config default | sed "s/SystemdCgroup = false/SystemdCgroup = true/; s#sandbox_image = .*#sandbox_image = '$pause'#" >/etc/containerd/config.toml
systemctl enable kubelet
systemctl enable --now containerd`;

function filesOf(options: HostOptions, number: number, network: Network): Record<string, string> {
  const { name, preparedFor, isConfigured, userData = '#cloud-config\n' } = options;
  const drive = 'var/lib/cloud/seed/config_drive/openstack/latest';
  const bridge = { type: 'bridge', bridge: 'pods', isDefaultGateway: true, hairpinMode: true };
  const ipam = { type: 'host-local', subnet: podRangeOf(number) };
  return {
    'etc/hostname': 'localhost\n',
    'etc/hosts': '127.0.0.1 localhost\n',
    'etc/resolv.conf': `nameserver ${GATEWAY}\n`,
    'etc/ssl/certs/ca-certificates.crt': network.ca,
    'usr/local/share/ca-certificates/stack.crt': network.ca,

    // KubeVirt's config drive. With no other source listed, cloud-init asks no metadata service.
    [`${drive}/meta_data.json`]: JSON.stringify({ instance_id: name, uuid: name, hostname: name }),
    [`${drive}/user_data`]: userData,
    'etc/cloud/cloud.cfg.d/90-test-host.cfg': JSON.stringify({
      datasource_list: ['ConfigDrive', 'None'],
      network: { config: 'disabled' },
      growpart: { mode: 'off' },
      resize_rootfs: false,
      apt: { preserve_sources_list: true },
      locale: false,
    }),

    ...(isConfigured && {
      'var/lib/cloud/scripts/per-instance/configure-node': `#!/bin/sh -e\n${configureNode(preparedFor!)}\n`,
    }),

    'usr/local/sbin/swapoff': DOES_NOTHING,
    'usr/local/sbin/modprobe': DOES_NOTHING,
    // There is no QEMU for it to talk to.
    'etc/systemd/system/qemu-guest-agent.service': '[Service]\nExecStart=/bin/sleep infinity\n',
    'etc/systemd/system/containerd.service.d/test-host.conf':
      '[Service]\nNotifyAccess=all\nExecStart=\nExecStart=/usr/local/lib/start-containerd.sh\n',
    // The disk and the swap are the machine's.
    'etc/default/kubelet':
      'KUBELET_EXTRA_ARGS=--fail-swap-on=false --eviction-hard=memory.available<1Mi --image-gc-high-threshold=100\n',
    'etc/cni/net.d/10-pods.conflist': JSON.stringify({
      cniVersion: '0.4.0',
      name: 'pods',
      plugins: [{ ...bridge, ipam }],
    }),
    // So that the logs can be read without this host's journalctl.
    'etc/systemd/system/journal-text.service':
      '[Service]\nExecStart=/bin/journalctl --follow --lines=all\nStandardOutput=append:/var/log/journal.log\n',
    'etc/systemd/system/multi-user.target.d/journal-text.conf': '[Unit]\nWants=journal-text.service\n',
  };
}

function furnish(root: string, files: Record<string, string>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
  }
  for (const unit of MASKED) symlinkSync('/dev/null', join(root, 'etc/systemd/system', unit));
  cpSync(scripts, join(root, 'usr/local/lib'), { recursive: true });
  // Kubernetes's own packages bring it, and kubeadm needs it before 1.32.
  cpSync(crictl, join(root, 'usr/local/bin/crictl'), { dereference: true });
}

export async function bootHost(network: Network, options: HostOptions) {
  const { name, preparedFor } = options;
  const number = freeNumbers.shift();
  if (!number) throw new Error('the test network has no address left for a host');
  const address = addressOf(number);
  const [home, logs] = [join(run.folder, `host-${number}`), join(run.logs, name)];
  furnish(join(home, 'files'), filesOf(options, number, network));
  mkdirSync(logs, { recursive: true });

  const layers = [...(preparedFor ? [machineImages.prepared(preparedFor)] : []), machineImages.stock].join(':');
  const enterGroups = makeGroups(run.groups, `host-${number}`).map((group: string) => `echo $$ >${group}/cgroup.procs`);
  const isolate = 'exec unshare --net --mount --uts --ipc --pid --cgroup --kill-child "$@"';
  const child = spawn(
    'sh',
    ['-ec', [...enterGroups, isolate].join('\n'), '-', join(scripts, 'boot.sh'), home, layers, logs],
    {
      stdio: ['pipe', 'pipe', openSync(join(logs, 'boot.log'), 'a')],
    },
  );
  const ended = once(child, 'exit');
  await Promise.race([once(child.stdout!, 'data'), ended]);
  const init = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8').trim();
  await ip([`link add host${number} type veth peer name eth0 netns ${init}`, `link set host${number} master hosts up`]);
  const setUp = [
    'link set lo up',
    'link set eth0 up',
    `address add ${address}/24 dev eth0`,
    `route add default via ${GATEWAY}`,
  ];
  await output('nsenter', ['--target', init, '--net', 'ip', '-batch', '-'], {
    input: [...setUp, ...podRoutes(number)].join('\n'),
  });
  child.stdin!.end('\n');

  return {
    name,
    address,
    /** Where one of its files can be read from outside. */
    path: (file: string) => `/proc/${init}/root/${file}`,
    /** Runs a shell script on it, and gives what that printed. */
    shell: (script: string) =>
      output('nsenter', ['--target', init, '--all', 'bash', '--norc', '-ec', script], {
        env: { PATH: '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin', HOME: '/root' },
      }),
    /** Pulls the plug, and throws its disk away. */
    async kill() {
      if (child.exitCode === null && child.signalCode === null) process.kill(Number(init), 'SIGKILL');
      await ended;
      await rm(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
