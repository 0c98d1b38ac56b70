"""A virtual machine that boots the disk of `image.sh`, and is reached by SSH on loopback."""

import subprocess

from tests.support.processes import free_ports, need, until

PATIENCE = 600  # seconds, since the processor is emulated


class Guest:
    """It has no way out, and its disk is as new each time that it is made."""

    def __init__(self, image, folder, start):
        [self.port] = free_ports()
        self.options = [
            *("-F", "none", "-i", str(image / "key"), "-o", "IdentitiesOnly=yes"),
            *("-o", f"UserKnownHostsFile={folder / 'known_hosts'}"),
            *("-o", "StrictHostKeyChecking=accept-new", "-o", "BatchMode=yes"),
        ]
        self._qemu = start(
            [
                need("qemu-system-x86_64"),
                *("-accel", "tcg", "-cpu", "Nehalem", "-smp", "2", "-m", "1536"),
                *("-nodefaults", "-display", "none", "-serial", f"file:{folder / 'console.log'}"),
                *("-kernel", image / "kernel", "-initrd", image / "initrd"),
                *("-append", "root=/dev/vda rw console=ttyS0 mitigations=off"),
                *("-drive", f"file={image / 'disk'},format=raw,if=virtio,snapshot=on"),
                *("-nic", f"user,model=virtio,restrict=on,hostfwd=tcp:127.0.0.1:{self.port}-:22"),
            ]
        )
        self._boot = ""
        self._await_boot()

    def attempt(self, line):
        """Runs a line of shell as root."""
        ssh = [need("ssh"), *self.options, "-o", "ConnectTimeout=20", "-p", str(self.port)]
        return subprocess.run(
            [*ssh, "admin@127.0.0.1", "sudo sh -e"],
            input=line,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def run(self, line):
        done = self.attempt(line)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def reboot(self):
        self.attempt("systemctl reboot")  # the connection may end before the answer comes
        self._await_boot()

    def _await_boot(self):
        def booted():
            assert self._qemu.poll() is None, self._qemu.said
            boot = self.attempt("cat /proc/sys/kernel/random/boot_id").stdout
            return boot != self._boot and boot

        self._boot = until(booted, PATIENCE)
        state = self.attempt("systemctl is-system-running --wait").stdout.strip()
        assert state == "running", self.run("systemctl --failed")
