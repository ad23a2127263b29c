#!/bin/sh
# The first process of the machine in QEMU. It runs the suite as an ordinary user.
export PATH=/usr/bin

if [ -f /modules ]; then
    mount -t devtmpfs dev /dev
    read -r modules </modules
    for module in $modules; do
        insmod "/$module.ko"
    done
    mount /dev/vda /root -t ext4
    cp /init /root/init
    exec switch_root /root /init
fi

mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
mkdir /dev/shm /dev/pts
mount -t tmpfs shm /dev/shm
mount -t devpts pts /dev/pts
ln -s /proc/self/fd /dev/fd
ip link set lo up
# It has no network card. This stands for another machine, and without a route msb gives guests none.
export DGC_TEST_ADDRESS=10.99.0.1
ip address add "$DGC_TEST_ADDRESS/32" dev lo
ip route add default dev lo
chmod -R a+rX /opt /usr /etc
chmod 1777 /tmp /var/tmp
chmod 666 /dev/kvm
/usr/bin/setpriv --reuid=1000 --regid=1000 --clear-groups /opt/bench/start.sh
echo "suite exited with $?"
poweroff -f
