#!/usr/bin/env bash
# Installs Coview for Debian's aarch64 Python in FOLDER, where FOLDER/bin/python runs it under qemu.
# Needs Debian's debootstrap and qemu-user-static. It changes nothing outside FOLDER.
#
#   tests/hosts/arm.sh FOLDER
#   FOLDER/bin/python -m pytest tests/node tests/test_golden.py
#   .venv/bin/python -m tests.hosts.agreement FOLDER/bin/python
set -euo pipefail
folder=$(realpath -m "${1:?give a folder outside the clone}")
cd "$(dirname "$0")/../.."
qemu=$(command -v qemu-aarch64-static) || { echo "needs qemu-user-static" >&2; exit 2; }
root=$folder/root site=$folder/lib/python3.11/site-packages

if [ ! -e "$root" ]; then
    debootstrap --arch=arm64 --download-only --variant=minbase \
        --include=python3,libportaudio2,libasound2-plugins \
        bookworm "$folder/debian"
    for package in "$folder"/debian/var/cache/apt/archives/*.deb; do
        dpkg-deb --extract "$package" "$folder/unpacked"
    done
    # qemu looks here first for every path, so /dev, /tmp and the like must not be here.
    mkdir -p "$root/usr/bin"
    mv "$folder/unpacked/lib" "$root"
    mv "$folder/unpacked/usr/lib" "$root/usr"
    mv "$folder/unpacked/usr/bin/python3.11" "$root/usr/bin"
    rm -r "$folder/debian" "$folder/unpacked"
fi

# sys.executable is this script, so that child processes are emulated too. The processor is that
# of a Raspberry Pi 4; a Pi 5 is cortex-a76.
mkdir -p "$folder/bin"
cat > "$folder/bin/python" <<END
#!/bin/sh
exec "$qemu" -cpu "\${QEMU_CPU:-cortex-a72}" -L "$root" -0 "\$0" "$root/usr/bin/python3.11" "\$@"
END
chmod +x "$folder/bin/python"
printf 'home = %s\ninclude-system-site-packages = false\n' "$root/usr/bin" > "$folder/pyvenv.cfg"

rm -rf "$site" "$folder"/*.whl
python3 -m pip wheel -q --no-deps --wheel-dir "$folder" .
python3 -m pip install -q --no-warn-conflicts --target "$site" --python-version 3.11 --only-binary=:all: \
    --platform=manylinux_2_{36..17}_aarch64 --platform=manylinux2014_aarch64 -c constraints.txt \
    "$(echo "$folder"/*.whl)[neural,sklearn]" hypothesis pytest pytest-xdist
"$folder/bin/python" -c 'import cv2, platform; print("OpenCV", cv2.__version__, "on", platform.machine())'
