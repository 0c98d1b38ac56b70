"""What a rule for an alert may say."""

import re
from datetime import time
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from coview_shared.names import DEFAULT_ZONE, Label, Name, printable

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MOST_RULES, MOST_ADDRESSES = 200, 10
_LONGEST = 31 * 86_400  # seconds
_UNITS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}
_DASH = r"\s*[-\u2013]\s*"

When = Literal["present", "unknown", "crossed", "count", "absent", "blocked"]
_KEYS: dict[When, set[str]] = {  # of those that only some conditions have
    "present": {"label", "after", "ends"},
    "unknown": {"after", "ends"},
    "crossed": {"label", "line", "direction"},
    "count": {"label", "line", "direction", "over", "within", "ends"},
    "absent": {"label", "after", "ends"},
    "blocked": {"view", "after", "ends"},
}
_NEEDS = {"count": ("over", "within"), "absent": ("after",)}
_IMPLIES: dict[str, When] = {"over": "count", "line": "crossed", "view": "blocked"}


def _seconds(value: object) -> object:
    if not isinstance(value, str):
        return value
    found = re.fullmatch(r"\s*(\d+\.?\d*)\s*([a-z]*)\s*", value.lower())
    if not (found and found[2] in _UNITS):
        raise ValueError("expected seconds, or a time such as 90s, 5min, 2h or 1d")
    return float(found[1]) * _UNITS[found[2]]


def ends_of(hours: str) -> tuple[time, time]:
    if not (found := re.fullmatch(_DASH.join([r"(\d?\d)(?::([0-5]\d))?"] * 2), hours.strip())):
        raise ValueError("expected hours such as 22:00-06:00")
    first, minute, last, last_minute = (int(number or 0) for number in found.groups())
    if max(first, last) > 24:
        raise ValueError("expected hours up to 24:00")
    return time(first % 24, minute), time(last % 24, last_minute)


def _hours(hours: str) -> str:
    return "{:%H:%M}-{:%H:%M}".format(*ends_of(hours))


def _day(word: str) -> int:
    found = [index for index, day in enumerate(DAYS) if day.startswith(word.strip().lower())]
    if len(found) != 1:
        raise ValueError("expected days such as mon-fri or sat,sun")
    return found[0]


def _days(value: object) -> object:
    words = value.split(",") if isinstance(value, str) else value
    if not isinstance(words, list | tuple):
        return value
    chosen = set[int]()
    for word in words:
        ends = [_day(day) for day in re.split(_DASH, str(word))]
        chosen |= {(ends[0] + k) % 7 for k in range((ends[-1] - ends[0]) % 7 + 1)}
    return [DAYS[index][:3] for index in sorted(chosen)]


def _words(value: object) -> object:
    return value.split() if isinstance(value, str) else value


Seconds = Annotated[float, BeforeValidator(_seconds), Field(ge=0, le=_LONGEST)]
Addresses = Annotated[
    tuple[Annotated[str, Field(max_length=2000)], ...],
    BeforeValidator(_words),
    Field(max_length=MOST_ADDRESSES, repr=False),
]


class AlertRule(BaseModel):
    """One layer of the settings may give only a part of it, so `fault` is checked last."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    zone: Name = DEFAULT_ZONE
    when: When | None = None
    label: Label | None = None
    after: Seconds | None = None
    line: Name | None = None
    direction: Literal["left", "right", "up", "down"] | None = None
    over: int | None = Field(default=None, ge=0, le=10_000)
    within: Annotated[Seconds, Field(gt=0)] | None = None
    view: Name | None = None
    hours: Annotated[str, AfterValidator(_hours)] | None = None
    days: Annotated[tuple[str, ...], BeforeValidator(_days)] = ()
    if_zone: Name | None = None
    if_label: Label | None = None
    cooldown: Seconds = 0
    ends: bool = False
    message: Annotated[str, Field(max_length=200), AfterValidator(printable)] = ""
    picture: bool = True
    to: Addresses = ()

    @property
    def condition(self) -> When:
        implied = [when for key, when in _IMPLIES.items() if getattr(self, key) is not None]
        return self.when or (implied[0] if implied else "present")

    @property
    def fault(self) -> str:
        """Why its keys do not fit together, if they do not."""
        when, others = self.condition, set().union(*_KEYS.values()) - _KEYS[self.condition]
        if idle := sorted(key for key in others if getattr(self, key)):
            return f"{idle[0]} has no meaning with when={when}"
        if lacking := [key for key in _NEEDS.get(when, ()) if getattr(self, key) is None]:
            return f"when={when} needs {lacking[0]}"
        if (self.if_zone is None) != (self.if_label is None):
            return "if_zone and if_label go together"
        return ""
