#!/bin/sh
# A privileged container gets a /sys and /proc/sys of its own, through which it could change the whole machine.
# runc runs this in the container's root, once those are mounted.
set -eu
export PATH=/usr/bin
if grep -q readonlyPaths ../config.json; then exit 0; fi
mount -o remount,bind,ro sys
mount --bind proc/sys/net proc/sys/net
mount --rbind proc/sys proc/sys
mount -o remount,bind,ro proc/sys

# kube-proxy exits if it cannot set this, which belongs to the machine.
limit=proc/sys/net/netfilter/nf_conntrack_max
copy=$(mktemp -p /run)
cat $limit >"$copy"
mount --bind "$copy" $limit
