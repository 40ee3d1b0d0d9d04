#!/bin/bash
# Starts systemd as process 1 of a test host. Arguments: its folder, its image's layers, and its folder of logs.
# The caller has made its namespaces, and put its first files in files/.
set -euo pipefail
home=$1 layers=$2 logs=$3
root=$home/root

# The caller now plugs in the network.
echo started
read -r _

mkdir -p "$root" "$home/work" "$logs"
mount -t overlay overlay -o "volatile,lowerdir=$layers,upperdir=$home/files,workdir=$home/work" "$root"
bind() { mkdir -p "$1" "$root$2" && mount --bind "$1" "$root$2"; }
# An overlay cannot hold containerd's own overlays.
for name in containerd kubelet; do bind "$home/$name" "/var/lib/$name"; done
bind "$logs" /var/log

# The kernel's settings are shared with the machine, except for the network's. The kubelet sets a few, so it gets copies.
mount -t proc proc "$root/proc"
mount --bind "$root/proc/sys/net" "$root/proc/sys/net"
mount --rbind "$root/proc/sys" "$root/proc/sys"
mount -o remount,bind,ro "$root/proc/sys"
for setting in vm/{overcommit_memory,panic_on_oom} kernel/{panic,panic_on_oops} kernel/keys/root_max{keys,bytes}; do
  [ -e "$root/proc/sys/$setting" ] || continue
  cat "$root/proc/sys/$setting" >"$home/${setting##*/}"
  mount --bind "$home/${setting##*/}" "$root/proc/sys/$setting"
done

mount -t sysfs -o ro sysfs "$root/sys"
mount -t tmpfs -o mode=755 tmpfs "$root/sys/fs/cgroup"
findmnt --raw --noheadings --types cgroup,cgroup2 --output TARGET,FSTYPE,FS-OPTIONS | while read -r target type options; do
  mkdir -p "$root$target"
  mount -t "$type" -o "${options/name=/none,name=}" "$type" "$root$target"
done

mount -t tmpfs -o mode=755 tmpfs "$root/dev"
cp -a /dev/{null,zero,full,random,urandom,tty} "$root/dev"
mkdir "$root"/dev/{pts,shm}
mount -t devpts -o newinstance,ptmxmode=0666 devpts "$root/dev/pts"
ln -s pts/ptmx "$root/dev/ptmx"
# The kubelet insists on reading the kernel's log.
ln -s null "$root/dev/kmsg"

cd "$root"
pivot_root . mnt
cd /
umount --lazy /mnt
mount --make-rshared /
exec env -i container=butler-test PATH=/usr/sbin:/usr/bin \
  setpriv --bounding-set=-sys_boot,-sys_module,-sys_time,-sys_rawio,-wake_alarm /lib/systemd/systemd --unit=multi-user.target
