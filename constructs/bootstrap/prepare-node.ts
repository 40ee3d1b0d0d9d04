// These scripts are part of every kubeadm template: changing one character replaces kubeadm machines.
// Cloud-init reads them as Jinja templates first, so they must never hold `{{`, `{%` or `{#`.
import { holdsApiPath, mirrorUrl } from '../../crds/registry-mirror.js';
import type { KubeadmFile } from '../upstream/cluster-api.js';

export const PREPARE_NODE_PATH = '/etc/butler/prepare-node.sh';
const HOSTS_FOLDER = '/etc/containerd/certs.d';

const PREPARE_KERNEL = `swapoff -a && sed -i '/\\sswap\\s/d' /etc/fstab
systemctl disable --now firewalld 2>/dev/null || true
if [ -f /etc/selinux/config ]; then
  setenforce 0 || true
  sed -i 's/^SELINUX=enforcing/SELINUX=permissive/' /etc/selinux/config
fi
printf 'overlay\\nbr_netfilter\\n' >/etc/modules-load.d/kubernetes.conf
modprobe -a overlay br_netfilter
printf 'net.%s = 1\\n' ipv4.ip_forward bridge.bridge-nf-call-ip{,6}tables >/etc/sysctl.d/90-kubernetes.conf
sysctl -p /etc/sysctl.d/90-kubernetes.conf
`;

/** `expand` writes out containerd's defaults, for a setting that the file lacks and so could not be edited. */
const CONFIGURE_CONTAINERD = `config=/etc/containerd/config.toml
expand() { whole=$(containerd config dump) && echo "$whole" >$config; }
mkdir -p /etc/containerd
# Docker's package switches off the plugin that the kubelet needs.
if [ ! -s $config ] || grep -q '^disabled_plugins.*"cri"' $config; then containerd config default >$config; fi
# The pause image is sandbox_image in containerd 1, and sandbox in containerd 2.
sandbox='^([[:space:]]*sandbox(_image)?) *=.*'
grep -Eq "$sandbox" $config && grep -q '^[^#]*SystemdCgroup' $config || expand
pause=$(kubeadm config images list --kubernetes-version "v$version" | grep /pause:)
sed -Ei "s#$sandbox#\\\\1 = '$pause'#" $config
grep -q '^[^#]*SystemdCgroup' $config || sed -i '/\\.runtimes\\.runc\\.options\\]/a SystemdCgroup = true' $config
sed -i 's/SystemdCgroup = false/SystemdCgroup = true/; s|/usr/lib/cni|/opt/cni/bin|' $config
`;

const START_SERVICES = `# multipathd would claim Longhorn's disks, which then cannot be mounted.
mkdir -p /etc/multipath/conf.d
printf 'blacklist {\\n  device {\\n    vendor "IET"\\n    product "VIRTUAL-DISK"\\n  }\\n}\\n' >/etc/multipath/conf.d/longhorn.conf
systemctl try-restart multipathd 2>/dev/null || true
systemctl enable --now iscsid || true
systemctl enable containerd kubelet
systemctl restart containerd
`;

/** Makes a stock Enterprise Linux or Debian image a Node, and skips whatever a prepared image already has. */
const PREPARE_NODE = `#!/bin/bash
set -euo pipefail
version=$1 extras=\${2:-}
repo=https://pkgs.k8s.io/core:/stable:/v\${version%.*}
has() { command -v "$1" >/dev/null; }
fetch() {
  if has dnf; then dnf install -y $1
  else apt-get update && DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y $2; fi
}
# The image's own updates may hold a lock at first boot, and apt-get update waits for none.
add() {
  for delay in 5 10 20 40; do fetch "$@" && return || sleep $delay; done
  fetch "$@"
}

# Enterprise Linux 10 keeps this module in a package that its cloud images lack.
modprobe br_netfilter || add "kernel-modules-extra-$(uname -r)" "linux-modules-extra-$(uname -r)"
${PREPARE_KERNEL}
if ! has containerd; then
  if has dnf; then curl -fsSL --retry 5 https://download.docker.com/linux/centos/docker-ce.repo -o /etc/yum.repos.d/docker-ce.repo; fi
  add containerd.io containerd
fi
if [ "$(kubeadm version -o short 2>/dev/null)" != "v$version" ]; then
  if has dnf; then
    printf '[kubernetes]\\nname=Kubernetes\\nbaseurl=%s/rpm/\\ngpgcheck=1\\ngpgkey=%s/rpm/repodata/repomd.xml.key\\n' "$repo" "$repo" >/etc/yum.repos.d/kubernetes.repo
  else
    curl -fsSL --retry 5 --create-dirs "$repo/deb/Release.key" -o /etc/apt/keyrings/kubernetes.asc
    echo "deb [signed-by=/etc/apt/keyrings/kubernetes.asc] $repo/deb/ /" >/etc/apt/sources.list.d/kubernetes.list
  fi
  add "kubelet-$version kubeadm-$version kubectl-$version" "kubelet=$version-* kubeadm=$version-* kubectl=$version-*"
fi
${CONFIGURE_CONTAINERD}if [ "$extras" = guest-agent ]; then
  has qemu-ga || add qemu-guest-agent qemu-guest-agent
  systemctl start qemu-guest-agent
fi
# For Longhorn. A Node is of use without them, so a failure here does not stop the join.
has iscsiadm && has mount.nfs || add 'iscsi-initiator-utils nfs-utils' 'open-iscsi nfs-common' || true
${START_SERVICES}`;

/** A registry serves no packages, so this installs none. */
const PREPARE_MIRRORED_NODE = `#!/bin/bash
set -euo pipefail
version=$1 extras=\${2:-}
if [ "$(kubeadm version -o short 2>/dev/null)" != "v$version" ]; then
  echo "The machine's image must hold kubeadm v$version: with a mirror, nothing is installed at boot." >&2
  exit 1
fi

${PREPARE_KERNEL}
${CONFIGURE_CONTAINERD}grep -A1 '\\.registry\\]' $config | grep -q config_path || expand
# containerd refuses this setting beside the older ways to name mirrors and their certificates.
grep -Eq '^[^#]*\\.registry\\.(mirrors\\.|configs\\..*\\.tls\\])' $config ||
  sed -i '/\\.registry\\]/,/config_path/s#config_path = .*#config_path = "${HOSTS_FOLDER}"#' $config
${START_SERVICES}if [ "$extras" = guest-agent ]; then systemctl start qemu-guest-agent; fi
`;

/** With a mirror, containerd is sent there: it pulls the pause image itself, which kubeadm's imageRepository would miss. */
export function preparationFiles(imageMirror: string | undefined): KubeadmFile[] {
  const script = { path: PREPARE_NODE_PATH, permissions: '0755' };
  if (!imageMirror) return [{ ...script, content: PREPARE_NODE }];
  const url = mirrorUrl(imageMirror);
  const content = `[host."${url}"]\ncapabilities = ["pull", "resolve"]\noverride_path = ${holdsApiPath(url)}\n`;
  return [
    { ...script, content: PREPARE_MIRRORED_NODE },
    { path: `${HOSTS_FOLDER}/registry.k8s.io/hosts.toml`, permissions: '0644', content },
  ];
}
