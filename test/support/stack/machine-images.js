// Builds what test hosts boot from, once, since it needs Debian's and conda-forge's packages.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';

/** The newest that conda-forge has of each minor version that Butler offers. It has no 1.35. */
export const KUBERNETES_VERSIONS = ['1.30.3', '1.31.4', '1.32.3', '1.33.4', '1.34.3'];

// As in a cloud image. The last three are clients for devices that a test host does not have.
const PACKAGES = `systemd systemd-sysv dbus cloud-init ca-certificates curl gpgv iproute2 procps iptables conntrack
  containernetworking-plugins qemu-guest-agent open-iscsi nfs-common`.split(/\s+/);

const KUBELET_UNIT = `[Service]
ExecStart=/usr/bin/kubelet
Restart=always
RestartSec=2
[Unit]
StartLimitIntervalSec=0
[Install]
WantedBy=multi-user.target
`;
const KUBEADM_DROP_IN = `[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
EnvironmentFile=-/etc/default/kubelet
ExecStart=
ExecStart=/usr/bin/kubelet --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \\
  --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
`;

const cache = process.env.BUTLER_STACK_CACHE || '/var/cache/butler-stack';
const folder = join(cache, hash('sha1', readFileSync(import.meta.filename)).slice(0, 8));

export const machineImages = {
  /** A stock Debian, on which the plain boot script has to install containerd and Kubernetes. */
  stock: join(folder, 'stock'),
  /** A layer over it, with those installed. */
  prepared: (version) => join(folder, 'prepared', version),
  /** Stands in for pkgs.k8s.io. */
  packages: join(folder, 'packages'),
  coredns: join(folder, 'coredns/bin/coredns'),
};

const run = (program, args, options) => execFileSync(program, args, { stdio: ['pipe', 'pipe', 2], ...options });
const shell = (script, cwd) => run('bash', ['--norc', '-euo', 'pipefail', '-c', script], { cwd, maxBuffer: Infinity });

function write(path, content, mode) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
}

const conda = (prefix, ...packages) =>
  run('micromamba', ['create', '-yq', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages]);

function buildStock(root) {
  shell(`debootstrap --variant=minbase bookworm ${root} "\${BUTLER_DEBIAN_MIRROR:-}"`);
  // No package may start its service on the machine that builds the image.
  write(join(root, 'usr/sbin/policy-rc.d'), '#!/bin/sh\nexit 101\n', 0o755);
  const inside = `apt-get install -y --no-install-recommends ${PACKAGES.join(' ')}
    apt-get clean && apt-get install -y --no-install-recommends --download-only containerd
    mkdir /var/local/debian && mv /var/cache/apt/archives/*.deb /var/local/debian`;
  const env = { PATH: '/usr/sbin:/usr/bin', DEBIAN_FRONTEND: 'noninteractive' };
  run('chroot', [root, 'bash', '--norc', '-ec', inside], { env, maxBuffer: Infinity });
  shell('apt-ftparchive packages . >Packages', join(root, 'var/local/debian'));
  write(join(root, 'etc/apt/sources.list'), 'deb [trusted=yes] file:/var/local/debian ./\n');
  shell(
    'rm -rf usr/sbin/policy-rc.d var/lib/apt/lists/*_* usr/lib/systemd/system-generators/*{gpt-auto,hibernate}*',
    root,
  );
  shell(': >etc/machine-id && rm -f var/lib/dbus/machine-id && mkdir opt/cni && ln -s /usr/lib/cni opt/cni/bin', root);
}

/** A flat, signed repository for one minor version, as pkgs.k8s.io has. */
function buildPackages(version, repository, work) {
  conda(join(work, version), `kubernetes-server=${version}`, `kubernetes-client=${version}`);
  const extras = {
    kubelet: { 'lib/systemd/system/kubelet.service': KUBELET_UNIT },
    kubeadm: { 'lib/systemd/system/kubelet.service.d/10-kubeadm.conf': KUBEADM_DROP_IN },
    kubectl: {},
  };
  mkdirSync(repository, { recursive: true });
  for (const [name, files] of Object.entries(extras)) {
    const root = join(work, `${name}-${version}`);
    const control = `Package: ${name}\nVersion: ${version}-1.1\nArchitecture: amd64\nMaintainer: Butler\nDescription: ${name}\n`;
    for (const [path, content] of Object.entries({ ...files, 'DEBIAN/control': control }))
      write(join(root, path), content);
    cpSync(join(work, version, 'bin', name), join(root, 'usr/bin', name));
    run('dpkg-deb', ['-Znone', '--build', root, repository]);
  }
  const gpg = `gpg --homedir ${work} --batch`;
  shell(
    `apt-ftparchive packages . >Packages
    apt-ftparchive release . | ${gpg} --clearsign >${work}/InRelease && mv ${work}/InRelease .
    ${gpg} --armor --export >Release.key`,
    repository,
  );
}

function buildPrepared(layer, debs) {
  // A folder in a layer would hide the link that the stock image has in its place.
  for (const name of ['bin', 'sbin', 'lib']) {
    mkdirSync(join(layer, 'usr', name), { recursive: true });
    symlinkSync(`usr/${name}`, join(layer, name));
  }
  shell(`for deb in ${debs.join(' ')}; do dpkg-deb --fsys-tarfile $deb | tar -x --keep-directory-symlink; done`, layer);
}

export function buildMachineImages() {
  if (existsSync(folder)) return;
  console.error(`Building the test hosts' images in ${cache}…`);
  const draft = join(cache, 'draft');
  const [stock, work] = [join(draft, 'stock'), join(draft, 'work')];
  if (existsSync(cache))
    for (const old of readdirSync(cache))
      if (/^(draft|[0-9a-f]{8})$/.test(old)) rmSync(join(cache, old), { recursive: true });
  mkdirSync(work, { recursive: true, mode: 0o700 });
  buildStock(stock);
  try {
    shell(
      `gpg --homedir ${work} --batch --quiet --passphrase '' --quick-generate-key 'Butler tests' ed25519 sign never`,
    );
    for (const version of KUBERNETES_VERSIONS) {
      const repository = join(draft, 'packages/core:/stable:', `v${version.replace(/\.\d+$/, '')}`, 'deb');
      buildPackages(version, repository, work);
      buildPrepared(join(draft, 'prepared', version), [`${stock}/var/local/debian/*.deb`, `${repository}/*.deb`]);
    }
  } finally {
    run('gpgconf', ['--homedir', work, '--kill', 'gpg-agent']);
  }
  conda(join(draft, 'coredns'), 'coredns=1.8.4');
  rmSync(work, { recursive: true });
  renameSync(draft, folder);
}
