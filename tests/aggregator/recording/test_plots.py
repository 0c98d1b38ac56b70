"""The channels that Foxglove can plot."""

import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from mcap.reader import NonSeekingReader, SeekingReader

from coview.recording.plots import Plots
from coview.recording.recordings import recording_tape
from coview.replay.player import Player
from coview.types.results import Result, ViewResult
from coview_shared.messages import SECOND
from coview_shared.recording import Recorder
from tests.support.rig import TICK

GOLDEN = Path(__file__).parents[2] / "golden/recording-1.mcap"


def plotted(path, reader=SeekingReader):
    """Each JSON message's schema, topic, time and fields."""
    with path.open("rb") as file:
        return [
            (schema, channel.topic, message.log_time // 1000, json.loads(message.data))
            for schema, channel, message in reader(file, validate_crcs=True).iter_messages()
            if channel.message_encoding == "json"
        ]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A recording from before these channels is recorded again. Gives it and its timed results."""
    with closing(Recorder(tmp_path_factory.mktemp("plots") / "run.mcap")) as recorder:
        player = Player(recording_tape([GOLDEN])[0], recorder=recorder)
        return recorder.path, [(player.core.ingest.now, step.result) for step in player.play()]


def test_both_readers_find_flat_messages_that_fit_their_schemas(recorded):
    messages = plotted(recorded[0])
    assert messages == plotted(recorded[0], NonSeekingReader)
    assert {(schema.name, schema.encoding, topic) for schema, topic, *_ in messages} == {
        ("coview.Result", "jsonschema", "/default/result"),
        ("coview.View", "jsonschema", "/default/views/left"),
        ("coview.View", "jsonschema", "/default/views/right"),
    }
    for schema, _, _, fields in messages:
        body = json.loads(schema.data)
        assert (body["type"], [*fields]) == ("object", [*body["properties"]])
        for name, rule in body["properties"].items():
            assert isinstance(fields[name], {"string": str, "number": int | float}[rule["type"]])
            assert fields[name] in rule.get("enum", [fields[name]])
            assert rule["type"] == "string" or rule["minimum"] <= fields[name] <= rule["maximum"]


def test_the_latest_message_of_each_topic_is_the_result_of_that_time(recorded):
    path, results = recorded
    messages = plotted(path)
    assert len(messages) < 3 * len(results)
    for now, result in dict(results).items():
        latest = {topic: fields for _, topic, time, fields in messages if time <= now}
        answer = {"label": result.label or "", "confidence": round(result.confidence, 2)}
        assert latest["/default/result"] == answer
        for name, view in result.views.items():
            own = {"state": view.state, "label": view.label or "", "weight": round(view.weight, 2)}
            assert latest[f"/default/views/{name}"] == own


def test_they_change_no_replay(recorded):
    path, results = recorded
    again = Player(recording_tape([path])[0]).play()
    assert [step.result for step in again] == [result for _, result in results]


def test_a_steady_value_is_seldom_written_and_a_change_is_a_step(tmp_path):
    result = Result(0, "gate", "open", 0.9, {"cam": ViewResult("clean", "open", 1)})
    with closing(Recorder(tmp_path / "a.mcap")) as recorder:
        plots = Plots(recorder)
        for tick in range(101):
            plots.add(tick * TICK, replace(result, confidence=0.9 if tick < 75 else 0.5))
        plots.finish()
    points = [
        (time / SECOND, fields["confidence"])
        for _, topic, time, fields in plotted(recorder.path)
        if topic == "/gate/result"
    ]
    assert points == [(0, 0.9), (10, 0.9), (15, 0.9), (15, 0.5), (20, 0.5)]
