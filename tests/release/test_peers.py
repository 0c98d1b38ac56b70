"""Machines are upgraded one at a time, so each side must work with the other's release."""

import json
import signal

import pytest

from coview import Client
from tests.release.released import show, teach

pytestmark = pytest.mark.slow

USE_THE_CLIENT = """
import json, sys
import coview

client = coview.Client(sys.argv[1])
classes = lambda: sorted(row.label for row in client.classes())
seen = {"views": [view.name for view in client.status().zones[0].views]}
lesson = client.teach("disc", seconds=0.6)
seen["taught"] = lesson.examples
seen["listed"] = [example.id for example in client.examples()]
seen["answer"] = next(result.label for result in client.results() if result.label)
seen["renamed"] = client.rename("disc", "ring").examples, classes()
exported = client.export_examples()
seen["forgotten"] = client.forget("ring").examples, classes()
seen["undone"] = client.undo().zone, classes()
client.forget(lesson=client.examples()[0].lesson)
seen["imported"] = len(client.import_examples(exported).examples), classes()
client.doubts()
seen["recording"] = [[row.active for row in client.record(on)] for on in (True, False)]
try:
    client.forget("nothing")
except ValueError as error:
    seen["refusal"] = str(error)
print(json.dumps(seen))
"""


@pytest.mark.parametrize("older", ["node", "aggregator"])
def test_an_enrolled_node_is_taught_and_recognises(older, site, released_site, stage):
    nodes, aggregators = (released_site, site) if older == "node" else (site, released_site)
    enrolment = aggregators.enrol("shed")
    aggregator = aggregators.aggregator("serve", "--set=aggregator.keys=true")
    node = nodes.node(enrolment, stage.source("left"), stage.source("right"))
    aggregator.awaits("empty", left="clean", right="clean")
    assert Client(site.url).teach("empty", seconds=0.5).views == ["left", "right"]
    for thing in ("disc", "box"):
        teach(aggregators, stage, aggregator, thing)
    for thing in ("disc", "box"):
        show(stage, aggregator, None, "empty")
        stage.thing = thing
        aggregator.awaits(thing, left="clean", right="clean")

    status = Client(site.url).status()
    assert status.refused == 0
    assert [(view.node, view.retired) for view in status.zones[0].views] == [("shed", 0)] * 2
    assert not [line for line in node.said if "ignored" in line]
    assert (node.end(signal.SIGINT), aggregator.end(signal.SIGINT)) == (0, 0)


@pytest.fixture
def aggregator(site, stage):
    aggregator = site.aggregator("up", stage.source("cam"))
    aggregator.awaits("empty", cam="clean")
    return aggregator


def test_the_released_client_drives_todays_aggregator(release, site, stage, aggregator):
    show(stage, aggregator, "disc", None)
    seen = json.loads(release.python(USE_THE_CLIENT, site.url))
    assert (taught := seen.pop("taught"))
    assert "nothing" in seen.pop("refusal")
    assert seen == {
        "views": ["cam"],
        "listed": taught,
        "answer": "disc",
        "renamed": [taught, ["ring"]],
        "forgotten": [taught, []],
        "undone": ["default", ["ring"]],
        "imported": [len(taught), ["ring"]],
        "recording": [[True], [False]],
    }


def test_the_released_commands_drive_todays_aggregator(site, released_site, stage, aggregator):
    def classes():
        rows = json.loads(released_site.coview("classes", "--json").stdout)
        return [row["label"] for row in rows]

    teach(released_site, stage, aggregator, "disc")
    [zone] = json.loads(released_site.coview("status", "--json").stdout)["zones"]
    assert (zone["classes"], [view["name"] for view in zone["views"]]) == (1, ["cam"])
    assert "cam" in released_site.coview("status").stdout
    released_site.coview("rename", "disc", "ring")
    assert classes() == ["ring"]
    released_site.coview("undo")
    assert classes() == [row.label for row in Client(site.url).classes()] == ["disc"]
