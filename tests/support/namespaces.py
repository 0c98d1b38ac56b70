"""Hosts of a test's own: network namespaces joined by a link that can be made poor."""

import itertools
import os
import subprocess

import pytest

from tests.support.processes import need

_numbers = itertools.count()


def need_root():
    if os.geteuid():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs root")


class Host:
    def __init__(self, address):
        self.name, self.address = f"coview-{os.getpid()}-{next(_numbers)}", address
        subprocess.run([need("ip"), "netns", "add", self.name], check=True)
        self.prefix = ["ip", "netns", "exec", self.name]
        self.run("ip link set lo up")

    def run(self, line, *words):
        done = subprocess.run(
            [*self.prefix, *line.split(), *map(str, words)],
            check=True,
            stdout=subprocess.PIPE,
            text=True,
        )
        return done.stdout

    def close(self):
        subprocess.run(["ip", "netns", "delete", self.name], check=True)


class Network:
    """Two hosts, `server` and `field`, each with the interface `wire`, and no way out."""

    def __init__(self):
        need_root()
        need("nft")
        self.server, self.field = Host("10.77.0.1"), Host("10.77.0.2")
        self.server.run(f"ip link add wire type veth peer name wire netns {self.field.name}")
        for host in (self.server, self.field):
            host.run(f"ip address add {host.address}/24 dev wire")
            host.run("ip link set wire up")

    def limit(self, rate):
        """Both ways, such as "250kbit"."""
        for host in (self.server, self.field):
            host.run(f"tc qdisc replace dev wire root tbf rate {rate} burst 4kb latency 200ms")

    def lose(self, percent, both_ways=False):
        """Drop packets as they reach the server."""
        for host in (self.server, self.field):
            host.run("nft flush ruleset")
            if percent and (both_ways or host is self.server):
                chance = f"numgen random mod 100 < {percent}" if percent < 100 else ""
                rule = f'iifname "wire" {chance} drop'
                chain = f"chain in {{ type filter hook input priority 0; {rule}; }}"
                host.run("nft", f"table inet poor {{ {chain}; }}")

    def close(self):
        self.server.close()
        self.field.close()
