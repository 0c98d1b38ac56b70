"""Every setting, with its default and its limits. Both programs read the same file format."""

import ipaddress
import os
import re
import socket
import struct
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
)

from coview_shared.alert_rules import MOST_RULES, AlertRule
from coview_shared.messages import EDITION, MOST_CHANNELS, MOST_LINES, Box, Kind, Line
from coview_shared.names import DEFAULT_ZONE, Name

NODE_PORT = 7410
NOMAD = "nomad://"  # and the name of a service
OPENED_ONCE = ("camera", "picam", "serial", "mote")  # the schemes of devices that have one reader
_MOST_AGGREGATORS = 64


def default_home() -> Path:
    """Where examples and backgrounds are kept."""
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    return Path(os.environ.get("COVIEW_HOME") or data / "coview").expanduser().absolute()


def scheme_of(source: str) -> str:
    """`camera` for `camera:0`, and nothing for a path. One letter would be a Windows drive."""
    match = re.match(r"([a-zA-Z][a-zA-Z0-9+-]+):", source)
    return match[1].lower() if match else ""


def _beside_file(path: Path, info: ValidationInfo) -> Path:
    return ((info.context or Path()) / os.path.expanduser(path)).absolute()  # noqa: PTH111


def _source(source: str, info: ValidationInfo) -> str:
    path = _beside_file(Path(source), info)
    return source if scheme_of(source) and not os.path.exists(path) else str(path)  # noqa: PTH110


def _split(value: object) -> object:
    return value.split(",") if isinstance(value, str) else value


def _for_each_channel(value: object) -> object:
    parts = _split(value)
    parts = parts if isinstance(parts, list | tuple) else [parts]
    if len(parts) not in (1, 3):
        raise ValueError("give one number, or one for each of three channels")
    return parts * (3 // len(parts))


def _width_and_height(value: object) -> object:
    sides = re.split(r"\s*[xX\u00d7,]\s*", value) if isinstance(value, str) else value
    if not isinstance(sides, list | tuple) or len(sides) != 2:
        raise ValueError("give WIDTHxHEIGHT, such as 1280x720")
    return sides


def _quarter_turn(degrees: int) -> int:
    if degrees % 90:
        raise ValueError("give 0, 90, 180 or 270 degrees clockwise")
    return degrees % 360


def host_and_port(address: str) -> str:
    with suppress(ValueError):
        address = f"[{ipaddress.IPv6Address(address)}]"
    ipv6 = r"\[[0-9a-fA-F:.]+(?:%[\w.-]+)?\]"
    match = re.fullmatch(rf"(?:tcp://)?([\w.-]+|{ipv6})(?::(\d{{1,5}}))?", address)
    if not match or not 0 < int(match[2] or NODE_PORT) < 65_536:
        raise ValueError("give HOST or HOST:PORT, with an IPv6 address as [ADDRESS]:PORT")
    return f"{match[1]}:{match[2] or NODE_PORT}"


def _joined(value: object) -> object:
    is_list = isinstance(value, list | tuple) and all(isinstance(each, str) for each in value)
    return ",".join(value) if isinstance(value, list | tuple) and is_list else value


def _aggregators(addresses: str) -> str:
    if len(given := [each.strip() for each in addresses.split(",")]) > _MOST_AGGREGATORS:
        raise ValueError(f"give at most {_MOST_AGGREGATORS} addresses")
    if any(a.startswith(NOMAD) and not re.fullmatch(rf"{NOMAD}[a-zA-Z0-9-]+", a) for a in given):
        raise ValueError(f"give {NOMAD}SERVICE, and the address of Nomad itself in NOMAD_ADDR")
    return ",".join(each if each.startswith(NOMAD) else host_and_port(each) for each in given)


def _curve_key(key: str) -> str:
    from zmq.utils import z85

    try:
        if len(z85.decode(key)) == 32:
            return key
    except (KeyError, ValueError, struct.error):
        pass
    raise ValueError("not a key from `coview enroll`")


def _host_name() -> str:
    return re.sub(r"\W", "-", socket.gethostname()).strip("-")[:63] or "node"


File = Annotated[Path, AfterValidator(_beside_file)]
Port = Annotated[int, Field(ge=0, le=65_535)]
Address = Annotated[str, AfterValidator(lambda text: str(ipaddress.ip_address(text.strip("[]"))))]
Aggregators = Annotated[str, BeforeValidator(_joined), AfterValidator(_aggregators)]
CurveKey = Annotated[str, AfterValidator(_curve_key)]
Topic = Annotated[str, Field(pattern=r"^[A-Za-z0-9_/-]{1,100}$")]
Rate = Annotated[float, Field(ge=0.1, le=30)]
Region = Annotated[Box, BeforeValidator(_split)]
Side = Annotated[int, Field(ge=16, le=9999)]
Size = Annotated[tuple[Side, Side], BeforeValidator(_width_and_height)]
GridSide = Annotated[int, Field(ge=2, le=256)]
Grid = Annotated[tuple[GridSide, GridSide], BeforeValidator(_width_and_height)]
ChannelName = Annotated[str, Field(coerce_numbers_to_str=True), AfterValidator(str.strip)]
Number = TypeVar("Number")
Channels = Annotated[tuple[Number, Number, Number], BeforeValidator(_for_each_channel)]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, protected_namespaces=()
    )


