#!/usr/bin/env bash
# Makes a Debian disk in FOLDER for tests/hosts/boot.py: systemd, SSH and sudo, and nothing of Coview.
# The machine has no way out, so its disk holds what apt and pip will be asked for.
# Run as root on x86-64. Needs Debian's debootstrap, e2fsprogs and openssh-client.
#
#   tests/hosts/image.sh FOLDER [SUITE]
set -euo pipefail
folder=$(realpath -m "${1:?give a folder outside the clone}")
cd "$(dirname "$0")/../.."
root=$folder/root

if [ ! -e "$root/boot" ] || [ -e "$root/debootstrap" ]; then
    debootstrap --variant=minbase \
        --include=linux-image-amd64,systemd-sysv,udev,kmod,dbus,openssh-server,sudo,python3,apt-utils \
        "${2:-bookworm}" "$root"
fi
if [ ! -e "$root/srv/debs" ]; then
    chroot "$root" sh -ec '
        apt-get clean
        apt-get update -qq
        apt-get install -qq --download-only python3-apt python3-venv libportaudio2
        useradd --create-home --shell /bin/sh admin
        systemctl enable systemd-networkd
        mkdir /srv/debs
        cd /srv/debs
        mv /var/cache/apt/archives/*.deb .
        apt-ftparchive packages . > Packages
        rm -r /var/lib/apt/lists/*
        echo "deb [trusted=yes] file:/srv/debs ./" > /etc/apt/sources.list'
fi

rm -rf "$root/srv/wheels" "$folder"/{disk,key,key.pub}
python=$(chroot "$root" python3 -c 'import platform; print(platform.python_version())')
python3 -m pip download -q --dest "$root/srv/wheels" --python-version "$python" \
    --only-binary=:all: -c constraints.txt .

ssh-keygen -q -t ed25519 -N '' -f "$folder/key"
install -D -m 644 "$folder/key.pub" "$root/home/admin/.ssh/authorized_keys"
echo 'admin ALL=(ALL) NOPASSWD: ALL' > "$root/etc/sudoers.d/admin"
echo guest > "$root/etc/hostname"
echo '127.0.0.1 localhost guest' > "$root/etc/hosts"
: > "$root/etc/resolv.conf"
printf '[Match]\nType=ether\n[Network]\nDHCP=ipv4\n' > "$root/etc/systemd/network/wire.network"

cp "$root"/boot/vmlinuz-* "$folder/kernel"
cp "$root"/boot/initrd.img-* "$folder/initrd"
mkfs.ext4 -q -d "$root" "$folder/disk" 4G
