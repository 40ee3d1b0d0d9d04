// Only the lines that edit containerd's file run here, in a scratch folder. Whole scripts run in the stack tier.
import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { preparationFiles } from '../../constructs/bootstrap/prepare-node.js';

const PAUSE = 'registry.k8s.io/pause:3.10.1';
const scripts = { plain: preparationFiles(undefined)[0].content, mirror: preparationFiles('m.example')[0].content };

const table = (name: string) => `[plugins."io.containerd.grpc.v1.cri".${name}]`;
const settings = (sandbox: string, bin: string, cgroup: string, hosts: string) =>
  `  ${sandbox}\n  sandboxer = 'podsandbox'\nbin_dir = "${bin}"\n${table('containerd.runtimes.runc.options')}\n${cgroup}` +
  `${table('registry')}\n  config_path = "${hosts}"\n`;
const defaults = (key: string, cgroup = 'SystemdCgroup = false\n') =>
  settings(`${key} = "registry.k8s.io/pause:3.6"`, '/usr/lib/cni', cgroup, '');
const ready = (key: string, hosts: string) =>
  settings(`${key} = '${PAUSE}'`, '/opt/cni/bin', 'SystemdCgroup = true\n', hosts);

function configured(script: string, before: string, containerdDefaults: string): string {
  const [part] = /^config=.*?(?=^# multipathd|^if \[ "\$extras")/ms.exec(script);
  const edits = part.replaceAll('/etc/containerd', 'etc');
  if (/\/etc\/|systemctl/.test(edits)) throw new Error('these lines would change the machine that runs the test');
  const harness = `set -euo pipefail; cd "$(mktemp -d)"; trap 'rm -r "$PWD"' EXIT; version=1.34.3
    containerd() { [ $2 = default ] || grep -v '^ \\|^bin\\|^Sys\\|^\\[' $config; printf %s "$DEFAULTS"; }
    kubeadm() { [ "$5" = v1.34.3 ] && printf '%s\\n' registry.k8s.io/etcd:3.6.5-0 ${PAUSE}; }
    mkdir etc; [ -z "$BEFORE" ] || printf %s "$BEFORE" >etc/config.toml
    ${edits}cat $config`;
  const env = { ...process.env, BEFORE: before, DEFAULTS: containerdDefaults };
  return execFileSync('bash', ['-c', harness], { env, encoding: 'utf8' });
}

describe.each([
  ['plain', ''],
  ['mirror', 'etc/certs.d'],
])('the %s boot script', (name, hosts) => {
  const script: string = scripts[name];

  it('is valid Bash that cloud-init leaves as it is', () => {
    expect(() => execFileSync('bash', ['-n'], { input: script })).not.toThrow();
    expect(script).not.toMatch(/\{[{%#]/);
  });

  it.each([
    ['none', '', ''],
    ["Docker's", 'disabled_plugins = ["cri"]\n', ''],
    ["Debian's", 'version = 2\n', 'version = 2\n'],
    ['a whole one', defaults('sandbox_image'), ''],
  ])("gives containerd 1 kubeadm's pause image and systemd's cgroups where the image has %s", (_name, before, kept) => {
    expect(configured(script, before, defaults('sandbox_image'))).toBe(kept + ready('sandbox_image', hosts));
  });

  it('does the same for containerd 2, whose defaults may not name the cgroup driver', () => {
    expect(configured(script, '', defaults('sandbox'))).toBe(ready('sandbox', hosts));
    expect(configured(script, '', defaults('sandbox', ''))).toBe(ready('sandbox', hosts));
  });

  it.each(['registry.mirrors."docker.io"', 'registry.configs."a.example".tls'])(
    'names no folder of hosts beside the table %s',
    (older) => {
      const before = `${ready('sandbox_image', '')}${table(older)}\n`;
      expect(configured(script, before, defaults('sandbox_image'))).toBe(before);
    },
  );

  it("keeps multipathd from Longhorn's disks", () => {
    expect(script).toMatch(/blacklist .*vendor "IET".*product "VIRTUAL-DISK".*>\/etc\/multipath\/conf\.d\//);
  });
});

it('tries a package again while the image holds the lock for its own updates', () => {
  const [functions] = /^fetch\(\).*?^add\(\).*?^}/ms.exec(scripts.plain);
  const harness = `set -euo pipefail; tries=0
    has() { false; }; sleep() { :; }
    apt-get() { if [ $1 = update ]; then [ $((tries += 1)) -gt 2 ]; else echo "$tries: $*"; fi; }
    ${functions}
    add containerd.io containerd`;
  expect(execFileSync('bash', ['-c', harness], { encoding: 'utf8' })).toBe(
    '3: -o DPkg::Lock::Timeout=300 install -y containerd\n',
  );
});
