"""Runs Coview's commands, and system programs, as real processes."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from coview import Client
from tests.support.forks import Fork


def command(program, *words):
    return [sys.executable, "-m", program.replace("-", "_"), *map(str, words)]


def coview(*words, status=0, program="coview", cwd=None, env=None):
    """Run a command to its end. With an `env` of its own, it gets a new interpreter too."""
    if env:
        process = Process(command(program, *words), cwd=cwd, env=env)
    else:
        process = Forked(program, words, cwd)
    try:
        process.wait(120)
    finally:
        process.kill()
    done = subprocess.CompletedProcess(
        words, process.end(), "".join(process.lines), "".join(process.said)
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def replayed(*words):
    return [json.loads(line) for line in coview("replay", *words, "--json").stdout.splitlines()]


def need(program):
    """Users may lack a system program. CI may not."""
    if not (path := shutil.which(program)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the program {program}")
    return path


def free_ports(count=1):
    """From below the range that the kernel hands out, and apart for each test worker."""
    ports = []
    while len(ports) < count:
        port = next(_candidates)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        ports.append(port)
    return ports


_candidates = iter(range(10_000 + os.getpid() % 100 * 200, 32_000))


def until(condition, seconds=30):
    """Wait for something to hold. The limit is for a hang, and far above what it takes."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.03)
    return value


def descendants(pid):
    children = Path(f"/proc/{pid}/task").glob("*/children")
    direct = [int(child) for file in children for child in file.read_text().split()]
    return direct + [deeper for child in direct for deeper in descendants(child)]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def _collect(pipe, into):
    with pipe:
        into.extend(pipe)


class _Watched:
    """Collects a process's output as it runs."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.lines, self.said = [], []
        self._readers = [
            threading.Thread(target=_collect, args=(pipe, into), daemon=True)
            for pipe, into in ((self.stdout, self.lines), (self.stderr, self.said))
        ]
        for reader in self._readers:
            reader.start()

    def results(self, zone=None, since=0):
        results = [json.loads(line) for line in self.lines[since:] if line.endswith("\n")]
        return [result for result in results if zone in (None, result["zone"])]

    def awaits(self, label=..., zone=None, seconds=30, **states):
        """Wait for a new result with this label and these view states."""
        since = len(self.lines)

        def fits(result):
            seen = {name: view["state"] for name, view in result["views"].items()}
            return label in (..., result["label"]) and states.items() <= seen.items()

        def found():
            assert self.poll() is None
            return next(filter(fits, self.results(zone, since)), None)

        try:
            return until(found, seconds)
        except AssertionError:
            pytest.fail(f"no {label} {states}; last: {self.lines[-2:]}; said: {self.said[-5:]}")

    def end(self, signal=None):
        if signal:
            self.send_signal(signal)
        status = self.wait(30)
        for reader in self._readers:
            reader.join(5)
        return status


class Process(_Watched, subprocess.Popen):
    def __init__(self, words, **options):
        super().__init__(
            words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
        )


class Forked(_Watched, Fork):
    pass


class Site:
    """One aggregator's folder and ports, and the processes around it."""

    def __init__(self, folder, start, forks=False):
        """Unless it `forks`, each program gets a new interpreter."""
        self.home, self._start, self.forks = folder / "home", start, forks
        self.prefix = []  # such as a command that enters a namespace
        self.ports = dict(
            zip(("node", "observation", "http", "results"), free_ports(4), strict=True)
        )
        self.url = f"http://127.0.0.1:{self.ports['http']}"

    def aggregator(self, *words):
        ports = [f"--set=aggregator.{name}_port={port}" for name, port in self.ports.items()]
        return self._run("coview", [*words, *ports, "--home", self.home, "--json"], self.prefix)

    def node(self, *words):
        address = f"127.0.0.1:{self.ports['node']}"
        return self._run(
            "coview-node", ["run", *words, "--aggregator", address, "--home", self.home]
        )

    def _run(self, program, words, prefix=()):
        if self.forks and not prefix:
            return self._start(program, words, kind=Forked)
        return self._start([*prefix, *command(program, *words)])

    def enrol(self, name, *words, host="127.0.0.1"):
        file = self.home.parent / f"{name}-{time.monotonic_ns()}.toml"
        self.coview(
            "enroll", name, "--address", f"{host}:{self.ports['node']}", "--out", file, *words
        )
        return file

    def teach(self, stage, aggregator, thing, label=None):
        """Clear the stage, put the thing on it, and teach it."""
        stage.thing = None
        aggregator.awaits("empty", zone="default")
        stage.thing = thing
        until(
            lambda: all(
                v["label"] != "empty" and v["state"] != "occluded"
                for v in aggregator.results("default")[-1]["views"].values()
            )
        )
        aggregator.awaits(zone="default")  # by the next tick, every camera has caught up
        Client(self.url).teach(label or thing, "default", seconds=0.6)

    def coview(self, *words, **options):
        return coview(*words, "--home", self.home, **options)
