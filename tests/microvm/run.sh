#!/bin/bash
# Runs a test program where msb can boot microVMs: run.sh BUILD PROGRAM [PATTERN,...]
# That is this machine if `msb doctor` passes, and otherwise QEMU, which emulates virtualization.
# Under QEMU a microVM takes about 9 s to boot. Its image holds busybox, dash, bash and git.
set -euo pipefail

MSB_VERSION=0.6.18
MSB_SHA256=33d6e3110495a9faa066af50a57e5104ddd3a980ab7513af33ad0fc64fd76c7b
# In the order in which they load.
MODULES=(irqbypass kvm ccp kvm-amd virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev
    virtio_pci virtio_blk crc16 mbcache jbd2 crc32c_generic ext4)

build=$(realpath "$1")
program=$(realpath "$2")
pattern=${3:-}
here=$(dirname "$(realpath "$0")")
cache=$build/microvm
PATH=/usr/bin:/bin:/usr/sbin:/sbin:$PATH

die() {
    echo "test-microvm: $*" >&2
    exit 1
}

fetch_msb() {
    local archive=$cache/downloads/superradcompany-microsandbox-linux-x64-gnu-$MSB_VERSION.tgz
    [ -f "$archive" ] ||
        (cd "$cache/downloads" && npm pack "@superradcompany/microsandbox-linux-x64-gnu@$MSB_VERSION")
    sha256sum --quiet -c <<<"$MSB_SHA256  $archive" || die "remove $archive, and try again"
    mkdir "$bench/msb"
    tar -xzf "$archive" -C "$bench/msb" --strip-components=1 package/bin package/lib
}

# Unpacked, never installed.
fetch_kernel() {
    [ ! -d "$cache/kernel" ] || return 0
    local package module
    package=$(apt-cache depends linux-image-amd64 | awk '/Depends: linux-image/ { print $2 }')
    [ -n "$package" ] || die "the machine for QEMU needs Debian's linux-image-amd64"
    compgen -G "$cache/downloads/${package}_*.deb" >/dev/null ||
        (cd "$cache/downloads" && apt-get download "$package")
    dpkg-deb -x "$cache/downloads/$package"_*.deb "$work/package"
    mkdir "$work/kernel"
    cp "$work"/package/boot/vmlinuz-* "$work/kernel/vmlinuz"
    for module in "${MODULES[@]}"; do
        find "$work/package" -name "$module.ko*" -exec cp {} "$work/kernel/$module.ko" \;
    done
    mv "$work/kernel" "$cache/kernel"
}

add_libraries() {
    local root=$1
    shift
    { ldd "$@" 2>/dev/null || true; } | awk '/^\t/ && match($0, /\/[^ ]+/) { print substr($0, RSTART, RLENGTH) }' |
        sort -u | xargs -r cp -L --parents -t "$root"
}

# A root with busybox and the programs named, taken from this machine.
make_root() {
    local root=$1 name
    shift
    mkdir -p "$root"/{usr/{bin,lib,lib64},etc,proc,sys,dev,root,tmp,var/tmp}
    ln -s usr/bin usr/lib usr/lib64 "$root"
    for name in busybox "$@"; do
        cp "$(command -v "$name")" "$root/usr/bin"
    done
    add_libraries "$root" "$root"/usr/bin/*
    for name in $(busybox --list); do
        [ -e "$root/usr/bin/$name" ] || ln -s busybox "$root/usr/bin/$name"
    done
    echo 'root:x:0:0::/root:/bin/sh' >"$root/etc/passwd"
    echo 'root:x:0:' >"$root/etc/group"
}

# In the form of `docker save`, so that no registry is needed. Its sh is dash, as Debian's is.
make_image() {
    make_root "$work/layer" bash dash git
    ln -sf dash "$work/layer/usr/bin/sh"
    mkdir "$work/image"
    tar -cf "$work/image/layer.tar" -C "$work/layer" --owner=0 --group=0 .
    printf '{"architecture": "amd64", "os": "linux", "config": {"Env": ["PATH=/usr/bin"]},
        "rootfs": {"type": "layers", "diff_ids": ["sha256:%s"]}}' \
        "$(sha256sum <"$work/image/layer.tar" | cut -d' ' -f1)" >"$work/image/config.json"
    echo '[{"Config": "config.json", "RepoTags": ["dgc-test:latest"], "Layers": ["layer.tar"]}]' \
        >"$work/image/manifest.json"
    tar -cf "$bench/image.tar" -C "$work/image" manifest.json config.json layer.tar
}

make_disks() {
    make_root "$work/root" bash git bwrap setpriv
    echo 'nameserver 127.0.0.1' >"$work/root/etc/resolv.conf"
    add_libraries "$work/root" "$bench"/dgc* "$bench/program" "$bench/msb/bin/msb"
    # msb does not start without one.
    cp -L --parents /etc/ssl/certs/ca-certificates.crt "$work/root"
    mke2fs -q -t ext4 -d "$work/root" "$work/disk" 16G >/dev/null
    make_root "$work/initial"
    cp "$cache"/kernel/*.ko "$work/initial"
    echo "${MODULES[*]}" >"$work/initial/modules"
    cp "$here/init.sh" "$work/initial/init"
    (cd "$work/initial" && find . | busybox cpio -o -H newc 2>/dev/null) >"$work/initramfs"
}

run_in_qemu() {
    "$here/../../packaging/setup.sh" qemu
    fetch_kernel
    make_disks
    echo "This machine has no virtualization, so the microVMs run inside QEMU."
    qemu-system-x86_64 -accel tcg -cpu max -smp 1 -m 3072 -nic none -display none -no-reboot \
        -serial stdio -monitor none -kernel "$cache/kernel/vmlinuz" -initrd "$work/initramfs" \
        -append 'console=ttyS0 loglevel=1 panic=-1' \
        -drive "file=$work/disk,format=raw,if=virtio,cache=unsafe" </dev/null | tee "$work/console"
    grep -q '^suite exited with 0' "$work/console"
}

[ "$(uname -sm)" = "Linux x86_64" ] || die "this suite needs Linux on x86-64"
mkdir -p "$cache/downloads"
work=$(mktemp -d "$cache/work-XXXXXX")
trap 'rm -rf "$work"' EXIT
bench=$work/root/opt/bench
mkdir -p "$bench"
fetch_msb
make_image
cp "$build"/dgc "$build"/dgc-* "$here/start.sh" "$bench"
cp "$program" "$bench/program"
tr , '\n' <<<"$pattern" >"$bench/pattern"
if MSB_HOME=$work/doctor MSB_BACKEND=local "$bench/msb/bin/msb" doctor >/dev/null 2>&1; then
    "$bench/start.sh"
else
    run_in_qemu
fi
