import contextlib
from pathlib import Path

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coview_shared.errors import ProtocolError
from coview_shared.hints import Hints
from coview_shared.messages import (
    MOST_KEPT,
    Content,
    Described,
    Echo,
    Kept,
    LearnEmpty,
    Learnt,
    Observation,
    Probe,
    Welcome,
    decode,
    encode,
)
from coview_shared.names import redact
from tests.support.rig import hello, view_info

QUIET = Observation(
    boot=2**32 - 1, view=0, sequence=9000, stamp=10**12, period=200, content=Content.NOTHING
)
MESSAGES = [
    QUIET,
    QUIET.model_copy(update={"content": Content.EVENT, "descriptor": b"abc", "began": 700}),
    hello(1, view_info("cam"), view_info("mic", events=True)),
    Welcome(protocol=1, port=7411, kinds={"default": "states"}),
    Probe(sent=0),
    Echo(boot=1, sent=2, stamp=3),
    LearnEmpty(request=1, view="cam", start=2, end=3),
    Learnt(boot=1, request=1, view="cam"),
    QUIET.model_copy(update={"content": Content.NEW, "descriptor": b"a", "things": bytes(12)}),
    Kept(boot=1, request=1, lessons=(2**61,) * MOST_KEPT),
    Described(boot=1, request=1, readings=(None, (4, b"", b"abc"))),
]


@pytest.mark.parametrize("message", MESSAGES)
def test_round_trip(message):
    assert decode(encode(message)) == message


def test_the_bytes_are_those_in_the_protocol_page():
    assert (
        encode(QUIET).hex(" ")
        == "97 00 ce ff ff ff ff 00 cd 23 28 cf 00 00 00 e8 d4 a5 10 00 cc c8 00"
    )
    page = Path(__file__).parents[2] / "docs/protocol.md"
    assert encode(QUIET).hex(" ") in page.read_text(encoding="utf-8")


def test_fields_from_a_later_version_are_skipped():
    assert decode(msgpack.packb([3, 5, False, "later", {}])) == Probe(sent=5)
    assert Hints.unpack(bytes([255] * 20)) == Hints(*[1] * len(Hints._fields))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not msgpack"),
        (bytes(70_000), "at most 65536"),
        (msgpack.packb({"a": 1}), "known message code"),
        (msgpack.packb([99]), "known message code"),
        (msgpack.packb([1, 2, 1]), "expected protocol 1"),
        (msgpack.packb([3, float("nan")]), "Probe.sent"),
        (msgpack.packb([0, 1, 0, 1, 1, 0, 0]), "Observation.period"),
    ],
)
def test_a_bad_message_says_why(data, cause):
    with pytest.raises(ProtocolError, match=cause):
        decode(data)


@settings(max_examples=400)
@given(st.sampled_from(MESSAGES), st.integers(0, 400), st.binary(max_size=6), st.integers(0, 4))
def test_damaged_bytes_are_refused_or_read_as_a_valid_message(message, at, patch, cut):
    data = encode(message)
    at %= len(data)
    with contextlib.suppress(ProtocolError):
        read = decode(data[:at] + patch + data[at + cut :])
        assert decode(encode(read)) == read


def test_passwords_are_hidden():
    assert redact("at rtsp://me:p@s/s@cam/1?key=x: no") == "at rtsp://***@cam/***: no"
