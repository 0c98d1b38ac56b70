"""Real Nomad agents, each on a machine made of namespaces. A folder is their shared volume."""

import json
import subprocess
from pathlib import Path

from tests.support.namespaces import Host, need_root
from tests.support.processes import need, until

DEPLOY = Path(__file__).parents[2] / "deploy/nomad"
_COMMON = """
name = "{name}"
data_dir = "{folder}/data"
disable_update_check = true
log_level = "warn"
advertise {{
  http = "{address}"
  rpc = "{address}"
  serf = "{address}"
}}
consul {{
  auto_advertise = false
  server_auto_join = false
  client_auto_join = false
}}
"""
_SERVER = "server {\n enabled = true\n bootstrap_expect = 1\n num_schedulers = 1\n}"
_CLIENT = """client {{
  enabled = true
  servers = ["{server}"]
  network_interface = "wire"
  cpu_total_compute = 8000
  options {{
    "fingerprint.denylist" = "consul,vault,env_aws,env_gce,env_azure,env_digitalocean"
    "driver.allowlist" = "raw_exec"
  }}
}}"""


class Cluster:
    """The host `hub` has the server. `machines` are its clients, by address."""

    def __init__(self, folder, start):
        need_root()
        self._folder, self._start, self.homes = folder, start, folder / "homes"
        self.homes.mkdir()
        self.hub, self.machines, self._agents = Host("10.78.0.1"), {}, {}
        self.hub.run("ip link add lan type bridge")
        self.hub.run(f"ip address add {self.hub.address}/24 dev lan")
        self.hub.run("ip link set lan up")
        self._boot(self.hub, _SERVER, (DEPLOY / "server.hcl").read_text())
        until(lambda: self.ask("operator/keyring/keys"), 60)  # or a client would wait to try again

    def add_machine(self):
        host = Host(f"10.78.0.{2 + len(self.machines)}")
        self.machines[host.address], port = host, f"port{len(self.machines)}"
        self.hub.run(f"ip link add {port} type veth peer name wire netns {host.name}")
        self.hub.run(f"ip link set {port} master lan up")
        host.run(f"ip address add {host.address}/24 dev wire")
        host.run("ip link set wire up")
        shipped = (DEPLOY / "client.hcl").read_text().replace("/srv/coview/homes", str(self.homes))
        self._boot(host, _CLIENT.format(server=self.hub.address), shipped)

    def nomad(self, *words):
        call = [*self.hub.prefix, need("nomad"), *map(str, words)]
        return subprocess.run(call, capture_output=True, text=True, timeout=60)

    def ask(self, path):
        done = self.nomad("operator", "api", f"/v1/{path}")
        return json.loads(done.stdout) if done.stdout.startswith(("[", "{")) else []

    def wait_for_machines(self):
        def ready():
            return [node for node in self.ask("nodes") if node["Status"] == "ready"]

        until(lambda: len(ready()) == len(self.machines), 60)

    def cut_off(self, address):
        self.machines[address].run("ip link set wire down")

    def pull_the_plug(self, address):
        """Its processes all end at once, and nobody hears of it."""
        self.cut_off(address)
        self._agents[address].kill()

    def close(self):
        for agent in self._agents.values():
            agent.kill()
        for host in (self.hub, *self.machines.values()):
            host.close()

    def _boot(self, host, role, shipped):
        (folder := self._folder / host.address).mkdir()
        common = _COMMON.format(name=host.name, folder=folder, address=host.address)
        (folder / "role.hcl").write_text(common + role)
        (folder / "shipped.hcl").write_text(shipped)
        own = [need("unshare"), "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
        agent = [need("nomad"), "agent", f"-config={folder}"]
        self._agents[host.address] = self._start([*host.prefix, *own, *agent])
