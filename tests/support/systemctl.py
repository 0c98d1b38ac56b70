"""Stands in for `systemctl`, as far as Ansible uses it. It really runs a unit's ExecStart.

That is as the unit's user and groups, and `start` returns on READY=1. There is no sandbox, no
watchdog and no restart.
"""

import os
import pwd
import shlex
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path


def running(state):
    try:
        pid = int(state.with_suffix(".pid").read_text())
        return pid if Path(f"/proc/{pid}/cmdline").read_bytes() else 0
    except OSError:
        return 0


def start(unit, state):
    keys = dict(line.split("=", 1) for line in unit.read_text().splitlines() if "=" in line)
    user, log = pwd.getpwnam(keys["User"]), state.with_suffix(".log")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices, log.open("w") as journal:
        notices.bind(f"\0{unit.name}")
        notices.settimeout(0.1)
        process = subprocess.Popen(
            shlex.split(keys["ExecStart"]),
            env={"PATH": os.environ["PATH"], "HOME": user.pw_dir, "NOTIFY_SOCKET": f"@{unit.name}"},
            cwd="/",
            user=user.pw_uid,
            group=user.pw_gid,
            extra_groups=keys.get("SupplementaryGroups", "").split(),
            umask=int(keys["UMask"], 8),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=journal,
            start_new_session=True,
        )
        state.with_suffix(".pid").write_text(str(process.pid))
        while process.poll() is None:
            try:
                if b"READY=1" in notices.recv(4096):
                    return
            except TimeoutError:
                pass
    sys.exit(log.read_text())


def main(verb, name=""):
    unit, state = Path("/etc/systemd/system", name), Path("/run", name)
    if verb == "show":
        print(f"LoadState={'loaded' if unit.exists() else 'not-found'}")
        print(f"ActiveState={'active' if running(state) else 'inactive'}")
    elif verb == "is-enabled":
        print("enabled" if (enabled := state.with_suffix(".enabled").exists()) else "disabled")
        sys.exit(not enabled)
    elif verb == "enable":
        state.with_suffix(".enabled").touch()
    elif verb in ("start", "restart"):
        if verb == "restart" and (pid := running(state)):
            os.kill(pid, signal.SIGTERM)
            while running(state):
                time.sleep(0.05)
        if not running(state):
            start(unit, state)
    elif verb != "daemon-reload":
        sys.exit(f"the stand-in cannot {verb}")


if __name__ == "__main__":
    main(*(word for word in sys.argv[1:] if not word.startswith("-")))
