"""The wire protocol, as docs/protocol.md specifies it.

A message is one msgpack array: a code, then the fields of its class in order. Trailing fields
may be left out when they have their default, and a reader ignores any beyond those it knows.
Times are whole microseconds on the sender's monotonic clock.
"""

import math
from enum import IntEnum, IntFlag
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import msgpack
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from coview_shared.errors import ProtocolError, first_fault
from coview_shared.names import Name, printable
from coview_shared.sparse import sparse_fault
from coview_shared.things import MOST_THINGS, MOST_TRACKS, THING_BYTES

PROTOCOL = 1
EDITION = 3  # the newest set of built-in descriptors and focuses
SECOND = 1_000_000
LARGEST_MESSAGE = 65_536
LONGEST_DESCRIPTOR = 8_192
LONGEST_HINTS = 32
LARGEST_PICTURE = 48_000
MOST_VIEWS_A_NODE = 32
MOST_LINES = 16  # of one view
LARGEST_PAGE = 32_000  # bytes of a backlog that one order may ask for
MOST_CHANNELS = 32  # of one view of numbers
MOST_KEPT = 4_000  # lessons on one node

Kind = Literal["objects", "states"]
Sense = Literal["pictures", "sound", "numbers"]
Word = Annotated[int, Field(ge=0, lt=2**32, strict=True)]
Micros = Annotated[int, Field(ge=0, lt=2**62, strict=True)]
Millis = Annotated[int, Field(ge=0, le=60_000, strict=True)]
Text = Annotated[str, Field(max_length=500), AfterValidator(printable)]
Descriptor = Annotated[bytes, Field(max_length=LONGEST_DESCRIPTOR, strict=True)]
PackedHints = Annotated[bytes, Field(max_length=LONGEST_HINTS, strict=True)]
Lessons = Annotated[tuple[Micros, ...], Field(max_length=MOST_KEPT)]
Side = Annotated[int, Field(ge=1, le=256)]
Fingerprint = Annotated[str, Field(pattern=r"^[0-9a-f]{8,64}$")]


