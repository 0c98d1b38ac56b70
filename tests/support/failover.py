"""The shipped Nomad job on a cluster, with a taught zone and two nodes that feed it."""

import json
import subprocess
import sys
from pathlib import Path

import cv2

from tests.support.cluster import DEPLOY
from tests.support.media import scene
from tests.support.processes import command, coview, need, until


class Failover:
    """One node finds the group `hall` by its service, and the other by a list of addresses."""

    def __init__(self, cluster, folder, start, machines):
        self._cluster, self._home = cluster, cluster.homes / "hall"
        for _ in range(machines):
            cluster.add_machine()
        (pictures := folder / "pictures").mkdir()
        cv2.imwrite(str(pictures / "disc.png"), scene("disc"))
        for view, address in (("a", "nomad://coview-hall"), ("b", ",".join(cluster.machines))):
            file = folder / f"{view}.toml"
            coview("enroll", view, "--address", address, "--out", file, "--home", self._home)
            own = (f"{view}={pictures}", f"--set={view}.loop=true", f"--set={view}.zone=bench")
            node = command("coview-node", "run", file, *own, "--home", folder / view)
            start(cluster.hub.prefix + node)
        (groups := folder / "groups.hcl").write_text(
            (DEPLOY / "groups.example.hcl").read_text().replace('"objects"', '"states"')
        )
        given = {"homes": cluster.homes, "user": "root"}
        given["command"] = Path(sys.executable).with_name("coview")
        words = [f"-var-file={groups}", *(f"-var={key}={value}" for key, value in given.items())]
        cluster.wait_for_machines()
        done = cluster.nomad("job", "run", "-detach", *words, DEPLOY / "coview.nomad.hcl")
        assert done.returncode == 0, done.stdout + done.stderr
        self.first = until(lambda: self.answering(None, cluster.machines), 60)
        self.coview(self.first, "teach", "disc", "--for=0.6s").check_returncode()
        until(lambda: self.answering("disc", [self.first]))

    def coview(self, address, *words):
        call = self._cluster.machines[address].prefix + command("coview", *words)
        return subprocess.run([*call, "--home", self._home], capture_output=True, timeout=60)

    def get(self, address, route):
        """From the console's port on that machine. Nothing if no aggregator answers there."""
        curl = [need("curl"), "-sf", "--noproxy", "*", f"http://127.0.0.1:7412/api/{route}"]
        done = subprocess.run([*self._cluster.machines[address].prefix, *curl], capture_output=True)
        return json.loads(done.stdout) if not done.returncode else None

    def answering(self, label, addresses):
        """The one among these at which the zone has this label, from both views."""
        for address in addresses:
            for zone in (self.get(address, "status") or {"zones": []})["zones"]:
                states = {view["name"]: view["state"] for view in zone["views"]}
                if states == {"a": "clean", "b": "clean"} and zone["result"]["label"] == label:
                    return address
        return None