class ViewSettings(Section):
    """What is left as None follows the source and the zone."""

    source: Annotated[str, Field(min_length=1), AfterValidator(_source)]
    zone: Name = DEFAULT_ZONE
    descriptor: Name | None = None
    edition: int | None = Field(default=None, ge=1, le=EDITION)
    focus: Literal["foreground", "frame", "parts"] | None = None
    sound: Literal["events", "steady"] | None = None
    rate: Rate | None = None
    roi: Region = (0, 0, 1, 1)
    lines: Annotated[
        dict[Name, Annotated[Line, BeforeValidator(_split)]], Field(max_length=MOST_LINES)
    ] = {}
    rotation: Annotated[int, AfterValidator(_quarter_turn)] = 0
    background: File | None = None
    vocabulary: File | None = None
    parts: File | None = None
    model: File | None = None
    model_size: int | None = Field(default=None, ge=16, le=1024)
    model_mean: Channels[Annotated[float, Field(ge=0, le=1)]] = (0.485, 0.456, 0.406)
    model_std: Channels[Annotated[float, Field(ge=1e-3, le=1)]] = (0.229, 0.224, 0.225)
    model_channels: Literal["rgb", "bgr"] = "rgb"
    fps: float = Field(default=5, ge=0.001, le=1000)
    loop: bool = False
    offset: float = Field(default=0, ge=-86_400, le=86_400)
    times: File | None = None
    times_camera: str = Field(default="", coerce_numbers_to_str=True)
    size: Size | None = None
    full_view: bool = True
    certificate: File | None = None
    doze: bool = False
    channels: Annotated[
        tuple[ChannelName, ...], BeforeValidator(_split), Field(max_length=MOST_CHANNELS)
    ] = ()
    seconds: float | None = Field(default=None, ge=0.1, le=60)
    grid: Grid | None = None
    key_file: File | None = None

    @property
    def given_fps(self) -> float | None:
        """Only a folder plays at the default."""
        return self.fps if "fps" in self.model_fields_set else None


class ZoneSettings(Section):
    kind: Kind = "objects"
    rate: Rate = 5
    deadline: float = Field(default=0.2, ge=0.01, le=10)
    hold: float = Field(default=1.5, ge=0, le=60)
    capacity: int = Field(default=300, ge=10, le=2000)
    window: int = Field(default=200, ge=0, le=2000)
    strictness: float = Field(default=0.5, ge=0, le=1)
    indicators: bool = True


class NodeSettings(Section):
    name: Name = Field(default_factory=_host_name)
    aggregator: Aggregators = f"127.0.0.1:{NODE_PORT}"
    previews: bool = False
    enrolment: File | None = None
    lessons_mb: float = Field(default=256, ge=0)  # for what lessons showed; 0 keeps none
    visits_mb: float = Field(default=64, ge=0)  # for pictures of visits, if `previews` is on
    backlog_mb: float = Field(default=256, ge=0)  # for what the aggregator missed; 0 keeps none
    record_mb: float = Field(default=1024, gt=0)  # the cap for `--record FILE`


class Key(Section):
    """As `coview enroll` writes it."""

    format: Literal[1] = 1
    secret: CurveKey = Field(repr=False)
    aggregator: CurveKey


class AggregatorSettings(Section):
    """A port of 0 means any free one."""

    name: Name = Field(default_factory=_host_name)
    host: Address = "127.0.0.1"
    keys: bool = False  # on loopback too
    node_port: Port = NODE_PORT
    observation_port: Port = NODE_PORT + 1
    http_port: Port = NODE_PORT + 2
    results_port: Port = NODE_PORT + 3
    http_host: Address = "127.0.0.1"
    http_names: Annotated[tuple[str, ...], BeforeValidator(_split)] = ()
    workers: int | None = Field(default=None, ge=0, le=256)  # None follows the cores and zones
    record: bool = False
    record_mb: float = Field(default=1024, gt=0)  # the cap for `--record FILE`
    recordings_mb: float = Field(default=1024, ge=0.1)
    thumbnails_mb: float = Field(default=32, ge=0)
    visits_mb: float = Field(default=64, ge=0)  # for the samples by which visits can be taught
    add_cameras: bool = True  # whether the console may
    add_addresses: bool | None = None  # for alerts, likewise; None follows `add_cameras`

    @property
    def needs_keys(self) -> bool:
        return self.keys or not ipaddress.ip_address(self.host).is_loopback


class MqttSettings(Section):
    """Nothing is sent unless there is a host."""

    host: str = ""
    port: Annotated[Port, Field(ge=1)] | None = None  # the usual one, with or without TLS
    username: str = ""
    password: str = Field(default="", repr=False)
    tls: bool = False
    ca: File | None = None  # it implies `tls`
    prefix: Topic = "coview"
    discovery: Topic = "homeassistant"
    pictures: bool = True  # of the last visit, from nodes that allow previews


class Settings(Section):
    home: File = Field(default_factory=default_home)
    aggregator: AggregatorSettings = Field(default_factory=AggregatorSettings)
    mqtt: MqttSettings = MqttSettings()
    node: NodeSettings = Field(default_factory=NodeSettings)
    key: Key | None = None
    every_zone: ZoneSettings = ZoneSettings()
    zones: dict[Name, ZoneSettings] = {}
    views: dict[Name, ViewSettings] = {}
    alerts: dict[Name, AlertRule] = Field(default={}, max_length=MOST_RULES)

    def zone(self, name: str) -> ZoneSettings:
        return self.zones.get(name, self.every_zone)

    def views_by_source(self) -> list[tuple[str, ...]]:
        """Group the views that can share one opening of their source."""
        groups: dict[object, list[str]] = {}
        for name, view in self.views.items():
            timing = (view.fps, view.loop, view.offset, view.times, view.times_camera)
            if scheme_of(view.source) in OPENED_ONCE:
                timing = (0, False, view.offset, view.times, view.times_camera)
            groups.setdefault((view.source, *timing), []).append(name)
        return [tuple(names) for names in groups.values()]
