"""Prints what Home Assistant would install as it starts, which it cannot do without a network.

It runs under Home Assistant's interpreter.
"""

import json
from pathlib import Path

from homeassistant import bootstrap, components

wanted = [*bootstrap.DEFAULT_INTEGRATIONS, "api", "config", "isal", "mqtt", "recorder"]
for name in wanted:  # it grows
    manifest = json.loads(Path(components.__path__[0], name, "manifest.json").read_text())
    others = manifest.get("dependencies", []) + manifest.get("after_dependencies", [])
    wanted += [other for other in others if other not in wanted]
    for requirement in manifest.get("requirements", []):
        # No page is opened, so an earlier frontend will do if the index lacks this one.
        print(requirement.replace("==", "<=") if name == "frontend" else requirement)
