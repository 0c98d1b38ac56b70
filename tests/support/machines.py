"""Makes a network namespace into a machine: its own processes, users and system folders.

What is written there lands in the test's folder, and the mounts end with the machine.
"""

import subprocess
from pathlib import Path

from tests.support.processes import descendants, need, until

_BOOT = """set -e
for folder in etc opt var usr/local root; do
    mkdir -p "$0/$folder/upper" "$0/$folder/work"
    mount -t overlay overlay "/$folder" \
        -o "lowerdir=/$folder,upperdir=$0/$folder/upper,workdir=$0/$folder/work"
done
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /dev/shm
touch "$0/ready"
exec sleep infinity
"""
_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


class Machine:
    def __init__(self, host, folder, start):
        folder.mkdir()
        own = ["--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
        holder = start([*host.prefix, need("unshare"), *own, "sh", "-c", _BOOT, folder])
        until(lambda: (folder / "ready").exists() or holder.poll() is not None)
        assert holder.poll() is None, holder.said
        first = descendants(holder.pid)[0]
        self.address, self._root = host.address, Path(f"/proc/{first}/root")
        # Stands in for ssh, whose last argument is the command.
        self.ssh = folder / "ssh"
        self.ssh.write_text(
            f"#!/bin/sh\nfor last; do :; done\nexec {need('nsenter')} -t {first} -m -n -p "
            f'env -i PATH={_PATH} HOME=/root LANG=C.UTF-8 sh -c "$last"\n'
        )
        self.ssh.chmod(0o755)
        systemctl = self.path("/usr/local/sbin/systemctl")
        stand_in = Path(__file__).with_name("systemctl.py").read_text()
        systemctl.write_text(f"#!/usr/bin/python3\n{stand_in}")
        systemctl.chmod(0o755)

    def path(self, path):
        return self._root / path.lstrip("/")

    def run(self, line):
        done = subprocess.run([self.ssh, line], capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout
