#!/bin/sh
# Runs a command with TREE as the root, in new mount and PID namespaces: enter.sh TREE COMMAND...
# Not chroot, in which the kernel refuses the user namespace that bubblewrap needs.
set -eu

[ $$ -eq 1 ] || { echo "$0 must be started by unshare" >&2 && exit 2; }
mount --bind "$1" "$1"
cd "$1"
shift
mount -t proc proc proc
mount -t sysfs -o ro sysfs sys
mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 devpts dev/pts
mount -t tmpfs tmpfs dev/shm
pivot_root . mnt
export PATH=/usr/local/bin:/usr/bin:/usr/sbin
hash -r
umount -l /mnt
# Not exec: this shell stays as PID 1, and reaps the orphans.
env -i PATH="$PATH" DEBIAN_FRONTEND=noninteractive "$@" || exit
