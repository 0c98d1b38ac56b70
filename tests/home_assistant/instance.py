"""A real Home Assistant, set up through its own API as its first user would."""

import json
import os
import signal
import sqlite3
from contextlib import closing, suppress

import httpx

from tests.support.processes import free_ports, until

_CONFIGURATION = """\
api:
config:
recorder:
  commit_interval: 0
automation: !include automations.yaml
logger:
  default: warning
  logs:
    homeassistant.components.camera.img_util: critical  # it misses libturbojpeg
"""


class HomeAssistant:
    def __init__(self, folder, start, automations="[]"):
        self._folder, self._start, self._runs = folder, start, []
        [port] = free_ports()
        self._http = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)
        (folder / ".storage").mkdir(parents=True)
        (folder / "configuration.yaml").write_text(_CONFIGURATION)
        (folder / "automations.yaml").write_text(automations)
        # In configuration.yaml, this address would be a trial that ends after five minutes.
        address = {"server_host": ["127.0.0.1"], "server_port": port}
        self._store("http", address)
        # These two are always loaded, and would look for a network.
        off = {"title": "", "data": {}, "source": "system", "version": 1, "disabled_by": "user"}
        entries = [
            off | {"entry_id": name, "domain": name} for name in ("analytics", "marketplace")
        ]
        self._store("core.config_entries", {"entries": entries})

    def switch_on(self):
        python = os.environ["HOME_ASSISTANT_PYTHON"]
        self._runs.append(
            self._start([python, "-m", "homeassistant", "-c", self._folder, "--skip-pip"])
        )
        until(self._is_running, 180)

    def switch_off(self):
        assert self._runs[-1].end(signal.SIGTERM) == 0

    def close(self):
        self._http.close()

    def add_broker(self, port):
        flows = "/api/config/config_entries/flow"
        flow = self.call(flows, {"handler": "mqtt"})["flow_id"]
        other = {"set_client_cert": False, "set_ca_cert": "off", "transport": "tcp"}
        broker = {"broker": "127.0.0.1", "port": port, "other_settings": other}
        assert self.call(f"{flows}/{flow}", broker)["type"] == "create_entry"

    def call(self, path, body=None):
        reply = self._http.get(path) if body is None else self._http.post(path, json=body)
        return reply.raise_for_status().json()

    def entities(self):
        return {each["entity_id"]: each for each in self.call("/api/states")}

    def states(self):
        """Of Coview's entities."""
        return {name: e["state"] for name, e in self.entities().items() if ".coview_" in name}

    def shows(self, zone="default", **sensors):
        """Wait until the zone's sensors have these states. None means that there is none."""

        def seen():
            states = self.states()
            return {name: states.get(f"sensor.coview_{zone}_{name}") for name in sensors}

        with suppress(AssertionError):
            until(lambda: seen() == sensors, 60)
            return
        assert seen() == sensors, f"{seen()} is not {sensors}"

    def recorded(self, entity):
        """The states in the recorder's rows, oldest first."""
        query = (
            "SELECT state FROM states JOIN states_meta USING (metadata_id)"
            " WHERE states_meta.entity_id = ? ORDER BY state_id"
        )
        with closing(sqlite3.connect(self._folder / "home-assistant_v2.db")) as db:
            return [state for (state,) in db.execute(query, [entity])]

    def complaints(self):
        """The lines of its log that are about what Coview sent."""
        words = ("traceback", "coview", "template", "components.automation")
        lines = [line for run in self._runs for line in run.said]
        return [line for line in lines if any(word in line.lower() for word in words)]

    def _store(self, key, data):
        stored = {"version": 1, "key": key, "data": data}
        (self._folder / ".storage" / key).write_text(json.dumps(stored))

    def _is_running(self):
        assert self._runs[-1].poll() is None, "".join(self._runs[-1].said)
        with suppress(httpx.HTTPError):
            if "Authorization" not in self._http.headers:
                self._sign_up()
            return self.call("/api/config")["state"] == "RUNNING"

    def _sign_up(self):
        client = {"client_id": str(self._http.base_url)}
        user = {"name": "Test", "username": "test", "password": "test", "language": "en"}
        code = self.call("/api/onboarding/users", client | user)["auth_code"]
        grant = client | {"grant_type": "authorization_code", "code": code}
        token = self._http.post("/auth/token", data=grant).json()["access_token"]
        self._http.headers["Authorization"] = f"Bearer {token}"