def check_box(box: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
    x, y, width, height = box
    if min(x, y) < 0 or min(width, height) < 0.01 or max(x + width, y + height) > 1.000001:
        raise ValueError("give x, y, width and height as shares of the picture, between 0 and 1")
    return box


Box = Annotated[tuple[float, float, float, float], AfterValidator(check_box)]


def check_line(line: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
    if not all(0 <= share <= 1 for share in line):
        raise ValueError("it is outside the picture. Give x1,y1,x2,y2 as shares, between 0 and 1")
    if math.dist(line[:2], line[2:]) < 0.01:
        raise ValueError("it has no length. Give x1,y1,x2,y2, with two different ends")
    return line


Line = Annotated[tuple[float, float, float, float], AfterValidator(check_line)]
Lines = Annotated[dict[Name, Line], Field(max_length=MOST_LINES)]
Point = tuple[float, float]  # in shares of the `roi`


class Frozen(BaseModel):
    """Checked when made, and never changed. Its checks are built when they are first needed."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Block(Frozen):
    """A run of a descriptor's bytes that measures one thing, such as colour."""

    name: Name
    length: int = Field(ge=1, le=LONGEST_DESCRIPTOR)
    spread: float = Field(ge=1e-3, le=1e9)  # usual squared distance between unrelated things
    weight: float = Field(default=1, ge=0, le=100)  # its say, until examples show better
    unit: Literal["none", "sensor"] = "none"  # of a block of measures


class Layout(Frozen):
    """How to read and compare a descriptor's bytes."""

    name: Name
    version: Word
    kernel: Literal["rbf", "pyramid"] = "rbf"  # pyramid: blocks are a tree's levels
    blocks: tuple[Block, ...] = Field(min_length=1, max_length=16)
    alike: float = Field(default=0.1, ge=1e-3, le=10)  # two sights of one thing, in spreads
    drift: float = Field(default=0, ge=0, le=10)  # how far lasting change may move every sight
    patches: tuple[Side, Side, Side] | None = None  # rows, columns and bytes; after the blocks
    channels: int = Field(default=0, ge=0, le=MOST_CHANNELS)  # if any, measures.py has its form

    @cached_property
    def length(self) -> int:
        """Of the blocks."""
        return sum(self.lengths)

    @cached_property
    def lengths(self) -> tuple[int, ...]:
        """Of each block, with room for every channel."""
        return tuple(b.length * (self.channels or 1) for b in self.blocks)

    @cached_property
    def size(self) -> int:
        """The most bytes that a descriptor has."""
        if self.channels:
            return 4 * self.length + 8 * self.channels
        return self.length + math.prod(self.patches or [0])

    @cached_property
    def scales(self) -> tuple[tuple[float, int], ...]:
        """Each block's factor and length. Scaled so, unrelated things are about 1 apart."""
        total = sum(block.weight for block in self.blocks)
        return tuple((math.sqrt(b.weight / total / b.spread), b.length) for b in self.blocks)

    def fault(self, descriptor: bytes) -> str:
        """Why these bytes cannot be read, if they cannot."""
        if self.kernel == "pyramid":
            return sparse_fault(descriptor, self.blocks[-1].length)
        size = len(descriptor)
        if self.channels:
            each = self.size // self.channels
            fits = 0 < size <= self.size and not size % each
            return "" if fits else f"expected {each} bytes for each channel, got {size}"
        return "" if size == self.size else f"expected {self.size} bytes, got {size}"

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.kernel == "pyramid" and any(b.length % a.length for a, b in pairwise(self.blocks)):
            raise ValueError("each level of a pyramid is a multiple of the one before in length")
        if self.kernel == "pyramid" and self.patches:
            raise ValueError("a pyramid has no patches")
        if self.channels and (self.kernel != "rbf" or self.patches or self.blocks[0].length > 1):
            raise ValueError("measures begin with one level, and have no pyramid or patches")
        if self.size > LONGEST_DESCRIPTOR:
            raise ValueError(f"a descriptor has at most {LONGEST_DESCRIPTOR} bytes")
        if not any(block.weight for block in self.blocks):
            raise ValueError("at least one block needs a weight")
        return self


class ViewInfo(Frozen):
    """What a node says of one view. Descriptors compare only under equal fingerprints."""

    name: Name
    zone: Name
    kind: Kind
    sense: Sense
    events: bool
    layout: Layout
    fingerprint: Fingerprint
    background: Literal["none", "guess", "taught", "picture"] = "none"
    focus: Literal["foreground", "frame", "parts"] | None = None
    problem: Text = ""
    previews: bool = False  # it will send pictures, and take a drawn `roi`
    roi: Box = (0, 0, 1, 1)
    outdated: bool = False  # a newer edition would describe it in another way
    keeps: bool = False  # it keeps what lessons show, and can describe them again
    holds: bool = False  # it holds the frames of doubts and visits, in case they are taught
    album: bool = False  # it keeps a picture of each visit
    takes_back: bool = False  # it can go back to the empty scene that it had before
    own_roi: Box | None = None  # the one in its node's settings, if it says
    download: Word | None = None  # megabytes to fetch for `neural`; None if it cannot be switched
    lines: Lines = {}  # in shares of the whole picture
    draws_lines: bool = False  # it takes lines that are drawn
    backlog: bool = False  # it keeps its observations until they are released
    plays: bool = False  # it will send the sound that it holds


class Content(IntEnum):
    NOTHING = 0  # the empty scene, or quiet
    SAME = 1  # as the last NEW
    NEW = 2
    EVENT = 3


class Flag(IntFlag):
    BUSY = 1  # an event is under way; an EVENT with this flag describes it so far
    DARK = 2  # far darker than the empty scene
    CLIPPED = 4  # the sensor is saturated
    CROWDED = 8  # more things are in view than it can follow


def _whole(things: bytes) -> bytes:
    if len(things) % THING_BYTES:
        raise ValueError(f"expected {THING_BYTES} bytes for each thing, got {len(things)}")
    return things


class Observation(Frozen):
    boot: Word
    view: Word  # index into the hello's views
    sequence: Word
    stamp: Micros  # the latest capture time that it uses
    period: Annotated[Millis, Field(ge=10)]  # until the next is due
    content: Content
    flags: Word = 0
    age: Word = 0  # SAME: how many sequence numbers ago the NEW was
    hints: PackedHints = b""
    descriptor: Descriptor = b""
    began: Millis = 0  # EVENT: its interval, counted back from the stamp
    ended: Millis = 0
    things: Annotated[  # NEW: all that are in view, the described one first
        bytes, Field(max_length=MOST_THINGS * THING_BYTES, strict=True), AfterValidator(_whole)
    ] = b""
    more: Annotated[  # NEW, NOTHING: any that do not fit in `things`, and those that are hidden
        bytes, Field(max_length=2 * MOST_TRACKS * THING_BYTES, strict=True), AfterValidator(_whole)
    ] = b""
    others: Annotated[  # NEW: the track, hints and descriptor of some of the other things
        tuple[tuple[Word, PackedHints, Descriptor], ...], Field(max_length=MOST_TRACKS)
    ] = ()
    holds: Millis = 0  # it will be quiet for so long, unless something changes


class Hello(Frozen):
    """A node introduces itself, and does so again whenever any of this changes."""

    protocol: Word
    boot: Word
    node: Name
    version: Text
    views: tuple[ViewInfo, ...] = Field(max_length=MOST_VIEWS_A_NODE)

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({view.name for view in self.views}) < len(self.views):
            raise ValueError("two views have one name")
        return self


class Welcome(Frozen):
    """The answer to a hello. It also asks every view for a whole descriptor."""

    protocol: Word
    port: Annotated[int, Field(ge=1, le=65_535)]  # where observations go
    kinds: dict[Name, Kind]
    trip: Micros = 0  # the quickest round trip so far
    problem: Text = ""  # why the hello was refused
    edition: Word = 1  # the newest that the aggregator is made for
    taught: dict[Name, tuple[str, ...]] = {}  # by view, the fingerprints of its examples
    quiet: bool = False  # it takes observations that hold


class Probe(Frozen):
    sent: Micros
    strained: bool = False  # observations are queueing up, so send fewer


class Echo(Frozen):
    boot: Word
    sent: Micros  # copied from the probe
    stamp: Micros


class LearnEmpty(Frozen):
    """The view showed the empty scene between these times on the node's clock."""

    request: Word
    view: Name
    start: Micros
    end: Micros


class Learnt(Frozen):
    boot: Word
    request: Word
    view: Name
    problem: Text = ""
    caution: Text = ""  # it was done, but may be a mistake
    progress: Annotated[float, Field(ge=0, le=1)] | None = None  # it is not done yet; ask again


class TakeBack(Frozen):
    """Undoes the LearnEmpty that had this start, or if that is undone, redoes it."""

    request: Word
    view: Name
    start: Micros


class Look(Frozen):
    """Asks for the whole picture now, or for a thumbnail: of a stamp, or kept under a key."""

    request: Word
    view: Name
    stamp: Micros = 0
    key: Micros = 0


class Snap(Frozen):
    """Asks the node to keep the thumbnail of this stamp, under a key. It has no reply."""

    request: Word
    view: Name
    stamp: Micros
    key: Micros
    box: tuple[float, float, float, float] | None = None  # to be marked, among other things


class Preview(Frozen):
    boot: Word
    request: Word
    jpeg: Annotated[bytes, Field(max_length=LARGEST_PICTURE, strict=True)] = b""
    focus: tuple[float, float, float, float] | None = None  # in shares of the `roi`


class SetRoi(Frozen):
    """Nil goes back to the node's own setting. The reply is Learnt."""

    request: Word
    view: Name
    roi: Box | None = None


class SetDescriptor(Frozen):
    """Nil goes back to the node's own setting. The reply is Learnt."""

    request: Word
    view: Name
    descriptor: Literal["neural"] | None = None


class SetLines(Frozen):
    """Nil goes back to the node's own setting. The reply is Learnt."""

    request: Word
    view: Name
    lines: Lines | None = None


class Keep(Frozen):
    """A lesson lasted between these times on the node's clock.

    The reply is Kept, with any lessons that made room for it.
    """

    request: Word
    view: Name
    lesson: Micros  # its start in Unix time, by which it is known from now on
    start: Micros
    end: Micros
    aims: tuple[tuple[Millis, Point], ...] = Field(
        default=(), max_length=64
    )  # its thing, in a crowd


class Tidy(Frozen):
    """The reply is Kept, with the lessons that the view has afterwards."""

    request: Word
    view: Name
    discard: Lessons = ()  # they were forgotten
    wanted: Lessons = ()  # if it holds a moment under one of these keys, that becomes a lesson


class Hold(Frozen):
    """Asks the node to hold the frame or sound of this stamp, under a key. It has no reply."""

    request: Word
    view: Name
    stamp: Micros
    key: Micros
    doubt: bool = False  # doubts have room of their own, so that visits do not push them out
    aim: Point | None = None  # where its thing was, among others


class Kept(Frozen):
    boot: Word
    request: Word
    problem: Text = ""
    lessons: Lessons = ()


class Describe(Frozen):
    """Asks what the view, with this fingerprint, makes of a kept lesson at these times in it."""

    request: Word
    view: Name
    lesson: Micros
    fingerprint: Fingerprint
    times: tuple[Millis, ...] = Field(max_length=64)


class Rehearse(Frozen):
    """Asks what the view would make of a kept lesson with other settings. The reply is Described.

    Without times, it asks only what view they would make.
    """

    request: Word
    view: Name
    kind: Kind
    descriptor: Name
    lesson: Micros = 0
    times: tuple[Millis, ...] = Field(default=(), max_length=64)
    empty: Micros = 0  # a lesson that shows the empty scene, if there is one
    roi: Box | None = None  # in place of the view's


class Described(Frozen):
    boot: Word
    request: Word
    problem: Text = ""
    readings: tuple[tuple[Word, PackedHints, Descriptor] | None, ...] = ()  # the word is flags
    view: ViewInfo | None = None  # for a Rehearse


class Recall(Frozen):
    """Asks for the first observations that the view made in a span of Unix time."""

    request: Word
    view: Name
    clock: tuple[Micros, Micros]  # one instant, on the node's clock and in Unix time
    start: Micros
    end: Micros
    size: int = Field(ge=1, le=LARGEST_PAGE)  # bytes, after which it may stop
    fingerprint: Fingerprint  # the one that the aggregator expects


class Recalled(Frozen):
    boot: Word
    request: Word
    problem: Text = ""
    observations: tuple[tuple[Micros, bytes], ...] = ()  # as sent, each with its Unix time
    view: ViewInfo | None = None  # the one that made them, if it had another fingerprint


class Release(Frozen):
    """The view's observations in this span of Unix time will not be recalled. It has no reply."""

    request: Word
    view: Name
    clock: tuple[Micros, Micros]
    start: Micros
    end: Micros


class Listen(Frozen):
    """Asks for the sound that is held under a key, from this byte on."""

    request: Word
    view: Name
    key: Micros
    start: Word = 0


class Heard(Frozen):
    """Mono, in 16 bits with the low byte first. It is blank beyond the end."""

    boot: Word
    request: Word
    samples: Annotated[bytes, Field(max_length=LARGEST_PAGE, strict=True)] = b""
    rate: int = Field(default=16_000, ge=1, le=192_000)  # samples a second


Choice = SetRoi | SetDescriptor
Order = (
    SetLines
    | LearnEmpty
    | TakeBack
    | Look
    | Snap
    | Choice
    | Keep
    | Hold
    | Tidy
    | Describe
    | Rehearse
    | Recall
    | Release
    | Listen
)
Reply = Learnt | Preview | Kept | Described | Recalled | Heard
Message = Observation | Hello | Welcome | Probe | Echo | Order | Reply
_BY_CODE: dict[int, type[Message]] = {
    0: Observation,
    1: Hello,
    2: Welcome,
    3: Probe,
    4: Echo,
    5: LearnEmpty,
    6: Learnt,
    7: Look,
    8: Preview,
    9: SetRoi,
    10: Keep,
    11: Tidy,
    12: Kept,
    13: Describe,
    14: Described,
    15: Rehearse,
    16: TakeBack,
    17: Snap,
    18: SetDescriptor,
    19: Hold,
    20: SetLines,
    21: Recall,
    22: Recalled,
    23: Release,
    30: Listen,
    31: Heard,
}
_CODES = {kind: code for code, kind in _BY_CODE.items()}
_DEFAULTS = {kind: {n: f.default for n, f in kind.model_fields.items()} for kind in _CODES}


def encode(message: Message) -> bytes:
    fields, defaults = list(message.model_dump().items()), _DEFAULTS[type(message)]
    while fields[-1][1] == defaults[fields[-1][0]]:
        fields.pop()
    return bytes(msgpack.packb([_CODES[type(message)], *(value for _, value in fields)]))


def decode(data: bytes) -> Message:
    """Read one message, or raise ProtocolError."""
    if len(data) > LARGEST_MESSAGE:
        raise ProtocolError(f"expected at most {LARGEST_MESSAGE} bytes, got {len(data)}")
    try:
        array: Any = msgpack.unpackb(data, use_list=False)
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise ProtocolError(f"not msgpack: {error!r}") from None
    if not (isinstance(array, tuple) and array and type(array[0]) is int and array[0] in _BY_CODE):
        raise ProtocolError("expected an array that starts with a known message code")
    kind = _BY_CODE[array[0]]
    if kind in (Hello, Welcome) and array[1:2] != (PROTOCOL,):
        raise ProtocolError(f"expected protocol {PROTOCOL}, got {array[1:2]!r:.20}")
    try:
        return kind.model_validate(dict(zip(_DEFAULTS[kind], array[1:], strict=False)))
    except ValidationError as error:
        raise ProtocolError(f"{kind.__name__}.{first_fault(error)}") from None
